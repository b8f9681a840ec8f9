"""The paid check, which is also where a pull request's ledger is kept.

Only an App can write a check's text, and only our own App's is read. A job that takes the
check's name has no text.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from skillgate.github.client import Client, RefusedError
from skillgate.github.event import PullRequest, Site
from skillgate.github.labels import tier_named
from skillgate.github.ledger import Digests, Ledger, Result, Stage, pack, unpack
from skillgate.github.paid_text import Face, face_of
from skillgate.model.frozen import replace

if TYPE_CHECKING:
    from github.CheckRun import CheckRun

_WRITES = 3
_NO_SUCH_COMMIT = (404, 422)
_NOTE = "Later runs read the results from here, to carry them while the skills stay the same."
_HISTORY = """
query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 100) { nodes { commit { oid } } }
      labelled: timelineItems(last: 100, itemTypes: [LABELED_EVENT]) {
        nodes { ... on LabeledEvent { label { name } } }
      }
      forced: timelineItems(last: 10, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
        nodes {
          ... on HeadRefForcePushedEvent { beforeCommit { history(first: 10) { nodes { oid } } } }
        }
      }
    }
  }
}
"""


class PaidCheck:
    """Every method raises ApiError. Nothing is written unless what is there could be read."""

    def __init__(self, client: Client, site: Site, name: str) -> None:
        self._client = client
        self._site = site
        self._name = name

    def ledger_on(self, commit: str) -> Ledger | None:
        return _ledger_in(self._runs_on(commit))

    def earlier_results(self, pull: PullRequest) -> list[Result]:
        """From the last commit before the head that has any, and from before a force push."""
        found: list[Result] = []
        for line in self._lines_of_commits(pull):
            ledgers = (self.ledger_on(commit) for commit in line if commit != pull.head)
            if nearest := next(filter(None, ledgers), None):
                found += nearest.results
        # A run that was under way then has put its end on its own commit.
        for commit in {result.commit for result in found if result.stage is Stage.RUNNING}:
            if later := self.ledger_on(commit):
                found += later.results
        return found

    def publish(
        self, commit: str, digests: Digests | None, results: Iterable[Result] = ()
    ) -> Ledger | None:
        """Add to what the commit's check holds. Without `digests`, those that it has are kept.

        The newest check of a name is the one that counts, and two jobs may write at once. So
        each looks again afterwards, and writes again if it has hidden the other's result.
        """
        results, written = tuple(results), None
        for _ in range(_WRITES):
            runs = self._runs_on(commit)
            ledger = _ledger_in(runs)
            if digests:
                ledger = replace(ledger, digests=digests) if ledger else Ledger(digests)
            ledger = ledger and ledger.joined(results).bound()
            face = face_of(ledger)
            if face == written:
                break
            self._write(commit, face, ledger, runs)
            written = face
        return ledger

    def _write(
        self, commit: str, face: Face, ledger: Ledger | None, runs: "list[CheckRun]"
    ) -> None:
        output: dict[str, Any] = {"title": face.title, "summary": face.summary}
        if ledger:
            output["text"] = f"{pack(ledger)}\n\n{_NOTE}"
        fields: dict[str, Any] = {"status": "in_progress"}
        if face.conclusion:
            fields = {"status": "completed", "conclusion": face.conclusion}
            # A check is never rewritten, which could lose a result, but none is left spinning.
            for run in runs:
                if run.status != "completed" and run.output.text:
                    with suppress(RefusedError):
                        self._client.call(partial(run.edit, **fields))
        if self._site.run_url:
            fields["details_url"] = self._site.run_url
        create = self._client.repository.create_check_run
        self._client.call(partial(create, self._name, commit, output=output, **fields))

    def _runs_on(self, commit: str) -> "list[CheckRun]":
        """Oldest first."""
        listing = partial(self._client.commit(commit).get_check_runs, self._name, filter="all")
        try:
            runs = self._client.call(lambda: list(listing()))
        except RefusedError as error:
            if error.status in _NO_SUCH_COMMIT:
                return []
            raise
        ours = (run for run in runs if run.app and f"{run.app.slug}[bot]" == self._client.login)
        return sorted(ours, key=lambda run: run.id)

    def _lines_of_commits(self, pull: PullRequest) -> Iterator[list[str]]:
        """Newest first. Nothing for the many pull requests that never had a paid label.

        A fork's results come from manual runs, which leave no label.
        """
        owner, _, name = self._site.repository.partition("/")
        try:
            data = self._client.query(_HISTORY, owner=owner, name=name, number=pull.number)
        except RefusedError as error:
            if error.status == 404:
                return
            raise
        found = data["repository"]["pullRequest"]
        labels = (each["label"]["name"] for each in _nodes(found["labelled"]))
        if not (pull.is_from_fork or any(map(tier_named, labels))):
            return
        yield [each["commit"]["oid"] for each in reversed(_nodes(found["commits"]))]
        replaced = filter(
            None, (each["beforeCommit"] for each in reversed(_nodes(found["forced"])))
        )
        yield list(dict.fromkeys(c["oid"] for each in replaced for c in _nodes(each["history"])))


def _nodes(connection: Any) -> list[Any]:
    """GraphQL gives null for what was deleted."""
    return list(filter(None, connection["nodes"] or ()))


def _ledger_in(runs: "list[CheckRun]") -> Ledger | None:
    ledgers = list(filter(None, (unpack(run.output.text or "") for run in runs)))
    if not ledgers:
        return None
    return ledgers[-1].joined(result for ledger in ledgers for result in ledger.results)
