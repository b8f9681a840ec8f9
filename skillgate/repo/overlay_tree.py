"""A tree with edits laid over it. The tree below is never written to."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from skillgate.model.edit import Edit, MakeExecutable, Rename, Step
from skillgate.model.fix import FileChange, FileState
from skillgate.model.frozen import replace
from skillgate.repo.change import Change
from skillgate.repo.paths import name_of, parent
from skillgate.repo.tree import Kind, Tree


class StepError(Exception):
    """Steps that do not fit the tree, or one another."""


class OverlayTree(Tree):
    def __init__(self, below: Tree, changes: Iterable[FileChange] = ()) -> None:
        self.below = below
        self.root_name = below.root_name
        real = (c for c in changes if (c.old_path, c.before) != (c.path, c.after))
        self.changes = tuple(sorted(real, key=lambda change: change.path))
        self._by_path = {change.path: change for change in self.changes}
        self._listings: dict[str, Mapping[str, Kind]] = {}
        moved = [change for change in self.changes if change.old_path != change.path]
        for folder in {parent(path) for change in moved for path in (change.old_path, change.path)}:
            gone = {name_of(c.old_path) for c in moved if parent(c.old_path) == folder}
            listing = {n: kind for n, kind in below.children(folder).items() if n not in gone}
            listing |= {name_of(c.path): Kind.FILE for c in moved if parent(c.path) == folder}
            self._listings[folder] = dict(sorted(listing.items()))

    def children(self, folder: str) -> Mapping[str, Kind]:
        return self._listings[folder] if folder in self._listings else self.below.children(folder)

    def read(self, path: str, limit: int | None = None) -> bytes:
        change = self._by_path.get(path)
        return change.after.content[:limit] if change else self.below.read(path, limit)

    def size(self, path: str) -> int:
        change = self._by_path.get(path)
        return len(change.after.content) if change else self.below.size(path)

    def is_executable(self, path: str) -> bool:
        change = self._by_path.get(path)
        return change.after.executable if change else self.below.is_executable(path)

    def link_target(self, path: str) -> str:
        return self.below.link_target(path)

    def as_change(self) -> Change:
        """The edits in the form in which a pull request's are known."""
        paths = frozenset(path for c in self.changes for path in (c.old_path, c.path))
        return Change("", paths, {c.old_path: c.path for c in self.changes if c.old_path != c.path})

    def flattened(self) -> "OverlayTree":
        """The same files as one layer, when the tree below is an overlay too."""
        if not isinstance(self.below, OverlayTree):
            return self
        lower = self.below.flattened()
        merged = dict(lower._by_path)
        for change in self.changes:
            first = merged.pop(change.old_path, change)
            merged[change.path] = replace(first, path=change.path, after=change.after)
        return OverlayTree(lower.below, merged.values())


def with_steps(tree: Tree, steps: Iterable[Step]) -> OverlayTree:
    """Every step speaks of `tree` as it is, so their order does not matter."""
    by_path: dict[str, list[Step]] = {}
    for step in dict.fromkeys(steps):
        by_path.setdefault(step.path, []).append(step)
    changes = [_changed(tree, path, its_steps) for path, its_steps in by_path.items()]
    if len({change.path for change in changes}) < len(changes):
        raise StepError("two files would get one name")
    return OverlayTree(tree, changes)


def _changed(tree: Tree, path: str, steps: list[Step]) -> FileChange:
    if tree.kind(path) is not Kind.FILE:
        raise StepError("it is not a regular file")
    before = FileState(tree.read(path), tree.is_executable(path))
    names = [step.to for step in steps if isinstance(step, Rename)]
    if len(names) > 1 or any(
        tree.kind(to) or tree.kind(parent(to)) is not Kind.FOLDER for to in names
    ):
        raise StepError("the new name is taken, or its folder is missing")
    edits = [step for step in steps if isinstance(step, Edit)]
    executable = before.executable or any(isinstance(step, MakeExecutable) for step in steps)
    after = FileState(edited(before.content, edits), executable)
    return FileChange(path, names[0] if names else path, before, after)


def edited(content: bytes, edits: Iterable[Edit]) -> bytes:
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
    if any(not 0 <= edit.start <= edit.end <= len(content) for edit in ordered):
        raise StepError("an edit lies outside the file")
    if any(a.end > b.start or a.start == b.start for a, b in pairwise(ordered)):
        raise StepError("two edits overlap")
    parts, position = [], 0
    for edit in ordered:
        parts += [content[position : edit.start], edit.replacement]
        position = edit.end
    return b"".join([*parts, content[position:]])
