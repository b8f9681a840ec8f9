"""A tree, the settings that judge it, and the skills in it."""

from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any, TypeVar

from skillgate.config.settings import Settings
from skillgate.model.cached import cached_property
from skillgate.model.errors import CannotFinishError
from skillgate.model.vocabulary import Target
from skillgate.parsing.document import Document
from skillgate.parsing.patterns import matcher
from skillgate.repo.discovery import discover
from skillgate.repo.paths import ROOT, ancestors
from skillgate.repo.reading import read_document
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.targets import infer_targets
from skillgate.repo.tree import Kind, Tree

T = TypeVar("T")


class Catalogue:
    def __init__(
        self,
        tree: Tree,
        settings: Settings,
        search: tuple[str, ...] = (ROOT,),
        named: tuple[str, ...] = (),
    ) -> None:
        self.tree = tree
        self.settings = settings
        self.search = search
        self.named = named
        self.is_excluded = matcher(settings.exclude)
        self.discovery = discover(tree, self.is_excluded, search, named)
        self.skills = {
            path: SkillFolder(self, path, entry, tuple(self.discovery.aliases[path]))
            for path, entry in self.discovery.entries.items()
        }
        """Every skill of the repository by its folder, in order, checked in this run or not."""
        self._entry_paths = frozenset(self.discovery.entries.values())
        self._entries: dict[str, Document | None] = {}
        self._documents: dict[str, Document | None] = {}
        self._derived: dict[object, Any] = {}

    def document(self, path: str) -> Document | None:
        """`read_document`, once per file."""
        known = self._entries if path in self._entry_paths else self._documents
        if path not in known:
            known[path] = read_document(self.tree, path)
        return known[path]

    def share_entries(self, other: "Catalogue", changed: Container[str]) -> None:
        """Take each `SKILL.md` that is the same in both, rather than read and parse it again."""
        for path in self._entry_paths & other._entry_paths:
            is_plain = self.tree.kind(path) is other.tree.kind(path) is Kind.FILE
            if is_plain and path not in changed:
                with suppress(CannotFinishError):
                    self._entries[path] = other.document(path)

    def derive(self, compute: "Callable[[Catalogue], T]") -> T:
        """`compute(self)`, once: how checks share an analysis of the whole repository."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result

    def forget_documents(self, done: SkillFolder | None = None) -> None:
        """Keeps memory level over a run of many skills. Those still to come keep their entry."""
        self._documents.clear()
        if done:
            self._entries.pop(done.entry, None)

    def owner_of(self, path: str) -> SkillFolder | None:
        """The nearest skill at or above a path."""
        for folder in (path, *ancestors(path)):
            if folder in self.skills:
                return self.skills[folder]
        return None

    @cached_property
    def targets(self) -> tuple[Target, ...]:
        """Every harness that at least one skill is meant for."""
        if self.settings.targets is not None:
            return self.settings.targets
        wanted = {target for skill in self.skills.values() for target in infer_targets(skill)}
        return tuple(target for target in Target if target in wanted)
