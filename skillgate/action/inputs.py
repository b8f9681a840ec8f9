"""The Action's inputs."""

import posixpath
import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import TypeVar

from skillgate.commands import choice_remedy
from skillgate.github.event import COMMIT
from skillgate.github.labels import LABELS, tier_named
from skillgate.model.errors import UsageError
from skillgate.model.frozen import field, frozen
from skillgate.model.money import parse_dollars
from skillgate.model.shard import MAX_SHARDS, Shard
from skillgate.model.vocabulary import Profile, Tier
from skillgate.model.wording import listed, quoted
from skillgate.repo.paths import ROOT, leaves_tree

T = TypeVar("T")

_SWITCH = {"true": True, "false": False}
_MANUAL = ("pull-request", "commit", "tier")


class Mode(StrEnum):
    FREE = "free"
    PAID = "paid"
    MERGE = "merge"
    COMMENT = "comment"


@frozen
class Inputs:
    mode: Mode
    token: str = field(repr=False)
    api_key: str = field(repr=False)
    paths: tuple[str, ...]
    profile: Profile | None
    comment: bool
    max_cost: float | None
    """None for the default."""
    cache_dir: str
    shard: Shard | None
    reports: str
    pull_request: int | None
    """With `commit` and `tier`, what a manual run is for."""
    commit: str
    tier: Tier | None
    problems: tuple[str, ...]
    """An invalid input takes its default, so that the run can still say what is wrong."""

    def require_valid(self) -> None:
        if self.problems:
            raise UsageError(" ".join(self.problems))


def read_inputs(variables: Mapping[str, str]) -> Inputs:
    problems: list[str] = []

    def text(name: str) -> str:
        return variables.get(f"INPUT_{name.upper()}", "").strip()

    def parsed(name: str, parse: Callable[[str], T], default: T) -> T:
        try:
            return parse(text(name)) if text(name) else default
        except ValueError as error:
            problems.append(f"The input `{name}` cannot be {quoted(text(name))}. {error}")
            return default

    workspace = variables.get("GITHUB_WORKSPACE", "")
    mode = parsed("mode", _one_of({mode.value: mode for mode in Mode}), Mode.FREE)
    problems += _misplaced(mode, [name for name in _MANUAL if text(name)])
    return Inputs(
        mode=mode,
        token=text("github-token") or variables.get("GITHUB_TOKEN", "").strip(),
        api_key=text("anthropic-api-key") or variables.get("ANTHROPIC_API_KEY", "").strip(),
        paths=parsed("path", lambda given: _paths(given, workspace), (ROOT,)),
        profile=parsed("profile", _one_of({each.value: each for each in Profile}), None),
        comment=parsed("comment", _one_of(_SWITCH), True),
        max_cost=parsed("max-cost", parse_dollars, None),
        cache_dir=text("cache-dir"),
        shard=parsed("shard", lambda given: _shard(given, mode), None),
        reports=text("reports") or "skillgate-shards",
        pull_request=parsed("pull-request", _number, None),
        commit=parsed("commit", _commit, ""),
        tier=parsed("tier", _tier, None),
        problems=tuple(problems),
    )


def _one_of(known: Mapping[str, T]) -> Callable[[str], T]:
    def parse(given: str) -> T:
        if given.lower() in known:
            return known[given.lower()]
        raise ValueError(choice_remedy(given.lower(), known))

    return parse


def _shard(given: str, mode: Mode) -> Shard:
    if mode not in (Mode.FREE, Mode.PAID):
        raise ValueError("Only `mode: free` and `mode: paid` take a shard.")
    try:
        return Shard.parse(given)
    except UsageError:
        raise ValueError(f"Write `I/N`, such as `1/4`, with N at most {MAX_SHARDS}.") from None


def _misplaced(mode: Mode, given: list[str]) -> list[str]:
    if given and mode not in (Mode.PAID, Mode.MERGE):
        return [f"Only `mode: paid` and `mode: merge` take {listed(map(quoted, given))}."]
    missing = [quoted(name) for name in _MANUAL if name not in given]
    if given and missing and (mode, given) != (Mode.MERGE, ["tier"]):
        return [f"A manual run needs {listed(missing)} too."]
    return []


def _number(given: str) -> int:
    if not (found := re.fullmatch(r"#?([1-9][0-9]{0,8})", given)):
        raise ValueError("Give the pull request's number, such as `12`.")
    return int(found[1])


def _commit(given: str) -> str:
    if not COMMIT.fullmatch(given.lower()):
        raise ValueError(
            "Give the full id of the commit that you read: a branch can move, "
            "and another commit can be made to match a short id."
        )
    return given.lower()


def _tier(given: str) -> Tier:
    return tier_named(given) or _one_of({tier.value: tier for tier in LABELS})(given)


def _paths(given: str, workspace: str) -> tuple[str, ...]:
    paths = []
    for line in filter(None, map(str.strip, given.splitlines())):
        is_absolute = workspace and posixpath.isabs(line)
        path = posixpath.relpath(line, workspace) if is_absolute else posixpath.normpath(line)
        if leaves_tree(path):
            raise ValueError(
                f"{quoted(line)} is outside the repository. "
                "Give it from the repository's root, such as `skills`."
            )
        paths.append(path)
    return tuple(dict.fromkeys(paths))
