"""The `api` harness: our own agent loop. The model is called from here; tools run confined."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from skillgate.agents.harness import Harness
from skillgate.agents.listing import Listed, Sightings, listed_skills
from skillgate.agents.result import AgentResult, Event, Kind
from skillgate.agents.task import Task
from skillgate.agents.toolbox import TOOLS, Outcome, Toolbox
from skillgate.agents.workspace import node_access
from skillgate.llm import BadRequestError, Fault, Invalid, ModelClient, Reply
from skillgate.llm.images import content_of
from skillgate.llm.reply import Block
from skillgate.model.frozen import replace
from skillgate.sandbox.process import Sandbox

_SYSTEM = """\
You are an assistant who carries out the user's request with the tools that you are given. You \
work in a folder on a Linux machine with no network. Files that the user mentions are in that \
folder; save what you make there too. Nobody can answer questions, so use your judgement, finish \
the work, and end with your answer.

A skill is a set of instructions for one kind of task. When a listed skill fits the request, load \
it with the Skill tool before you start, and follow it.

Skills:
"""


class ApiHarness(Harness):
    name = "api"
    version = "1"
    skills_folder = "~/.claude/skills"

    @contextmanager
    def _work(self, task: Task) -> Iterator[tuple[Sandbox, AgentResult]]:
        with Sandbox(read_only=node_access()) as box:
            start = self._furnish(box, task)
            deadline = start + task.limits.timeout
            tools = Toolbox(box, listed_skills(task), self._skills_path(box), deadline)
            result = _Conversation(self.client, task, tools).run()
            yield box, replace(result, seconds=time.monotonic() - start)


class _Conversation:
    def __init__(self, client: ModelClient, task: Task, tools: Toolbox) -> None:
        self._client, self._task, self._tools = client, task, tools
        self._messages: list[Block] = [{"role": "user", "content": content_of(task.prompt)}]
        self._events: list[Event] = []
        self._models: list[str] = []
        self._sightings = Sightings(task)
        self._last = Reply()

    def run(self) -> AgentResult:
        invalid = self._loop()
        return AgentResult(
            events=tuple(self._events),
            final_text=self._last.text,
            skills_offered=tuple(self._tools.skills),
            skills_loaded=self._sightings.loaded,
            models=tuple(dict.fromkeys(filter(None, self._models))),
            usage=self._last.usage,
            cost=self._last.cost,
            invalid=invalid,
        )

    def _loop(self) -> Invalid | None:
        for _ in range(self._task.limits.max_turns):
            reply = self._ask()
            self._last = reply.after(self._last)
            self._models.append(reply.model)
            if reply.text.strip():
                self._events.append(Event(Kind.TEXT, reply.text))
            if reply.invalid or not reply.tool_calls:
                return reply.invalid
            results = [self._use(call) for call in reply.tool_calls]
            self._messages += [reply.as_message(), {"role": "user", "content": results}]
            if time.monotonic() >= self._tools.deadline:
                return self._task.limits.out_of_time()
        return self._task.limits.out_of_turns()

    def _ask(self) -> Reply:
        try:
            return self._client.turn(
                self._task.model,
                self._messages,
                system=_SYSTEM + _catalogue(self._tools.skills),
                tools=TOOLS,
                max_tokens=self._task.limits.max_tokens,
                cache=True,
                deadline=self._tools.deadline,
            )
        except BadRequestError as error:
            if len(self._messages) == 1:
                raise
            # The first request was fine, so the fault is in what this trial's tools gave back.
            return Reply(invalid=Invalid(Fault.HARNESS, error.reason))

    def _use(self, call: Block) -> Block:
        name, given = call["name"], call["input"]
        self._events.append(Event(Kind.TOOL_CALL, json.dumps(given, ensure_ascii=False), name))
        outcome = self._tools.use(name, given)
        self._events.append(Event(Kind.TOOL_RESULT, outcome.text, name, outcome.is_error))
        if name == "Skill" and not outcome.is_error:
            self._sightings.note_loaded(given["skill"].lstrip("/"))
        else:
            self._sightings.look_for_bodies(outcome.text)
        return _result_block(call["id"], outcome)


def _result_block(call_id: str, outcome: Outcome) -> Block:
    text = outcome.text if outcome.text.strip() else "(no output)"
    return {
        "type": "tool_result",
        "tool_use_id": call_id,
        "content": content_of([text, outcome.image] if outcome.image else text),
        "is_error": outcome.is_error,
    }


def _catalogue(skills: Mapping[str, Listed]) -> str:
    return "\n".join(f"- {name}: {skill.description}" for name, skill in skills.items()) or "(none)"
