"""The loop's state: one immutable ledger, which the gate turns into the next."""

from enum import StrEnum
from typing import Any

from skillgate.model.frozen import field, frozen
from skillgate.model.visual import AskStatus, Origin, Region, Remark, Round
from skillgate.tiers.visual.capture import CaptureRequest

LEDGER_VERSION = 1


@frozen
class Pattern:
    """A stock habit to avoid, with the pages that name it."""

    name: str
    looks: str
    why: str
    instead: str
    sources: tuple[str, ...]


@frozen
class Brief:
    """What was asked for, and how strictly it is judged."""

    request: str
    clarifications: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """Empty leaves it to the capture."""
    asks: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    """The digests of the reference pictures, which name their files."""
    avoid: tuple[Pattern, ...] = ()
    max_rounds: int = 3
    min_confidence: float = 0.6
    bar: int | None = None
    max_images: int = 20

    @property
    def words(self) -> str:
        """All that the user said."""
        return "\n\n".join([self.request, *self.clarifications])


class Answer(StrEnum):
    FIXED = "fixed"
    DISPUTED = "disputed"
    WONT_FIX = "wont-fix"


@frozen
class Response:
    answer: Answer
    note: str
    """For people. No critic sees it."""
    round: int
    image: str = ""
    quote: str = ""


@frozen
class Entry:
    """A finding through the rounds."""

    remark: Remark
    raised: int
    seen: int
    """The last round that showed it, to whose pictures its spots belong."""
    is_open: bool = True
    regressed: bool = False
    response: Response | None = None

    @property
    def needs_ruling(self) -> bool:
        """The others are settled by an ask's status, a score or a measurement."""
        return self.is_open and self.remark.origin is Origin.CRITIC


class Role(StrEnum):
    RENDER = "render"
    REFERENCE = "reference"
    BEFORE = "before"
    DISPUTE = "dispute"


@frozen
class Shown:
    id: str
    role: Role
    caption: str
    file: str
    size: tuple[int, int]
    digest: str


@frozen
class Bundle:
    """All that a critic is given, beside the brief. It is kept outside its folder, as its lock."""

    folder: str
    kinds: tuple[str, ...]
    images: tuple[Shown, ...]
    left_out: dict[str, str] = field(default_factory=dict)
    """The captions of pictures beyond the budget, by id."""
    measurements: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def image(self, id: str) -> Shown | None:
        return next((image for image in self.images if image.id == id), None)


@frozen
class Wish:
    """A closer look that the critic wants."""

    image: str = ""
    box: Region | None = None
    window: tuple[float, float] | None = None
    viewport: str = ""


@frozen
class Pending:
    """A round that is bundled and not yet decided."""

    bundle: Bundle
    capture: str
    """The capture's folder."""
    request: CaptureRequest | None = None
    """What made the capture, if that is known."""
    failures: int = 0
    wishes: tuple[Wish, ...] | None = None
    """Not None while a second look is due and its pictures are still to be taken."""
    looked_closer: bool = False
    outcome: Round | None = None
    """Of the last review, which did not settle the round."""


@frozen
class Ledger:
    brief: Brief
    version: int = LEDGER_VERSION
    lock: str = ""
    """The brief's digest."""
    rounds: tuple[Round, ...] = ()
    bundles: dict[int, Bundle] = field(default_factory=dict)
    """Of the decided rounds."""
    entries: tuple[Entry, ...] = ()
    pending: Pending | None = None
    judged_words: str = ""
    """The request as the last decided round knew it."""
    forced: tuple[int, ...] = ()
    picked: str = ""

    @property
    def number(self) -> int:
        """Of the round in hand, or the next."""
        return len(self.rounds) + 1

    @property
    def latest(self) -> Round | None:
        if self.pending and self.pending.outcome:
            return self.pending.outcome
        return self.rounds[-1] if self.rounds else None

    @property
    def standing_asks(self) -> tuple[str, ...]:
        """The listed asks and all that an earlier review found: no later one may drop them."""
        outcomes = [*self.rounds, *filter(None, [self.latest])]
        earlier = (a.quote for r in outcomes for a in r.asks if a.status != AskStatus.NOT_VISUAL)
        return tuple(dict.fromkeys([*self.brief.asks, *earlier]))
