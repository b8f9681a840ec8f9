"""One evaluation: load the trees, gather the tiers' evidence, let the policy decide."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from skillgate.config.loader import Config, Overrides
from skillgate.engine.folding import folded
from skillgate.engine.graph import Job, plan_jobs
from skillgate.engine.masking import masked
from skillgate.engine.selection import asked_for
from skillgate.engine.suppress import Suppressor
from skillgate.engine.workers import run_jobs
from skillgate.engine.workspace import Workspace, read_config
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.evidence import Measurement, ScriptTest, Unfinished
from skillgate.model.finding import Finding
from skillgate.model.frozen import field, frozen, replace
from skillgate.model.rule import Rule
from skillgate.model.run import Baseline, Evidence, Facts, Run, Skill, in_skill_order
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import FREE_TIERS, Gate, Status, Tier
from skillgate.model.wording import listed
from skillgate.policy.decide import decide
from skillgate.policy.severity import with_severity
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.change import pair_skills
from skillgate.repo.paths import is_within
from skillgate.tiers.check import Base, CatalogueCheck, CodeCheck, Scope
from skillgate.tiers.guard.unfinished import unfinished_findings
from skillgate.tiers.registry import checks_of, rules_of


@frozen
class Options:
    tiers: tuple[Tier, ...] = FREE_TIERS
    overrides: Overrides = field(default_factory=Overrides)
    unconfined: bool = False
    is_waived: Callable[[], bool] = bool
    """Whether suppressions that the change adds may count. Asked only if that matters."""
    shard: Shard | None = None


@frozen
class _Pass:
    findings: list[Finding]
    measurements: list[Measurement]


def evaluate(workspace: Workspace, options: Options) -> Run:
    """Raises UsageError for bad configuration, or when no skill is where one was asked for."""
    scope, config = load_scope(workspace, options)
    return decide(gather(scope, config, options))


def load_scope(workspace: Workspace, options: Options) -> tuple[Scope, Config]:
    """The skills to check, and the configuration that judges them."""
    scope, config = _load(workspace, options)
    if options.shard:
        from skillgate.engine.sharding import sharded

        scope = sharded(scope, workspace, options.shard, options.tiers)
    return scope, config


def _load(workspace: Workspace, options: Options) -> tuple[Scope, Config]:
    try:
        config = proposed = read_config(workspace.tree, options.overrides)
        if workspace.base_tree:
            config = read_config(workspace.base_tree, options.overrides)
        else:
            config.require_valid()
        catalogue = Catalogue(workspace.tree, config.settings, workspace.search, workspace.paths)
        skills = asked_for(catalogue, workspace.paths)
        if workspace.base_tree is None or workspace.change is None:
            if not skills:
                raise UsageError(_no_skill_message(catalogue, workspace.paths))
            return Scope(catalogue, tuple(skills), None, options.unconfined), config
        before = Catalogue(workspace.base_tree, config.settings, workspace.search, workspace.paths)
        if not skills and not asked_for(before, workspace.paths) and workspace.paths != (".",):
            raise UsageError(_no_skill_message(catalogue, workspace.paths))
        from skillgate.engine.affected import affected

        before.share_entries(catalogue, workspace.change.paths)
        pairs = pair_skills(before, catalogue, workspace.change)
        base = Base(before, workspace.change, pairs, config, proposed)
        return Scope(catalogue, tuple(affected(skills, base)), base, options.unconfined), config
    except CannotFinishError as error:
        raise UsageError(error.message) from None


def gather(scope: Scope, config: Config, options: Options) -> Facts:
    rules = rules_of(options.tiers)
    skills = tuple(
        Skill(s.name, s.path, s.entry, scope.base.pairs.get(s.path) if scope.base else None)
        for s in scope.own
    )
    checks = checks_of(options.tiers)
    for check in checks if scope.base and scope.selected else ():
        if isinstance(check, CatalogueCheck) and check.prepare:
            with suppress(Exception):  # The check itself meets the same fault, and reports it.
                check.prepare(scope.catalogue)
    head = _examine(plan_jobs(scope, checks), scope, config, rules)
    findings, baseline = head.findings, None
    if scope.base:
        findings, baseline = _against_base(scope, scope.base, head, options)
    findings += unfinished_findings(head.measurements, skills)
    findings = sorted(set(map(masked, folded(findings))), key=lambda finding: finding.order)
    off = [name for name, level in config.settings.rules.items() if level is None]
    return Facts(
        tiers=options.tiers,
        profile=config.settings.profile,
        targets=scope.catalogue.targets,
        min_score=config.settings.min_score,
        skills=masked(skills),
        catalogue_size=len(scope.catalogue.skills),
        findings=tuple(finding for finding in findings if not finding.suppression),
        suppressed=tuple(finding for finding in findings if finding.suppression),
        measurements=masked(in_skill_order(head.measurements)),
        base=masked(baseline),
        shard=scope.shard,
        rules_off=tuple((name, rules[name].tier) for name in off if name in rules),
    )


def _examine(jobs: Sequence[Job], scope: Scope, config: Config, rules: Mapping[str, Rule]) -> _Pass:
    evidence = [
        item for item in run_jobs(jobs, scope) if scope.owns(item.skill) or _stops_all(item)
    ]
    suppressed = Suppressor(scope.catalogue, config, rules)
    found = dict.fromkeys(item for item in evidence if isinstance(item, Finding))
    graded = (with_severity(item, rules[item.rule], config.settings) for item in found)
    return _Pass(
        [suppressed(finding) for finding in graded if finding],
        [item for item in evidence if isinstance(item, Measurement)],
    )


def _stops_all(item: Evidence) -> bool:
    return isinstance(item, Unfinished) and item.skill is None


def _against_base(
    scope: Scope, base: Base, head: _Pass, options: Options
) -> tuple[list[Finding], Baseline]:
    from skillgate.engine.compare import Comparison
    from skillgate.engine.waivers import settle

    comparison = Comparison(scope.catalogue.tree, base)
    before = _examine_base(scope, base, head, options)
    earlier = comparison.refiled(before.findings)
    twins = comparison.match(head.findings, earlier)
    is_waived = cache(options.is_waived)
    findings = []
    for index, finding in enumerate(head.findings):
        twin = twins.get(index)
        # Taking a suppression away is the change's own doing.
        is_old = twin is not None and (twin.suppression is None or finding.suppression is not None)
        findings.append(settle(replace(finding, new=not is_old), twin, base.head_config, is_waived))
    kept = {id(twin) for twin in twins.values()}
    open_before = [finding for finding in earlier if not finding.suppression]
    paired = set(base.pairs.values())
    removed = [s for s in asked_for(base.catalogue, base.catalogue.named) if s.path not in paired]
    return findings, Baseline(
        commit=base.change.commit,
        findings=in_skill_order(folded(open_before)),
        fixed=in_skill_order(folded(item for item in open_before if id(item) not in kept)),
        measurements=in_skill_order(comparison.refiled(before.measurements)),
        removed=tuple(Skill(skill.name, skill.path, skill.entry) for skill in removed),
    )


def _examine_base(scope: Scope, base: Base, head: _Pass, options: Options) -> _Pass:
    """The same checks on the same skills, but code runs again only where it failed at the head."""
    counterparts = tuple(filter(None, map(base.counterpart, scope.selected)))
    shard_of = {base.pairs[path]: n for path, n in scope.shard_of.items() if path in base.pairs}
    before = Scope(base.catalogue, counterparts, None, scope.unconfined, scope.shard, shard_of)
    tests = (item for item in head.measurements if isinstance(item, ScriptTest))
    failing = {test.skill for test in tests if test.status is not Status.PASSED}
    failing |= {item.skill for item in head.findings if item.gate is Gate.SCRIPTS and item.blocks}
    repeated = {base.pairs.get(path or "") for path in failing}
    jobs = [
        job
        if job.skill is None or job.skill.path in repeated
        else replace(job, checks=tuple(c for c in job.checks if not isinstance(c, CodeCheck)))
        for job in plan_jobs(before, checks_of(options.tiers))
    ]
    return _examine(jobs, before, base.config, rules_of(options.tiers))


def _no_skill_message(catalogue: Catalogue, paths: tuple[str, ...]) -> str:
    where = listed("this folder" if path == "." else f"`{path}`" for path in paths)
    passed_over = [
        f"`{item.path}` is {item.reason}"
        for item in catalogue.discovery.passed_over
        if any(is_within(item.path, path) for path in paths)
    ]
    passed_over += [f"`{error.path}`: {error.reason}" for error in catalogue.discovery.failures]
    hint = f"{listed(passed_over, 3)}." if passed_over else "A skill is a folder with a `SKILL.md`."
    return f"Checked 0 skills: there is none in {where}. {hint}"
