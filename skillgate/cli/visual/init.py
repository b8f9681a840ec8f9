"""`skillgate visual init`"""

import argparse
from itertools import count
from pathlib import Path

from skillgate.cli.arguments import whole_number
from skillgate.cli.visual import shared
from skillgate.commands import settings_of
from skillgate.engine.workspace import open_folder
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.visual import KINDS
from skillgate.model.wording import encodable, quoted
from skillgate.parsing.quotes import holds
from skillgate.repo.evals.visual import LONGEST_REQUEST, MOST_REFERENCES


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("request", nargs="?", metavar="REQUEST", help="the user's words, exactly")
    given.add_argument("--file", type=Path, help="read the request from a file; - is the input")
    add = parser.add_argument
    add("--kind", action="append", choices=KINDS, default=[], help="default: as the capture is")
    add("--ref", action="append", type=Path, default=[], metavar="IMAGE", help="a reference")
    add("--ask", action="append", default=[], metavar="WORDS", help="words that must be ruled on")
    add("--max-rounds", type=whole_number(1, 10), metavar="N", help="default: visual.rounds")
    add("--min-confidence", type=_share, metavar="P", help="default: visual.min-confidence")
    add("--bar", type=whole_number(2, 5), metavar="N", help="a lower rubric score is a must-fix")
    add("--unslop", action=argparse.BooleanOptionalAction, help="search for patterns to avoid")
    add("--force", action="store_true", help="set an earlier loop aside, and start again")
    shared.add_cost(parser)
    shared.add_folder(parser)


@shared.explained
def run(arguments: argparse.Namespace) -> int:
    from skillgate.tiers.visual.rubrics import guide
    from skillgate.tiers.visual.scout import scout
    from skillgate.tiers.visual.state import Brief
    from skillgate.tiers.visual.store import LEDGER, Loop

    folder, settings = arguments.dir, settings_of(open_folder()).visual
    is_taken = (folder / LEDGER).exists()
    if is_taken and not arguments.force:
        raise UsageError(f"`{folder}` holds a loop. `--force` sets it aside and starts again.")
    if not is_taken and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"`{folder}` is in use for something else. Give `--dir` a new folder.")
    if len(arguments.ref) > MOST_REFERENCES:
        raise UsageError(f"Give at most {MOST_REFERENCES} reference pictures.")
    references = [shared.read_picture(file) for file in arguments.ref]
    confidence = arguments.min_confidence
    brief = Brief(
        _request(arguments),
        kinds=tuple(dict.fromkeys(arguments.kind)),
        asks=tuple(arguments.ask),
        max_rounds=arguments.max_rounds or settings.rounds,
        min_confidence=float(settings.min_confidence if confidence is None else confidence),
        bar=arguments.bar or settings.bar,
        max_images=settings.max_images,
    )
    if settings.unslop if arguments.unslop is None else arguments.unslop:
        client = shared.client_of(arguments)
        brief = replace(brief, avoid=scout(client, brief))
        shared.say_spend(client)
    if is_taken:
        names = (Path(f"{folder.resolve()}-{number}") for number in count(1))
        aside = folder.rename(next(name for name in names if not name.exists()))
        shared.say(f"The earlier loop is now in {aside}.")
    Loop.start(folder, brief, references)
    (folder / ".gitignore").write_text("*\n")
    (folder / "craft.md").write_text(guide("craft"), "utf-8")
    shared.say(
        f"The request is locked in {folder}. `skillgate visual brief` shows it.",
        f"Read {folder / 'craft.md'}, build, then run `skillgate visual bundle SOURCE`.",
    )
    return 0


def _request(arguments: argparse.Namespace) -> str:
    text = shared.read_text(arguments.file) if arguments.file else arguments.request
    request = encodable(text.strip())
    if not 0 < len(request) <= LONGEST_REQUEST:
        raise UsageError(f"Give the user's request, in 1 to {LONGEST_REQUEST:,} characters.")
    for ask in arguments.ask:
        if not holds(request, ask):
            raise UsageError(f"The ask {quoted(ask)} is not in the request. Copy its own words.")
    return request


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("Give a number from 0 to 1.")
