"""`skillgate visual brief`"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from skillgate.cli.visual import shared
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.wording import encodable

if TYPE_CHECKING:
    from skillgate.tiers.visual.store import Loop


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--add", metavar="WORDS", help="add what the user has said since, exactly")
    parser.add_argument("--unslop", action="store_true", help="search for patterns to avoid")
    shared.add_cost(parser)
    shared.add_folder(parser)


@shared.in_loop
def run(loop: Loop, arguments: argparse.Namespace) -> int:
    from skillgate.report.visual_status import brief_lines
    from skillgate.tiers.visual.scout import scout

    brief = loop.ledger.brief
    if arguments.add is not None:
        if not (words := encodable(arguments.add.strip())):
            raise UsageError("Give `--add` the user's own words.")
        brief = replace(brief, clarifications=(*brief.clarifications, words))
    if arguments.unslop:
        client = shared.client_of(arguments)
        brief = replace(brief, avoid=scout(client, brief))
        shared.say_spend(client)
    if brief != loop.ledger.brief:
        loop.rebrief(brief)
    shared.say(*brief_lines(brief))
    return 0
