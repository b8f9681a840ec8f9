"""Tell the findings that a change causes from those that the base has too."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeVar

from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.run import Evidence
from skillgate.parsing.markers import without_marker
from skillgate.repo.paths import ancestors, join, relative
from skillgate.repo.reading import read_document
from skillgate.repo.tree import Tree
from skillgate.tiers.check import Base

E = TypeVar("E", bound=Evidence)
_MOST_LINE_PAIRS = 1000**2
_Identity = tuple[str, str, str | None, str, str]


class Comparison:
    def __init__(self, head: Tree, base: Base) -> None:
        self._head = head
        self._base = base
        self._moves = {before: after for after, before in base.pairs.items()}

    def refiled(self, evidence: Iterable[E]) -> list[E]:
        """The base's evidence, under each skill's folder at the head."""
        moves = self._moves
        return [replace(item, skill=moves.get(item.skill or "", item.skill)) for item in evidence]

    def match(self, head: Sequence[Finding], base: Sequence[Finding]) -> dict[int, Finding]:
        """For each old finding's index in `head`, its twin among the refiled `base` findings."""
        earlier: dict[_Identity, list[Finding]] = {}
        for finding in base:
            key = finding.key
            if finding.skill and (folder := self._base.pairs.get(finding.skill)):
                key = key.replace(folder + "/", finding.skill + "/")
            identity = _identity(finding, self._path_at_head(finding.path), key)
            earlier.setdefault(identity, []).append(finding)
        later: dict[_Identity, list[int]] = {}
        for index, finding in enumerate(head):
            later.setdefault(_identity(finding, finding.path, finding.key), []).append(index)
        twins: dict[int, Finding] = {}
        kept_lines = cache(self._kept_lines)
        for identity, indexes in later.items():
            olds = earlier.get(identity, [])
            if 0 < len(olds) < len(indexes):
                kept = kept_lines(olds[0].path, head[indexes[0]].path)
                indexes.sort(key=lambda index: head[index].line not in kept)
            twins.update(zip(indexes, olds, strict=False))
        return twins

    def _path_at_head(self, path: str) -> str:
        for folder in (path, *ancestors(path)):
            if folder in self._moves:
                # Git may pair look-alike files across skills, so the folder's move comes first.
                moved = join(self._moves[folder], relative(path, folder))
                if self._head.kind(moved):
                    return moved
                break
        return self._base.change.renames.get(path, path)

    def _kept_lines(self, before: str, after: str) -> set[int]:
        """Among look-alike findings, the new ones are those on lines that the change wrote."""
        from difflib import SequenceMatcher

        try:
            old = read_document(self._base.catalogue.tree, before)
            new = read_document(self._head, after)
        except CannotFinishError:
            return set()
        if old is None or new is None:
            return set()
        # Its time grows with the square of the lines, at best.
        if len(old.lines) * len(new.lines) > _MOST_LINE_PAIRS:
            return _found_in(old.lines, new.lines)
        blocks = SequenceMatcher(None, old.lines, new.lines).get_matching_blocks()
        return {line + 1 for block in blocks for line in range(block.b, block.b + block.size)}


def _found_in(old: list[str], new: list[str]) -> set[int]:
    """The numbers of the lines that `old` has too, after the same line."""
    known = set(pairwise(["", *old]))
    return {number for number, pair in enumerate(pairwise(["", *new]), 1) if pair in known}


def _identity(finding: Finding, path: str, key: str) -> _Identity:
    return finding.rule, finding.severity, finding.skill, path, without_marker(key)
