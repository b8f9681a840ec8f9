"""`mode: comment`: a fork's comment and paid check, from a job that may write.

Only the event and the API say where to write. The report says nothing to the paid check.
"""

from collections.abc import Mapping

from skillgate.action.failure import Failure, failure_from
from skillgate.action.fork_doubts import as_far_as_known, preface
from skillgate.action.fork_report import is_addressed_to, read_report
from skillgate.action.free import free_revision, has_news
from skillgate.action.job import Job
from skillgate.action.judging import Judging, open_judging
from skillgate.action.offers import offers
from skillgate.action.paid_status import carry, tolerating
from skillgate.action.publish import comment, markdown_of, outputs
from skillgate.github.client import ApiError
from skillgate.github.event import PULL_REQUEST_EVENTS, PullRequest
from skillgate.github.finished_run import FinishedRun, gate_conclusion, pulls_of, read_finished_run
from skillgate.github.ledger import Ledger
from skillgate.github.sections import Render, Sections
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.frozen import replace
from skillgate.model.regex import regex
from skillgate.model.vocabulary import Verdict

_STAMP = regex(r"<!-- run (\w+) (\S+) -->")
_UNJUDGED = {
    "cancelled": "was cancelled. Run it again.",
    "action_required": "waits for a maintainer's approval.",
    "skipped": "was skipped.",
}


def run_comment(job: Job, variables: Mapping[str, str]) -> int:
    """Its exit code tells whether it did its work. The verdict is the gate's to give."""
    finished = read_finished_run(variables)
    job.runner.set_outputs(outputs())
    if not finished.conclusion:
        return _leave(job, "the run has not ended")
    if finished.event not in PULL_REQUEST_EVENTS:
        return _leave(job, "the run was not a pull request's")
    if finished.head_repository == job.site.repository:
        return _leave(job, "the pull request is not from a fork, so its own run posts the comment")
    if job.client is None:
        raise UsageError("`mode: comment` can do nothing without `github-token`. Pass that input.")
    try:
        pulls = pulls_of(finished, job.site, job.client)
    except ApiError as error:
        reason = f"The run's pull request could not be looked up: {error}"
        remedy = "Give this job `pull-requests: write`, and run it again."
        raise CannotFinishError(reason, remedy) from None
    if not pulls:
        return _leave(job, "no open pull request has that run's commit and branch as its head")
    site = replace(job.site, run_id=finished.id)
    jobs = [replace(job, site=site, event=pull) for pull in pulls]
    # One branch can be proposed to several bases. The report may only choose among those.
    chosen = list(filter(is_addressed_to, jobs)) or jobs
    return max([_Relay(each, finished).post() for each in chosen])


def _leave(job: Job, reason: str) -> int:
    job.runner.tell(f"Nothing was posted: {reason}.")
    return 0


class _Relay:
    """From one run to one pull request's comment."""

    def __init__(self, job: Job, finished: FinishedRun) -> None:
        self._job, self._finished = job, finished
        self._ledger: Ledger | None = None

    def post(self) -> int:
        job = self._job
        assert isinstance(job.event, PullRequest)
        try:
            job.inputs.require_valid()
            with open_judging(job, job.event) as judging:
                with tolerating(job):
                    self._ledger = carry(job, judging)
                return self._post_report(judging)
        except SystemExit:
            self._take_back(Failure("The job that posts the report was cancelled or timed out."))
            raise
        except Exception as error:
            if ending := _UNJUDGED.get(self._finished.conclusion):
                failure = Failure(f"The run on {job.event.head[:12]} {ending}")
                job.runner.log(failure.message)
                return self._take_back(failure)
            failure = failure_from(error, job.runner)
            failure.announce(job.runner)
            self._take_back(failure)
            return failure.exit_code

    def _post_report(self, judging: Judging) -> int:
        job = self._job
        assert job.client
        facts, conclusion = read_report(job), gate_conclusion(self._finished, job.client)
        run = as_far_as_known(facts, judging, conclusion)
        above, below = preface(run, judging, job.site, conclusion), ""
        with tolerating(job):
            below = offers(job, judging, run, self._ledger)

        def render(room: int) -> str:
            limit = room - len(f"{above}\n\n\n{below}".encode())
            return f"{above}\n\n{markdown_of(run, judging, job, limit)}\n{below}"

        return self._write(render, is_news=has_news(run))

    def _take_back(self, failure: Failure) -> int:
        """An earlier report must not go on saying that all is well."""
        return self._write(lambda room: failure.markdown, is_news=False)

    def _write(self, render: Render, *, is_news: bool) -> int:
        job, head, started = self._job, self._finished.head, self._finished.started
        stamp = f"<!-- run {head} {started} -->\n\n"
        revise = free_revision(
            job, self._ledger, lambda room: stamp + render(room - len(stamp)), is_news=is_news
        )

        def revision(before: Sections) -> str | None:
            # One commit can have several runs, whose endings reach this job in any order.
            there = _STAMP.match(before.get("free" + job.suffix, ""))
            return None if there and there[1] == head and there[2] > started else revise(before)

        return 0 if comment(job, revision) else Verdict.ESCALATE.exit_code
