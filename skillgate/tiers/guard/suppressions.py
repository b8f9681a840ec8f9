"""A suppression that cannot work is pointed out, not left to look as if it did."""

from collections.abc import Iterator

from skillgate.config.loader import unknown_rule_remedy
from skillgate.model.finding import Finding
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import quoted
from skillgate.parsing.markers import MARKER_SIGN, Marker, find_markers
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers import registry

INVALID_SUPPRESSION = Rule(
    id="invalid-suppression",
    tier=Tier.STRUCTURE,
    gate=Gate.QUALITY,
    severity=Severity.WARNING,
    summary="A suppression lacks its rule or its reason, so it does nothing.",
    why="The rule keeps a suppression from hiding other faults, and the reason lets a reviewer "
    "judge it.",
    remedy="Write `skillgate: allow RULE -- why this is fine`.",
    bad=Example(body="<!-- skillgate: allow broken-link -->\nSee [the log](log.md).\n"),
    good=Example(
        body="<!-- skillgate: allow broken-link -- made by the build -->\nSee [the log](log.md).\n"
    ),
    adjustable=False,
)
RULES = (INVALID_SUPPRESSION,)


def check_suppressions(skill: SkillFolder) -> Iterator[Finding]:
    for document in skill.documents():
        for marker in find_markers(document) if document.shows(MARKER_SIGN) else ():
            if fault := _fault(marker):
                place = document.place(marker.start, marker.end)
                yield INVALID_SUPPRESSION.at(place, fault[0], remedy=fault[1])


def _fault(marker: Marker) -> tuple[str, str] | None:
    if marker.rules is None:
        return None
    if not marker.rules:
        return "This suppression names no rule.", ""
    known = registry.all_rules()
    for name in marker.rules:
        if name not in known:
            return f"There is no rule {quoted(name)} to suppress.", unknown_rule_remedy(name, known)
        if not known[name].adjustable:
            return (
                f"`{name}` guards the gate itself and cannot be suppressed.",
                "Remove the comment.",
            )
    return None if marker.reason else ("This suppression gives no reason.", "")
