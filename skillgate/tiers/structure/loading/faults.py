"""One cause and its effect on each harness: both a finding and the loading table come from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from skillgate.model.edit import Repair
from skillgate.model.evidence import Loading, Loads
from skillgate.model.finding import Finding
from skillgate.model.frozen import field, frozen, replace
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import listed
from skillgate.parsing.document import Document
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.harnesses import ACCEPTS, HARNESSES, Effect

_WORST_FIRST = (Loads.NO, Loads.DEGRADED, Loads.UNCONFIRMED)


@frozen
class Fault:
    finding: Finding
    """With the severity that it has when no target minds."""
    effects: Mapping[Target, Effect] = field(default_factory=dict)
    only_for_targets: bool = False
    """It breaks no rule of the specification, so it is reported only if a target minds."""
    is_minor: bool = False
    """The harm needs unusual circumstances: it raises no severity, and the skill still loads."""
    is_telling: bool = True
    """False if naming the harnesses that refuse would mislead, when none of them is a target."""
    is_unshipped: bool = False
    """No harness looks where the file is, so none is harmed."""


def judged(fault: Fault, targets: Sequence[Target]) -> Finding | None:
    """A target's confirmed refusal makes an error; any other harm to a target, a warning."""
    finding = fault.finding
    if fault.is_unshipped:
        return finding
    harmed = {target: effect for target, effect in fault.effects.items() if effect.how}
    hit = {target: effect for target, effect in harmed.items() if target in targets}
    if not hit:
        if fault.only_for_targets:
            return None
        # With no target to speak for, the harnesses that refuse show why the rule matters.
        refusing = {target: effect for target, effect in harmed.items() if effect.loads is Loads.NO}
        is_telling = fault.is_telling and 0 < len(refusing) < len(HARNESSES)
        if finding.severity is Severity.NOTE or not is_telling:
            return finding
        titles = listed((HARNESSES[target].title for target in refusing), len(HARNESSES))
        return replace(finding, message=f"{finding.message} It would not load in {titles}.")
    target, worst = min(hit.items(), key=lambda item: _WORST_FIRST.index(item[1].loads))
    least = Severity.ERROR if worst.loads is Loads.NO else Severity.WARNING
    if fault.is_minor:
        least = Severity.NOTE
    return replace(
        finding,
        severity=min(finding.severity, least, key=lambda severity: severity.rank),
        message=finding.message + _sentences(hit),
        targets=tuple(hit),
        source=worst.source or HARNESSES[target].source,
    )


def _sentences(effects: Mapping[Target, Effect]) -> str:
    titles: dict[str, list[str]] = {}
    for target, effect in effects.items():
        titles.setdefault(effect.how, []).append(HARNESSES[target].title)
    return "".join(
        f" In {listed(names, 7)}, the harness {how}." if names[1:] else f" {names[0]} {how}."
        for how, names in titles.items()
    )


def loadings(skill: SkillFolder, faults: Sequence[Fault]) -> Iterator[Loading]:
    """For every harness, the worst that any fault does to the skill."""
    for target in HARNESSES:
        loads, reason = Loads.YES, ""
        harms = [
            (fault.effects[target], fault.finding)
            for fault in faults
            if not fault.is_minor and fault.effects.get(target, ACCEPTS).loads is not Loads.YES
        ]
        if harms:
            effect, finding = min(harms, key=lambda harm: _WORST_FIRST.index(harm[0].loads))
            loads, reason = effect.loads, finding.message
        yield Loading(skill.path, target, loads, target in skill.targets, reason)


def rewrite(
    document: Document, span: Iterable[int], text: str, title: str, *, safe: bool = True
) -> Repair | None:
    start, end = span
    edit = document.edit(start, end, text)
    return Repair(title, (edit,), safe) if edit else None
