"""What a capture found, and its file, `capture.json`.

Captions, messages, notes and measurements are generated: they hold nothing that the page's author
wrote, so a blind critic may read them. `Defect.detail` and `BlockedRequest.url` are the page's own
words, for the builder only.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from skillgate.model.frozen import field, frozen
from skillgate.tiers.visual.capture.limits import RefusedError

SCHEMA = 1
FILE_NAME = "capture.json"


class Box(NamedTuple):
    """Fractions of an image, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def within(cls, size: tuple[float, float], x: float, y: float, w: float, h: float) -> Self:
        """From pixels, cut to an image of that size."""
        left, right = (min(max(edge / size[0], 0), 1) for edge in (x, x + w))
        top, bottom = (min(max(edge / size[1], 0), 1) for edge in (y, y + h))
        return cls(*(round(float(n), 4) for n in (left, top, right - left, bottom - top)))


class ArtefactKind(StrEnum):
    SCREEN = "screen"
    OVERVIEW = "overview"
    """The later screens of a long page, side by side."""
    STATE = "state"
    PICTURE = "picture"
    VIDEO = "video"
    """The only kind that is not a PNG."""
    CONTACT_SHEET = "contact-sheet"
    KEYFRAME = "keyframe"
    FILMSTRIP = "filmstrip"
    DENSE_STRIP = "dense-strip"
    TRAIL = "trail"
    PATHS = "paths"
    CURVES = "curves"
    ZOOM = "zoom"


class DefectKind(StrEnum):
    OVERFLOW = "overflow"
    CONTRAST = "contrast"
    CLIPPED_TEXT = "clipped-text"
    SMALL_TARGET = "small-target"
    BROKEN_IMAGE = "broken-image"
    PAGE_ERROR = "page-error"
    BLANK = "blank"
    JUMP = "jump"
    FROZEN = "frozen"
    FAILED_ACTION = "failed-action"


@frozen
class Artefact:
    id: str
    file: str
    """Relative to the capture's folder."""
    kind: ArtefactKind
    width: int
    height: int
    caption: str
    priority: int = 2
    """For an image budget: 1 must be seen, 2 should be, 3 may be left out."""
    viewport: str = ""
    variant: str = ""
    """Empty, `dark` or `reduced-motion`."""
    scroll: int = 0
    scroller: int = 0
    """What was scrolled by `scroll` pixels: 0 for the page, or an inner scroller's number."""
    step: int = 0
    """How many actions had run."""
    times: tuple[float, ...] = ()
    """Seconds into the clip: of the frame, or of each tile in reading order."""


@frozen
class Defect:
    kind: DefectKind
    blocks: bool
    message: str
    artefact: str = ""
    """The id of the artefact that shows it, if one does."""
    box: Box | None = None
    viewport: str = ""
    time: float | None = None
    detail: str = ""
    """The element, address or error, in the page's own words. Never show it to the critic."""


@frozen
class BlockedRequest:
    url: str
    resource: str
    """`image`, `script`, `websocket`, `popup` and so on."""
    reason: str
    spoils: bool
    """The page might look different had it been let through."""


@frozen
class Capture:
    kind: str
    """`frontend`, `motion` or `video`."""
    confined: bool
    artefacts: tuple[Artefact, ...] = ()
    measurements: Mapping[str, Any] = field(default_factory=dict)
    """JSON values by flat keys, such as `mobile.overflow_px` or `clip.duration_s`."""
    defects: tuple[Defect, ...] = ()
    blocked: tuple[BlockedRequest, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader must know about the capture itself, such as a part that was not seen."""

    @property
    def blocking(self) -> tuple[Defect, ...]:
        return tuple(defect for defect in self.defects if defect.blocks)

    @property
    def spoilt(self) -> bool:
        """A blocked request may have changed the render, which therefore cannot be passed."""
        return any(request.spoils for request in self.blocked)

    @property
    def images(self) -> tuple[Artefact, ...]:
        return tuple(item for item in self.artefacts if item.kind is not ArtefactKind.VIDEO)

    def artefact(self, id: str) -> Artefact | None:
        return next((item for item in self.artefacts if item.id == id), None)

    def to_json(self) -> str:
        return json.dumps({"schema": SCHEMA, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises RefusedError."""
        try:
            values = json.loads(text)
            if values["schema"] != SCHEMA:
                raise ValueError(f"its schema is not {SCHEMA}")
            return cls(
                values["kind"],
                values["confined"],
                tuple(map(_artefact, values["artefacts"])),
                dict(values["measurements"]),
                tuple(map(_defect, values["defects"])),
                tuple(BlockedRequest(**item) for item in values["blocked"]),
                tuple(values["notes"]),
            )
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise RefusedError(f"the capture cannot be read ({error})", "Capture again.") from None

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Raises RefusedError."""
        try:
            return cls.from_json((folder / FILE_NAME).read_text("utf-8", "replace"))
        except OSError:
            raise RefusedError(f"`{folder}` holds no `{FILE_NAME}`", "Capture first.") from None


def _artefact(values: dict[str, Any]) -> Artefact:
    if Path(values["file"]).name != values["file"]:
        raise ValueError("an artefact lies outside its folder")
    typed: dict[str, Any] = {"kind": ArtefactKind(values["kind"]), "times": tuple(values["times"])}
    return Artefact(**values | typed)


def _defect(values: dict[str, Any]) -> Defect:
    box = values["box"] and Box(*values["box"])
    typed: dict[str, Any] = {"kind": DefectKind(values["kind"]), "box": box}
    return Defect(**values | typed)
