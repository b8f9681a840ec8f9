"""Run one skill's trigger cases through a router."""

from collections.abc import Iterable

from skillgate.model.errors import LimitError
from skillgate.model.frozen import frozen, replace
from skillgate.repo.evals import TriggerCase, read_evals
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.routing.router import Route, Router

MARGIN = 1.15
"""How many times one score must exceed another for the difference to be clear."""


@frozen
class Trial:
    case: TriggerCase
    skill: str
    route: Route
    rank: int | None
    rival: str | None
    """The folder of the best skill of another name."""
    passed: bool

    @property
    def winner(self) -> str | None:
        folder = self.skill if self.rank == 1 else self.rival
        return self.route.router.listings[folder].name if folder else None

    @property
    def clearly_lost(self) -> bool:
        own = self.route.score(self.skill)
        return not self.passed and self.route.score(self.rival) >= own * MARGIN


def runnable_cases(skill: SkillFolder) -> list[TriggerCase]:
    """Those that a ranker can decide, each prompt once."""
    cases: dict[tuple[str, bool], TriggerCase] = {}
    try:
        triggers = read_evals(skill).triggers
    except LimitError:
        return []  # The check of eval files refuses the head's. The base's must not block a repair.
    for case in triggers:
        if case.lexical:
            cases.setdefault((case.prompt, case.should_trigger), case)
    return list(cases.values())


def run_trials(router: Router, skill: SkillFolder, cases: Iterable[TriggerCase]) -> list[Trial]:
    trials = [_trial(router, skill, case) for case in cases]
    wins = sorted(
        t.route.strength(t.skill) for t in trials if t.case.should_trigger and t.rank == 1
    )
    # The median, so that one thin positive does not condemn every near miss.
    bar = wins[(len(wins) - 1) // 2] if wins else None
    return [
        trial if trial.case.should_trigger else replace(trial, passed=not _is_taken(trial, bar))
        for trial in trials
    ]


def _trial(router: Router, skill: SkillFolder, case: TriggerCase) -> Trial:
    route = router.route(case.prompt, skill.path)
    rank = route.rank(skill.path)
    rival = next(iter(route.best(1, but=skill.name)), None)
    passed = rank is not None and rank <= case.top_k
    passed = passed or (rival is not None and router.listings[rival].name in case.alternatives)
    return Trial(case, skill.path, route, rank, rival, passed)


def _is_taken(trial: Trial, bar: float | None) -> bool:
    """Some skill ranks first for almost any prompt, so that alone is no fault."""
    route = trial.route
    if trial.rank != 1 or route.is_refused_by(trial.skill):
        return False
    share = len(route.weights(trial.skill)) / (len(set(route.words.values())) or 1)
    if share < 0.5:
        return False
    if bar is None:
        return share > 0.5
    return route.strength(trial.skill) * MARGIN > bar
