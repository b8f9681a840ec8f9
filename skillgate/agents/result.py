"""What an agent did, in the same terms for every harness."""

import base64
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum
from typing import Any

from skillgate.agents.task import Files
from skillgate.llm import Fault, Invalid, Usage
from skillgate.model.frozen import field, frozen


class Kind(StrEnum):
    TEXT = "text"
    TOOL_CALL = "tool-call"
    TOOL_RESULT = "tool-result"


@frozen
class Event:
    """One step of a transcript, all of it untrusted. The prompt and thinking are left out."""

    kind: Kind
    text: str = ""
    """What the agent said, a call's arguments as JSON, or what the tool gave back."""
    tool: str = ""
    """`Skill`, `Bash`, `Read`, `Write` or `Edit` in every harness, or else the tool's own name."""
    is_error: bool = False


@frozen
class AgentResult:
    events: tuple[Event, ...] = ()
    final_text: str = ""
    skills_offered: tuple[str, ...] = ()
    """Those of the task's skills that the model was really told about."""
    skills_loaded: tuple[str, ...] = ()
    """Those whose instructions reached it, at any point."""
    models: tuple[str, ...] = ()
    """The models that answered."""
    usage: Usage = field(default_factory=Usage)
    cost: float = 0.0
    seconds: float = 0.0
    files: Files = field(default_factory=dict)
    """The workspace's new and changed regular files."""
    skipped_files: tuple[str, ...] = ()
    """What is missing from `files`: links, devices, dependency folders, and all past the caps."""
    deleted_files: tuple[str, ...] = ()
    """The task's files that are gone."""
    invalid: Invalid | None = None

    def workspace(self, given: Files) -> Files:
        """What the task's files became. One that changed and was not read has no known content."""
        gone = {*self.deleted_files, *self.skipped_files}
        return {**{path: data for path, data in given.items() if path not in gone}, **self.files}

    def to_json(self) -> dict[str, Any]:
        files = {path: base64.b64encode(data).decode() for path, data in self.files.items()}
        return {**asdict(self), "files": files}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "AgentResult":
        """Raises KeyError, TypeError or ValueError for what `to_json` did not write."""
        invalid = data["invalid"]
        values: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data.items()
        }
        values |= {
            "events": tuple(Event(**{**e, "kind": Kind(e["kind"])}) for e in data["events"]),
            "usage": Usage(**data["usage"]),
            "files": {path: base64.b64decode(text) for path, text in dict(data["files"]).items()},
            "invalid": invalid and Invalid(Fault(invalid["fault"]), invalid["detail"]),
        }
        return cls(**values)
