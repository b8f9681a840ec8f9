"""What a ledger looks like: as the paid check, and as a section of the comment."""

from skillgate.github.labels import EITHER_LABEL, LABELS, ask_again
from skillgate.github.ledger import Digests, Ledger, Result, Stage, pack, unpack
from skillgate.model.frozen import frozen, replace
from skillgate.model.vocabulary import Tier


@frozen
class Face:
    conclusion: str | None
    """None while a run is under way."""
    title: str
    summary: str


def face_of(ledger: Ledger | None) -> Face:
    """A failure outweighs a run under way, and that outweighs a pass."""
    shown = [result for tier in LABELS if ledger and (result := ledger.shown(tier))]
    if not (ledger and shown):
        summary = (
            f"No paid tier has run. To run one, label the pull request {EITHER_LABEL}. "
            "For a fork, start a manual run instead."
        )
        return Face("neutral", "Not asked for", summary)
    standing = [result for result in shown if not ledger.is_stale(result)]
    stages = {result.stage for result in standing}
    conclusion: str | None = "success" if Stage.DONE in stages else "neutral"
    if any(result.has_failed for result in standing):
        conclusion = "failure"
    elif Stage.RUNNING in stages:
        conclusion = None
    title = "; ".join(f"{LABELS[result.tier]} {_state(result, ledger)}" for result in shown)
    return Face(conclusion, title, "\n\n".join(_text(result, ledger) for result in shown))


def section_of(tier: Tier, ledger: Ledger, before: str) -> str:
    """A section remembers its own result, for jobs that may not write checks.

    Anyone with write access can edit a comment, so what `before` says never reaches the check.
    """
    remembered = unpack(before)
    known = ledger.joined(remembered.results if remembered else ())
    known = replace(known, results=tuple(r for r in known.results if r.stage is not Stage.RUNNING))
    result = known.shown(tier)
    if result is None:
        return before and f"The result of `{LABELS[tier]}` cannot be read. Add the label again."
    memory = Ledger(Digests(result.commit), (replace(result, passed=()),))
    return f"{pack(memory)}\n\n---\n\n{_text(result, known)}"


def _state(result: Result, ledger: Ledger) -> str:
    if ledger.is_stale(result):
        return "is stale"
    words = {Stage.RUNNING: "is running", Stage.EMPTY: "had no case to run"}
    return words.get(result.stage, f"gave {result.verdict}")


def _text(result: Result, ledger: Ledger) -> str:
    opening = f"**`{LABELS[result.tier]}` {_state(result, ledger)}.**"
    measured, again = f"`{result.commit[:12]}`", ask_again(result.is_manual)
    if result.stage is Stage.RUNNING:
        return f"{opening} It began on {measured}. If that job is gone, {again.lower()}."
    if ledger.is_stale(result):
        return (
            f"{opening} The skills have changed since it ran on {measured}, so the result no "
            f"longer counts. {again} for a new one.\n\n"
            f"<details><summary>The old result</summary>\n\n{result.report}\n\n</details>"
        )
    if result.commit == ledger.digests.commit:
        since = ""
    elif result.whole != ledger.digests.whole:
        since = ", and a skill that did not pass has not changed since"
    else:
        since = ", and no skill has changed since"
    return f"{opening} It ran on {measured}{since}.\n\n{result.report}".strip()
