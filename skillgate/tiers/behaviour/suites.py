"""Which cases judge which arms.

A changed skill is held to the base's cases, as the base wrote them. Cases that the change adds or
edits form a suite of their own, so that easy new ones cannot outweigh a loss on the old.
"""

from collections.abc import Iterable, Iterator, Mapping

from skillgate.agents.installing import NO_SKILL, Installation, alone, among_neighbours
from skillgate.model.behaviour import Arm, Topic
from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import frozen, replace
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.behaviour.cases import Case, task_cases, trigger_cases
from skillgate.tiers.behaviour.experiment import Design
from skillgate.tiers.behaviour.scenarios import SCENARIOS
from skillgate.tiers.check import Scope
from skillgate.tiers.session import Session

# Two trials can disagree; a trigger case needs three, since a majority decides it.
_MIN_TRIALS = {Topic.TASKS: 2, Topic.TRIGGERS: 3}

Arms = Mapping[Arm, Installation]


@frozen
class Suite:
    skill: SkillFolder
    topic: Topic
    proposed: bool
    cases: tuple[Case, ...]
    arms: Arms

    @property
    def design(self) -> Design:
        settings = self.skill.settings.behaviour
        asked = [case.pressure.minimum_trials for case in self.cases if case.pressure]
        return Design(
            cases=len(self.cases),
            arms=tuple(self.arms),
            min_trials=min(settings.max_trials, max([_MIN_TRIALS[self.topic], *asked])),
            max_trials=settings.max_trials,
            floor=settings.min_pass_rate if self.topic is Topic.TASKS else 0,
            max_invalid=settings.max_invalid,
        )


def suites_of(skill: SkillFolder, scope: Scope, session: Session) -> Iterator[Suite | Finding]:
    """In the order in which money is best spent. Raises CannotFinishError."""
    before = scope.base.counterpart(skill) if scope.base else None
    written = list(task_cases(skill))
    yield from (item for item in written if isinstance(item, Finding))
    built_in = _scenarios(skill, before)
    tasks = [*_cases_in(written), *built_in]
    earlier = [*_cases_in(task_cases(before)), *built_in] if before else []
    head = alone(skill)
    if tasks or earlier:
        arms = {**_arms(head, alone(before) if before else None), Arm.NONE: NO_SKILL}
        yield from _split(Suite(skill, Topic.TASKS, False, tuple(tasks), arms), earlier)
    triggers, earlier = list(trigger_cases(skill)), list(trigger_cases(before)) if before else []
    if (triggers or earlier) and skill.settings.behaviour.triggers and not head.is_manual:
        arms = _arms(
            among_neighbours(skill, session.withheld),
            among_neighbours(before, session.withheld) if before else None,
        )
        yield from _split(Suite(skill, Topic.TRIGGERS, False, tuple(triggers), arms), earlier)


def _cases_in(items: Iterable[Case | Finding]) -> list[Case]:
    return [item for item in items if isinstance(item, Case)]


def _scenarios(skill: SkillFolder, before: SkillFolder | None) -> list[Case]:
    """A renamed skill keeps those of its old name."""
    names = {skill.name, skill.path, *((before.name, before.path) if before else ())}
    wanted = (each.scenario for each in skill.settings.behaviour.scenarios if each.skill in names)
    return [replace(SCENARIOS[name], place=Place(skill.entry)) for name in wanted]


def _arms(head: Installation, base: Installation | None) -> dict[Arm, Installation]:
    if not head.is_listed:
        raise CannotFinishError(
            "no agent would be offered the skill, since it has no readable description",
            "Mend the frontmatter of `SKILL.md`.",
        )
    if base and base.is_listed and base.digest != head.digest:
        return {Arm.HEAD: head, Arm.BASE: base}
    return {Arm.HEAD: head}


def _split(suite: Suite, earlier: list[Case]) -> Iterator[Suite]:
    """A case that is written twice counts once."""
    now = {case.content: case for case in suite.cases}
    # With the skill unchanged there is nothing to hide, and a wrong case must be mendable.
    before = {case.content: case for case in earlier} if Arm.BASE in suite.arms else {}
    moved = Place(suite.skill.entry)
    kept = tuple(now.get(key) or replace(case, place=moved) for key, case in before.items())
    fresh = tuple(case for key, case in now.items() if key not in before)
    if kept:
        yield replace(suite, cases=kept)
    if fresh:
        yield replace(suite, cases=fresh, proposed=bool(kept))
