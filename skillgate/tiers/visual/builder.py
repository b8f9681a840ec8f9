"""The agent that makes a case's output with the skill, and revises it."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from skillgate.agents import AgentResult, Files, Limits, Task
from skillgate.agents.installing import alone
from skillgate.llm.cache import key_of
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import replace
from skillgate.model.visual import Bin, Round
from skillgate.repo import paths
from skillgate.repo.evals.visual import VisualCase
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.session import Session
from skillgate.tiers.visual.packet import avoid_section
from skillgate.tiers.visual.rounds import annotations
from skillgate.tiers.visual.state import Brief
from skillgate.tiers.visual.store import Loop

_FEEDBACK = "review"


def read_file(skill: SkillFolder, path: str) -> bytes:
    return skill.tree.read(str(skill.tree.resolve(path)))


def first_task(
    case: VisualCase, owner: SkillFolder, skill: SkillFolder, brief: Brief, session: Session
) -> Task:
    """The case is `owner`'s. The agent gets no craft guide, which would hide a weak skill."""
    references = {
        f"references/{number}{PurePosixPath(path).suffix}": read_file(owner, path)
        for number, path in enumerate(case.references, 1)
    }
    installed = alone(skill)
    hosts = ", ".join(session.settings.visual.allowed_hosts)
    lines = [
        case.request,
        f"Use the `{installed.subject}` skill. Save the result as `{case.output}`.",
        f"The request comes with these pictures: {', '.join(references)}." if references else "",
        "It will be opened with no network" + (f", except for {hosts}." if hosts else "."),
        avoid_section(brief),
    ]
    return Task(
        "\n\n".join(filter(None, lines)),
        session.settings.models.agent,
        skills=installed.skills,
        files={**dict(_inputs(case, owner)), **references},
        limits=Limits(timeout=session.settings.visual.timeout),
    )


def revision_task(first: Task, built: Files, loop: Loop, outcome: Round) -> Task:
    boxed = sorted(annotations(loop, outcome.number).glob("*.png"))
    feedback = {f"{_FEEDBACK}/{path.name}": path.read_bytes() for path in boxed}
    lines = [first.prompt, "", "Your first version is in the folder. A review found these faults:"]
    for remark in outcome.binned(Bin.MUST_FIX):
        picture = f"{_FEEDBACK}/{remark.id}.png"
        see = f"See `{picture}`." if picture in feedback else ""
        lines.append(
            " ".join(filter(None, ["-", remark.observation, remark.problem, remark.fix, see]))
        )
    lines += [f"Keep this: {strength}" for strength in outcome.keep]
    return replace(first, prompt="\n".join([*lines, "Mend them."]), files={**built, **feedback})


def build(task: Task, session: Session, *, must_load: bool = True) -> Files:
    """All that the workspace holds afterwards. A build that shows nothing of the skill raises."""
    harness, models = session.harness, session.settings.models
    key = key_of(harness.name, harness.version, models.provider, models.command, task)
    result = session.cache.get("visual-build", key, AgentResult.from_json)
    if result is None:
        result = harness.run(task)
        if result.invalid:
            remedy = "Run it again. If it ran out of time, raise `visual.timeout`."
            raise CannotFinishError(f"the agent did not finish: {result.invalid}", remedy)
        if must_load and not result.skills_loaded:
            remedy = "Check that the skill loads in this harness, and that a model may invoke it."
            raise CannotFinishError("the agent never loaded the skill", remedy)
        session.cache.put("visual-build", key, replace(result, events=()).to_json())
    return result.workspace(task.files)


def _inputs(case: VisualCase, skill: SkillFolder) -> Iterator[tuple[str, bytes]]:
    """A file or folder keeps its own name, at the top of the workspace."""
    for path in case.files:
        for file in skill.contents_of(path).files if skill.tree.is_folder(path) else [path]:
            yield paths.relative(file, paths.parent(path)), read_file(skill, file)
