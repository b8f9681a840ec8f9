"""One thing that `init` does to one file. No byte that is there already is ever changed."""

import os
from enum import Enum, auto
from importlib.resources import files
from pathlib import Path
from string import Template

from skillgate.model.frozen import frozen, replace
from skillgate.repo.paths import ancestors


class Action(Enum):
    CREATE = auto()
    APPEND = auto()
    KEEP = auto()
    """What is there already does the job."""
    SKIP = auto()
    """It would serve no purpose here."""
    FAIL = auto()


@frozen
class Step:
    action: Action
    path: str
    """From the repository's root."""
    remark: str = ""
    content: bytes = b""


def template(name: str, /, **values: str) -> str:
    text = files(__package__).joinpath("templates", name).read_text(encoding="utf-8")
    return Template(text).substitute(values) if values else text


def new_file(root: Path, path: str, text: str, remark: str = "") -> Step:
    """The step that creates a file, unless something is in its place or in its way."""
    for folder in list(ancestors(path))[-2::-1]:
        if (root / folder).is_symlink():
            why = f"`{folder}` is a symlink, and nothing is written through one"
            return Step(Action.FAIL, path, f"{why}. Make it a real folder.")
        if (root / folder).exists() and not (root / folder).is_dir():
            return Step(Action.FAIL, path, f"`{folder}` is not a folder. Move it away.")
    if (root / path).is_file():
        return Step(Action.KEEP, path, "it exists")
    if os.path.lexists(root / path):
        return Step(Action.FAIL, path, "a folder or a dead symlink has this name. Move it away.")
    return Step(Action.CREATE, path, remark, text.encode(errors="backslashreplace"))


def carry_out(root: Path, step: Step) -> Step:
    """The step, or its failure."""
    try:
        if step.action is Action.CREATE:
            _create(root / step.path, step.content)
        elif step.action is Action.APPEND:
            _append(root / step.path, step.content)
    except OSError as error:
        why = f"it cannot be written ({error.strerror}). Mend that, and run this again."
        return replace(step, action=Action.FAIL, remark=why)
    return step


def _create(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    file = open(target, "xb")  # noqa: SIM115 - what was there before must not be removed below
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()  # Half a file would be kept by the next run.
        raise


def _append(target: Path, content: bytes) -> None:
    size = target.stat().st_size
    try:
        with open(target, "ab") as file:
            file.write(content)
    except BaseException:
        if target.stat().st_size > size:
            os.truncate(target, size)
        raise
