"""A report that a fork's run saved. The fork may have written every byte of it."""

import json
import stat
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path

from skillgate.action.job import Job
from skillgate.action.origin import ORIGIN, origin_of
from skillgate.model import evidence
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import replace
from skillgate.model.limits import MIB
from skillgate.model.run import Facts, Skill
from skillgate.model.vocabulary import FREE_TIERS
from skillgate.model.wording import listed
from skillgate.report.saved import SAVED_RUN, read_saved
from skillgate.tiers.registry import all_rules

_MOST_BYTES = {ORIGIN: MIB // 16, SAVED_RUN: 16 * MIB}
_REMEDY = "The summary of the pull request's own run has its result."


def is_addressed_to(job: Job) -> bool:
    try:
        return _claimed_origin(job).get("pull-request") == origin_of(job)["pull-request"]
    except CannotFinishError:
        return False


def read_report(job: Job) -> Facts:
    """For the job's pull request and run. Raises CannotFinishError for any other, or for none."""
    claimed = _claimed_origin(job)
    if wrong := [name for name, value in origin_of(job).items() if claimed.get(name) != value]:
        remedy = "Give this job the gate's own `path` input." if wrong == ["path"] else _REMEDY
        raise _refused(f"it names another {listed(f'`{name}`' for name in wrong)}", remedy)
    try:
        facts = read_saved(_plain_file(job, SAVED_RUN)).facts
    except UsageError:
        # That message may quote the file.
        remedy = f"Use one release of skillgate in both workflows. {_REMEDY}"
        raise _refused("it is damaged, or from another release", remedy) from None
    if facts.shard:
        raise _refused("it is only one shard's", "Upload the `report-dir` of `mode: merge`.")
    is_free = all(type(each).__module__ == evidence.__name__ for each in facts.measurements)
    if facts.tiers != FREE_TIERS or not is_free or facts.base is None:
        raise _refused("it is not a pull request's run of the free tiers")
    if any(".." in path.split("/") for path in _linked_paths(facts)):
        raise _refused("it names a file outside the repository")
    return replace(
        facts,
        findings=tuple(map(_with_our_source, facts.findings)),
        suppressed=tuple(map(_with_our_source, facts.suppressed)),
    )


def _claimed_origin(job: Job) -> dict[str, object]:
    try:
        return {**json.loads(_plain_file(job, ORIGIN).read_bytes())}
    except (OSError, ValueError, TypeError, RecursionError):
        raise _refused(f"`{ORIGIN}` is damaged") from None


def _plain_file(job: Job, name: str) -> Path:
    folder = job.workspace / job.inputs.reports
    try:
        found = (folder / name).lstat()
    except OSError:
        raise CannotFinishError(
            f"The run left no report with a `{name}`",
            "See its log. The gate's job must upload its `report-dir`, also after a failure, and "
            "this job must download that into the folder that `reports` names.",
        ) from None
    if folder.is_symlink() or not stat.S_ISREG(found.st_mode):
        raise _refused(f"`{name}` is not a plain file in a plain folder")
    if found.st_size > _MOST_BYTES[name]:
        raise _refused(f"`{name}` is larger than {_MOST_BYTES[name] // 1024:,} KiB")
    return folder / name


def _linked_paths(value: object) -> Iterator[str]:
    """With `..`, a link to a file would lead to any page on the server."""
    if isinstance(value, Place):
        yield value.path
    elif isinstance(value, Skill):
        yield value.entry
    elif isinstance(value, tuple):
        for item in value:
            yield from _linked_paths(item)
    elif is_dataclass(value):
        for field in fields(value):
            yield from _linked_paths(getattr(value, field.name))


def _with_our_source(finding: Finding) -> Finding:
    """`source` becomes a link, so it is taken from the rule itself."""
    rule = all_rules().get(finding.rule)
    return replace(finding, source=rule.source if rule else "")


def _refused(cause: str, remedy: str = _REMEDY) -> CannotFinishError:
    return CannotFinishError(f"The run's report was refused: {cause}", remedy)
