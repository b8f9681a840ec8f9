"""`skillgate visual bundle`"""

from __future__ import annotations

import argparse
import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from skillgate.cli.arguments import add_format
from skillgate.cli.visual import shared
from skillgate.cli.visual.capture import add_capture_options, capture_lines, request_of
from skillgate.commands import settings_of
from skillgate.engine.masking import masked
from skillgate.engine.workspace import open_folder
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.vocabulary import Verdict
from skillgate.report.terminal import Pen
from skillgate.tiers.visual.capture import Capture, CaptureRequest, capture
from skillgate.tiers.visual.capture.result import FILE_NAME

if TYPE_CHECKING:
    from skillgate.tiers.visual.store import Loop


def configure(parser: argparse.ArgumentParser) -> None:
    purpose = "a page, its folder, a URL or a clip; or a folder that `capture` wrote"
    parser.add_argument("source", metavar="SOURCE", help=purpose)
    add_capture_options(parser)
    parser.add_argument("--force", action="store_true", help="start a round that would be refused")
    add_format(parser)
    shared.add_folder(parser)


@shared.in_loop
def run(loop: Loop, arguments: argparse.Namespace) -> int:
    from skillgate.tiers.visual.responses import why_no_round
    from skillgate.tiers.visual.rounds import open_round

    if refusal := why_no_round(loop.ledger):
        if not arguments.force:
            raise UsageError(f"{refusal} `--force` goes on regardless, and `status` says so.")
        loop.save(replace(loop.ledger, forced=(*loop.ledger.forced, loop.ledger.number)))
    name = loop.unused("capture")
    found, request = obtain(arguments.source, loop.folder / name, arguments)
    if found.blocking or found.spoilt:
        # An earlier bundle of this round no longer shows the work.
        loop.save(replace(loop.ledger, pending=None))
        _say_unfit(masked(found), loop.folder / name, arguments.format)
        return (Verdict.REVISE if found.blocking else Verdict.ESCALATE).exit_code
    open_round(loop, name, request)
    shared.report(loop, arguments.format)
    return 0


def obtain(
    source: str, out: Path, arguments: argparse.Namespace
) -> tuple[Capture, CaptureRequest | None]:
    """A finished capture is copied. Anything else is captured, and can be looked at closer."""
    if (Path(source) / FILE_NAME).is_file():
        found = Capture.load(Path(source))
        out.mkdir(parents=True)
        for name in (FILE_NAME, *(artefact.file for artefact in found.images)):
            if (Path(source) / name).is_file():
                shutil.copyfile(Path(source) / name, out / name)
        return found, None
    request = request_of(source if "://" in source else str(Path(source).absolute()), arguments)
    request = replace(
        request,
        root=request.root and str(Path(request.root).absolute()),
        allowed_hosts=(*request.allowed_hosts, *settings_of(open_folder()).visual.allowed_hosts),
    )
    return capture(request, out), request


def _say_unfit(found: Capture, folder: Path, form: str) -> None:
    if form == "json":
        shared.say_json({"bundle": None, "capture": json.loads(found.to_json())})
    else:
        print("\n".join(capture_lines(found, folder, Pen())))
        shared.say("Nothing was bundled, and no round was used. Mend this, then bundle again.")
