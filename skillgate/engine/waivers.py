"""Which of the suppressions that a change adds may count."""

from collections.abc import Callable

from skillgate.config.loader import Config
from skillgate.engine.suppress import configured_suppression
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Gate, Severity

WAIVER_PHRASE = "skillgate: waive"
_NEEDS_WAIVER = (
    "This change also adds the suppression, which counts once someone with write access leaves "
    f"a review saying `{WAIVER_PHRASE}` on this commit and the check is run again."
)


def settle(
    finding: Finding, twin: Finding | None, proposed: Config, is_waived: Callable[[], bool]
) -> Finding:
    """`twin` is the same finding at the base; `proposed` is the head's configuration.

    A comment that was there before does not cover a new command on its line.
    """
    suppression = finding.suppression
    if suppression is None:
        suppression = configured_suppression(finding, proposed)
        if suppression is None:
            return finding
    elif (
        not suppression.inline
        or (twin is not None and twin.suppression is not None)
        or finding.gate is not Gate.SAFETY
        or finding.severity is not Severity.ERROR
    ):
        return finding
    if is_waived():
        return replace(finding, suppression=suppression)
    return replace(finding, suppression=None, remedy=f"{finding.remedy} {_NEEDS_WAIVER}")
