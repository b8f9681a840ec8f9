"""`mode: paid`, and the merge of its shards: the tier that a label or a manual run names."""

from skillgate.action.inputs import Mode
from skillgate.action.job import Job
from skillgate.action.judging import open_judging
from skillgate.action.paid_request import Request
from skillgate.action.paid_shards import MergeRequest, ShardRequest
from skillgate.action.paid_status import carry
from skillgate.action.publish import outputs
from skillgate.github.client import ApiError, RefusedError
from skillgate.github.event import Deletion, Labelling, PullRequest, Snapshot, pull_from
from skillgate.github.labels import EITHER_LABEL, LABELS, tier_named
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.frozen import replace


def run_paid(job: Job) -> int:
    if job.inputs.pull_request:
        job = replace(job, event=_named_pull(job))
    pull = job.event
    if not (isinstance(pull, PullRequest) and pull.labelling):
        return _unasked(job)
    tier = tier_named(pull.labelling.label)
    if tier is None:
        return _unasked(job)
    kind = ShardRequest if job.inputs.shard else Request
    if job.inputs.mode is Mode.MERGE:
        if job.inputs.tier not in (None, tier):
            raise UsageError(
                f"The input `tier` is `{job.inputs.tier}`, but the label asks for `{tier}`. "
                "Write `tier: ${{ github.event.label.name }}`."
            )
        kind = MergeRequest
    return kind(job, pull, pull.labelling, tier).answer()


def _named_pull(job: Job) -> PullRequest:
    """A manual run's, as if its label had been added while the named commit was the head."""
    inputs, event = job.inputs, job.event
    inputs.require_valid()
    assert inputs.tier
    if not isinstance(event, Snapshot) or event.starter is None:
        raise UsageError(
            "The input `pull-request` is for a run that a maintainer starts by hand. "
            "Start the workflow with `on: workflow_dispatch`."
        )
    if job.client is None:
        raise UsageError("The pull request cannot be read without `github-token`. Pass that input.")
    name = f"Pull request {inputs.pull_request}"
    try:
        found = job.client.get(f"pulls/{inputs.pull_request}")
    except ApiError as error:
        if isinstance(error, RefusedError) and error.status == 404:
            remedy = "Check the number, and that the job has `pull-requests: write`."
            raise UsageError(f"{name} is not in {job.site.repository}. {remedy}") from None
        raise CannotFinishError(f"{name} cannot be read: {error}", "Start a new run.") from None
    labelling = Labelling(LABELS[inputs.tier], event.starter, event.is_rerun, is_manual=True)
    pull = pull_from(found, found.get("merge_commit_sha"), labelling)
    if not pull.is_from_fork:
        # Its later commits look for earlier results only once it has had a paid label.
        raise UsageError(f"{name} is not from a fork. Add the label `{labelling.label}` to it.")
    return replace(pull, head=inputs.commit)


def _unasked(job: Job) -> int:
    """It ends as the last result did, so that no other event turns a red job green."""
    job.inputs.require_valid()
    ledger = None
    if not isinstance(job.event, Deletion):
        with open_judging(job, job.event) as judging:
            ledger = carry(job, judging)
    message = f"No paid tier ran, as this event does not add the label {EITHER_LABEL}."
    standing = (ledger.standing(tier) for tier in LABELS if ledger)
    failed = [result for result in standing if result and result.has_failed]
    worst = max(failed, key=lambda result: result.verdict.exit_code, default=None)
    if worst:
        message += f" The last result of `{LABELS[worst.tier]}` stands: {worst.verdict}."
    job.runner.annotate("error" if worst else "notice", message)
    job.runner.summarise(message)
    job.runner.set_outputs(outputs(worst.verdict if worst else None))
    return worst.verdict.exit_code if worst else 0
