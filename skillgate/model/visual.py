"""What a visual critique found. The local loop's ledger and the reports share these."""

from enum import StrEnum

from skillgate.model.evidence import Measurement
from skillgate.model.finding import Place
from skillgate.model.frozen import KW_ONLY, frozen
from skillgate.model.vocabulary import Verdict

KINDS = ("frontend", "motion", "video")
Region = tuple[float, float, float, float]
"""Left, top, width and height, in fractions of a picture."""


class Decision(StrEnum):
    PASS = "PASS"
    SELF_PASS = "SELF_PASS"
    REVISE = "REVISE"
    RETHINK = "RETHINK"
    STOP_MAX_ROUNDS = "STOP_MAX_ROUNDS"
    STOP_PLATEAU = "STOP_PLATEAU"
    RERUN_CRITIC = "RERUN_CRITIC"
    STOP_CRITIC_UNRELIABLE = "STOP_CRITIC_UNRELIABLE"

    @property
    def verdict(self) -> Verdict:
        """Only an independent pass accepts. A stop and a self-review need a person."""
        if self is Decision.PASS:
            return Verdict.ACCEPT
        goes_on = self in (Decision.REVISE, Decision.RETHINK, Decision.RERUN_CRITIC)
        return Verdict.REVISE if goes_on else Verdict.ESCALATE


class Bin(StrEnum):
    """The most pressing first."""

    MUST_FIX = "must-fix"
    VERIFY = "verify"
    POLISH = "polish"
    IGNORED = "ignored"

    @property
    def rank(self) -> int:
        return list(Bin).index(self)


class Origin(StrEnum):
    CRITIC = "critic"
    ASK = "ask"
    SCORE = "score"
    MEASURED = "measured"


class Reviewer(StrEnum):
    CRITIC = "critic"
    """skillgate's own blind call. The others are what the person at the keyboard declares."""
    MODEL = "model"
    HUMAN = "human"
    SELF = "self"


class AskStatus(StrEnum):
    """The worst first."""

    CONTRADICTED = "contradicted"
    MISSING = "missing"
    PARTIAL = "partial"
    CANNOT_TELL = "cannot_tell"
    MET = "met"
    NOT_VISUAL = "not_visual"

    @property
    def is_unmet(self) -> bool:
        return self in (AskStatus.CONTRADICTED, AskStatus.MISSING, AskStatus.PARTIAL)


@frozen
class Spot:
    """Where something can be seen: a picture's id, or `measurements` with the key in `at`."""

    image: str
    at: str = ""
    box: Region | None = None


@frozen
class Ask:
    quote: str
    status: AskStatus
    note: str = ""
    spots: tuple[Spot, ...] = ()


@frozen
class Remark:
    """One fault in a render."""

    _: KW_ONLY
    id: str = ""
    origin: Origin
    kind: str
    criterion: str = ""
    severity: str = "major"
    confidence: float = 1.0
    bin: Bin = Bin.MUST_FIX
    observation: str
    problem: str = ""
    fix: str = ""
    quote: str = ""
    spots: tuple[Spot, ...] = ()


@frozen
class Score:
    criterion: str
    score: int
    change: str = ""


@frozen
class Round:
    _: KW_ONLY
    number: int
    decision: Decision
    would_be: Decision | None = None
    """What a stop took the place of."""
    reasons: tuple[str, ...] = ()
    """What stands in the way of a pass, beside the must-fixes."""
    reviewer: Reviewer | None = None
    """None when measured defects ended the round before any review."""
    model: str = ""
    images: int = 0
    looked_closer: bool = False
    first_impression: str = ""
    summary: str = ""
    asks: tuple[Ask, ...] = ()
    scores: tuple[Score, ...] = ()
    remarks: tuple[Remark, ...] = ()
    """All that is open after it, the most pressing first."""
    resolved: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    """Why each part of the review that the gate threw out was thrown out."""
    keep: tuple[str, ...] = ()
    blocking: int = 0

    def binned(self, bin: Bin) -> tuple[Remark, ...]:
        return tuple(remark for remark in self.remarks if remark.bin is bin)

    @property
    def ask_counts(self) -> tuple[int, int]:
        """How many asks were shown to be met, of those that a picture could show."""
        visual = [ask for ask in self.asks if ask.status is not AskStatus.NOT_VISUAL]
        return sum(ask.status is AskStatus.MET for ask in visual), len(visual)


@frozen
class Picture:
    id: str
    caption: str
    width: int
    height: int
    jpeg: bytes


class Preference(StrEnum):
    HEAD = "head"
    BASE = "base"
    NEITHER = "neither"
    IDENTICAL = "identical"
    NOT_COMPARED = "not-compared"


@frozen
class Comparison:
    preferred: Preference
    why: str
    clear: bool = False
    pictures: tuple[Picture, ...] = ()
    """Of the base."""


@frozen
class VisualResult(Measurement):
    """One case. `verdict` rests on round one alone."""

    case: str
    request: str
    kind: str
    place: Place
    verdict: Verdict
    reason: str
    rounds: tuple[Round, ...] = ()
    pictures: tuple[Picture, ...] = ()
    """Of round one."""
    comparison: Comparison | None = None
    notes: tuple[str, ...] = ()
    cost: float = 0.0

    @property
    def rounds_to_pass(self) -> int | None:
        return next((each.number for each in self.rounds if each.decision is Decision.PASS), None)
