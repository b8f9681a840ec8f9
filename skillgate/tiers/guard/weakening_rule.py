"""The rule for a change that weakens its own checks."""

from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import replace
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier

WEAKENED_CHECKS = Rule(
    id="weakened-checks",
    tier=Tier.STRUCTURE,
    gate=Gate.INTEGRITY,
    severity=Severity.WARNING,
    summary="The change removes or switches off a check, or loosens a setting.",
    why="A green result means less when the same change took away what could have failed. Moving "
    "or renaming a test or a case, and deleting a whole skill, are not reported.",
    remedy="Restore it, or tell the reviewer why it should go.",
    bad=Example(config="min-score: 50\n", before=Example(config="min-score: 90\n")),
    good=Example(config="min-score: 95\n", before=Example(config="min-score: 90\n")),
    adjustable=False,
)


def weakened(tier: Tier, place: Place, message: str, skill: str | None = None) -> Finding:
    return replace(WEAKENED_CHECKS.at(place, message, skill=skill), tier=tier)
