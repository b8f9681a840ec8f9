"""The protocol: every harness runs one task in a fresh sandbox, and gives the same result."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from skillgate.agents.result import AgentResult
from skillgate.agents.task import Task
from skillgate.agents.workspace import install_skills, read_outputs, search_path, write_files
from skillgate.llm import ModelClient, price_of
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import frozen, replace
from skillgate.model.wording import encodable
from skillgate.sandbox.process import Sandbox
from skillgate.sandbox.selftest import require_confinement
from skillgate.sandbox.streams import Result
from skillgate.sandbox.tools import require_node

SHOWN_ROOT = "/sandbox"
"""Stands for the sandbox's random folder in a transcript."""
WAYS_TO_CONFINE = "Run the paid tiers on Linux, or in skillgate's image."
_NODE_SCRIPTS = (".js", ".mjs", ".cjs", ".ts")


@frozen
class Trial:
    """A finished task whose workspace still exists."""

    result: AgentResult
    box: Sandbox

    def run_command(self, command: str | Sequence[str], timeout: float = 60) -> Result:
        """Confined, in the workspace, with no network and no model. A string goes to bash."""
        words = ["bash", "-c", command] if isinstance(command, str) else command
        # Through `env`, a missing program is an exit code and not a broken sandbox.
        return self.box.run(["env", "--", *words], env=search_path(self.box), timeout=timeout)


class Harness(ABC):
    """Safe to share between threads. A task raises CannotFinishError when no other could run."""

    name: str
    version: str
    """Changes whenever the same task might go differently: part of a cache's key."""
    skills_folder: str
    """In the workspace, or under `~/`."""

    def __init__(self, client: ModelClient) -> None:
        self.client = client

    def run(self, task: Task) -> AgentResult:
        with self.trial(task) as finished:
            return finished.result

    @contextmanager
    def trial(self, task: Task) -> Iterator[Trial]:
        """Run the task, and keep its workspace until the block ends."""
        require_confinement(WAYS_TO_CONFINE)
        price_of(task.model, self.client.settings)
        if not task.prompt.strip():
            raise CannotFinishError("the agent's prompt is empty", "Give the case a prompt.")
        if any(path.endswith(_NODE_SCRIPTS) for files in task.skills.values() for path in files):
            require_node()
        with self._work(task) as (box, result):
            outputs = read_outputs(box, task.files, self._skills_path(box))
            root = str(box.root)
            result = replace(
                result,
                events=tuple(replace(e, text=_shown(e.text, root)) for e in result.events),
                final_text=_shown(result.final_text, root),
                files=outputs.files,
                skipped_files=tuple(outputs.skipped),
                deleted_files=tuple(outputs.deleted),
            )
            yield Trial(result, box)

    @abstractmethod
    def _work(self, task: Task) -> AbstractContextManager[tuple[Sandbox, AgentResult]]:
        """Make a sandbox, `_furnish` it, and let the agent work in it."""

    def _furnish(self, box: Sandbox, task: Task) -> float:
        """Returns the `time.monotonic` time at which the agent starts."""
        write_files(box.workspace, task.files)
        install_skills(self._skills_path(box), task)
        return time.monotonic()

    def _skills_path(self, box: Sandbox) -> Path:
        if self.skills_folder.startswith("~/"):
            return box.home / self.skills_folder[2:]
        return box.workspace / self.skills_folder


def _shown(text: str, root: str) -> str:
    return encodable(text.replace(root, SHOWN_ROOT))
