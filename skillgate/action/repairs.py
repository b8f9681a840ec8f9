"""A pull request's verified repairs: suggestions on the lines of its diff, a patch for the rest."""

from collections.abc import Sequence

from skillgate.action.job import Job
from skillgate.engine.workspace import Workspace
from skillgate.fixing import verified_repairs
from skillgate.github.client import ApiError
from skillgate.github.event import PullRequest
from skillgate.github.reviews import suggest
from skillgate.github.suggestions import InDiff, suggestions_for
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen, replace
from skillgate.model.run import Run
from skillgate.model.vocabulary import Severity
from skillgate.pipeline import Options
from skillgate.repair.verify import steps_of
from skillgate.repo.overlay_tree import with_steps
from skillgate.report.crash import crash_message
from skillgate.report.diff import is_exact, render_diff
from skillgate.report.markdown_rows import LineOf
from skillgate.report.terminal import inert

# Each verification checks a skill again, and a review with more than this is not read.
MOST_REPAIRS = 25


@frozen
class Repairs:
    workspace: Workspace
    in_diff: InDiff
    findings: Sequence[Finding] = ()

    def verified(self, options: Options, run: Run, job: Job) -> "Repairs":
        worth_mending = (
            finding
            for finding in run.facts.findings
            if finding.repair and finding.repair.safe
            if finding.new or finding.severity is not Severity.NOTE
        )
        wanted = list(worth_mending)[:MOST_REPAIRS] if isinstance(job.event, PullRequest) else []
        try:
            return replace(self, findings=verified_repairs(self.workspace, options, run, wanted))
        except Exception as error:
            # Repairs are a courtesy: the verdict stands and must still be published.
            job.runner.annotate("notice", f"No repair could be verified: {crash_message(error)}")
            return self

    def patch(self) -> str:
        """Only the files that survive being copied from a page, if there are any."""
        changes = with_steps(self.workspace.tree, steps_of(self.findings)).changes
        diffs = [render_diff([change]) for change in changes if is_exact(change)]
        return "".join([diff for diff in diffs if inert(diff) == diff] or diffs)

    def after_suggesting(self, job: Job, line_of: LineOf) -> "Repairs":
        """Post what can be a suggestion, and return the rest."""
        pull = job.event
        if not (
            self.findings and job.inputs.comment and job.client and isinstance(pull, PullRequest)
        ):
            return self
        suggestions = suggestions_for(self.findings, self.workspace.tree, self.in_diff, line_of)
        try:
            standing = suggest(suggestions, pull, job.client)
        except ApiError as error:
            job.runner.log(f"No suggestion was posted: {error}.")
            return self
        covered = {finding for suggestion in standing for finding in suggestion.findings}
        return replace(self, findings=[item for item in self.findings if item not in covered])
