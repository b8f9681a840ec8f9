"""The judged merge's lines: where the head has them, and whether the change's diff shows them."""

import re

from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.repo.change import Change
from skillgate.repo.git import Git

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)
_SHOWN = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_PLAIN = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")


@frozen
class _Hunk:
    start: int
    removed: int
    added: int


class LineMap:
    def __init__(self, git: Git, judged: str, shown: str) -> None:
        self._git = git
        self._trees = (judged, shown)
        self._hunks: dict[str, list[_Hunk]] = {}

    def __call__(self, path: str, line: int) -> int | None:
        """None for a line that the head lacks, since it came from the base."""
        if path not in self._differing:
            return line
        if path not in self._hunks:
            self._hunks[path] = self._read_hunks(path)
        shift = 0
        for hunk in self._hunks[path]:
            if line < hunk.start:
                break
            if line < hunk.start + hunk.removed:
                return None
            shift += hunk.added - hunk.removed
        return line + shift

    @cached_property
    def _differing(self) -> frozenset[str]:
        return frozenset(self._git.fields("diff", *_PLAIN, "--name-only", "-z", *self._trees, "--"))

    def _read_hunks(self, path: str) -> list[_Hunk]:
        options = ("--text", "--unified=0", "--inter-hunk-context=0")
        patch = self._git.run("diff", *_PLAIN, *options, *self._trees, "--", path)
        rows = ([int(number or 1) for number in row] for row in _HUNK.findall(patch))
        # A hunk that only adds is numbered by the line before it.
        return [_Hunk(start + (not removed), removed, added) for start, removed, added in rows]


class DiffLines:
    """GitHub takes a suggestion only inside one hunk, with its three lines of context."""

    def __init__(self, git: Git, change: Change | None, judged: str) -> None:
        self._git = git
        self._change = change
        self._judged = judged

    def __call__(self, path: str, first: int, last: int) -> bool:
        if self._change is None or path not in self._change.paths:
            return False
        earlier = [old for old, new in self._change.renames.items() if new == path]
        options = ("--find-renames", "--unified=3", "--inter-hunk-context=0")
        trees = (self._change.commit, self._judged)
        patch = self._git.run("diff", *_PLAIN, *options, *trees, "--", *earlier, path)
        hunks = ((int(start), int(size or 1)) for start, size in _SHOWN.findall(patch))
        return any(start <= first and last < start + size for start, size in hunks)
