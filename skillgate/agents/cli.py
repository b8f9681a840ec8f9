"""What the harnesses that run someone else's program share: a sandbox, and a gateway for it."""

import json
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from skillgate.agents.gateway.relay import Relay
from skillgate.agents.gateway.server import Gateway, serving
from skillgate.agents.gateway.wire import Wire
from skillgate.agents.harness import Harness
from skillgate.agents.result import AgentResult
from skillgate.agents.task import Task
from skillgate.agents.workspace import node_access, search_path, write_files
from skillgate.llm import BadRequestError, Fault, Invalid, ModelClient
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import field, frozen
from skillgate.model.wording import quoted
from skillgate.sandbox.process import Network, Sandbox
from skillgate.sandbox.selftest import self_test
from skillgate.sandbox.streams import Result

_MAX_OUTPUT = 2**24
# Bash reads this when a CLI talks to it over a socket, and would complain in every output.
_SHELL_SETTINGS = "/etc/bash.bashrc"


@frozen
class Launch:
    command: Sequence[str | Path]
    env: Mapping[str, str]
    readable: Sequence[str | Path]
    stdin: str = ""
    home_files: Mapping[str, str] = field(default_factory=dict)


class CliHarness(Harness):
    wire: Wire

    def __init__(self, client: ModelClient) -> None:
        super().__init__(client)
        self.wire.upstream(client)  # A missing key is told before any work is done.

    @abstractmethod
    def _launch(self, task: Task, gateway: Gateway) -> Launch:
        """Installs the program if need be."""

    def _complaint(self, done: Result) -> str:
        """The failure that the program reports, which its exit code may not show."""
        return ""

    def _final_text(self, done: Result, last_said: str) -> str:
        return last_said

    @contextmanager
    def _work(self, task: Task) -> Iterator[tuple[Sandbox, AgentResult]]:
        if not self_test().limits_ports:
            reason = f"the `{self.name}` harness needs the Landlock of Linux 6.7 or later"
            raise CannotFinishError(reason, "Use the `api` harness.")
        relay = Relay(self.wire, self.client, task)
        # The port stays ours while the workspace lives, so a later command finds nothing there.
        with serving(relay) as gateway:
            launch = self._launch(task, gateway)
            readable = [*launch.readable, *node_access(), _SHELL_SETTINGS]
            with Sandbox(read_only=readable, network=Network((gateway.port,))) as box:
                write_files(box.home, {path: t.encode() for path, t in launch.home_files.items()})
                start = self._furnish(box, task)
                relay.deadline = start + task.limits.timeout
                done = box.run(
                    launch.command,
                    env={**search_path(box), **launch.env},
                    stdin=launch.stdin.encode(errors="replace"),
                    timeout=task.limits.timeout,
                    max_output=_MAX_OUTPUT,
                )
                seconds = time.monotonic() - start
                relay.close()
                yield box, self._result(task, relay, done, seconds)

    def _result(self, task: Task, relay: Relay, done: Result, seconds: float) -> AgentResult:
        if relay.error:
            raise relay.error
        transcript = relay.transcript
        return AgentResult(
            events=tuple(transcript.events),
            final_text=self._final_text(done, transcript.final_text),
            skills_offered=transcript.sightings.offered,
            skills_loaded=transcript.sightings.loaded,
            models=tuple(relay.models),
            usage=relay.total.usage,
            cost=relay.total.cost,
            seconds=seconds,
            invalid=relay.invalid or self._failure(task, relay, done),
        )

    def _failure(self, task: Task, relay: Relay, done: Result) -> Invalid | None:
        if done.timed_out:
            return task.limits.out_of_time()
        if relay.refusal and not relay.answered:
            remedy = "Check `models.agent`, and that the harness speaks that model's API."
            raise BadRequestError(f"`{self.name}` got no answer: {relay.refusal}", remedy)
        if not (complaint := self._complaint(done)) and done.code:
            complaint = f"exit code {done.code}: {done.stderr.strip()[-250:]}"
        if complaint:
            return Invalid(Fault.HARNESS, f"`{self.name}` failed with {quoted(complaint, 300)}")
        if not relay.answered:
            return Invalid(Fault.HARNESS, f"`{self.name}` made no call through the gateway")
        return None


def last_event(output: str, *types: str) -> dict[str, Any]:
    """The last line of JSON with one of these types; empty if there is none."""
    for line in reversed(output.split("\n")):
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict) and event.get("type") in types:
                return event
    return {}
