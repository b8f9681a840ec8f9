"""skillgate from Python. Import these names from `skillgate`; docs/python-api.md describes them."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from skillgate import commands, fixing, routes
from skillgate.engine.inputs import excerpts_of
from skillgate.engine.workspace import open_folder
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.finding import Finding
from skillgate.model.fix import Fix
from skillgate.model.frozen import field, frozen
from skillgate.model.inputs import Excerpts
from skillgate.model.run import Run
from skillgate.model.vocabulary import FREE_TIERS, Target, Verdict
from skillgate.pipeline import Options, evaluate
from skillgate.report import formats
from skillgate.report.diff import render_diff
from skillgate.report.fix_report import render_fix_json, render_fix_text
from skillgate.report.formats import Format
from skillgate.report.terminal import Pen
from skillgate.routes import Match

# Parsers and stemmers are shared, and the `warnings` filters that parsing swaps are the process's.
_ONE_AT_A_TIME = threading.Lock()


@frozen
class CheckResult:
    verdict: Verdict
    score: int | None
    """The lowest skill's; None when no skill was checked."""
    skills: tuple[str, ...]
    """The folders of the skills that were checked, from the repository's root."""
    findings: tuple[Finding, ...] = field(repr=False)
    _run: Run = field(repr=False)
    _excerpts: Excerpts = field(repr=False)

    def render(self, format: str = "text") -> str:
        """What `skillgate check --format` prints: text, json, sarif, junit, markdown or html."""
        [form] = commands.chosen([format], list(Format))
        return formats.render(self._run, form, excerpts=self._excerpts)


@frozen
class FixResult:
    verdict: Verdict
    """About the files as they now are on disk."""
    files: tuple[str, ...]
    """Those that the verified repairs change."""
    diff: str = field(repr=False)
    _fix: Fix = field(repr=False)

    def render(self, format: str = "text") -> str:
        """What `skillgate fix --format` prints: text or json."""
        if commands.chosen([format], (Format.TEXT, Format.JSON)) == [Format.JSON]:
            return render_fix_json(self._fix)
        return render_fix_text(self._fix, Pen())


def check(
    *paths: str | os.PathLike[str],
    base: str | None = None,
    staged: bool = False,
    tiers: Iterable[str] = FREE_TIERS,
    strict: bool = False,
    targets: Iterable[str] = (),
) -> CheckResult:
    """Judge the skills at or below `paths`, as `skillgate check` does. Raises UsageError."""
    with _turn():
        workspace, options = commands.open_to_check(
            [Path(path) for path in paths], _options(tiers, strict, targets), base, staged
        )
        run = evaluate(workspace, options)
        excerpts = excerpts_of(workspace.tree, run.facts)
    skills = tuple(skill.path for skill in run.facts.skills)
    return CheckResult(run.verdict, run.score, skills, run.facts.findings, run, excerpts)


def fix(
    *paths: str | os.PathLike[str],
    apply: bool = False,
    unsafe: bool = False,
    tiers: Iterable[str] = FREE_TIERS,
    strict: bool = False,
    targets: Iterable[str] = (),
) -> FixResult:
    """Find verified repairs, as `skillgate fix` does; `apply` writes them. Raises UsageError."""
    with _turn():
        options = _options(tiers, strict, targets)
        workspace, _ = commands.open_to_repair([Path(path) for path in paths])
        done = fixing.fix(workspace, options, fixing.Goal(unsafe=unsafe), apply=apply)
    files = tuple(change.path for change in done.changes)
    return FixResult(done.verdict, files, render_diff(done.changes), done)


def route(
    prompt: str, path: str | os.PathLike[str] = ".", *, top: int = routes.DEFAULT_TOP
) -> tuple[Match, ...]:
    """The skills that a prompt reaches, best first, as `skillgate route`. Raises UsageError."""
    with _turn():
        return routes.rank(open_folder([Path(path)]), prompt, top).skills


def _options(tiers: Iterable[str], strict: bool, targets: Iterable[str]) -> Options:
    overrides = commands.overrides_for(strict, commands.chosen(targets, list(Target)))
    return commands.options_for(commands.chosen(tiers, FREE_TIERS), overrides)


@contextmanager
def _turn() -> Iterator[None]:
    with _ONE_AT_A_TIME:
        try:
            yield
        except CannotFinishError as error:
            raise UsageError(error.message) from error
