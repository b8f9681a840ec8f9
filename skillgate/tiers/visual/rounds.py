"""The steps of a round, which the local loop and a pull request share."""

import json
from collections.abc import Mapping
from pathlib import Path

from skillgate.llm.prompts import (
    Json,
)
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.visual import Bin, Decision, Origin, Remark, Reviewer, Round, Spot
from skillgate.parsing.secrets import mask_secrets
from skillgate.tiers.visual import gate, packet, pictures
from skillgate.tiers.visual.bundle import BUNDLE_AGAIN, bytes_of, make_bundle
from skillgate.tiers.visual.capture import Capture, CaptureRequest, Defect
from skillgate.tiers.visual.closer_looks import look_closer
from skillgate.tiers.visual.critic import Critic, Question
from skillgate.tiers.visual.replies import find_object, text_of
from skillgate.tiers.visual.state import Ledger, Pending
from skillgate.tiers.visual.store import Loop


def remark_of(defect: Defect) -> Remark:
    box = defect.box and (defect.box.x, defect.box.y, defect.box.width, defect.box.height)
    return Remark(
        origin=Origin.MEASURED,
        kind=defect.kind.value,
        severity="blocker" if defect.blocks else "minor",
        bin=Bin.MUST_FIX if defect.blocks else Bin.POLISH,
        observation=defect.message,
        problem=text_of(mask_secrets(defect.detail)),
        spots=(Spot(defect.artefact, box=box),) if defect.artefact else (),
    )


def open_round(loop: Loop, capture: str, request: CaptureRequest | None) -> None:
    """Bundle the capture in that folder of the loop, unless a measured defect ends the round."""
    folder, before = loop.folder / capture, loop.ledger
    found = Capture.load(folder)
    ledger = gate.measured(before, map(remark_of, found.defects))
    if found.blocking:
        _record(loop, ledger, {each.id: folder / each.file for each in found.images})
        return
    failures = before.pending.failures if before.pending else 0
    pending = Pending(make_bundle(loop, found, folder), capture, request, failures)
    _publish(loop, replace(ledger, pending=pending))


def fail_round(loop: Loop, why: str) -> None:
    """For a round in which there is nothing to capture."""
    remark = Remark(origin=Origin.MEASURED, kind="no-render", severity="blocker", observation=why)
    _record(loop, gate.measured(loop.ledger, [remark]), {})


def review_round(loop: Loop, critic: Critic) -> Round:
    """Ask until the gate decides or gives up on the critic. Each step is saved."""
    may_recall = True
    while True:
        pending = _ready(loop)
        parts = [
            part if isinstance(part, str) else bytes_of(loop, pending.bundle, part)
            for part in packet.review_parts(loop.ledger, pending)
        ]
        system = packet.instructions("critic", pending.bundle.kinds)
        question = Question(system, parts, packet.schema_of(pending, attached=True))
        reply = critic.recall(question) if may_recall else None
        reply = reply or critic.ask(question, packet.refusal_section(pending))
        (loop.folder / loop.unused("review", ".json")).write_text(json.dumps(reply, indent=1))
        outcome = _submit(loop, pending, reply, Reviewer.CRITIC, critic.model)
        after = loop.ledger.pending
        may_recall = after is None or after.failures == pending.failures
        if may_recall:
            critic.remember(question, reply)
        if outcome.decision is not Decision.RERUN_CRITIC:
            return outcome


def gate_review(loop: Loop, text: str, reviewer: Reviewer, model: str) -> Round:
    """Judge a review that was made elsewhere, from the bundle's folder."""
    if loop.ledger.pending and loop.ledger.pending.wishes is not None:
        _ready(loop)
        raise UsageError("The closer looks were taken only now. Have the new bundle reviewed.")
    pending = _ready(loop)
    path = loop.folder / pending.bundle.folder / packet.PACKET
    expected = packet.review_document(loop.ledger, pending).encode()
    if not path.is_file() or path.read_bytes() != expected:
        raise UsageError(f"`{path}` was changed or removed after it was locked. {BUNDLE_AGAIN}")
    for image in pending.bundle.images:
        bytes_of(loop, pending.bundle, image)
    (loop.folder / loop.unused("review", ".txt")).write_text(text, "utf-8", "replace")
    outcome = _submit(loop, pending, find_object(text, "findings"), reviewer, model)
    if loop.ledger.pending:
        _ready(loop)
    return outcome


def annotations(loop: Loop, number: int) -> Path:
    """The folder with a boxed picture for each finding of a round, named by its id."""
    return loop.folder / f"round-{number}" / "annotated"


def _ready(loop: Loop) -> Pending:
    pending = loop.ledger.pending
    if pending is None:
        raise UsageError("No round is waiting for a review. Run `skillgate visual bundle` first.")
    if pending.wishes is not None:
        pending = look_closer(loop, pending)
        _publish(loop, replace(loop.ledger, pending=pending))
    return pending


def _submit(
    loop: Loop, pending: Pending, reply: Json | None, reviewer: Reviewer, model: str
) -> Round:
    ledger, bundle = gate.judge(loop.ledger, pending, reply, reviewer, model), pending.bundle
    files = {image.id: loop.folder / bundle.folder / image.file for image in bundle.images}
    return _record(loop, ledger, files)


def _record(loop: Loop, ledger: Ledger, files: Mapping[str, Path]) -> Round:
    outcome = ledger.latest
    assert outcome
    loop.note(outcome)
    for entry in () if ledger.pending else ledger.entries:
        spots = [spot for spot in entry.remark.spots if spot.image in files]
        if spots and entry.is_open and entry.seen == outcome.number:
            picture = pictures.opened(files[spots[0].image].read_bytes())
            boxes = [spot.box for spot in spots if spot.box and spot.image == spots[0].image]
            folder = annotations(loop, outcome.number)
            folder.mkdir(exist_ok=True)
            (folder / f"{entry.remark.id}.png").write_bytes(pictures.boxed(picture, boxes))
    _publish(loop, ledger)
    return outcome


def _publish(loop: Loop, ledger: Ledger) -> None:
    if ledger.pending:
        text = packet.review_document(ledger, ledger.pending)
        (loop.folder / ledger.pending.bundle.folder / packet.PACKET).write_bytes(text.encode())
    loop.save(ledger)
