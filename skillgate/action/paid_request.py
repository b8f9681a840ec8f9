"""One request for a paid tier, from asking whether it may be obeyed to its published result."""

import signal
import time
from contextlib import suppress
from pathlib import Path

from skillgate.action.cache_folder import cache_folder
from skillgate.action.digests import digests_of, skill_digest
from skillgate.action.failure import Failure, failure_from
from skillgate.action.inputs import Mode
from skillgate.action.job import Job
from skillgate.action.judging import Judging, open_judging
from skillgate.action.paid_status import carry, conclude, explain_refusal, record
from skillgate.action.provision import provide
from skillgate.action.publish import markdown_of, permission_hint, publish
from skillgate.action.report_folder import report_folder
from skillgate.github.client import ApiError
from skillgate.github.event import Labelling, PullRequest
from skillgate.github.labels import LABELS, ask_again, remove_label, why_not_obeyed, why_outdated
from skillgate.github.ledger import REPORT_BYTES, Digests, Result, Stage
from skillgate.llm import Secret
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.frozen import replace
from skillgate.model.run import Run
from skillgate.model.vocabulary import Gate, Status, Tier, Verdict
from skillgate.paid import DEFAULT_MAX_COST, PaidOptions, evaluate_paid

_NO_KEY = (
    "There is no Anthropic key",
    "Set `ANTHROPIC_API_KEY`, or pass the `anthropic-api-key` input. A pull request from a fork "
    "or from Dependabot gets no secrets: start a manual run for a fork, or push its commits to a "
    "branch of this repository.",
)


class Request:
    """One label, from its being added to its removal, or one manual run."""

    def __init__(self, job: Job, pull: PullRequest, labelling: Labelling, tier: Tier) -> None:
        self._job, self._pull, self._labelling, self._tier = job, pull, labelling, tier
        self._digests: Digests | None = None
        self._result = Result(
            tier, time.time(), pull.head, "", run_id=job.site.run_id, is_manual=labelling.is_manual
        )
        self._is_obeyed = False

    def answer(self) -> int:
        job = self._job
        try:
            if reason := self._objection():
                return self._refuse(reason)
            self._is_obeyed = True
            job.inputs.require_valid()
            with open_judging(job, self._pull) as judging:
                self._digests = digests_of(judging.scope, self._pull.head)
                self._result = replace(self._result, whole=self._digests.whole)
                return self._obey(judging)
        except Exception as error:
            failure = failure_from(error, job.runner)
            self._fail(failure)
            failure.announce(job.runner)
            return failure.exit_code
        finally:
            self._close()

    def _objection(self) -> str:
        return why_not_obeyed(self._labelling, self._pull, self._job.client)

    def _obey(self, judging: Judging) -> int:
        job = self._job
        assert job.client
        if (
            judging.scope.catalogue.settings.models.provider == "anthropic"
            and not job.inputs.api_key
        ):
            raise CannotFinishError(*_NO_KEY)
        with cache_folder(job, judging) as cache:
            self._begin()
            provide([self._tier], job.runner.log)
            # Asked again, since installing takes minutes, and since any commit that is pushed
            # from here on finds the run under way and waits for it.
            if reason := why_outdated(self._labelling, self._pull, job.client):
                self._result = replace(self._result, stage=Stage.WITHDRAWN)
                return self._refuse(reason)
            with report_folder(job) as folder:
                options = replace(judging.options, shard=job.inputs.shard)
                run = evaluate_paid(judging.workspace, options, self._options(cache, folder))
                self._finish(run, judging, folder)
        return run.verdict.exit_code

    def _begin(self) -> None:
        record(self._job, self._pull, self._digests, [self._result])

    def _options(self, cache: Path, out: Path | None) -> PaidOptions:
        inputs = self._job.inputs
        return PaidOptions(
            tiers=(self._tier,),
            max_cost=DEFAULT_MAX_COST if inputs.max_cost is None else inputs.max_cost,
            cache_dir=cache,
            api_key=Secret(inputs.api_key),
            out=out,
            progress=self._job.runner.log,
            environ=self._job.vendor_variables,
        )

    def _finish(self, run: Run, judging: Judging, folder: Path | None) -> None:
        # A skill that the run leaves out, as with a missing shard, did not pass.
        accepted = {each.skill.path for each in run.skills if each.verdict is Verdict.ACCEPT}
        digests = {skill.path: skill.derive(skill_digest) for skill in judging.scope.selected}
        has_run = run.gates[Gate(self._tier)].status is not Status.NOT_RUN
        self._result = replace(
            self._result,
            stage=Stage.DONE if has_run or run.verdict is not Verdict.ACCEPT else Stage.EMPTY,
            verdict=run.verdict,
            passed=tuple(digest for path, digest in digests.items() if path in accepted),
            failed=tuple(digest for path, digest in digests.items() if path not in accepted),
            report=markdown_of(run, judging, self._job, REPORT_BYTES),
        )
        publish(run, judging, self._job, folder)

    def _fail(self, failure: Failure) -> None:
        """Unless it has ended already."""
        if self._result.stage is Stage.RUNNING:
            self._result = replace(
                self._result,
                stage=Stage.DONE,
                verdict=Verdict.ESCALATE,
                passed=(),
                failed=self._digests.skills if self._digests else (),
                report=failure.markdown,
            )

    def _refuse(self, reason: str) -> int:
        """No result comes of it: someone who may only label must not be able to change one."""
        job = self._job
        if job.inputs.mode is Mode.PAID and not job.inputs.api_key:
            reason = f"{'. '.join(_NO_KEY)} Also: {reason}"
        refusal = Failure(reason, title=f"Nothing was spent on {LABELS[self._tier]}")
        refusal.announce(job.runner)
        # Whoever starts a manual run reads its log, and a shard leaves the telling to the merge.
        if self._labelling.is_manual or job.inputs.shard:
            return refusal.exit_code
        explain_refusal(job, self._pull, self._tier, refusal.markdown)
        if not self._is_obeyed:
            with suppress(UsageError, CannotFinishError):
                job.inputs.require_valid()
                with open_judging(job, self._pull) as judging:
                    carry(job, judging)
        return refusal.exit_code

    def _close(self) -> None:
        """Also after a signal. The runner sends a second one, and kills the job soon after."""
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        try:
            if not self._labelling.is_manual:
                self._remove_label()
        finally:
            if self._is_obeyed:
                again = ask_again(self._labelling.is_manual)
                self._fail(Failure(f"The job was cancelled or timed out. {again} to resume it."))
                conclude(self._job, self._pull, self._digests, self._result)

    def _remove_label(self) -> None:
        job, cause = self._job, "there is no `github-token`."
        if job.client:
            try:
                return remove_label(self._labelling.label, self._pull, job.client)
            except ApiError as error:
                cause = f"{error}.{permission_hint(error, 'pull-requests')}"
        message = f"The label is still there, where it starts no further run: {cause}"
        return job.runner.annotate("notice", message)
