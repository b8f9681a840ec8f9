"""Verified repairs as one-click suggestions, where the lines allow it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from skillgate.model.edit import Edit
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen, replace
from skillgate.model.regex import regex
from skillgate.parsing.source import Source
from skillgate.repo.digest import fingerprint
from skillgate.repo.overlay_tree import edited
from skillgate.repo.tree import Tree
from skillgate.report.gfm import code, fenced, prose
from skillgate.report.markdown_rows import LineOf

_ID_DIGITS = 16
MARK = regex(rf"<!-- skillgate-suggestion ([0-9a-f]{{{_ID_DIGITS}}}) -->")
_LONGEST_BYTES = 20_000
_NAMED_FINDINGS = 5

InDiff = Callable[[str, int, int], bool]
"""Whether lines `first` to `last` of a judged file lie in one hunk of the change."""


@frozen
class Suggestion:
    path: str
    first: int
    last: int
    """Lines of the head."""
    lines: tuple[str, ...]
    findings: tuple[Finding, ...]
    id: str
    """The same on a later push, wherever the lines have moved."""

    def body(self) -> str:
        reasons = [f"{code(f.rule)}: {prose(f.message)}" for f in self.findings[:_NAMED_FINDINGS]]
        block = fenced("\n".join(self.lines), "suggestion") if self.lines else "```suggestion\n```"
        return "\n\n".join([f"<!-- skillgate-suggestion {self.id} -->", *reasons, block])


@frozen
class _Stretch:
    """Whole lines of one file, and every edit in them."""

    path: str
    first: int
    last: int
    edits: tuple[Edit, ...]
    findings: tuple[Finding, ...]


def suggestions_for(
    repairs: Sequence[Finding], tree: Tree, in_diff: InDiff, line_of: LineOf
) -> list[Suggestion]:
    """A repair is suggested whole or not at all. Repairs on one line share a suggestion."""
    kept = [finding for finding in repairs if len(_edits(finding)) == len(_steps(finding))]
    while True:
        found, refused = [], set[Finding]()
        for stretch in _stretches(kept, tree):
            suggestion = _suggestion(stretch, tree, line_of)
            if suggestion and in_diff(stretch.path, stretch.first, stretch.last):
                found.append(suggestion)
            else:
                refused.update(stretch.findings)
        if not refused:
            return list(_told_apart(found))
        kept = [finding for finding in kept if finding not in refused]


def _steps(finding: Finding) -> tuple[object, ...]:
    return finding.repair.steps if finding.repair else ()


def _edits(finding: Finding) -> list[Edit]:
    return [step for step in _steps(finding) if isinstance(step, Edit)]


def _stretches(findings: Sequence[Finding], tree: Tree) -> list[_Stretch]:
    single = []
    for finding in findings:
        for edit in _edits(finding):
            raw = tree.read(edit.path)
            first = raw.count(b"\n", 0, edit.start) + 1
            # An edit that takes a line's end joins the next line to it, unless it gives one back.
            ends_line = edit.replacement.endswith(b"\n") or not edit.replacement
            is_whole = ends_line and raw[max(edit.start - 1, 0) : edit.start] in (b"", b"\n")
            last = first + raw.count(b"\n", edit.start, max(edit.start, edit.end - is_whole))
            single.append(_Stretch(edit.path, first, last, (edit,), (finding,)))
    merged: list[_Stretch] = []
    for each in sorted(single, key=lambda stretch: (stretch.path, stretch.first)):
        if merged and merged[-1].path == each.path and each.first <= merged[-1].last:
            before = merged.pop()
            edits = tuple(dict.fromkeys(before.edits + each.edits))
            findings = tuple(dict.fromkeys(before.findings + each.findings))
            each = _Stretch(each.path, before.first, max(before.last, each.last), edits, findings)
        merged.append(each)
    return merged


def _suggestion(stretch: _Stretch, tree: Tree, line_of: LineOf) -> Suggestion | None:
    """None where a comment cannot carry the bytes, or must not."""
    source = Source(stretch.path, tree.read(stretch.path))
    is_plain = source.encoding == "utf-8" and source.first_bad_byte is None
    if not is_plain or source.line_end == "\r" or (source.bom and stretch.first == 1):
        return None
    numbers = range(stretch.first, stretch.last + 1)
    first = line_of(stretch.path, stretch.first)
    if first is None or any(line_of(stretch.path, n) != first + i for i, n in enumerate(numbers)):
        return None
    for secret in source.secrets:
        if (
            source.line_of(secret.start) <= stretch.last
            and source.line_of(secret.end) >= stretch.first
        ):
            return None
    after = edited(source.raw, stretch.edits).split(b"\n")
    following = len(source.lines) - stretch.last
    rows = after[stretch.first - 1 : len(after) - following]
    lines = tuple(row.removesuffix(b"\r").decode(errors="replace") for row in rows)
    old = tuple(source.lines[stretch.first - 1 : stretch.last])
    if lines == old or sum(map(len, rows)) > _LONGEST_BYTES or re.search("[\r\0]", "".join(lines)):
        return None
    name = fingerprint((stretch.path, old, lines), _ID_DIGITS)
    return Suggestion(stretch.path, first, first + len(numbers) - 1, lines, stretch.findings, name)


def _told_apart(suggestions: Sequence[Suggestion]) -> Iterator[Suggestion]:
    seen: Counter[str] = Counter()
    for suggestion in suggestions:
        seen[suggestion.id] += 1
        yield replace(suggestion, id=fingerprint((suggestion.id, seen[suggestion.id]), _ID_DIGITS))
