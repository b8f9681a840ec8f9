from collections.abc import Mapping

from skillgate.config.option import POSITIVE, TEXT, TEXTS, Looser, Schema, option
from skillgate.model.frozen import field, frozen

DEFAULT_MODEL = "claude-sonnet-5-6"

_DOLLARS: Schema = {"type": "number", "minimum": 0}
_PRICE: Schema = {
    "type": "object",
    "properties": dict.fromkeys(("input", "output", "cache-read", "cache-write"), _DOLLARS),
    "required": ["input", "output"],
    "additionalProperties": False,
}


@frozen
class CommandSettings:
    run: tuple[str, ...] = option(
        (),
        "The `command` harness's program and arguments; `{prompt}` and `{model}` are filled in.",
        TEXTS,
        looser=Looser.CHANGED,
    )
    api: str = option(
        "anthropic",
        "The API that the program speaks.",
        {"enum": ["anthropic", "openai", "gemini"]},
    )
    skills_folder: str = option(
        ".agents/skills",
        "Where the program finds skills: in the workspace, or under `~/`.",
        TEXT,
    )
    env: Mapping[str, str] = option(
        {},
        "More variables for the program; `{url}`, `{token}` and `{model}` are filled in.",
        {"type": "object", "additionalProperties": {"type": "string"}},
    )
    home_files: Mapping[str, str] = option(
        {},
        "Files to write into its home folder, as path and text, filled in likewise.",
        {"type": "object", "additionalProperties": {"type": "string"}},
    )
    read: tuple[str, ...] = option(
        (), "Other files and folders that the program needs to read.", TEXTS, looser=Looser.ADDED
    )


@frozen
class ModelsSettings:
    provider: str = option(
        "anthropic",
        "Who serves the Claude models.",
        {"enum": ["anthropic", "bedrock", "vertex"]},
        looser=Looser.CHANGED,
    )
    base_url: str | None = option(
        None,
        "The provider's address, which receives the key. `ANTHROPIC_BASE_URL` comes first.",
        {"type": "string", "pattern": "^https?://"},
        looser=Looser.CHANGED,
    )
    region: str | None = option(None, "The Bedrock or Vertex region.", TEXT)
    project: str | None = option(None, "The Google Cloud project, for Vertex.", TEXT)
    agent: str = option(DEFAULT_MODEL, "The model that uses the skill.", TEXT)
    grader: str = option(DEFAULT_MODEL, "The model that grades a transcript.", TEXT)
    critic: str = option("claude-opus-5-6", "The model that judges pictures.", TEXT)
    prices: Mapping[str, Mapping[str, float]] = option(
        {},
        "Dollars a million tokens for each named model: `input`, `output`, and optionally "
        "`cache-read` and `cache-write`.",
        {"type": "object", "additionalProperties": _PRICE},
        looser=Looser.CHANGED,
    )
    timeout: float = option(300, "Seconds that one attempt at a model call may take.", POSITIVE)
    retries: int = option(
        3,
        "Further attempts after an outage or a cut stream.",
        {"type": "integer", "minimum": 0, "maximum": 10},
    )
    command: CommandSettings = field(default_factory=CommandSettings)
