"""A paid evaluation: the static tiers first, then the paid ones on the skills that they clear."""

import os
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path

from skillgate.config.loader import Config
from skillgate.engine.graph import OUR_FAULT
from skillgate.engine.masking import masked
from skillgate.engine.suppress import configured_suppression
from skillgate.engine.workspace import Workspace
from skillgate.llm import Budget, Secret
from skillgate.llm.cache import Cache, default_folder
from skillgate.model.behaviour import Plan, Spend, Withheld
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.evidence import Measurement, Unfinished
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen, replace
from skillgate.model.run import Evidence, Facts, Run
from skillgate.model.vocabulary import STATIC_TIERS, Gate, Tier
from skillgate.pipeline import Options, gather, load_scope
from skillgate.policy.decide import decide
from skillgate.policy.severity import with_severity
from skillgate.tiers.check import Scope
from skillgate.tiers.guard.unfinished import unfinished_findings
from skillgate.tiers.registry import all_rules
from skillgate.tiers.session import Session

DEFAULT_MAX_COST = 5.0


@frozen
class PaidOptions:
    tiers: tuple[Tier, ...] = (Tier.BEHAVIOUR,)
    max_cost: float = DEFAULT_MAX_COST
    """Dollars, for all the tiers and all the shards together."""
    cache_dir: Path | None = None
    """None for the user's cache folder."""
    harness: str | None = None
    """None for `behaviour.harness`."""
    api_key: Secret | None = None
    """Comes before `ANTHROPIC_API_KEY`."""
    out: Path | None = None
    """Each tier writes its transcripts or pictures into a folder of its name there."""
    progress: Callable[[str], None] = lambda line: None
    """Gets one line at a time, which may quote a skill."""
    environ: Mapping[str, str] | None = None


@frozen
class _Cleared:
    scope: Scope
    config: Config
    facts: Facts
    withheld: tuple[Withheld, ...]
    session: Session


def evaluate_paid(workspace: Workspace, options: Options, paid: PaidOptions) -> Run:
    """`options.tiers` is not used: all the static tiers run, and no script test does.

    Raises UsageError as `evaluate` does, and for a `cache_dir` that will not do.
    """
    cleared = _clear(workspace, options, paid)
    session = cleared.session
    session.cache.prepare()
    for item in cleared.withheld:
        session.progress(f"Nothing is spent on {item.skill}: {item.reason}.")
    evidence = [item for tier in paid.tiers for item in _run_tier(tier, cleared.scope, session)]
    evidence += [*cleared.withheld, Spend(None, session.budget.spent, session.budget.cap)]
    if session.cache.unsaved:
        session.progress(f"Some results could not be saved in {session.cache.folder}.")
    return decide(_joined(cleared.facts, evidence, cleared.config, paid.tiers))


def plan_paid(workspace: Workspace, options: Options, paid: PaidOptions) -> Plan:
    """What the first of the tiers would run and cost. It needs no key, and calls no model."""
    plan = import_module(f"skillgate.tiers.{paid.tiers[0]}.estimate").plan
    cleared = _clear(workspace, options, paid)
    try:
        found: Plan = plan(cleared.scope, cleared.session)
    except CannotFinishError as error:
        raise UsageError(f"No estimate can be made: {error.message}") from None
    withheld = tuple((item.skill or "", item.reason) for item in cleared.withheld)
    return masked(replace(found, left_out=withheld + found.left_out))


def _clear(workspace: Workspace, options: Options, paid: PaidOptions) -> _Cleared:
    cache_dir = paid.cache_dir or default_folder()
    _refuse_committed_cache(workspace, cache_dir)
    # The paid tiers weigh in when the skills are dealt to shards.
    scope, config = load_scope(workspace, replace(options, tiers=(*STATIC_TIERS, *paid.tiers)))
    static = replace(options, tiers=STATIC_TIERS)
    facts = gather(scope, config, static)
    reasons = {skill.path: _why_withheld(facts, skill.path) for skill in facts.skills}
    withheld = tuple(Withheld(path, reason) for path, reason in reasons.items() if reason)
    # Another shard's skills are installed too, as neighbours.
    whole = gather(replace(scope, shard=None), config, static) if scope.shard else facts
    session = Session(
        settings=config.settings,
        budget=Budget(paid.max_cost / (options.shard.count if options.shard else 1)),
        cache=Cache(cache_dir),
        harness_name=paid.harness or config.settings.behaviour.harness,
        key=paid.api_key,
        environ=os.environ if paid.environ is None else paid.environ,
        out=paid.out,
        on_progress=paid.progress,
        withheld=frozenset(each.path for each in whole.skills if _why_withheld(whole, each.path)),
    )
    selected = tuple(skill for skill in scope.selected if reasons.get(skill.path) == "")
    return _Cleared(replace(scope, selected=selected), config, facts, withheld, session)


def _refuse_committed_cache(workspace: Workspace, folder: Path) -> None:
    """A change that could write the cache could write its own results."""
    real = folder.resolve()
    if workspace.git and real.is_relative_to(workspace.root):
        entries = Cache(real).entries.relative_to(workspace.root).as_posix()
        if workspace.git.run("ls-files", "--", entries):
            raise UsageError(
                f"The cache folder `{folder}` holds files that git tracks, so its results cannot "
                "be trusted. Remove them, or give `cache-dir` a folder outside the repository."
            )


def _why_withheld(facts: Facts, skill: str) -> str:
    findings = (*facts.findings_of(skill), *facts.findings_of(None))
    if any(finding.blocks and finding.gate is Gate.SAFETY for finding in findings):
        return "it fails `safety`"
    stopped = {item.tier for item in facts.unfinished if item.skill in (skill, None)}
    return "it was not scanned whole" if stopped - {Tier.ROUTING} else ""


def _run_tier(tier: Tier, scope: Scope, session: Session) -> Iterator[Evidence]:
    """What a tier yields before it stops is kept, since it was paid for."""
    try:
        # Without a key nothing passes, not even a change that has no case to run.
        _ = session.client
        yield from import_module(f"skillgate.tiers.{tier}").run(scope, session)
    except CannotFinishError as error:
        yield Unfinished(None, tier, tier.value, error.reason, error.remedy, error.path)
    except Exception as error:
        if os.environ.get("SKILLGATE_DEBUG"):
            raise
        reason = f"it crashed ({type(error).__name__}: {error})"
        yield Unfinished(None, tier, tier.value, reason, OUR_FAULT)


def _joined(
    facts: Facts, evidence: list[Evidence], config: Config, tiers: tuple[Tier, ...]
) -> Facts:
    measurements = tuple(item for item in evidence if isinstance(item, Measurement))
    graded = (_graded(item, config) for item in evidence if isinstance(item, Finding))
    found = [*filter(None, graded), *unfinished_findings(measurements, facts.skills)]
    every = {*facts.findings, *facts.suppressed, *map(masked, found)}
    findings = sorted(every, key=lambda finding: finding.order)
    return replace(
        facts,
        tiers=(*facts.tiers, *tiers),
        findings=tuple(finding for finding in findings if not finding.suppression),
        suppressed=tuple(finding for finding in findings if finding.suppression),
        measurements=facts.measurements + masked(measurements),
    )


def _graded(finding: Finding, config: Config) -> Finding | None:
    """A comment in the skill suppresses nothing here: the change under trial could add one."""
    rule = all_rules()[finding.rule]
    graded = with_severity(finding, rule, config.settings)
    if graded is None or not rule.adjustable:
        return graded
    return replace(graded, suppression=configured_suppression(graded, config))
