"""What the behaviour tier measures. Rates run from 0 to 1, and differences from -1 to 1."""

from enum import StrEnum

from skillgate.model.evidence import Measurement
from skillgate.model.finding import Place
from skillgate.model.frozen import frozen


class Arm(StrEnum):
    HEAD = "head"
    BASE = "base"
    NONE = "none"


class Topic(StrEnum):
    TASKS = "tasks"
    TRIGGERS = "triggers"


class Conclusion(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNKNOWN = "not enough evidence"


@frozen
class Estimate:
    value: float
    low: float
    high: float


def percent(rate: Estimate | None) -> str:
    """ "80% (55% to 94%)" """
    return f"{rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})" if rate else "not measured"


def points(gap: Estimate | None) -> str:
    """ "-30 points (-48 to -12)" """
    if gap is None:
        return "not measured"
    points = (round(100 * each) for each in (gap.value, gap.low, gap.high))
    value, low, high = (f"{each:+d}".replace("+0", "0") for each in points)
    return f"{value} points ({low} to {high})"


def suite_title(topic: Topic, proposed: bool) -> str:
    return f"new or edited {topic}" if proposed else str(topic)


@frozen
class ArmComparison:
    """The head less another arm, averaged over the cases."""

    against: Arm
    conclusion: Conclusion
    difference: Estimate | None
    """None when no case has a valid trial in both arms."""


@frozen
class ArmResult:
    arm: Arm
    rate: Estimate | None
    trials: int
    invalid: int
    loaded: int
    """The trials in which the agent took the skill up."""


@frozen
class CaseResult:
    id: str
    prompt: str
    place: Place
    scores: tuple[tuple[Arm, tuple[float | None, ...]], ...]
    """For each arm and trial, the share of the checks that passed. None for an invalid trial."""


@frozen
class SuiteResult(Measurement):
    """Cases that were judged together."""

    topic: Topic
    proposed: bool
    """Cases that the change adds or edits, kept apart so that they cannot outweigh the base's."""
    harness: str
    model: str
    arms: tuple[ArmResult, ...]
    comparisons: tuple[ArmComparison, ...]
    cases: tuple[CaseResult, ...]
    under_floor: bool
    finished: bool
    trials_allowed: int
    trials_reused: int

    @property
    def trials(self) -> int:
        return sum(arm.trials for arm in self.arms)

    @property
    def title(self) -> str:
        return suite_title(self.topic, self.proposed)

    def arm(self, arm: Arm) -> ArmResult | None:
        return next((result for result in self.arms if result.arm is arm), None)

    def against(self, arm: Arm) -> ArmComparison | None:
        return next((each for each in self.comparisons if each.against is arm), None)


@frozen
class Spend(Measurement):
    """What all the paid tiers of a run cost, in dollars."""

    spent: float
    cap: float


@frozen
class Withheld(Measurement):
    """A skill on which nothing was spent, because the static tiers did not clear it."""

    reason: str


@frozen
class PlannedSuite:
    skill: str
    title: str
    cases: int
    arms: tuple[Arm, ...]
    trials: tuple[int, int]
    """The fewest and the most."""
    cached: int
    cost: tuple[float, float]


@frozen
class Plan:
    """What a run would do, without doing it."""

    harness: str
    model: str
    grader_model: str
    cap: float
    suites: tuple[PlannedSuite, ...]
    left_out: tuple[tuple[str, str], ...]
    """Skills that would not run, each with the reason."""

    @property
    def cost(self) -> tuple[float, float]:
        return sum(s.cost[0] for s in self.suites), sum(s.cost[1] for s in self.suites)
