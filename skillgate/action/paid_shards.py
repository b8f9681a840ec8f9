"""A paid request that a job matrix answers: the shards spend, and the merge alone ends it."""

from pathlib import Path

from skillgate.action.judging import Judging
from skillgate.action.paid_request import Request
from skillgate.action.paid_status import under_way
from skillgate.action.report_folder import report_folder
from skillgate.action.shards import merged, publish_shard, saved_shards
from skillgate.github.labels import why_not_entitled
from skillgate.github.ledger import Stage
from skillgate.model.frozen import replace
from skillgate.model.run import Run
from skillgate.model.vocabulary import STATIC_TIERS


class ShardRequest(Request):
    def _begin(self) -> None:
        """Once for all, so that the ledger holds one run."""
        if self._job.inputs.shard and self._job.inputs.shard.index == 1:
            super()._begin()

    def _finish(self, run: Run, judging: Judging, folder: Path | None) -> None:
        publish_shard(run, judging, self._job, folder)

    def _close(self) -> None:
        """The label stays, since a shard that starts later looks for it."""


class MergeRequest(Request):
    def _objection(self) -> str:
        """What was paid for is published, even if the head or the label has gone since."""
        begun = under_way(self._job, self._pull, self._tier)
        self._result = begun or self._result
        if saved_shards(self._job):
            return "" if begun else why_not_entitled(self._labelling, self._job.client)
        reason = super()._objection()
        if reason and begun:
            self._result, self._is_obeyed = replace(begun, stage=Stage.WITHDRAWN), True
        return reason

    def _obey(self, judging: Judging) -> int:
        run = merged(self._job, judging, (*STATIC_TIERS, self._tier))
        with report_folder(self._job) as folder:
            self._finish(run, judging, folder)
        return run.verdict.exit_code
