"""Paths inside a tree: relative to its root, with `/`, and "." for the root itself."""

import posixpath
from collections.abc import Iterator

ROOT = "."


def child(folder: str, name: str) -> str:
    return name if folder == ROOT else f"{folder}/{name}"


def join(folder: str, relative: str) -> str:
    """With `.` and `..` folded away. The result starts with `..` or `/` if it leaves the tree."""
    is_whole = relative.startswith("/") or not folder
    path = relative if is_whole else f"{folder.removesuffix('/')}/{relative}"
    is_plain = "./" not in path and "//" not in path and path[-1:] not in "./"
    return path if is_plain else posixpath.normpath(path)


def parent(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with the root."""
    while path != ROOT:
        path = parent(path)
        yield path


def leaves_tree(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    if folder == ROOT:
        return not leaves_tree(path)
    return path == folder or path.startswith(folder + "/")


def relative(path: str, folder: str) -> str:
    """The way from `folder` to `path`."""
    if folder == ROOT:
        return path
    if path.startswith(folder + "/"):
        return path[len(folder) + 1 :]
    return posixpath.relpath("/" + path, "/" + folder)
