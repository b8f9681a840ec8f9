"""From a request in plain words to what the pipeline takes, for the command line and the API."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from skillgate.config.loader import Overrides
from skillgate.config.settings import Settings
from skillgate.engine.workspace import Workspace, open_folder, read_config
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import FREE_TIERS, Profile, Target, Tier
from skillgate.model.wording import listed, quoted
from skillgate.parsing.spelling import nearest
from skillgate.pipeline import Options

Choice = TypeVar("Choice", bound=StrEnum)


def chosen(given: str | Iterable[str], known: Sequence[Choice]) -> list[Choice]:
    """From names, or one text that lists them. A slip is told its nearest choice."""
    by_name = {choice.value: choice for choice in known}
    names = (given.replace(",", " ").split() or [given]) if isinstance(given, str) else list(given)
    for name in names:
        if name not in by_name:
            raise UsageError(f"{quoted(name)} is not a choice here. {choice_remedy(name, by_name)}")
    return [by_name[name] for name in names]


def choice_remedy(given: str, known: Collection[str]) -> str:
    close = nearest(given, known)
    return f"Did you mean `{close}`?" if close else f"Use {listed(map(quoted, known), 10, 'or')}."


def settings_of(workspace: Workspace) -> Settings:
    """Raises UsageError for bad configuration."""
    config = read_config(workspace.tree, Overrides())
    config.require_valid()
    return config.settings


def overrides_for(strict: bool, targets: Iterable[Target]) -> Overrides:
    return Overrides(Profile.STRICT if strict else None, tuple(targets))


def options_for(tiers: Sequence[Tier], overrides: Overrides, unconfined: bool = False) -> Options:
    if not tiers:
        raise UsageError(f"No tier was named. Use {listed(FREE_TIERS, 10, 'or')}.")
    return Options(tuple(tier for tier in FREE_TIERS if tier in tiers), overrides, unconfined)


def open_to_check(
    paths: Sequence[str | Path], options: Options, base: str | None, staged: bool
) -> tuple[Workspace, Options]:
    if not staged:
        return open_folder(paths, base), options
    if base is not None:
        raise UsageError("What is staged is judged against HEAD. Leave out the base.")
    from skillgate.engine.staged import as_staged

    return as_staged(open_folder(paths)), for_own_commits(options)


def for_own_commits(options: Options) -> Options:
    """Nobody can review a suppression before it is committed. The pull request still asks."""
    return replace(options, is_waived=lambda: True)


def open_to_repair(paths: Sequence[str | Path]) -> tuple[Workspace, bool]:
    """And whether a repair that was cut short had to be taken back first."""
    from skillgate.repair.journal import Journal

    workspace = open_folder(paths)
    recovered = Journal(workspace.root, workspace.git).recover()
    return (open_folder(paths) if recovered else workspace), recovered
