"""Choose the pictures that a critic gets, within the budget, and lock them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from skillgate.config.sections.visual import MOST_IMAGES
from skillgate.llm.cache import key_of
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import frozen, replace
from skillgate.model.visual import Bin, Origin
from skillgate.tiers.visual import pictures
from skillgate.tiers.visual.capture import Artefact, Capture
from skillgate.tiers.visual.state import Bundle, Entry, Role, Shown
from skillgate.tiers.visual.store import Loop

BUNDLE_AGAIN = "Run `skillgate visual bundle` again."
_MOST_DEFECT_NOTES = 20


@frozen
class Material:
    id: str
    role: Role
    caption: str
    picture: Image.Image


def make_bundle(loop: Loop, found: Capture, folder: Path) -> Bundle:
    """Only generated text is taken from the capture: captions, messages and measurements."""
    brief = loop.ledger.brief
    references, disputes = list(references_of(loop)), list(_disputes(loop))
    needed = len(references) + len(disputes) + sum(each.priority <= 1 for each in found.images)
    if not found.images or needed > MOST_IMAGES:
        reason = f"a review takes from 1 to {MOST_IMAGES} pictures, and this one needs {needed}"
        raise CannotFinishError(reason, "Use fewer viewports, actions or references.")
    room = max(0, brief.max_images - needed)
    helps = _first(_follow_ups(loop, found, folder), min(room, brief.max_images // 3))
    optional = sorted((e for e in found.images if e.priority > 1), key=lambda e: e.priority)
    left_out = {each.id: each.caption for each in optional[room - len(helps) :]}
    renders = [render_of(each, folder) for each in found.images if each.id not in left_out]
    empty = Bundle(
        folder="",
        kinds=brief.kinds or (found.kind,),
        images=(),
        left_out=left_out,
        measurements=dict(found.measurements),
        notes=notes_of(found),
    )
    return extended(loop, empty, [*references, *renders, *helps, *disputes])


def extended(loop: Loop, bundle: Bundle, more: Iterable[Material]) -> Bundle:
    """The same bundle with more pictures, in a new folder."""
    name = loop.unused("bundle")
    (loop.folder / name).mkdir()
    images = list(bundle.images)
    for image in images:
        (loop.folder / name / image.file).write_bytes(bytes_of(loop, bundle, image))
    for item in more:
        data, suffix, size = pictures.for_critic(item.picture)
        file = f"{len(images) + 1:02}-{Path(item.id).name}.{suffix}"
        (loop.folder / name / file).write_bytes(data)
        images.append(Shown(item.id, item.role, item.caption, file, size, key_of(data)))
    shown = {image.id for image in images}
    left_out = {id: caption for id, caption in bundle.left_out.items() if id not in shown}
    return replace(bundle, folder=name, images=tuple(images), left_out=left_out)


def bytes_of(loop: Loop, bundle: Bundle, image: Shown) -> bytes:
    return loop.intact(f"{bundle.folder}/{image.file}", image.digest, BUNDLE_AGAIN)


def render_of(artefact: Artefact, folder: Path) -> Material:
    try:
        data = (folder / artefact.file).read_bytes()
    except OSError:
        reason = f"the capture's `{artefact.file}` cannot be read"
        raise CannotFinishError(reason, "Capture again.") from None
    return Material(artefact.id, Role.RENDER, artefact.caption, pictures.opened(data))


def references_of(loop: Loop) -> Iterator[Material]:
    for number, digest in enumerate(loop.ledger.brief.references, 1):
        picture = pictures.opened(loop.kept(digest), f"reference {number}")
        caption = "A picture that came with the request. It is not the result."
        yield Material(f"reference-{number}", Role.REFERENCE, caption, picture)


def notes_of(found: Capture) -> tuple[str, ...]:
    defects = dict.fromkeys(f"Measured: {defect.message}" for defect in found.defects)
    return (*found.notes, *list(defects)[:_MOST_DEFECT_NOTES])


def _first(materials: Iterator[Material], count: int) -> list[Material]:
    return [material for _, material in zip(range(count), materials, strict=False)]


def _disputes(loop: Loop) -> Iterator[Material]:
    for entry in loop.ledger.entries:
        if entry.is_open and entry.response and entry.response.image:
            id = entry.remark.id
            caption = f"The builder disputes {id} with this picture, which the builder chose."
            picture = pictures.opened(loop.kept(entry.response.image))
            yield Material(f"dispute-{id.lower()}", Role.DISPUTE, caption, picture)


def _follow_ups(loop: Loop, found: Capture, folder: Path) -> Iterator[Material]:
    """For each serious open finding: the same place now, enlarged, and how it looked then."""
    befores = set()
    for entry in sorted(filter(_is_followed, loop.ledger.entries), key=lambda e: e.remark.bin.rank):
        id, spot = entry.remark.id, entry.remark.spots[0]
        if spot.box and (artefact := found.artefact(spot.image)):
            caption = f"This round's `{spot.image}`, enlarged where {id} was."
            picture = pictures.enlarged(render_of(artefact, folder).picture, spot.box)
            yield Material(f"now-{id.lower()}", Role.RENDER, caption, picture)
        bundle = loop.ledger.bundles.get(entry.seen)
        name = f"before-{entry.seen}-{spot.image}"
        if bundle and (image := bundle.image(spot.image)) and name not in befores:
            befores.add(name)
            data = loop.intact(
                f"{bundle.folder}/{image.file}", image.digest, "Restore it, or start again."
            )
            caption = f"From round {entry.seen}, where {id} was seen. It is not the result."
            yield Material(name, Role.BEFORE, caption, pictures.opened(data))


def _is_followed(entry: Entry) -> bool:
    remark = entry.remark
    is_serious = remark.bin in (Bin.MUST_FIX, Bin.VERIFY) and remark.origin is not Origin.MEASURED
    return entry.is_open and is_serious and bool(remark.spots)
