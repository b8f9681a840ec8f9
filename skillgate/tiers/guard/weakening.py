"""A change that weakens its own checks is shown to the reviewer."""

from collections import Counter
from collections.abc import Iterator

from skillgate.config.settings import CONFIG_FILES
from skillgate.model.errors import LimitError
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Tier
from skillgate.model.wording import listed, quoted
from skillgate.parsing.document import Document
from skillgate.parsing.markers import Marker, find_markers, without_marker
from skillgate.repo.paths import is_within
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.targets import infer_targets
from skillgate.tiers import registry
from skillgate.tiers.check import Base, Scope
from skillgate.tiers.guard.weakening_rule import WEAKENED_CHECKS, weakened

RULES = (WEAKENED_CHECKS,)


def check_weakening(scope: Scope) -> Iterator[Finding]:
    if scope.base is None:
        return
    yield from _looser_settings(scope, scope.base)
    for skill in scope.selected:
        try:
            yield from _compared(scope.base.counterpart(skill), skill)
        except LimitError as error:
            # This raises again if the head is at fault. The base's fault must not block its repair.
            _compared(skill, skill)
            message = f"What this change weakens is not known. At the base, {error.reason}."
            yield weakened(Tier.STRUCTURE, Place(skill.entry), message, skill.path)


def _compared(before: SkillFolder | None, after: SkillFolder) -> list[Finding]:
    from skillgate.tiers.guard.weakening_cases import weakened_cases
    from skillgate.tiers.guard.weakening_tests import weakened_tests
    from skillgate.tiers.guard.weakening_visual import weakened_visual

    found = list(_added_suppressions(before, after))
    if before:
        for compare in (weakened_tests, weakened_cases, weakened_visual):
            found += compare(before, after)
    return found


def _looser_settings(scope: Scope, base: Base) -> Iterator[Finding]:
    before, after = base.config, base.head_config
    if after.problems or before.settings == after.settings:
        return
    from skillgate.config.looser import loosenings

    skills = scope.catalogue.skills.values()
    inferred = tuple(dict.fromkeys(target for skill in skills for target in infer_targets(skill)))
    for change in loosenings(before.settings, after.settings, registry.all_rules, inferred):
        section = next((tier for tier in Tier if tier == change.path[0]), Tier.STRUCTURE)
        place = after.place_of(*change.path) or Place(CONFIG_FILES[0])
        yield weakened(_tier_of(change.rule, section), place, change.message)


def _added_suppressions(before: SkillFolder | None, after: SkillFolder) -> Iterator[Finding]:
    """Counted over the whole skill, so one that moves, or whose line is edited, is not new."""
    markers = list(_markers(after))
    earlier = list(_markers(before)) if before and markers else []
    spare = Counter(marker.rules for _, marker in earlier)
    covered = {_covered(*each) for each in earlier}
    for document, marker in sorted(markers, key=lambda each: _covered(*each) not in covered):
        spare[marker.rules] -= 1
        if spare[marker.rules] < 0:
            rules = listed(map(quoted, marker.rules)) if marker.rules else "every security rule"
            tier = _tier_of(marker.rules[0], Tier.STRUCTURE) if marker.rules else Tier.SECURITY
            message = f"This change suppresses {rules}, with the reason {quoted(marker.reason)}."
            found = weakened(tier, document.place(marker.start, marker.end), message, after.path)
            yield replace(found, remedy="Keep it if the reviewer agrees; or mend what it hides.")


def _markers(skill: SkillFolder) -> Iterator[tuple[Document, Marker]]:
    outside = (folder for folder in skill.eval_folders if not is_within(folder, skill.path))
    files = [
        *skill.files,
        *(path for folder in outside for path in skill.contents_of(folder).files),
    ]
    for document in filter(None, map(skill.catalogue.document, files)):
        for marker in find_markers(document):
            if marker.rules != () and marker.reason:
                yield document, marker


def _covered(document: Document, marker: Marker) -> str:
    lines = document.lines[marker.first_line - 1 : marker.last_line]
    return "".join(without_marker(line).strip() for line in lines)


def _tier_of(rule: str, otherwise: Tier) -> Tier:
    known = registry.all_rules().get(rule) if rule else None
    return known.tier if known else otherwise
