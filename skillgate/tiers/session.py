"""What the paid tiers of one run share. Each tier's package has `run(scope, session)`."""

from collections.abc import Callable, Mapping
from pathlib import Path

from skillgate.agents import Harness, make_harness
from skillgate.config.settings import Settings
from skillgate.llm import Budget, ModelClient, Secret
from skillgate.llm.cache import Cache
from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.model.money import dollars
from skillgate.parsing.secrets import mask_secrets


@frozen
class Session:
    settings: Settings
    """The base's, where there is a base."""
    budget: Budget
    cache: Cache
    harness_name: str
    key: Secret | None
    environ: Mapping[str, str]
    out: Path | None
    """Where transcripts and pictures go, in a folder named after the tier."""
    on_progress: Callable[[str], None]
    withheld: frozenset[str] = frozenset()
    """The folders of skills that may not be given to an agent, even as neighbours."""

    @cached_property
    def client(self) -> ModelClient:
        """Raises CannotFinishError, as `harness` does. Take both before starting threads."""
        return ModelClient(self.settings.models, self.budget, self.key, self.environ)

    @cached_property
    def harness(self) -> Harness:
        return make_harness(self.harness_name, self.client)

    def progress(self, line: str) -> None:
        spend = f"{dollars(self.budget.spent)} of {dollars(self.budget.cap)}"
        self.on_progress(f"[{spend}] {mask_secrets(line)}")

    def halt(self) -> None:
        """For an interrupted run: no further model call starts, on any thread."""
        self.budget.cap = 0

    def scrub(self, text: str) -> str:
        """For whatever an agent or a model wrote, before it goes into a file."""
        return mask_secrets(self.client.key.scrub(text))
