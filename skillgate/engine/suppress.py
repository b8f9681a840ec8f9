"""Match findings with the comments and settings that allow them."""

from collections.abc import Mapping

from skillgate.config.loader import Config
from skillgate.config.settings import CONFIG_FILES
from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Finding, Place, Suppression
from skillgate.model.frozen import replace
from skillgate.model.rule import Rule
from skillgate.model.vocabulary import Tier
from skillgate.parsing.document import Document
from skillgate.parsing.markers import Marker, find_markers
from skillgate.parsing.patterns import matcher
from skillgate.repo.catalogue import Catalogue


class Suppressor:
    def __init__(self, catalogue: Catalogue, config: Config, rules: Mapping[str, Rule]) -> None:
        self._catalogue = catalogue
        self._config = config
        self._rules = rules
        self._markers: dict[str, dict[int, list[tuple[Marker, Place]]]] = {}

    def __call__(self, finding: Finding) -> Finding:
        if not self._rules[finding.rule].adjustable:
            return finding
        suppression = configured_suppression(finding, self._config) or self._inline(finding)
        return replace(finding, suppression=suppression) if suppression else finding

    def _inline(self, finding: Finding) -> Suppression | None:
        by_line = self._markers_in(finding.path)
        for line in (
            range(finding.line, (finding.place.end_line or finding.line) + 1) if by_line else ()
        ):
            for marker, place in by_line.get(line, ()):
                names_it = marker.rules and finding.rule in marker.rules
                if names_it or (marker.rules is None and finding.tier is Tier.SECURITY):
                    return Suppression(marker.reason, place)
        return None

    def _markers_in(self, path: str) -> dict[int, list[tuple[Marker, Place]]]:
        if path not in self._markers:
            by_line = self._markers[path] = dict[int, list[tuple[Marker, Place]]]()
            try:
                markers = _placed_markers(self._catalogue.document(path))
            except CannotFinishError:
                markers = []
            self._catalogue.forget_documents()
            for marker, place in markers:
                for line in range(marker.first_line, marker.last_line + 1) if marker.reason else ():
                    by_line.setdefault(line, []).append((marker, place))
        return self._markers[path]


def _placed_markers(document: Document | None) -> list[tuple[Marker, Place]]:
    if document is None:
        return []
    return [(marker, document.place(marker.start, marker.end)) for marker in find_markers(document)]


def configured_suppression(finding: Finding, config: Config) -> Suppression | None:
    for index, entry in enumerate(config.settings.suppress):
        if entry.rule == finding.rule and matcher((entry.path,))(finding.path):
            place = config.place_of("suppress", index) or Place(CONFIG_FILES[0])
            return Suppression(entry.reason, place, inline=False)
    return None
