"""The working folder, less what git ignores. A tracked file is never ignored."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from skillgate.model.cached import cached_property
from skillgate.model.errors import CannotFinishError
from skillgate.model.limits import MAX_CONFIGURATION_BYTES, MAX_FILE_BYTES
from skillgate.parsing.patterns import matcher, pattern_problem
from skillgate.parsing.source import Source
from skillgate.repo.paths import ROOT, ancestors, child, is_within, parent, relative
from skillgate.repo.tree import Kind, Tree, too_large

if TYPE_CHECKING:
    from skillgate.repo.git import Git

_GENERATED = frozenset({"node_modules", "__pycache__", ".venv", "venv", ".pytest_cache", ".tox"})
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class FolderTree(Tree):
    def __init__(self, root: Path, git: Git | None = None, wanted: tuple[str, ...] = ()) -> None:
        """`wanted` paths were named by the user, so they are shown even if they are ignored."""
        self.root = root
        self.root_name = None if git else root.name
        self._prefix = f"{root}/"
        self._git = git
        self._wanted = tuple(path for path in wanted if path != ROOT)
        self._listings: dict[str, Mapping[str, Kind]] = {}
        self._patterns: dict[str, tuple[str, ...]] = {}

    def children(self, folder: str) -> Mapping[str, Kind]:
        listing = self._listings.get(folder)
        if listing is None:
            is_real = self.kind(folder) is Kind.FOLDER and not folder.startswith(("./", "/"))
            listing = self._list(folder) if is_real else {}
            self._listings[folder] = listing
        return listing

    def read(self, path: str, limit: int | None = None) -> bytes:
        try:
            descriptor = os.open(self._located(path), _READING)
            try:
                size = os.fstat(descriptor).st_size
                if limit is None and size > MAX_FILE_BYTES:
                    raise too_large(path)
                return _read(descriptor, size, limit)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise _unreadable(path, error) from None

    def size(self, path: str) -> int:
        return self._stat(path).st_size

    def is_executable(self, path: str) -> bool:
        # Windows keeps no run bit, so there is nothing to find fault with.
        return os.name == "nt" or bool(self._stat(path).st_mode & stat.S_IXUSR)

    def link_target(self, path: str) -> str:
        return os.readlink(self._located(path)).replace(os.sep, "/")

    def _located(self, path: str) -> str:
        return self._prefix + path

    def _stat(self, path: str) -> os.stat_result:
        try:
            return os.lstat(self._located(path))
        except OSError as error:
            raise _unreadable(path, error) from None

    def _list(self, folder: str) -> dict[str, Kind]:
        try:
            with os.scandir(self._located(folder)) as entries:
                found = {entry.name: _kind_of(entry) for entry in entries if entry.name != ".git"}
        except OSError as error:
            raise _unreadable(folder, error) from None
        if self._git is None and found.get(".gitignore") is Kind.FILE:
            # Ignoring less than it says only means that more is checked.
            raw = self.read(child(folder, ".gitignore"), MAX_CONFIGURATION_BYTES)
            lines = Source("", raw).lines if len(raw) < MAX_CONFIGURATION_BYTES else []
            self._patterns[folder] = tuple(line for line in lines if not pattern_problem(line))
        if self._git and self._shows_all(folder, found):
            return dict(sorted(found.items()))
        listing = {}
        for name in sorted(found):
            path, kind = child(folder, name), found[name]
            if self._is_ignored(path, kind) and not self._is_wanted(path):
                continue
            if kind is Kind.FOLDER and path in self._absent_submodules:
                kind = Kind.SUBMODULE
            is_generated = name in _GENERATED and kind is Kind.FOLDER and not self._is_kept(path)
            listing[name] = Kind.GENERATED if is_generated else kind
        return listing

    def _shows_all(self, folder: str, names: Iterable[str]) -> bool:
        """True of nearly every folder, whose entries then need no look of their own."""
        return folder not in self._parents_of_hidden and _GENERATED.isdisjoint(names)

    @cached_property
    def _parents_of_hidden(self) -> frozenset[str]:
        return frozenset(map(parent, self._ignored_by_git | self._absent_submodules))

    def _is_wanted(self, path: str) -> bool:
        return any(is_within(wanted, path) for wanted in self._wanted)

    def _is_kept(self, folder: str) -> bool:
        """Whether a folder with a generated folder's name is really the author's."""
        if self._is_wanted(folder) or os.path.exists(self._located(f"{folder}/SKILL.md")):
            return True
        return bool(self._git and self._git.run("ls-files", "-z", "--", folder))

    def _is_ignored(self, path: str, kind: Kind) -> bool:
        if self._git:
            return path in self._ignored_by_git
        slash = "/" if kind is Kind.FOLDER else ""
        for folder in ancestors(path) if self._patterns else ():
            matches = matcher(self._patterns.get(folder, ()))
            if matches(relative(path, folder) + slash):
                inherited = (
                    matches(relative(w, folder) + "/") for w in self._wanted if is_within(path, w)
                )
                return not any(inherited)
        return False

    @cached_property
    def _absent_submodules(self) -> frozenset[str]:
        """One that was never fetched is an empty folder, which would look checked."""
        if self._git is None or not os.path.isfile(self._located(".gitmodules")):
            return frozenset()
        rows = self._git.fields("ls-files", "-z", "--stage")
        paths = (row.partition("\t")[2] for row in rows if row.startswith("160000 "))
        return frozenset(p for p in paths if not os.path.lexists(self._located(f"{p}/.git")))

    @cached_property
    def _ignored_by_git(self) -> frozenset[str]:
        assert self._git
        args = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return frozenset(path.rstrip("/") for path in self._git.fields(*args))


def _read(descriptor: int, size: int, limit: int | None) -> bytes:
    """Without a file object, which costs more to set up than a page does to read."""
    data = os.read(descriptor, size + 1 if limit is None else min(size + 1, limit))
    if len(data) in (size, limit):
        return data
    # The file has changed, or its file system gives less than it is asked for.
    with open(descriptor, "rb", closefd=False) as file:
        return data + file.read(None if limit is None else limit - len(data))


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    if entry.is_dir(follow_symlinks=False):
        return Kind.FOLDER
    return Kind.SYMLINK if entry.is_symlink() else Kind.SPECIAL


def _unreadable(path: str, error: OSError) -> CannotFinishError:
    reason = f"it cannot be read ({error.strerror})"
    return CannotFinishError(reason, "Make it readable, or add it to `exclude`.", path)
