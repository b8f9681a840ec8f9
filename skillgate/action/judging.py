"""The trees that an event asks to have judged, ready for either mode."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skillgate.action.job import Job
from skillgate.config.loader import Overrides
from skillgate.engine.waivers import WAIVER_PHRASE
from skillgate.engine.workspace import Workspace, open_commit
from skillgate.github.client import ApiError
from skillgate.github.event import Landing, PullRequest, Snapshot
from skillgate.github.lines import LineMap
from skillgate.github.reviews import maintainer_who_said
from skillgate.github.store import Store
from skillgate.github.subject import Subject, find_subject
from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.pipeline import Options, load_scope
from skillgate.tiers.check import Scope


@frozen
class Judging:
    store: Store
    subject: Subject
    workspace: Workspace
    options: Options

    @cached_property
    def scope(self) -> Scope:
        return load_scope(self.workspace, self.options)[0]

    @cached_property
    def line_of(self) -> LineMap:
        return LineMap(self.store.git, self.subject.judged, self.subject.shown)


@contextmanager
def open_judging(job: Job, event: PullRequest | Landing | Snapshot) -> Iterator[Judging]:
    with TemporaryDirectory(prefix="skillgate-git-", ignore_cleanup_errors=True) as folder:
        store = Store(Path(folder), job.workspace, job.site, job.inputs.token)
        subject = find_subject(event, store)
        against = f" against {subject.base[:12]}" if subject.base else ""
        job.runner.log(f"Checking {subject.shown[:12]}{against}.")
        if subject.remark:
            job.runner.annotate("notice", subject.remark)
        workspace = open_commit(store.git, subject.judged, subject.base, job.inputs.paths)
        overrides = Overrides(job.inputs.profile)
        options = Options(overrides=overrides, is_waived=lambda: _is_waived(job))
        yield Judging(store, subject, workspace, options)


def _is_waived(job: Job) -> bool:
    if not isinstance(job.event, PullRequest):
        return True
    if job.client is None:
        job.runner.annotate("notice", "A waiver cannot be read without `github-token`.")
        return False
    try:
        maintainer = maintainer_who_said(WAIVER_PHRASE, job.event, job.client)
    except ApiError as error:
        job.runner.annotate("notice", f"No waiver counts, as none could be confirmed: {error}.")
        return False
    if maintainer:
        job.runner.annotate("notice", f"{maintainer} waived the suppressions in this commit.")
    return maintainer is not None
