"""One skill as rules see it: its files, its parsed `SKILL.md`, and where its evals are."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from skillgate.model.cached import cached_property
from skillgate.model.errors import CannotFinishError, LimitError
from skillgate.model.evidence import Unscanned
from skillgate.model.frozen import field, frozen
from skillgate.model.limits import MAX_FILES_PER_SKILL, MAX_FOLDER_DEPTH, MAX_LINK_STEPS
from skillgate.model.vocabulary import Target
from skillgate.parsing.document import Document
from skillgate.parsing.frontmatter import Frontmatter
from skillgate.repo import paths
from skillgate.repo.targets import infer_targets
from skillgate.repo.tree import Dead, Kind, too_deep

if TYPE_CHECKING:
    from skillgate.repo.catalogue import Catalogue

T = TypeVar("T")

# What a skill at the root of a checkout owns without naming it; the rest is the repository's.
_CONVENTIONAL = frozenset(
    {"scripts", "references", "reference", "assets", "templates", "agents", "hooks", "bin", "evals"}
)
_NOT_READ = {
    Kind.SUBMODULE: "a git submodule",
    Kind.SPECIAL: "not a regular file",
    Kind.GENERATED: "a generated folder that git does not track",
}


@frozen
class Contents:
    files: list[str] = field(default_factory=list)
    """Paths that lead to a regular file, also through symlinks that stay in the repository."""
    symlinks: list[str] = field(default_factory=list)
    """The real path of every link that was met, wherever it leads."""
    left_out: list[Unscanned] = field(default_factory=list)


class SkillFolder:
    def __init__(self, catalogue: Catalogue, path: str, entry: str, aliases: tuple[str, ...]):
        self.catalogue = catalogue
        self.tree = catalogue.tree
        self.settings = catalogue.settings
        self.path = path
        self.entry = entry
        """The path of `SKILL.md`, in the letter case that it really has."""
        self.aliases = aliases
        self.folder_name = self.tree.root_name if path == paths.ROOT else paths.name_of(path)
        """None at the root of a checkout, where the folder's name means nothing."""
        self._derived: dict[object, Any] = {}

    @property
    def document(self) -> Document | None:
        """`SKILL.md`. None if it is a dead link or not a regular file."""
        return self.catalogue.document(self.entry)

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return self.document.frontmatter if self.document else Frontmatter(None)

    @cached_property
    def name(self) -> str:
        """What to call the skill, even when its frontmatter is broken."""
        try:
            declared = self.frontmatter.string("name").strip()
        except CannotFinishError:
            declared = ""
        return declared[:200] or self.folder_name or "root"

    @cached_property
    def description(self) -> str:
        return self.frontmatter.string("description").strip()

    @cached_property
    def targets(self) -> tuple[Target, ...]:
        """The harnesses whose own rules apply to this skill."""
        configured = self.settings.targets
        return infer_targets(self) if configured is None else configured

    @cached_property
    def eval_folders(self) -> tuple[str, ...]:
        """`<skill>/evals` and every `evals/<name>` beside or above the skill, nearest first."""
        names = [self.folder_name] if self.folder_name else []
        if self.name not in names and re.fullmatch(r"[\w][\w .-]*", self.name):
            names.append(self.name)
        above = [
            paths.child(folder, f"evals/{name}")
            for folder in paths.ancestors(self.path)
            if "evals" in self.tree.children(folder)
            for name in names
        ]
        found = (
            [self.locate("evals"), *above] if "evals" in self.tree.children(self.path) else above
        )
        return tuple(f for f in found if f not in self.catalogue.skills and self.tree.is_folder(f))

    @cached_property
    def contents(self) -> Contents:
        """What the skill's folder holds. A file belongs to the nearest skill above it."""
        return self.contents_of(self.path)

    @property
    def files(self) -> list[str]:
        return self.contents.files

    def documents(self) -> Iterator[Document]:
        """Every text file of the skill."""
        return filter(None, map(self.catalogue.document, self.files))

    def bundled(self, relative: str) -> Document | None:
        """The text file at a plain path inside the skill, such as a manifest that few have."""
        is_there = relative.partition("/")[0] in self.tree.children(self.path)
        return self.catalogue.document(self.locate(relative)) if is_there else None

    def locate(self, relative: str) -> str:
        """The path from the repository's root of a path that is relative to the skill."""
        return paths.join(self.path, relative)

    def relative(self, path: str) -> str:
        """How messages name a file: the same wherever the skill's folder is moved."""
        return paths.relative(path, self.path)

    def derive(self, compute: Callable[[SkillFolder], T]) -> T:
        """`compute(self)`, once: how checks share an analysis of one skill."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result

    def forget_derived(self) -> None:
        self._derived.clear()

    def contents_of(self, folder: str) -> Contents:
        """The same listing for another folder that serves the skill, such as its evals."""
        found = Contents()
        real = self.tree.resolve(folder)
        if not isinstance(real, Dead):
            self._collect(folder, real, found, {real})
        return found

    def _collect(self, shown: str, real: str, found: Contents, entered: set[str]) -> None:
        if shown.count("/") >= MAX_FOLDER_DEPTH:
            raise too_deep(shown)
        for name, kind in self.tree.children(real).items():
            path, target = paths.child(shown, name), paths.child(real, name)
            if why := self._why_left_out(path, kind):
                found.left_out.append(Unscanned(self.path, path, why))
            elif kind is Kind.SYMLINK:
                found.symlinks.append(target)
                self._follow(path, target, found, entered)
            elif kind is Kind.FILE:
                found.files.append(path)
            elif target not in self.catalogue.skills:
                self._collect(path, target, found, entered)
        if max(len(found.files), len(found.symlinks)) > MAX_FILES_PER_SKILL:
            reason = f"it has more than {MAX_FILES_PER_SKILL:,} files"
            raise LimitError(reason, self.path, "Remove some, or add them to `exclude`.")

    def _follow(self, shown: str, link: str, found: Contents, entered: set[str]) -> None:
        real = self.tree.resolve(link)
        if real is Dead.TOO_FAR:
            reason = f"its symlinks lead through more than {MAX_LINK_STEPS} names"
            raise LimitError(reason, shown, "Point it straight at its target.")
        if isinstance(real, Dead):
            return
        kind = self.tree.kind(real)
        if kind is Kind.FILE:
            found.files.append(shown)
        elif kind in _NOT_READ:
            found.left_out.append(Unscanned(self.path, shown, _NOT_READ[kind]))
        elif not (real in entered or real in self.catalogue.skills or paths.is_within(link, real)):
            entered.add(real)
            self._collect(shown, real, found, entered)

    def _why_left_out(self, path: str, kind: Kind) -> str | None:
        if kind in _NOT_READ:
            return _NOT_READ[kind]
        if self.settings.exclude and path != self.entry:
            slash = "/" if kind is Kind.FOLDER else ""
            if self.catalogue.is_excluded(path + slash) and not self._shown_by_alias_only:
                return "left out by `exclude`"
        if self.folder_name is None and "/" not in path and not self._owns_at_root(path):
            return "part of the repository that the root skill does not name"
        return None

    @cached_property
    def _shown_by_alias_only(self) -> bool:
        return self.catalogue.is_excluded(self.entry)

    def _owns_at_root(self, name: str) -> bool:
        if name == self.entry or name in _CONVENTIONAL:
            return True
        slash = "/" if self.tree.is_folder(name) else ""
        mention = (
            rf"(?<![\w/.-])(?:\./|\}}/)?{re.escape(name + slash)}|\}}/{re.escape(name + slash)}"
        )
        text = self.document.text if self.document else ""
        return name in text and bool(re.search(mention, text))
