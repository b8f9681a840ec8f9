"""From what the user named to the trees that are judged."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillgate.config.loader import Config, ConfigProblem, Overrides, load_config
from skillgate.config.settings import CONFIG_FILES
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.finding import Place
from skillgate.model.frozen import frozen, replace
from skillgate.model.limits import MAX_CONFIGURATION_BYTES
from skillgate.parsing.document import Document
from skillgate.repo.change import Change, read_change
from skillgate.repo.checkout import checkout_root
from skillgate.repo.folder_tree import FolderTree
from skillgate.repo.paths import ROOT, parent
from skillgate.repo.reading import config_name, read_document
from skillgate.repo.tree import Tree
from skillgate.tiers.registry import all_rules

if TYPE_CHECKING:
    from skillgate.repo.git import Git


@frozen
class Workspace:
    root: Path
    tree: Tree
    paths: tuple[str, ...] = (ROOT,)
    """The files and folders whose skills were asked for."""
    search: tuple[str, ...] = (ROOT,)
    """The folders whose skills form the catalogue."""
    git: Git | None = None
    base_tree: Tree | None = None
    change: Change | None = None


def open_folder(paths: Sequence[str | Path] = (), base: str | None = None) -> Workspace:
    """The working folder that holds `paths`, against the merge base with `base`."""
    given = [Path(path) for path in paths] or [Path()]
    for path in given:
        if not os.path.lexists(path):
            raise UsageError(f"`{path}` does not exist. Name a skill, or a folder that holds some.")
    real = [
        path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in given
    ]
    folders = [path if path.is_dir() else path.parent for path in real]
    tops = {checkout_root(folder) for folder in folders}
    if len(tops) > 1:
        raise UsageError("These paths are not all in one repository. Check each by itself.")
    top = tops.pop()
    if top is None and base is not None:
        raise UsageError(f"`--base` needs a git repository, and `{given[0]}` is not in one.")
    root = top or _root_without_git(folders)
    inside = tuple(dict.fromkeys(path.relative_to(root).as_posix() for path in real))
    if top is None:
        search = tuple(_neighbourhood(folder, root) for folder in folders)
        return Workspace(root, FolderTree(root, None, inside), inside, search)
    from skillgate.repo.git import Git

    git = Git(root)
    tree = FolderTree(root, git, inside)
    if base is None:
        return Workspace(root, tree, inside, git=git)
    from skillgate.repo.commit_tree import CommitTree

    commit = git.merge_base(base)
    change = read_change(git, commit, None)
    return Workspace(root, tree, inside, (ROOT,), git, CommitTree(git, commit), change)


def open_commit(
    git: Git, head: str, base: str | None, paths: tuple[str, ...] = (ROOT,)
) -> Workspace:
    """The commit `head`, against the commit `base` itself. `paths` count from the root."""
    from skillgate.repo.commit_tree import CommitTree

    tree = CommitTree(git, head)
    if base is None:
        return Workspace(git.root, tree, paths, git=git)
    change = read_change(git, base, head)
    return Workspace(git.root, tree, paths, (ROOT,), git, CommitTree(git, base), change)


def read_config(tree: Tree, overrides: Overrides) -> Config:
    """A file that is there and cannot be read is a broken one, never an absent one."""
    name = config_name(tree)
    try:
        return load_config(_config_document(tree, name) if name else None, overrides, all_rules)
    except CannotFinishError as error:
        message = f"The file cannot be used: {error.reason}."
        remedy = "Make it a small, readable text file, or remove it."
        problem = ConfigProblem(Place(name or CONFIG_FILES[0]), message, remedy)
        return replace(load_config(None, overrides, all_rules), problems=(problem,))


def _config_document(tree: Tree, name: str) -> Document:
    document = read_document(tree, name)
    if document is None:
        raise CannotFinishError("it is not a regular file in this repository")
    if len(document.raw) > MAX_CONFIGURATION_BYTES:
        raise CannotFinishError(f"it is larger than {MAX_CONFIGURATION_BYTES // 1024} KiB")
    return document


def _root_without_git(folders: list[Path]) -> Path:
    """The nearest folder with a configuration, else the current one, else one that holds all."""
    common = Path(os.path.commonpath(folders))
    for folder in (common, *common.parents):
        if any((folder / name).is_file() for name in CONFIG_FILES):
            return folder
    here = Path.cwd().resolve()
    root = here if common.is_relative_to(here) else common
    if _is_skill(root) and root.parent.name == "skills":
        return root.parent.parent
    return root.parent if root.name == "skills" and root != here else root


def _is_skill(folder: Path) -> bool:
    return (folder / "SKILL.md").exists()


def _neighbourhood(folder: Path, root: Path) -> str:
    """Without git the root may be a home folder, so only a skill's siblings compete with it."""
    inside = folder.relative_to(root).as_posix()
    return parent(inside) if _is_skill(folder) and folder.parent.name.endswith("skills") else inside
