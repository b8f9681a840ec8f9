"""Turns what audit.js sees on one screen into defects."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from skillgate.model.frozen import frozen, replace
from skillgate.model.wording import shortened
from skillgate.tiers.visual.capture.pixels import contrast_of
from skillgate.tiers.visual.capture.result import Box, Defect, DefectKind
from skillgate.tiers.visual.capture.site import ORIGIN
from skillgate.tiers.visual.capture.tab import Tab

_UNREADABLE = 2.0
_Found = Iterator[tuple[str, Defect]]


@frozen
class Screen:
    image: Image.Image
    defects: dict[tuple[DefectKind, str], Defect]
    """By kind and cause, leaving out what an earlier screen showed."""
    overflow: int
    """How far the page scrolls sideways, in pixels."""

    def record(self, tab: Tab, artefact: str) -> None:
        for (_, cause), defect in self.defects.items():
            tab.recorder.defect(replace(defect, artefact=artefact), cause)


def inspect(tab: Tab) -> Screen:
    seen = tab.ask("audit", tab.viewport.touch)
    image = tab.shoot()
    found = [
        *_overflow(tab, seen["overflow"]),
        *_broken(tab, seen["broken"]),
        *_faint(tab, seen["inks"], image),
        *_clipped(tab, seen["clipped"]),
        *_stranded(tab, seen["stranded"]),
        *_small(tab, seen["small"]),
    ]
    defects: dict[tuple[DefectKind, str], Defect] = {}
    for cause, defect in found:
        if defect.kind is DefectKind.OVERFLOW or not tab.recorder.knows(defect.kind, cause):
            defects.setdefault((defect.kind, cause), defect)
    is_wide = seen["overflow"] and seen["overflow"]["isPage"]
    return Screen(image, defects, seen["overflow"]["past"] if is_wide else 0)


def _defect(tab: Tab, kind: DefectKind, blocks: bool, text: str, hit: Mapping[str, Any]) -> Defect:
    size = (tab.viewport.width, tab.viewport.height)
    box = Box.within(size, *hit["box"]) if hit.get("box") else None
    box = box if box and box.width and box.height else None
    return Defect(kind, blocks, text, box=box, viewport=tab.viewport.name, detail=hit["detail"])


def _overflow(tab: Tab, hit: Mapping[str, Any] | None) -> _Found:
    if hit:
        what = "The page" if hit["isPage"] else "The page's main pane"
        text = (
            f"{what} is {hit['past']:,} px wider than the {tab.viewport.width} px screen, "
            "so it scrolls sideways."
        )
        defect = _defect(tab, DefectKind.OVERFLOW, hit["isPage"], text, hit)
        yield hit["detail"] or "page", defect


def _broken(tab: Tab, hits: Sequence[Mapping[str, Any]]) -> _Found:
    for hit in hits:
        is_withheld = hit["url"].partition("#")[0] in tab.traffic.withheld
        text = "An image did not load" + (", as its request was blocked." if is_withheld else ".")
        address = shortened(hit["url"].removeprefix(ORIGIN), 200) or "no address"
        named = {**hit, "detail": f"{hit['detail']}: {address}"}
        cause = hit["url"] or hit["detail"]
        yield cause, _defect(tab, DefectKind.BROKEN_IMAGE, not is_withheld, text, named)


def _faint(tab: Tab, inks: Sequence[Mapping[str, Any]], image: Image.Image) -> _Found:
    if not inks:
        return
    tab.ask("hideText")
    bare = np.asarray(tab.shoot())
    tab.ask("showText")
    drawn = np.asarray(image)
    for ink in inks:
        lines = [[round(n * tab.viewport.scale) for n in line] for line in ink["lines"]]
        ratio = contrast_of(ink["colour"], lines, drawn, bare)
        if ratio < ink["needs"] - 0.005:
            shown = int(ratio * 100) / 100
            text = f"Text has a contrast of {shown:g}:1, where {ink['needs']:g}:1 is needed."
            hit = {"box": ink["lines"][0], "detail": ink["detail"]}
            blocks = ratio < _UNREADABLE and not (ink["ornament"] or tab.recorder.spoilt)
            yield f"{ink['look']} {blocks}", _defect(tab, DefectKind.CONTRAST, blocks, text, hit)


def _clipped(tab: Tab, hits: Sequence[Mapping[str, Any]]) -> _Found:
    for hit in hits:
        text = f"Text is cut off by {hit['past']:,} px, with no ellipsis and no way to scroll."
        yield hit["detail"], _defect(tab, DefectKind.CLIPPED_TEXT, False, text, hit)


def _stranded(tab: Tab, hit: Mapping[str, Any] | None) -> _Found:
    if hit:
        text = "Text lies beyond the screen's edge, and the page hides it instead of scrolling."
        yield "stranded", _defect(tab, DefectKind.CLIPPED_TEXT, False, text, hit)


def _small(tab: Tab, hits: Sequence[Mapping[str, Any]]) -> _Found:
    for hit in hits:
        width, height = hit["size"]
        text = f"A control is {width}x{height} px on a touch screen, where a finger needs 44."
        yield hit["look"], _defect(tab, DefectKind.SMALL_TARGET, False, text, hit)
