"""A tree is a value: a folder, a commit and either with edits over it look the same to a rule."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from skillgate.model.errors import LimitError
from skillgate.model.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH, MAX_LINK_STEPS, MIB
from skillgate.repo.paths import ROOT, child, name_of, parent

_MAX_LINK_HOPS = 40


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    SYMLINK = auto()
    SUBMODULE = auto()
    SPECIAL = auto()
    """A FIFO, socket or device. It is never opened."""
    GENERATED = auto()
    """An untracked `node_modules` or the like. It is not entered."""


class Dead(Enum):
    """Why a path leads to nothing in the tree."""

    MISSING = auto()
    OUTSIDE = auto()
    LOOP = auto()
    TOO_FAR = auto()
    """Its symlinks take more steps than are followed, though the system may follow them."""


def too_large(path: str) -> LimitError:
    reason = f"it is larger than {MAX_FILE_BYTES // MIB} MiB"
    return LimitError(reason, path, "Keep it out of the skill, or add it to `exclude`.")


def too_deep(folder: str) -> LimitError:
    reason = f"folders are nested more than {MAX_FOLDER_DEPTH} deep"
    return LimitError(reason, folder, "Flatten them, or add them to `exclude`.")


class Tree(ABC):
    """Letter case always matters, as on a Linux runner. Nothing outside the root is ever read."""

    root_name: str | None = None
    """The root folder's name if it means something. A checkout's does not."""

    @abstractmethod
    def children(self, folder: str) -> Mapping[str, Kind]:
        """A real folder's entries, sorted by name; empty for any other path."""

    @abstractmethod
    def read(self, path: str, limit: int | None = None) -> bytes:
        """A real file's bytes, or its first `limit`.

        Raises CannotFinishError if it is unreadable, or too large to be read whole.
        """

    @abstractmethod
    def size(self, path: str) -> int: ...

    @abstractmethod
    def is_executable(self, path: str) -> bool: ...

    @abstractmethod
    def link_target(self, path: str) -> str:
        """What a symlink says."""

    def kind(self, path: str) -> Kind | None:
        """What is at a path, with no symlink followed."""
        return Kind.FOLDER if path == ROOT else self.children(parent(path)).get(name_of(path))

    def resolve(self, path: str) -> str | Dead:
        """The real path that `path` leads to, following symlinks as the system would."""
        if path.startswith("/"):
            return Dead.OUTSIDE
        # Nearly every path names a real entry of a real folder, and needs no walk.
        folder, _, name = path.rpartition("/")
        if folder != ROOT and (listing := self.children(folder or ROOT)):
            kind = listing.get(name)
            if kind is not Kind.SYMLINK and name not in ("", ".", ".."):
                return Dead.MISSING if kind is None else path
        return self._follow(path)

    def _follow(self, path: str) -> str | Dead:
        real, hops, detour = ROOT, 0, 0
        pending = path.split("/")[::-1]
        while pending:
            name = pending.pop()
            if name == ".." and real == ROOT:
                return Dead.OUTSIDE
            if name in ("", ".", ".."):
                real = parent(real) if name == ".." else real
                continue
            kind = self.children(real).get(name)
            if kind is None:
                return Dead.MISSING
            if kind is not Kind.SYMLINK:
                real = child(real, name)
                continue
            target, hops = self.link_target(child(real, name)), hops + 1
            if target.startswith("/") or hops > _MAX_LINK_HOPS:
                return Dead.OUTSIDE if target.startswith("/") else Dead.LOOP
            if (detour := detour + target.count("/") + 1) > MAX_LINK_STEPS:
                return Dead.TOO_FAR
            pending += target.split("/")[::-1]
        return real

    def kind_through_links(self, path: str) -> Kind | None:
        real = self.resolve(path)
        return None if isinstance(real, Dead) else self.kind(real)

    def exists(self, path: str) -> bool:
        return not isinstance(self.resolve(path), Dead)

    def is_file(self, path: str) -> bool:
        return self.kind_through_links(path) is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self.kind_through_links(path) is Kind.FOLDER

    def walk(self, folder: str = ROOT) -> Iterator[tuple[str, Kind]]:
        """All that is below a real folder, but for the folders themselves. No link is followed."""
        if folder.count("/") >= MAX_FOLDER_DEPTH:
            raise too_deep(folder)
        for name, kind in self.children(folder).items():
            if kind is Kind.FOLDER:
                yield from self.walk(child(folder, name))
            else:
                yield child(folder, name), kind
