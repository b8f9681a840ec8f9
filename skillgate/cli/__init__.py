"""The command line. A command is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn, TextIO

from skillgate import __version__
from skillgate.model.errors import UsageError
from skillgate.model.vocabulary import USAGE_EXIT_CODE, Verdict
from skillgate.report.terminal import inert
from skillgate.sandbox.stopping import exit_on_signal

_COMMANDS = {
    "init": "add the gate to this repository, or scaffold one skill's cases and test",
    "check": "check skills: structure, security, routing and script tests",
    "fix": "make verified repairs: a diff, or written with --apply",
    "route": "show which skill a prompt reaches, and on which words",
    "eval": "run an agent with the skill, without it, and as it was at the base (paid)",
    "verify": "check a receipt against the tree, the reports and a public key",
    "merge": "join the reports of a run's shards into one verdict",
    "visual": "capture a page or a clip, and have it critiqued",
    "hook": "check what pre-commit asks for, with the static tiers",
    "explain": "explain a rule, or list them all",
    "doctor": "say what this machine can run, and how to get the rest",
}


def script() -> NoReturn:
    """The `skillgate` command."""
    codes: list[int] = []
    # The last thing to run. Python would go on to free every object, one by one.
    atexit.register(lambda: codes and os._exit(codes[0]))
    codes.append(main())
    _write(sys.stdout, "")
    _write(sys.stderr, "")
    sys.exit(codes[0])


def main(argv: Sequence[str] | None = None) -> int:
    # A stream that was closed before the start is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Runs make few cycles, and looking for them after every 700 objects is a tenth of the time.
    gc.set_threshold(200_000, 20, 100)
    signal.signal(signal.SIGTERM, exit_on_signal)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, exit_on_signal)
    try:
        code = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except UsageError as error:
        _complain(str(error))
        return USAGE_EXIT_CODE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _write(sys.stdout, "")
        return 141
    except Exception as error:
        if os.environ.get("SKILLGATE_DEBUG"):
            raise
        from skillgate.report.crash import crash_message

        _complain(f"the run did not finish: {crash_message(error)}")
        return Verdict.ESCALATE.exit_code
    return code


def _complain(message: str) -> None:
    _write(sys.stdout, "")
    _write(sys.stderr, inert(f"skillgate: {message}") + "\n")


def _write(stream: TextIO, text: str) -> None:
    """A stream that takes no more is given up, or Python's last flush would set the exit code."""
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Help(argparse.HelpFormatter):
    """One is made for each argument, and argparse would import `shutil` to learn the width."""

    def __init__(self, prog: str) -> None:
        columns = os.environ.get("COLUMNS", "")
        usual = os.get_terminal_size().columns if os.isatty(1) else 0
        super().__init__(prog, width=((int(columns) if columns.isdecimal() else usual) or 80) - 2)


def _dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="skillgate",
        description="The pull-request gate for Agent Skills.",
        formatter_class=_Help,
        epilog="Exit codes: 0 ACCEPT, 1 REVISE, 3 ESCALATE, 2 bad usage or configuration.",
    )
    parser.add_argument("--version", action="version", version=f"skillgate {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    # Setting up every command would slow each one down.
    chosen = [name for name in argv[:1] if name in _COMMANDS]
    for name in chosen or _COMMANDS:
        purpose = _COMMANDS[name]
        command = commands.add_parser(
            name, help=purpose, description=purpose, formatter_class=_Help
        )
        if chosen:
            import_module(f"skillgate.cli.{name}").configure(command)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        # The command's own usage shows what it does take.
        commands.choices[arguments.command].error(f"unrecognized arguments: {' '.join(unknown)}")
    code: int = import_module(f"skillgate.cli.{arguments.command}").run(arguments)
    return code
