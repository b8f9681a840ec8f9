"""One trial: the agent's run, then its grades. Each half is paid for once and kept."""

from collections.abc import Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from skillgate.agents import AgentResult, Limits, Task
from skillgate.config.settings import Settings
from skillgate.llm import Fault, Invalid
from skillgate.llm.cache import key_of
from skillgate.llm.prices import PRICES, plain_name
from skillgate.model.behaviour import Arm, Topic
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import frozen, replace
from skillgate.model.wording import listed, quoted
from skillgate.tiers.behaviour.assertions import Look
from skillgate.tiers.behaviour.cases import Case
from skillgate.tiers.behaviour.exact import Exit, Grade, exact_grades, has_fired, trigger_grade
from skillgate.tiers.behaviour.grading import SYSTEM, Grading
from skillgate.tiers.behaviour.suites import Suite
from skillgate.tiers.session import Session

TRIGGER_TURNS = 6
RUNS, GRADES = "behaviour-run", "behaviour-grades"
# Any other fault may be the skill's doing, and trying until it goes away would be fishing.
_NOT_THE_SKILL = (Fault.OUTAGE, Fault.CUT_STREAM, Fault.HARNESS, Fault.MALFORMED)


@frozen
class Slot:
    """One trial's place in a suite."""

    suite: Suite
    position: int
    arm: Arm
    number: int
    """From 1."""

    @property
    def case(self) -> Case:
        return self.suite.cases[self.position]

    @property
    def subject(self) -> str:
        return self.suite.arms[self.arm].subject

    @property
    def commands(self) -> list[str]:
        return [each.target for each in self.case.assertions if each.look is Look.COMMAND]

    def task(self, settings: Settings) -> Task:
        installation, turns = self.suite.arms[self.arm], settings.behaviour.max_turns
        asking = f"Use the {self.subject} skill.\n\n" if installation.is_manual else ""
        turns = min(turns, TRIGGER_TURNS) if self.suite.topic is Topic.TRIGGERS else turns
        limits = Limits(float(settings.behaviour.timeout), turns)
        prompt = asking + self.case.prompt
        return Task(prompt, settings.models.agent, installation.skills, self.case.files, limits)

    def key(self, session: Session, harness_version: str) -> str:
        """Of the content alone, so that today's head is tomorrow's base."""
        models, case = session.settings.models, self.case
        harness = (session.harness_name, harness_version, models.provider)
        program = models.command if session.harness_name == "command" else None
        # Cases that differ only in their checks must not count one run twice.
        earlier = self.suite.cases[: self.position]
        twins = sum((each.prompt, each.files) == (case.prompt, case.files) for each in earlier)
        task = replace(self.task(session.settings), skills={})
        installed = self.suite.arms[self.arm].digest
        return key_of(harness, program, task, installed, self.commands, twins, self.number)


@frozen
class AgentRun:
    result: AgentResult
    exits: Mapping[str, Exit]

    def to_json(self) -> dict[str, Any]:
        exits = {command: asdict(ended) for command, ended in self.exits.items()}
        return {"result": self.result.to_json(), "exits": exits}

    @classmethod
    def from_json(cls, data: Any) -> "AgentRun":
        exits = {command: Exit(**ended) for command, ended in data["exits"].items()}
        return cls(AgentResult.from_json(data["result"]), exits)


@frozen
class Trial:
    slot: Slot
    result: AgentResult
    reused: bool
    grades: tuple[Grade, ...] = ()
    invalid: Invalid | None = None

    @property
    def score(self) -> float | None:
        return None if self.invalid else fmean(grade.passed for grade in self.grades)

    @property
    def loaded(self) -> bool:
        return self.slot.subject in self.result.skills_loaded


def run_trial(slot: Slot, session: Session) -> Trial:
    """Raises CannotFinishError when no further trial of the skill could fare better."""
    key = slot.key(session, session.harness.version)
    kept = session.cache.get(RUNS, key, AgentRun.from_json)
    run = kept or _run_agent(slot, session, key)
    result, case = run.result, slot.case
    trial = Trial(slot, result, kept is not None)
    if slot.suite.topic is Topic.TRIGGERS and _settles_trigger(slot, result):
        return replace(trial, grades=(trigger_grade(case, slot.subject, result),))
    if result.invalid:
        return replace(trial, invalid=result.invalid)
    exact = tuple(exact_grades(case, result, run.exits))
    judged = _judged(case, result, session, key) if case.expectations else []
    if isinstance(judged, Invalid):
        return replace(trial, invalid=judged)
    return replace(trial, grades=(*judged, *exact))


def _settles_trigger(slot: Slot, result: AgentResult) -> bool:
    """A trigger trial is cut short on purpose, and a skill that has fired has fired."""
    if result.invalid is None or result.invalid.fault is Fault.TURN_LIMIT:
        return True
    return result.invalid.fault is not Fault.HARNESS and has_fired(slot.case, slot.subject, result)


def _run_agent(slot: Slot, session: Session, key: str) -> AgentRun:
    task, exits = slot.task(session.settings), {}
    with session.harness.trial(task) as finished:
        result = _with_model_checked(finished.result, task.model)
        for command in slot.commands if not result.invalid else ():
            done = finished.run_command(command)
            output = (done.stdout + done.stderr)[-500:].replace(str(finished.box.root), "")
            exits[command] = Exit(None if done.timed_out else done.code, output.strip())
    is_answered = bool(result.models) or not result.invalid
    if is_answered and slot.subject and slot.subject not in result.skills_offered:
        raise CannotFinishError(
            f"the `{session.harness_name}` harness did not offer the skill to the model, so the "
            "trial would only repeat the one without it",
            "See with `skillgate check --all` whether that harness loads the skill.",
        )
    run = AgentRun(result, exits)
    is_settled = slot.suite.topic is Topic.TRIGGERS and _settles_trigger(slot, result)
    is_passing_fault = result.invalid and result.invalid.fault in _NOT_THE_SKILL
    if is_settled or (is_answered and not is_passing_fault):
        session.cache.put(RUNS, key, run.to_json())
    return run


def _with_model_checked(result: AgentResult, asked: str) -> AgentResult:
    """An unknown name may be a proxy's word for the model; a known one is another model."""
    answered = set(map(plain_name, result.models))
    if plain_name(asked) in answered or answered.isdisjoint(PRICES):
        return result
    detail = f"{listed(map(quoted, sorted(answered)))} answered instead of {quoted(asked)}"
    return replace(result, invalid=Invalid(Fault.HARNESS, detail))


def _judged(case: Case, result: AgentResult, session: Session, run: str) -> list[Grade] | Invalid:
    grading, model = Grading(case, result), session.settings.models.grader
    key = key_of(run, model, SYSTEM, grading.message)
    if kept := session.cache.get(GRADES, key, lambda rows: [Grade(**row) for row in rows]):
        return kept
    grades = grading.ask(session.client, model)
    if not isinstance(grades, Invalid):
        session.cache.put(GRADES, key, [asdict(grade) for grade in grades])
    return grades
