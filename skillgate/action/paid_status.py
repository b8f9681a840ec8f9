"""Keeping the paid check and the comment's paid sections true. No failure here ends a run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from skillgate.action.digests import digests_of
from skillgate.action.inputs import Mode
from skillgate.action.job import Job
from skillgate.action.judging import Judging
from skillgate.action.publish import comment, permission_hint
from skillgate.github.client import ApiError, Client
from skillgate.github.event import PullRequest
from skillgate.github.labels import LABELS
from skillgate.github.ledger import Digests, Ledger, Result, Stage
from skillgate.github.paid_check import PaidCheck
from skillgate.github.paid_text import section_of
from skillgate.github.sections import Sections, body_of
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Tier
from skillgate.model.wording import one_line, shortened

CHECK_NAME = "skillgate paid"
_REFUSED = "refused-"


def carry(job: Job, judging: Judging) -> Ledger | None:
    """Publish what is known, for a run that adds nothing. None outside a pull request."""
    if isinstance(job.event, PullRequest):
        return record(job, job.event, digests_of(judging.scope, job.event.head))
    if job.client:
        # The commit may be a pull request's head too, so what its check holds is kept.
        with tolerating(job):
            _check(job, job.client).publish(judging.subject.shown, None)
    return None


def record(
    job: Job, pull: PullRequest, digests: Digests | None, results: Sequence[Result] = ()
) -> Ledger:
    """Publish the head's check. Returns all that is known, even if that failed."""
    known = Ledger(digests or Digests(pull.head)).joined(results)
    if job.client:
        check = _check(job, job.client)
        # Without the earlier results a pass could hide a failure, but a failure hides nothing.
        is_safe = any(each.has_failed or each.stage is Stage.RUNNING for each in results)
        with tolerating(job):
            with suppress(ApiError) if is_safe else nullcontext():
                known = known.joined(check.earlier_results(pull))
            if there := check.ledger_on(pull.head):
                known = replace(known, digests=digests or there.digests).joined(there.results)
            known = check.publish(pull.head, known.digests, known.results) or known
    return known.bound()


def under_way(job: Job, pull: PullRequest, tier: Tier) -> Result | None:
    """What an earlier job of this very workflow run has begun."""
    if job.client:
        with suppress(ApiError):
            ledger = _check(job, job.client).ledger_on(pull.head)
            wanted = (job.site.run_id, tier, Stage.RUNNING)
            results = ledger.results if ledger else ()
            return next((r for r in results if (r.run_id, r.tier, r.stage) == wanted), None)
    return None


def conclude(job: Job, pull: PullRequest, digests: Digests | None, result: Result) -> None:
    """The end of a paid run, in the check and the comment."""
    ledger = record(job, pull, digests, [result])
    if job.client:
        with tolerating(job):
            # A commit that was pushed meanwhile may be waiting for this result.
            check, head = _check(job, job.client), job.client.head_of(pull.number)
            if head != pull.head and check.ledger_on(head):
                ledger = check.publish(head, None, [result]) or ledger
                job = replace(job, event=replace(pull, head=head))

    def revision(before: Sections) -> str | None:
        sections = with_paid_sections(before, job, ledger)
        if result.stage is not Stage.WITHDRAWN:
            sections.pop(_section(_REFUSED, result.tier, job), None)
        return body_of(sections) if sections else None

    comment(job, revision)


def explain_refusal(job: Job, pull: PullRequest, tier: Tier, markdown: str) -> None:
    """In a section of its own, so that a refusal hides no result."""
    text = f"<!-- {pull.head} -->\n\n---\n\n{markdown}"
    comment(job, lambda sections: body_of({**sections, _section(_REFUSED, tier, job): text}))


def with_paid_sections(before: Sections, job: Job, ledger: Ledger | None) -> dict[str, str]:
    """Each result as it now stands, and no refusal that was about another commit."""
    if not (ledger and isinstance(job.event, PullRequest)):
        return dict(before)
    head = job.event.head
    sections = {n: text for n, text in before.items() if not n.startswith(_REFUSED) or head in text}
    for tier in LABELS:
        name = _section("paid-", tier, job)
        if text := section_of(tier, ledger, before.get(name, "")):
            sections[name] = text
    return sections


def _section(prefix: str, tier: Tier, job: Job) -> str:
    return f"{prefix}{tier}{job.suffix}"


def _check(job: Job, client: Client) -> PaidCheck:
    folders = shortened(one_line(", ".join(sorted(job.inputs.paths))), 200)
    return PaidCheck(client, job.site, f"{CHECK_NAME} ({folders})" if job.suffix else CHECK_NAME)


@contextmanager
def tolerating(job: Job) -> Iterator[None]:
    """Failing to publish never changes a verdict."""
    try:
        yield
    except Exception as error:
        cause, hint = type(error).__name__, ""
        if isinstance(error, ApiError):
            cause, hint = str(error), permission_hint(error, "checks")
        message = f"The paid check may be missing or old: {cause}.{hint}"
        # A repository that never pays has no need of the permission, or of a notice about it.
        if hint and not (job.inputs.mode is Mode.PAID or job.inputs.tier):
            job.runner.log(message)
        else:
            job.runner.annotate("notice", message)
