"""A skill's files, indexed for the question that every reference asks: which one is meant?"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from skillgate.model.cached import cached_property
from skillgate.model.edit import Repair
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.tree import Kind
from skillgate.tiers.structure.relatives import overlaid

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
_TEST = regex(
    r"(?:^|/)(?:(?:evals?|evaluations|tests?|__tests__|fixtures|testdata|node_modules)/|test_|conftest\.py)"
    r"|[._](?:test|spec)\.\w+$"
)
_TEMPLATE = regex(r"template|(?:^|/)(?:assets|examples?|samples?|boilerplate)/", re.I)
# Two spellings of one format, and extensions that people write for one another.
_SAME = ({".md", ".markdown", ".txt"}, {".yml", ".yaml"}, {".jpg", ".jpeg"}, {".htm", ".html"})
_KINDRED = (
    *_SAME,
    {".md", ".markdown", ".mdx", ".txt", ".rst"},
    {".jpg", ".jpeg", ".png", ".svg", ".gif", ".webp"},
    {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts"},
)
RESOURCE_FOLDERS = ("scripts", "references", "reference", "assets", "templates", "resources")
_GENERAL = {name.removesuffix("s") for name in (*RESOURCE_FOLDERS, "docs", "refs", "bin")}


class Slip(StrEnum):
    SLASHES = "it is written with backslashes"
    CASE = "the letter case differs"
    EXTENSION = "the extension is wrong or missing"
    FOLDER = "it is in another folder"


@frozen
class Meant:
    """The one file that a wrong path can stand for."""

    path: str
    slip: Slip
    is_sure: bool = True
    """False if it may as well be a sibling of a file that is gone, such as another language's."""


class _Cases:
    """The names in each folder, whatever their letter case."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._tree = catalogue.tree
        self._known: dict[str, dict[str, list[str]]] = {}

    def of(self, folder: str, name: str) -> list[str]:
        if folder not in self._known:
            self._known[folder] = defaultdict(list)
            for real in self._tree.children(folder):
                self._known[folder][real.lower()].append(real)
        return self._known[folder].get(name.lower(), [])


class Bundle:
    def __init__(self, skill: SkillFolder) -> None:
        self.skill = skill
        self.tree = skill.tree
        self._files = set(skill.files)
        self.by_name: dict[str, list[str]] = defaultdict(list)
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        """Both are keyed in lower case."""
        for path in skill.files:
            name = paths.name_of(path).lower()
            self.by_name[name].append(path)
            self.by_stem[posixpath.splitext(name)[0]].append(path)

    @cached_property
    def pages(self) -> list[Document]:
        """The Markdown files, but for tests and fixtures, which may be broken on purpose."""
        if overlaid(self.skill):
            return []  # Pieces of pages, whose paths and fences belong to the whole.
        found = (
            self.skill.catalogue.document(path)
            for path in self.skill.files
            if path.lower().endswith(MARKDOWN_SUFFIXES) and not self.is_test(path)
        )
        return [page for page in found if page]

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        """For each folder inside the skill, every file below it."""
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.skill.files:
            for folder in paths.ancestors(path):
                if folder == self.skill.path:
                    break
                found[folder].append(path)
        return found

    @cached_property
    def top_folders(self) -> set[str]:
        """The names that a path into the skill may start with, as its own or the usual ones."""
        return {*RESOURCE_FOLDERS, *map(self.skill.relative, self.by_folder)}

    @cached_property
    def by_folder_name(self) -> dict[str, list[str]]:
        """The folders inside the skill, by their last name."""
        found: dict[str, list[str]] = defaultdict(list)
        for folder in self.by_folder:
            found[paths.name_of(folder)].append(folder)
        return found

    def is_test(self, path: str) -> bool:
        return _is_test(self.skill.relative(path))

    def is_template(self, path: str) -> bool:
        """Whether the file is made to be copied elsewhere, so that its paths are not ours."""
        return _is_template(self.skill.relative(path))

    def has(self, path: str) -> bool:
        """Whether it exists, or may: submodules and generated folders are not looked into."""
        if path in self._files:
            return True
        if paths.leaves_tree(path):
            return False
        folder = paths.ROOT
        for name in path.split("/"):
            kind = self.tree.children(folder).get(name)
            if kind is Kind.SYMLINK or name == paths.ROOT:
                return self.tree.exists(path)
            if kind in (None, Kind.SUBMODULE, Kind.GENERATED):
                return kind is not None
            folder = paths.child(folder, name)
        return True

    def has_shebang(self, real: str) -> bool:
        """The skill's own text files have been read already."""
        document = self.skill.catalogue.document(real) if real in self._files else None
        return (document.raw if document else self.tree.read(real, 2)).startswith(b"#!")

    def meant_by(self, written: str, folders: Iterable[str]) -> Meant | None:
        """For a path that leads nowhere from any of these folders."""
        forward = re.sub(r"\\+", "/", written).lstrip("/")
        candidates = [paths.join(folder, forward) for folder in folders]
        for path in candidates:
            if real := self._in_any_case(path):
                if real != path:
                    return Meant(real, Slip.CASE)
                return Meant(real, Slip.SLASHES if "\\" in written else Slip.FOLDER)
        name = paths.name_of(forward).lower()
        stem, suffix = posixpath.splitext(name)
        for path in candidates:
            twins = [
                other
                for other in self.by_stem.get(stem, ())
                if paths.parent(other) == paths.parent(path)
                and _may_be_written(other, suffix, _KINDRED)
            ]
            if len(twins) == 1:
                return Meant(twins[0], Slip.EXTENSION, _may_be_written(twins[0], suffix, _SAME))
        namesakes = self.by_name.get(name, [])
        if len(namesakes) > 1:
            tail = "/" + forward.lstrip("./")
            namesakes = [path for path in namesakes if path.endswith(tail) and "/" in tail[1:]]
        # Every skill and many folders have these, so the name alone identifies nothing.
        if len(namesakes) == 1 and stem not in ("skill", "readme", "index", "license"):
            is_sure = any(self._is_near(path, namesakes[0]) for path in candidates)
            return Meant(namesakes[0], Slip.FOLDER, is_sure)
        return None

    def _is_near(self, written: str, real: str) -> bool:
        """Whether the two folders differ only in their general parts, such as `references/`."""

        def particular(path: str) -> set[str]:
            names = self.skill.relative(path).lower().split("/")[:-1]
            return {name.removesuffix("s") for name in names} - _GENERAL

        return particular(written) <= particular(real)

    def _in_any_case(self, path: str) -> str | None:
        if paths.leaves_tree(path):
            return None
        real = paths.ROOT
        for name in path.split("/"):
            folder = self.tree.resolve(real)
            if not isinstance(folder, str):
                return None
            is_exact = name in self.tree.children(folder)
            matches = [name] if is_exact else self.skill.catalogue.derive(_Cases).of(folder, name)
            if len(matches) != 1:
                return None
            real = paths.child(real, matches[0])
        return real if self.tree.exists(real) else None


@lru_cache(maxsize=1024)
def _is_test(relative: str) -> bool:
    return bool(_TEST.search(relative))


@lru_cache(maxsize=1024)
def _is_template(relative: str) -> bool:
    return bool(_TEMPLATE.search(relative))


def _may_be_written(path: str, suffix: str, groups: Iterable[set[str]]) -> bool:
    real = posixpath.splitext(path)[1].lower()
    return real != suffix and (not suffix or any({real, suffix} <= kin for kin in groups))


def rewrite(
    document: Document, spans: Iterable[tuple[int, int]], text: str, *, safe: bool = True
) -> Repair | None:
    """The repair that puts `text` in each of these stretches."""
    edits = [document.edit(start, end, text) for start, end in spans]
    steps = tuple(edit for edit in edits if edit)
    return Repair(f"Write {text}", steps, safe) if steps and len(steps) == len(edits) else None
