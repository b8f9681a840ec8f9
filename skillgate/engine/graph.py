"""Checks as a dependency graph, cut into jobs that can run side by side."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from skillgate.engine.flooding import metered, most_in_run
from skillgate.model.errors import CannotFinishError, LimitError, UsageError
from skillgate.model.evidence import Unfinished
from skillgate.model.finding import Finding
from skillgate.model.frozen import field, frozen, replace
from skillgate.model.limits import MAX_FINDINGS_PER_CHECK
from skillgate.model.run import Evidence
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.weighing import refuse_oversized
from skillgate.tiers.check import CatalogueCheck, Check, CodeCheck, Scope

OUR_FAULT = "This is a fault in skillgate: please report it, with the output of SKILLGATE_DEBUG=1."
_ENDED = (
    "If the skill holds large or generated files, add them to `exclude`. "
    "Otherwise run it again, and report it if it comes back."
)


@frozen
class Job:
    """Checks that share parsed files, each after those that it needs."""

    skill: SkillFolder | None
    checks: tuple[Check, ...]
    fatal: Mapping[str, str] = field(default_factory=dict)
    """Checks that ended an earlier worker, and how. They are not started again."""


def plan_jobs(scope: Scope, checks: Sequence[Check]) -> list[Job]:
    """Raises ValueError for a repeated id, an unknown dependency or a cycle."""
    if len({check.id for check in checks}) < len(checks):
        raise ValueError("two checks have one id")
    whole = _in_order([check for check in checks if isinstance(check, CatalogueCheck)])
    each = _in_order([check for check in checks if not isinstance(check, CatalogueCheck)])
    jobs = [Job(None, whole)] if whole else []
    return jobs + [Job(skill, each) for skill in scope.own if each]


def _in_order(checks: list[Check]) -> tuple[Check, ...]:
    by_id = {check.id: check for check in checks}
    order = list(TopologicalSorter({check.id: check.needs for check in checks}).static_order())
    if unknown := set(order) - by_id.keys():
        raise ValueError(f"unknown dependencies: {sorted(unknown)}")
    return tuple(by_id[name] for name in order)


def run_job(job: Job, scope: Scope, on_start: Callable[[int], None]) -> list[Evidence]:
    """Run every check that can run. One that fails is recorded, and stops only its dependants."""
    evidence: list[Evidence] = []
    stopped: set[str] = set()
    skill = job.skill.path if job.skill else None
    refusal = None
    if job.skill and job.checks and not job.fatal:
        on_start(0)
        refusal = _refusal(job.skill)
    for index, check in enumerate(job.checks):
        failure: Unfinished | None
        if refusal:
            failure = Unfinished(skill, check.tier, check.id, *refusal)
        elif stopped and (waited_for := stopped.intersection(check.needs)):
            reason = f"it needs `{min(waited_for)}`, which did not finish"
            failure = Unfinished(skill, check.tier, check.id, reason, started=False)
        elif check.id in job.fatal:
            failure = Unfinished(skill, check.tier, check.id, job.fatal[check.id], _ENDED)
        else:
            on_start(index)
            failure = _attempt(check, job.skill, scope, evidence)
        if failure:
            stopped.add(check.id)
            evidence.append(failure)
    if job.skill:
        job.skill.forget_derived()
    scope.catalogue.forget_documents(job.skill)
    return evidence


def _refusal(skill: SkillFolder) -> tuple[str, str, str] | None:
    try:
        refuse_oversized(skill)
    except LimitError as error:
        return error.reason, error.remedy, error.path
    return None


def _attempt(
    check: Check, skill: SkillFolder | None, scope: Scope, evidence: list[Evidence]
) -> Unfinished | None:
    """What a check found before it failed still counts."""
    path = skill.path if skill else None
    try:
        most = MAX_FINDINGS_PER_CHECK if skill else most_in_run(scope)
        for item in metered(_start(check, skill, scope), most, scope):
            is_unfiled = isinstance(item, Finding) and item.skill is None and path is not None
            evidence.append(replace(item, skill=path) if is_unfiled else item)
    except CannotFinishError as error:
        return Unfinished(path, check.tier, check.id, error.reason, error.remedy, error.path)
    except UsageError as error:
        return Unfinished(path, check.tier, check.id, str(error).rstrip("."))
    except MemoryError:
        return Unfinished(path, check.tier, check.id, "it ran out of memory", _ENDED)
    except OSError as error:
        remedy = "Check the machine's disk space, permissions and limits, then run it again."
        return Unfinished(path, check.tier, check.id, f"the system refused ({error})", remedy)
    except Exception as error:
        if os.environ.get("SKILLGATE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        reason = f"it crashed ({type(error).__name__}: {str(error)[:200]})"
        return Unfinished(path, check.tier, check.id, reason, OUR_FAULT)
    return None


def _start(check: Check, skill: SkillFolder | None, scope: Scope) -> Iterable[Evidence]:
    if isinstance(check, CatalogueCheck):
        return check.run(scope)
    assert skill
    return check.run(skill, scope) if isinstance(check, CodeCheck) else check.run(skill)
