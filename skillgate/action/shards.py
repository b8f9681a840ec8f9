"""A run that is spread over a job matrix."""

from contextlib import suppress
from pathlib import Path

from skillgate.action.inputs import Mode
from skillgate.action.job import Job
from skillgate.action.judging import Judging
from skillgate.action.publish import outputs
from skillgate.action.report_folder import report_folder, save_reports
from skillgate.engine.sharding import sharded
from skillgate.github.event import PullRequest
from skillgate.github.labels import tier_named
from skillgate.merging import merge
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.frozen import replace
from skillgate.model.run import Run
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import Tier
from skillgate.pipeline import evaluate
from skillgate.report.saved import SAVED_RUN, read_saved
from skillgate.report.text import render_text


def run_shard(job: Job, judging: Judging) -> int:
    """It fails as its own skills do, so that a workflow with no merge job is not always green."""
    run = evaluate(judging.workspace, replace(judging.options, shard=job.inputs.shard))
    with report_folder(job) as folder:
        publish_shard(run, judging, job, folder)
    return run.verdict.exit_code


def publish_shard(run: Run, judging: Judging, job: Job, folder: Path | None) -> None:
    job.runner.log(render_text(run))
    job.runner.summarise(f"Shard {job.inputs.shard}: {run.verdict}. `mode: merge` has the report.")
    job.runner.set_outputs(outputs(run.verdict, run, save_reports(run, judging, job, folder)))


def saved_shards(job: Job) -> list[Path]:
    return sorted((job.workspace / job.inputs.reports).rglob(SAVED_RUN))


def joins_paid_shards(job: Job) -> bool:
    """The gate's own merge runs on a paid label too, so the event alone does not tell."""
    if job.inputs.mode is not Mode.MERGE:
        return False
    if job.inputs.tier:
        return True
    labelling = job.event.labelling if isinstance(job.event, PullRequest) else None
    if labelling and (tier := tier_named(labelling.label)):
        for file in saved_shards(job):
            with suppress(UsageError):
                return tier in read_saved(file).facts.tiers
    return False


def merged(job: Job, judging: Judging, tiers: tuple[Tier, ...]) -> Run:
    def is_expected(shard: Shard | None) -> bool:
        # The plan names the judged commit, so a report that the change itself brings cannot match.
        return bool(
            shard and sharded(judging.scope, judging.workspace, shard, tiers).shard == shard
        )

    try:
        return merge([job.workspace / job.inputs.reports], is_expected)[0]
    except UsageError as error:
        remedy = (
            "See the shards' logs, and download every shard's `report-dir` into "
            f"`{job.inputs.reports}` first."
        )
        raise CannotFinishError(str(error).rstrip("."), remedy) from None
