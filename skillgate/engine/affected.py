"""Which skills a change affects: it touches something that they depend on."""

from collections.abc import Callable, Iterator
from urllib.parse import unquote

from skillgate.model.errors import CannotFinishError, LimitError
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import literal, occurs
from skillgate.repo.evals import skills_served_by
from skillgate.repo.paths import ROOT, ancestors, is_within, join, name_of, parent
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.skill_tests import find_tests
from skillgate.repo.targets import MANIFESTS
from skillgate.repo.tree import Dead, Kind
from skillgate.repo.weighing import refuse_oversized
from skillgate.tiers.check import Base
from skillgate.tiers.scripts.copying import paths_to_copy

PLUGIN_FILES = (*MANIFESTS, "hooks/hooks.json", ".mcp.json")
_CODE_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_FEW_NAMES = 100
_PATH = regex(r"[^\s\"'`<>()\[\]{}|,;:=#*]++")


def affected(skills: list[SkillFolder], base: Base) -> list[SkillFolder]:
    if not (skills and base.change.paths):
        return []
    changed = _Changed(base.change.paths, skills[0].catalogue.discovery.links)
    try:
        served = skills_served_by(skills[0].catalogue, changed.paths)
        served |= skills_served_by(base.catalogue, changed.paths)
    except CannotFinishError:
        return skills
    found = []
    for skill in skills:
        if skill.path in served or _is_affected(skill, base, changed):
            found.append(skill)
        skill.catalogue.forget_documents()
    return found


class _Changed:
    def __init__(self, paths: frozenset[str], links: list[str]) -> None:
        self.paths = paths
        self.code = {path for path in paths if path.endswith(_CODE_SUFFIXES)}
        self._folders = {folder for path in paths for folder in ancestors(path)}
        self.plugins = {
            path.removesuffix(name).removesuffix("/") or ROOT
            for name in PLUGIN_FILES
            for path in paths
            if path == name or path.endswith(f"/{name}")
        }
        """The folders whose manifest, hooks or servers changed."""
        # A path from the root spells out each of its names, and ends in one with a dot.
        names = {max(path.split("/"), key=len) for path in (*paths, *links)}
        names |= {name for name in map(name_of, self._folders - {ROOT}) if "." in name}
        spelt = "|".join(map(literal, sorted(names))) if len(names) < _FEW_NAMES else "/"
        self._signs = rf"\.\./|%[0-9A-Fa-f]{{2}}|{spelt}"

    def may_be_named_in(self, document: Document) -> bool:
        """A quick test that spares nearly every file the search for paths."""
        return occurs(self._signs, document.ascii)

    def touches(self, path: str) -> bool:
        """Whether the path, something in it, or a link or submodule above it changed."""
        if path in self.paths or path in self._folders:
            return True
        return any(folder in self.paths for folder in ancestors(path))


def _is_affected(skill: SkillFolder, base: Base, changed: _Changed) -> bool:
    before = base.counterpart(skill)
    if before is None or before.path != skill.path or before.aliases != skill.aliases:
        return True
    try:
        # The base is asked too, since what a change deletes is no longer at the head.
        return (
            _own_files_changed(skill, changed)
            or _own_files_changed(before, changed)
            or any(
                _leads_to_change(skill, path, changed)
                for path in mentioned(skill, changed.may_be_named_in)
            )
            or _tested_code_changed(skill, changed)
            or _tested_code_changed(before, changed)
        )
    except LimitError:
        # It was past the limit before, and must not block the changes that leave it alone.
        return any(map(changed.touches, (skill.path, *skill.eval_folders))) or _links_changed(
            skill, changed
        )
    except CannotFinishError:
        return True


def _tested_code_changed(skill: SkillFolder, changed: _Changed) -> bool:
    """Code that its tests run with but no path names: an imported module, a `conftest.py`."""
    if not changed.code:
        return False
    tests = skill.derive(find_tests)
    return bool(tests) and not changed.code.isdisjoint(skill.derive(paths_to_copy))


def _links_changed(skill: SkillFolder, changed: _Changed) -> bool:
    links = (link for link in skill.catalogue.discovery.links if is_within(link, skill.path))
    return any(_leads_to_change(skill, link, changed) for link in links)


def _own_files_changed(skill: SkillFolder, changed: _Changed) -> bool:
    if not changed.plugins.isdisjoint((skill.path, *ancestors(skill.path))):
        return True
    for contents in (skill.contents, *map(skill.contents_of, skill.eval_folders)):
        if not changed.paths.isdisjoint(contents.files):
            return True
        if any(_leads_to_change(skill, link, changed) for link in contents.symlinks):
            return True
        if skill.path != ROOT and any(item.path in changed.paths for item in contents.left_out):
            return True
    return any(changed.touches(folder) for folder in skill.eval_folders)


def _leads_to_change(skill: SkillFolder, path: str, changed: _Changed) -> bool:
    real = skill.tree.resolve(path)
    if isinstance(real, Dead) and skill.tree.kind(path) is Kind.SYMLINK:
        real = join(parent(path), skill.tree.link_target(path))
    ends = (path,) if isinstance(real, Dead) else (path, real)
    return any(changed.touches(end) and not is_within(skill.path, end) for end in ends)


def mentioned(
    skill: SkillFolder, is_worth_reading: Callable[[Document], bool] = bool
) -> Iterator[str]:
    """Paths outside the skill that its text names. One too many costs only a needless check."""
    top = skill.tree.children(ROOT)
    refuse_oversized(skill)
    for document in filter(is_worth_reading, skill.documents()):
        for word in set(_words_like_paths(document)):
            if word.startswith("../") or "/../" in word:
                tail = word[word.index("../") :]
                yield from (join(parent(document.path), tail), join(skill.path, tail))
            elif "." in name_of(word) and word.lstrip("/").partition("/")[0] in top:
                yield join(ROOT, word.lstrip("/"))


def _words_like_paths(document: Document) -> Iterator[str]:
    lines = [line for line in document.lines if "/" in line]
    chunks = {chunk for chunk in " ".join(lines).split() if "/" in chunk}
    for word in _PATH.findall(" ".join(chunks)):
        if "/" in word:
            yield unquote(word).rstrip(".")
    if document.language is Language.MARKDOWN and "../" in document.text:
        for link in document.markdown.links:
            yield unquote(link.target.partition("#")[0])
