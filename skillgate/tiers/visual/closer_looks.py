"""Take the closer looks that a critic asks for, within the round."""

from collections.abc import Iterator

from skillgate.config.sections.visual import MOST_IMAGES
from skillgate.model.frozen import replace
from skillgate.tiers.visual import pictures
from skillgate.tiers.visual.bundle import Material, bytes_of, extended, notes_of, render_of
from skillgate.tiers.visual.capture import (
    Box,
    Capture,
    Closer,
    RefusedError,
    View,
    Viewport,
    Window,
    Zoom,
    closer,
)
from skillgate.tiers.visual.state import Pending, Wish
from skillgate.tiers.visual.store import Loop

_MOST_WISHES, _MOST_PICTURES = 6, 8


def look_closer(loop: Loop, pending: Pending) -> Pending:
    """What cannot be taken is said to the critic, who must then judge without it."""
    bundle, wishes = pending.bundle, pending.wishes or ()
    room = min(_MOST_PICTURES, MOST_IMAGES - len(bundle.images))
    taken: list[Material] = []
    notes = list(bundle.notes)
    for index, wish in enumerate(wishes):
        fits = index < _MOST_WISHES and len(taken) < room
        if more := list(_take(loop, pending, wish, notes)) if fits else []:
            taken += more
        else:
            notes.append("One of the closer looks could not be taken.")
    named = (
        each if each.id in bundle.left_out else replace(each, id=f"closer-{number}")
        for number, each in enumerate(taken[:room], 1)
    )
    bundle = extended(loop, replace(bundle, notes=tuple(dict.fromkeys(notes))), named)
    return replace(pending, bundle=bundle, wishes=None, looked_closer=True, failures=0)


def _take(loop: Loop, pending: Pending, wish: Wish, notes: list[str]) -> Iterator[Material]:
    folder, bundle = loop.folder / pending.capture, pending.bundle
    artefact = Capture.load(folder).artefact(wish.image)
    if artefact and wish.box is None:
        yield render_of(artefact, folder)
    elif (artefact or not wish.image) and (found := _capture_again(loop, pending, wish)):
        notes += notes_of(found)
        ranked = sorted(found.images, key=lambda each: each.priority)
        yield from (render_of(each, folder) for each in ranked[:3])
    elif wish.box and (image := bundle.image(wish.image)):
        picture = pictures.enlarged(pictures.opened(bytes_of(loop, bundle, image)), wish.box)
        yield Material("", image.role, f"A part of `{image.id}`, enlarged.", picture)


def _capture_again(loop: Loop, pending: Pending, wish: Wish) -> Capture | None:
    if pending.request is None:
        return None
    try:
        found = closer(pending.request, _closer_of(wish), loop.folder / pending.capture)
    except RefusedError:
        return None
    return found if found.images and not found.spoilt else None


def _closer_of(wish: Wish) -> Closer:
    if wish.box:
        return Zoom(wish.image, Box(*wish.box))
    return Window(*wish.window) if wish.window else View(Viewport.parse(wish.viewport))
