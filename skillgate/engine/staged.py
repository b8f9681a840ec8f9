"""What is about to be committed, against the last commit."""

import os
from pathlib import Path

from skillgate.config.loader import Overrides
from skillgate.engine.workspace import Workspace, open_commit, read_config
from skillgate.model.errors import UsageError
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.checkout import checkout_root
from skillgate.repo.git import Git

INDEX_VARIABLE = "GIT_INDEX_FILE"


def as_staged(folder: Workspace) -> Workspace:
    """The same paths as git's index has them. Unstaged edits and untracked files are left out."""
    git = folder.git
    if git is None:
        raise UsageError(f"Nothing is staged in `{folder.root}`: it is not a git repository.")
    tree = _index_tree(git)
    if base := _base(git):
        return open_commit(git, tree, base, folder.paths)
    # A first commit is judged whole, by its own configuration, if it has any skill.
    first = open_commit(git, tree, None, folder.paths)
    if Catalogue(first.tree, read_config(first.tree, Overrides()).settings).skills:
        return first
    nothing = git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
    return open_commit(git, tree, nothing, folder.paths)


def _index_tree(git: Git) -> str:
    # `git commit -a` and `git commit PATH` stage into an index of their own, and name it to hooks.
    index = os.environ.get(INDEX_VARIABLE)
    is_ours = checkout_root(Path.cwd().resolve()) == git.root
    environment = {INDEX_VARIABLE: index} if index and is_ours else {}
    if git.run("ls-files", "--unmerged", env=environment):
        raise UsageError("Some files have merge conflicts. Resolve them and `git add` them first.")
    return git.run("write-tree", env=environment).decode().strip()


def _base(git: Git) -> str | None:
    """In a merge, what git itself merged: the other branch's faults are not this commit's."""
    if git.commit("MERGE_HEAD"):
        merged = git.run("rev-parse", "--revs-only", "AUTO_MERGE").decode().strip()
        if merged:
            return merged
    return git.commit("HEAD")
