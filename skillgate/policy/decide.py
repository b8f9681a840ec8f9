"""The one place where evidence becomes gates and a verdict."""

from collections.abc import Iterable, Sequence

from skillgate.model.evidence import Unfinished
from skillgate.model.finding import Finding
from skillgate.model.run import Facts, Outcome, Run, Skill, SkillResult, by_skill
from skillgate.model.vocabulary import PAID_TIERS, Gate, Status, Tier, Verdict
from skillgate.model.wording import counted, listed
from skillgate.policy.coverage import faultless
from skillgate.policy.score import score

_TIER_OF = {
    Gate.SPECIFICATION: Tier.STRUCTURE,
    Gate.SAFETY: Tier.SECURITY,
    Gate.LINKS: Tier.STRUCTURE,
    Gate.QUALITY: Tier.STRUCTURE,
    Gate.ROUTING: Tier.ROUTING,
    Gate.SCRIPTS: Tier.SCRIPTS,
    Gate.BEHAVIOUR: Tier.BEHAVIOUR,
    Gate.VISUAL: Tier.VISUAL,
}
_NEED_A_MAINTAINER = frozenset({Gate.INTEGRITY, Gate.SAFETY})


def decide(facts: Facts) -> Run:
    earlier = by_skill(facts.base.findings) if facts.base else {}
    skills = tuple(_judge(facts, skill, earlier.get(skill.path, ())) for skill in facts.skills)
    gates = {gate: _gate(facts, gate, skills) for gate in Gate}
    failed = (gate for gate, outcome in gates.items() if outcome.status is Status.FAILED)
    return Run(facts, _verdict(failed), gates, skills)


def scores_too_low(facts: Facts, result: SkillResult) -> bool:
    return _too_low(facts, result.score, result.score_before)


def _too_low(facts: Facts, now: int, before: int | None) -> bool:
    """Against a base, only a score that fell can block."""
    return now < facts.min_score and (before is None or now < before)


def _verdict(failed_gates: Iterable[Gate]) -> Verdict:
    failed = set(failed_gates)
    if failed & _NEED_A_MAINTAINER:
        return Verdict.ESCALATE
    return Verdict.REVISE if failed else Verdict.ACCEPT


def _judge(facts: Facts, skill: Skill, earlier: Sequence[Finding]) -> SkillResult:
    findings = facts.findings_of(skill.path)
    now, before = score(findings), None if skill.base_path is None else score(earlier)
    failed = [finding.gate for finding in findings if finding.blocks]
    failed += [Gate.QUALITY] if _too_low(facts, now, before) else []
    failed += [Gate.INTEGRITY] if _unfinished(facts, skill.path) else []
    errors = [item for item in findings if item.blocks and item.gate is not Gate.INTEGRITY]
    tiers = {}
    for tier in Tier:
        failure = _failure(item for item in errors if item.tier is tier) if errors else None
        tiers[tier] = failure or _outcome(facts, tier, skill.path)
    return SkillResult(skill, _verdict(failed), now, before, tiers)


def _unfinished(facts: Facts, skill: str | None) -> Sequence[Unfinished]:
    """For a skill, its own unfinished checks and those of the whole catalogue."""
    if skill is None or not facts.unfinished:
        return facts.unfinished
    return (*facts.unfinished_by_skill.get(skill, ()), *facts.unfinished_by_skill.get(None, ()))


def _failure(findings: Iterable[Finding]) -> Outcome | None:
    errors = sum(finding.blocks for finding in findings)
    return Outcome(Status.FAILED, counted(errors, "error")) if errors else None


def _outcome(facts: Facts, tier: Tier, skill: str | None) -> Outcome:
    if tier not in facts.tiers:
        return Outcome(Status.NOT_RUN, "not asked for" if tier in PAID_TIERS else "not selected")
    if any(item.tier is tier for item in _unfinished(facts, skill)):
        return Outcome(Status.NOT_RUN, "did not finish")
    if not facts.skills:
        return Outcome(
            Status.NOT_RUN, "no skill in this shard" if facts.shard else "no skill is affected"
        )
    return faultless(facts, tier, skill)


def _gate(facts: Facts, gate: Gate, skills: Sequence[SkillResult]) -> Outcome:
    own = [finding for finding in facts.findings if finding.gate is gate]
    if gate is Gate.INTEGRITY:
        causes = [f"{item.message} {item.remedy}" for item in own if item.blocks]
        causes = causes or [item.reason for item in facts.unfinished]
        more = f" And {len(causes) - 1:,} more." if len(causes) > 1 else ""
        return Outcome(Status.FAILED, causes[0] + more) if causes else Outcome(Status.PASSED)
    failure = _failure(own)
    low = [result for result in skills if gate is Gate.QUALITY and scores_too_low(facts, result)]
    if low:
        scores = listed(f"{result.skill.name} scores {result.score}" for result in low)
        errors = f"{failure.reason}; " if failure else ""
        return Outcome(Status.FAILED, f"{errors}{scores}, under the minimum of {facts.min_score}")
    return failure or _outcome(facts, _TIER_OF[gate], None)
