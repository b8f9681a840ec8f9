"""A case as it is run: what the agent gets, and what judges the result."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from skillgate.agents import Files
from skillgate.llm.cache import key_of
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import field, frozen, replace
from skillgate.model.wording import quoted
from skillgate.repo import paths
from skillgate.repo.evals import BehaviourCase, Pressure, TriggerCase, read_evals
from skillgate.repo.evals.fields import MalformedError
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.behaviour.assertions import Assertion, read_assertion
from skillgate.tiers.behaviour.rules import UNJUDGED, UNUSABLE_CHECK


@frozen
class Case:
    id: str
    prompt: str
    place: Place
    files: Files = field(default_factory=dict)
    expectations: tuple[str, ...] = ()
    expected_output: str = ""
    assertions: tuple[Assertion, ...] = ()
    pressure: Pressure | None = None
    should_trigger: bool | None = None
    """Set for a trigger case, and only for one."""
    alternatives: tuple[str, ...] = ()

    @property
    def content(self) -> str:
        """The same for a case that was only moved or renumbered."""
        return key_of(replace(self, id="", place=Place("")))


def task_cases(skill: SkillFolder) -> Iterator[Case | Finding]:
    for written in read_evals(skill).cases:
        try:
            yield _task_case(skill, written)
        except MalformedError as error:
            document = skill.catalogue.document(written.place.path)
            place = document.place(error.node.start, error.node.end) if document else written.place
            yield UNUSABLE_CHECK.at(place, error.message, remedy=error.remedy, skill=skill.path)


def trigger_cases(skill: SkillFolder) -> Iterator[Case]:
    return map(_trigger_case, read_evals(skill).triggers)


def _trigger_case(written: TriggerCase) -> Case:
    return Case(
        written.id,
        written.prompt,
        written.place,
        should_trigger=written.should_trigger,
        alternatives=written.alternatives,
    )


def _task_case(skill: SkillFolder, written: BehaviourCase) -> Case | Finding:
    checks = [check for node in written.assertions for check in read_assertion(node)]
    expectations = [*written.expectations, *(check for check in checks if isinstance(check, str))]
    if not (expectations or checks or written.pressure):
        if not written.expected_output:
            message = f"The case {quoted(written.id)} has nothing to judge its result by."
            return UNJUDGED.at(written.place, message, skill=skill.path)
        expectations = [f"The result is as described here: {written.expected_output}"]
    if missing := next((given for given in written.files if given.path is None), None):
        message = f"The input file {quoted(missing.written)} does not exist."
        remedy = "Add the file, or mend its path."
        return UNUSABLE_CHECK.at(missing.place, message, remedy=remedy, skill=skill.path)
    places = _places(written)
    unnamed = [place for place in places if place not in written.prompt]
    return Case(
        written.id,
        written.prompt + (f"\n\nInput files: {', '.join(unnamed)}" if unnamed else ""),
        written.place,
        dict(item for place, path in places.items() for item in _read(skill, place, path)),
        tuple(dict.fromkeys(expectations)),
        written.expected_output,
        tuple(check for check in checks if isinstance(check, Assertion)),
        written.pressure,
    )


def _places(written: BehaviourCase) -> dict[str, str]:
    """Where each input goes: where the prompt says it is, or else at the top of the workspace."""
    sources = {given.path: given.written for given in written.files if given.path}
    names = Counter(map(paths.name_of, sources))
    places = {}
    for path, given in sources.items():
        steps = posixpath.normpath(given.replace("\\", "/")).split("/")
        steps = [step for step in steps if step not in ("..", ".", "")] or ["input"]
        tails = ["/".join(steps[start:]) for start in range(len(steps))]
        named = next((tail for tail in tails if tail in written.prompt), tails[-1])
        places[tails[0] if names[paths.name_of(path)] > 1 else named] = path
    return places


def _read(skill: SkillFolder, place: str, path: str) -> Iterator[tuple[str, bytes]]:
    tree = skill.tree
    if tree.is_file(path):
        yield place, tree.read(str(tree.resolve(path)))
        return
    answers = set(read_evals(skill).files)
    for inner in skill.contents_of(path).files:
        if inner not in answers:
            yield f"{place}/{paths.relative(inner, path)}", tree.read(str(tree.resolve(inner)))
