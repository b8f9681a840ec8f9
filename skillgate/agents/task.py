"""What an agent is asked to do."""

from collections.abc import Mapping

from skillgate.llm import Fault, Invalid
from skillgate.model.frozen import field, frozen

Files = Mapping[str, bytes]
"""Contents by relative path, with forward slashes."""


@frozen
class Limits:
    timeout: float = 600
    """Seconds for the whole task."""
    max_turns: int = 30
    """Model calls."""
    max_tokens: int = 16_000
    """Output tokens in one call."""

    def out_of_time(self) -> Invalid:
        return Invalid(Fault.TIMEOUT, f"the agent had not finished after {self.timeout:g} seconds")

    def out_of_turns(self) -> Invalid:
        return Invalid(Fault.TURN_LIMIT, f"the agent had not finished by turn {self.max_turns}")


@frozen
class Task:
    prompt: str
    model: str
    skills: Mapping[str, Files] = field(default_factory=dict)
    """The skills to install, by name. A file that starts with `#!` is made executable."""
    files: Files = field(default_factory=dict)
    """What the workspace holds at the start."""
    limits: Limits = field(default_factory=Limits)
