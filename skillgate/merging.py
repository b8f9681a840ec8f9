"""Shards joined into the run that one machine would have made."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from skillgate.engine.inputs import is_waived
from skillgate.model.behaviour import Spend
from skillgate.model.errors import UsageError
from skillgate.model.evidence import Unfinished
from skillgate.model.frozen import replace
from skillgate.model.inputs import Inputs
from skillgate.model.run import Baseline, Facts, Run, in_skill_order
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import Tier
from skillgate.model.wording import listed
from skillgate.policy.decide import decide
from skillgate.report.saved import SAVED_RUN, Saved, read_saved
from skillgate.tiers.guard.unfinished import unfinished_findings

_REMEDY = "Run every shard on the same commit with the same options, then merge again."


def merge(
    reports: Sequence[Path], is_expected: Callable[[Shard | None], bool] = lambda shard: True
) -> tuple[Run, Inputs | None]:
    """Each is a shard's JSON report, or a folder with shards' `--out` folders anywhere in it."""
    shards, faults = _read_all(reports)
    if not shards:
        raise UsageError(" ".join(faults))
    if not is_expected(shards[0].facts.shard):
        faults.append("The reports are not shards of this commit with these options.")
    first = shards[0].facts.shard
    count = first.count if first else 1
    by_index: dict[int, Saved] = {}
    for saved in shards:
        shard = saved.facts.shard
        index = shard.index if shard else 1
        if not _is_same_run(saved, shards[0]):
            faults.append(f"Shard {shard or '1/1'} is from another commit or has other options.")
        elif by_index.setdefault(index, saved).facts != saved.facts:
            faults.append(f"Two different reports claim to be shard {shard or '1/1'}.")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in by_index]:
        faults.append(f"There is no report from shard {listed(missing, 10)}.")
    parts = [by_index[index] for index in sorted(by_index)]
    reasons = ((fault[0].lower() + fault[1:]).rstrip(".") for fault in faults)
    facts = with_faults(_joined([part.facts for part in parts]), "merge", reasons, _REMEDY)
    return decide(facts), _joined_inputs([part.inputs for part in parts], facts)


def _read_all(reports: Sequence[Path]) -> tuple[list[Saved], list[str]]:
    shards, faults = [], []
    for report in reports:
        files = sorted(report.rglob(SAVED_RUN)) if report.is_dir() else [report]
        for file in files or [report / SAVED_RUN]:
            try:
                shards.append(read_saved(file))
            except UsageError as error:
                faults.append(str(error))
    # An earlier merge may have been written among its shards.
    return [saved for saved in shards if saved.facts.shard] or shards, faults


def _is_same_run(one: Saved, other: Saved) -> bool:
    ours, theirs = one.facts.shard, other.facts.shard
    if (ours and (ours.count, ours.plan)) != (theirs and (theirs.count, theirs.plan)):
        return False
    files, others = (saved.inputs.files if saved.inputs else {} for saved in (one, other))
    return all(others.get(path, digest) == digest for path, digest in files.items())


def _joined(parts: Sequence[Facts]) -> Facts:
    """A check of the whole catalogue that did not finish says so in every shard; once is kept."""
    unfinished = dict.fromkeys(item for part in parts for item in part.unfinished)
    every = (item for part in parts for item in part.measurements)
    measured = [item for item in every if not isinstance(item, Unfinished | Spend)]
    if spends := [spend for part in parts for spend in part.measured(Spend)]:
        measured.append(Spend(None, sum(s.spent for s in spends), sum(s.cap for s in spends)))
    bases = [part.base for part in parts if part.base]
    return replace(
        parts[0],
        shard=None,
        skills=tuple(sorted((s for part in parts for s in part.skills), key=lambda s: s.path)),
        findings=tuple(sorted({f for p in parts for f in p.findings}, key=lambda f: f.order)),
        suppressed=tuple(sorted({f for p in parts for f in p.suppressed}, key=lambda f: f.order)),
        measurements=in_skill_order([*measured, *unfinished]),
        base=_joined_base(bases) if bases else None,
    )


def _joined_base(bases: Sequence[Baseline]) -> Baseline:
    return replace(
        bases[0],
        findings=in_skill_order(item for base in bases for item in base.findings),
        fixed=in_skill_order(item for base in bases for item in base.fixed),
        measurements=in_skill_order(item for base in bases for item in base.measurements),
    )


def with_faults(facts: Facts, check: str, reasons: Iterable[str], remedy: str) -> Facts:
    """Reasons to doubt a whole run. They fail `integrity`, and no tier may show as passed."""
    tiers = facts.tiers or (Tier.STRUCTURE,)
    stopped = [
        Unfinished(None, tier, check, reason, remedy, started=tier is tiers[0])
        for reason in reasons
        for tier in tiers
    ]
    findings = sorted([*facts.findings, *unfinished_findings(stopped, ())], key=lambda f: f.order)
    return replace(facts, findings=tuple(findings), measurements=(*facts.measurements, *stopped))


def _joined_inputs(parts: Sequence[Inputs | None], facts: Facts) -> Inputs | None:
    known = [part for part in parts if part]
    if len(known) < len(parts):
        return None
    excerpts: dict[str, dict[int, str]] = {}
    for path, lines in (row for part in known for row in part.excerpts.items()):
        excerpts[path] = dict(sorted({**excerpts.get(path, {}), **lines}.items()))
    files = dict(sorted(row for part in known for row in part.files.items()))
    return replace(
        known[0], files=files, excerpts=dict(sorted(excerpts.items())), waived=is_waived(facts)
    )
