"""One broken script fails many tests in one file. They are shown as one finding."""

from collections.abc import Iterable

from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Gate
from skillgate.model.wording import counted

_SHOWN_APART = 3
_NAMED = 20


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """Done after the base comparison, which needs each test apart to tell new from old."""
    groups: dict[object, list[Finding]] = {}
    for item in findings:
        is_test = item.gate is Gate.SCRIPTS and not (item.repair or item.suppression)
        key = (item.rule, item.skill, item.path, item.severity, item.new) if is_test else id(item)
        groups.setdefault(key, []).append(item)
    return [finding for group in groups.values() for finding in _fold(group)]


def _fold(group: list[Finding]) -> list[Finding]:
    is_on_own_lines = len({finding.line for finding in group}) == len(group)
    if is_on_own_lines and len(group) <= _SHOWN_APART:
        return group
    first = next((finding for finding in group if finding.line > 1), group[0])
    others = [finding for finding in group if finding is not first]
    message = f"{first.message} The file has {counted(len(others), 'more failure')}."
    listing = [
        f"also: {other.message}" for other in others[:_NAMED] if other.detail != first.detail
    ]
    return [replace(first, message=message, detail="\n".join([*listing, first.detail]).strip("\n"))]
