"""`skillgate visual pick`"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from skillgate.cli.arguments import add_format
from skillgate.cli.visual import shared
from skillgate.cli.visual.bundle import obtain
from skillgate.cli.visual.capture import add_capture_options
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Verdict
from skillgate.model.wording import encodable

if TYPE_CHECKING:
    from skillgate.tiers.visual.store import Loop


def configure(parser: argparse.ArgumentParser) -> None:
    purpose = "two to four pages or clips, or folders that `capture` wrote"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=purpose)
    add_capture_options(parser)
    shared.add_critic(parser)
    add_format(parser)
    shared.add_folder(parser)
    parser.epilog = "Exit codes: 0 picked, 3 a tie or an unreliable critic, so the user chooses."


@shared.in_loop
def run(loop: Loop, arguments: argparse.Namespace) -> int:
    from skillgate.tiers.visual.critic import Critic
    from skillgate.tiers.visual.pick import LABELS, pick

    sources = list(dict.fromkeys(arguments.sources))
    if not 2 <= len(sources) <= len(LABELS):
        raise UsageError(f"Give from 2 to {len(LABELS)} different versions.")
    client, folders = shared.client_of(arguments), []
    for source in sources:
        folders.append(loop.folder / loop.unused("version"))
        found, _ = obtain(source, folders[-1], arguments)
        if found.blocking or found.spoilt:
            why = found.blocking[0].message if found.blocking else "A request was blocked."
            raise UsageError(f"`{source}` is not fit to compare. {why} Mend it, or leave it out.")
    try:
        picked = pick(loop, folders, Critic(client, arguments.model or client.settings.critic))
    finally:
        shared.say_spend(client)
    winner = None if picked.winner is None else sources[picked.winner]
    margin = ("clear" if picked.clear else "slight") if winner else None
    line = f"{picked.decision}: " + (
        f"{winner}, by a {margin} margin." if winner else "you choose."
    )
    loop.save(replace(loop.ledger, picked=encodable(line)))
    if arguments.format == "json":
        data = {"decision": picked.decision, "winner": winner, "margin": margin}
        shared.say_json({**data, "why": picked.why, "carry_over": picked.carry_over})
    else:
        shared.say(line, picked.why, *(f"Carry over: {each}" for each in picked.carry_over))
    return (Verdict.ACCEPT if winner else Verdict.ESCALATE).exit_code
