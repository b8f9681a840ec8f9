"""One suite, run in rounds until its experiment wants no more."""

from collections import Counter

from skillgate.llm import Fault
from skillgate.model.behaviour import Arm, ArmResult, CaseResult, Conclusion, SuiteResult
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import replace
from skillgate.model.wording import counted, listed, quoted, shortened
from skillgate.tiers.behaviour.experiment import Experiment
from skillgate.tiers.behaviour.pool import side_by_side
from skillgate.tiers.behaviour.suites import Suite
from skillgate.tiers.behaviour.trials import Slot, Trial, run_trial
from skillgate.tiers.session import Session

_OUTAGES_IN_A_ROW = 8
_AGAIN = "Run it again later: the finished trials are kept."
_REMEDIES = {
    Fault.TIMEOUT: "Raise `behaviour.timeout`, or find in the transcripts what takes so long.",
    Fault.TURN_LIMIT: "Raise `behaviour.max-turns`, or find in the transcripts what goes round.",
    Fault.REFUSAL: "Read the transcripts, and reword what the model refuses.",
    Fault.TRUNCATED: "Make the task or its result smaller.",
}


class SuiteRun:
    def __init__(self, suite: Suite, session: Session) -> None:
        self.suite = suite
        self.experiment = Experiment(suite.design)
        self.trials: list[Trial] = []
        self.finished = False
        self._session = session
        self._outages = 0

    def run(self) -> None:
        """Raises CannotFinishError; the trials so far stay in `trials`."""
        while self.experiment.wanted:
            self._round(self.experiment.rounds + 1)
            self._require_one_model()
        if spoilt := self.experiment.spoilt:
            raise self._inconclusive(spoilt)
        self.finished = True

    def _round(self, number: int) -> None:
        arms, positions = self.experiment.wanted, range(len(self.suite.cases))
        # Case by case, so that a passing outage meets all the arms alike.
        slots = [Slot(self.suite, position, arm, number) for position in positions for arm in arms]
        scores = {}
        width = self._session.settings.behaviour.concurrency
        for trial in side_by_side(self._try, slots, width, self._session.halt):
            self.trials.append(trial)
            scores[trial.slot.arm, trial.slot.position] = trial.score
            self._announce(trial)
        self.experiment.add({arm: [scores[arm, each] for each in positions] for arm in arms})

    def _try(self, slot: Slot) -> Trial:
        if self._outages >= _OUTAGES_IN_A_ROW:
            reason = f"the API was unavailable for {_OUTAGES_IN_A_ROW} trials in a row"
            raise CannotFinishError(reason, _AGAIN)
        trial = run_trial(slot, self._session)
        is_outage = trial.invalid and trial.invalid.fault is Fault.OUTAGE
        self._outages = self._outages + 1 if is_outage else 0
        return trial

    def _announce(self, trial: Trial) -> None:
        slot, passed = trial.slot, sum(grade.passed for grade in trial.grades)
        outcome = f"invalid, {trial.invalid}" if trial.invalid else f"{passed}/{len(trial.grades)}"
        self._session.progress(
            f"{self.suite.skill.name} {self.suite.topic}: case {shortened(slot.case.id, 40)}, "
            f"{slot.arm}, trial {slot.number}: {outcome}{' (cached)' if trial.reused else ''}"
        )

    def _require_one_model(self) -> None:
        """By the model that each trial began with, since a CLI may hand chores to a smaller one."""
        used = {model for t in self.trials if not t.invalid for model in t.result.models[:1]}
        if len(used) > 1:
            raise CannotFinishError(
                f"the trials did not all use one model: {listed(map(quoted, sorted(used)))}",
                "Give `models.agent` a model's exact name, not an alias.",
            )

    def _inconclusive(self, arms: list[Arm]) -> CannotFinishError:
        own = [trial for trial in self.trials if trial.slot.arm in arms]
        causes = Counter(trial.invalid for trial in own if trial.invalid)
        commonest = min(causes, key=lambda cause: (-causes[cause], cause.detail))
        return CannotFinishError(
            f"the result is inconclusive, with {causes.total()} of {counted(len(own), 'trial')} "
            f"invalid in the {listed(f'`{arm}`' for arm in arms)} arm{'s' * (len(arms) > 1)} "
            f"(most often, {commonest})",
            _REMEDIES.get(commonest.fault, _AGAIN),
        )

    def of(self, arm: Arm, position: int | None = None) -> list[Trial]:
        """An arm's trials in order, for one case or for all."""
        own = (t for t in self.trials if t.slot.arm is arm and position in (None, t.slot.position))
        return sorted(own, key=lambda trial: (trial.slot.position, trial.slot.number))

    def result(self) -> SuiteResult:
        suite, experiment = self.suite, self.experiment
        comparisons = tuple(experiment.comparisons.values())
        if not self.finished:
            comparisons = tuple(
                replace(each, conclusion=Conclusion.UNKNOWN, difference=None)
                for each in comparisons
            )
        return SuiteResult(
            skill=suite.skill.path,
            topic=suite.topic,
            proposed=suite.proposed,
            harness=self._session.harness_name,
            model=self._session.settings.models.agent,
            arms=tuple(map(self._arm_result, suite.arms)),
            comparisons=comparisons,
            cases=tuple(map(self._case_result, range(len(suite.cases)))),
            under_floor=self.finished and experiment.under_floor,
            finished=self.finished,
            trials_allowed=len(suite.cases) * len(suite.arms) * experiment.design.max_trials,
            trials_reused=sum(trial.reused for trial in self.trials),
        )

    def _arm_result(self, arm: Arm) -> ArmResult:
        own = self.of(arm)
        invalid, loaded = sum(t.invalid is not None for t in own), sum(t.loaded for t in own)
        return ArmResult(arm, self.experiment.rate(arm), len(own), invalid, loaded)

    def _case_result(self, position: int) -> CaseResult:
        case = self.suite.cases[position]
        scores = ((arm, tuple(t.score for t in self.of(arm, position))) for arm in self.suite.arms)
        return CaseResult(case.id, case.prompt, case.place, tuple(scores))
