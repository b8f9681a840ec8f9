"""What differs between a base commit and the tree that is judged."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import frozen
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder

if TYPE_CHECKING:
    from skillgate.repo.git import Git


@frozen
class Change:
    commit: str
    """The base."""
    paths: frozenset[str]
    """Every path that is added, edited or removed, and both ends of a rename."""
    renames: Mapping[str, str]
    """From a file's path at the base to its path at the head."""


def read_change(git: Git, base: str, head: str | None) -> Change:
    """Compare with the commit `head`, or with the working folder and its untracked files."""
    options = ("--name-status", "-z", "--find-renames", "--no-ext-diff", "--no-textconv")
    rows = iter(
        git.fields("diff", *options, "--ignore-submodules=none", base, *filter(None, [head]), "--")
    )
    paths: set[str] = set()
    renames: dict[str, str] = {}
    for status in rows:
        path = next(rows)
        paths.add(path)
        if status.startswith(("R", "C")):
            renames[path] = next(rows)
            paths.add(renames[path])
    if head is None:
        untracked = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        paths.update(path.rstrip("/") for path in untracked)
    return Change(base, frozenset(paths), renames)


def pair_skills(before: Catalogue, after: Catalogue, change: Change) -> dict[str, str]:
    """For each skill at the head that the base has too, its folder there."""
    pairs = {path: path for path in after.skills if path in before.skills}
    gone = {path: skill for path, skill in before.skills.items() if path not in pairs}
    added = [skill for path, skill in after.skills.items() if path not in pairs]
    # Git sees no rename when the new folder is untracked or the text changed much.
    by_entry = {change.renames.get(skill.entry): path for path, skill in gone.items()}
    by_name = {skill.name: path for path, skill in gone.items()}
    by_text = {_description(skill): path for path, skill in gone.items() if added}
    by_text.pop("", None)
    for skill in added if gone else ():
        old = by_entry.get(skill.entry) or by_name.get(skill.name)
        old = old or by_text.get(_description(skill))
        if old in gone:
            del gone[old]
            pairs[skill.path] = old
    return pairs


def _description(skill: SkillFolder) -> str:
    try:
        return skill.description
    except CannotFinishError:
        return ""  # Its own checks say why.
