"""`skillgate hook`: `check` on whatever pre-commit was asked to look at."""

import argparse
import os
import sys

from skillgate.cli.arguments import add_policy, add_tiers, options_of
from skillgate.commands import for_own_commits
from skillgate.engine.staged import INDEX_VARIABLE, as_staged
from skillgate.engine.workspace import Workspace, open_commit, open_folder, read_config
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import STATIC_TIERS
from skillgate.pipeline import Options, evaluate
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.git import Git
from skillgate.repo.paths import ancestors
from skillgate.report.terminal import Pen
from skillgate.report.text import render_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="what pre-commit passes, from the repository's root",
    )
    add_policy(parser)
    add_tiers(parser, STATIC_TIERS)


def run(arguments: argparse.Namespace) -> int:
    options = for_own_commits(options_of(arguments, STATIC_TIERS))
    workspace = _asked_for(open_folder(), set(arguments.files), options)
    if workspace is None:
        print("Checked 0 skills: none of these files belongs to one.")
        return 0
    result = evaluate(workspace, options)
    sys.stdout.write(render_text(result, Pen.for_stream(sys.stdout)))
    return result.verdict.exit_code


def _asked_for(folder: Workspace, files: set[str], options: Options) -> Workspace | None:
    start, end = (os.environ.get(f"PRE_COMMIT_{name}_REF") for name in ("FROM", "TO"))
    if start and end and folder.git:
        return _range(folder.git, start, end)
    # pre-commit does not say that it was given `--all-files`, but then it names unstaged files.
    # Judging the empty change would pass every fault.
    if folder.git and INDEX_VARIABLE not in os.environ:
        staged = folder.git.fields("diff", "--cached", "--name-only", "--no-renames", "-z")
        if not files <= set(staged):
            return _skills_of(folder, files, options)
    return as_staged(folder)


def _range(git: Git, start: str, end: str) -> Workspace:
    first, last = git.commit(start), git.commit(end)
    if first is None or last is None:
        raise UsageError(f"`{end if first else start}` is not a commit in this clone. Fetch it.")
    return open_commit(git, last, git.run("merge-base", first, last).decode().strip())


def _skills_of(folder: Workspace, files: set[str], options: Options) -> Workspace | None:
    config = read_config(folder.tree, options.overrides)
    catalogue = Catalogue(folder.tree, config.settings)
    above = {parent for path in files for parent in ancestors(path)}
    paths = tuple(
        path
        for path, skill in catalogue.skills.items()
        if not above.isdisjoint((path, *skill.eval_folders))
    )
    # The whole repository also has findings that are no one skill's, such as its configuration's.
    if config.problems or (paths and len(paths) == len(catalogue.skills)):
        return folder
    return replace(folder, paths=paths) if paths else None
