"""`skillgate check`"""

import argparse
from pathlib import Path

from skillgate.cli.arguments import (
    add_base,
    add_paths,
    add_policy,
    add_shard,
    add_tiers,
    options_of,
    shard_of,
)
from skillgate.cli.output import add_output, deliver, prepare_recording
from skillgate.commands import open_to_check
from skillgate.engine.workspace import Workspace
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.pipeline import evaluate
from skillgate.report.signing import take_key_variable


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_base(parser)
    parser.add_argument(
        "--staged", action="store_true", help="judge only what is staged for the next commit"
    )
    add_policy(parser)
    add_tiers(parser)
    add_shard(parser)
    add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    key_text = take_key_variable()
    options = replace(options_of(arguments), shard=shard_of(arguments))
    workspace, options = open_to_check(arguments.paths, options, arguments.base, arguments.staged)
    if arguments.signing_key and arguments.out:
        _refuse_key_in_tree(workspace, arguments.signing_key)
    sign = prepare_recording(arguments, key_text)
    if not (arguments.out or options.shard or arguments.format == "html"):
        return deliver(evaluate(workspace, options), None, arguments, None)
    from skillgate.engine.inputs import inputs_of, without_files
    from skillgate.report.bundle import FILES

    if arguments.out:
        workspace = without_files(workspace, arguments.out, FILES)
    result = evaluate(workspace, options)
    return deliver(result, inputs_of(workspace, options.overrides, result), arguments, sign)


def _refuse_key_in_tree(workspace: Workspace, key: Path) -> None:
    real = key.resolve()
    if real.is_relative_to(workspace.root) and workspace.tree.exists(
        real.relative_to(workspace.root).as_posix()
    ):
        raise UsageError(
            f"The key `{key}` is among the files being checked, which a skill's tests may get a "
            "copy of. Keep it outside the repository, or have git ignore it."
        )
