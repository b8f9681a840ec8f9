"""What was not checked is said, never passed."""

from collections.abc import Iterable, Iterator

from skillgate.model.evidence import Measurement, Unfinished
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import replace
from skillgate.model.limits import MAX_FOLDER_DEPTH
from skillgate.model.rule import Example, Rule
from skillgate.model.run import Evidence, Skill
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import listed, quoted
from skillgate.repo.paths import ROOT, is_within
from skillgate.tiers.check import Scope

CHECK_UNFINISHED = Rule(
    id="check-unfinished",
    tier=Tier.STRUCTURE,
    gate=Gate.INTEGRITY,
    severity=Severity.ERROR,
    summary="A check that was selected did not finish.",
    why="A check that crashed, ran out of time, met a limit or lacked what it needs has shown "
    "nothing about the skill, so it cannot count as a pass.",
    remedy="Remove the cause, then run the check again.",
    bad=Example(files={"a/" * MAX_FOLDER_DEPTH + "notes.txt": "Too deep to be read.\n"}),
    good=Example(),
    adjustable=False,
)
RULES = (CHECK_UNFINISHED,)


def report_discovery(scope: Scope) -> Iterator[Evidence]:
    """Folders that might hold a skill and were not, or could not be, read."""
    catalogue = scope.catalogue
    for item in catalogue.discovery.passed_over:
        if any(is_within(item.path, path) for path in catalogue.named):
            yield item
    for error in catalogue.discovery.failures:
        is_named = any(is_within(error.path, path) for path in catalogue.named)
        if is_named and not _is_left_alone(error.path, scope):
            owner = catalogue.owner_of(error.path)
            skill = owner.path if owner in scope.selected and owner else None
            yield Unfinished(
                skill, Tier.STRUCTURE, "discovery", error.reason, error.remedy, error.path
            )


def _is_left_alone(folder: str, scope: Scope) -> bool:
    """Whether the base could not read it either, and the change does not touch it."""
    base = scope.base
    if base is None or all(error.path != folder for error in base.catalogue.discovery.failures):
        return False
    return not any(is_within(path, folder) for path in base.change.paths)


def unfinished_findings(
    measurements: Iterable[Measurement], skills: Iterable[Skill]
) -> Iterator[Finding]:
    """One finding per cause, however many checks it stopped."""
    entries = {skill.path: skill.entry for skill in skills}
    causes: dict[tuple[str | None, str, str], list[Unfinished]] = {}
    for item in measurements:
        if isinstance(item, Unfinished) and item.started:
            causes.setdefault((item.skill, item.path, item.reason), []).append(item)
    filed = {(path, reason) for skill, path, reason in causes if skill and path}
    for (skill, path, reason), stopped in causes.items():
        if skill is None and (path, reason) in filed:
            continue
        first = stopped[0]
        if path:
            message = f"{quoted(path, 200)} could not be checked: {reason}."
        else:
            checks = listed(f"`{item.check}`" for item in stopped)
            message = f"The {checks} check did not finish: {reason}."
        place = Place(path or entries.get(skill or "", ROOT))
        finding = CHECK_UNFINISHED.at(place, message, remedy=first.remedy, skill=skill)
        yield replace(finding, tier=first.tier)
