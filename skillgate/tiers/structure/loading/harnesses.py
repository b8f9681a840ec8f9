"""The seven harnesses as data: what each reads, its limits, and how it takes each irregularity."""

from collections.abc import Mapping
from enum import Enum, auto

from skillgate.model.evidence import Loads
from skillgate.model.frozen import KW_ONLY, field, frozen
from skillgate.model.vocabulary import Target

SPECIFICATION = (
    "https://raw.githubusercontent.com/agentskills/agentskills/main/docs/specification.mdx"
)
MAX_NAME = 64
MAX_DESCRIPTION = 1024
MAX_COMPATIBILITY = 500
_COLON_REPORT = "https://github.com/anthropics/claude-code/issues/78270"


@frozen
class Effect:
    """What a harness does about a fault. `how` completes a sentence that starts with its name."""

    loads: Loads
    how: str
    source: str = ""


def refuses(how: str = "does not load the skill", source: str = "") -> Effect:
    return Effect(Loads.NO, how, source)


def degrades(how: str, source: str = "") -> Effect:
    return Effect(Loads.DEGRADED, how, source)


def suspected(how: str = "probably does not load the skill", source: str = "") -> Effect:
    """Inferred or second-hand: enough for a warning, never for a block."""
    return Effect(Loads.UNCONFIRMED, how, source)


ACCEPTS = Effect(Loads.YES, "")
UNKNOWN = Effect(Loads.UNCONFIRMED, "")


class Quirk(Enum):
    """An irregularity on which the harnesses differ."""

    BOM = auto()
    NOT_UTF8 = auto()
    FILE_CASE = auto()
    FILE_SYMLINK = auto()
    NO_FRONTMATTER = auto()
    BLANK_BEFORE_FENCE = auto()
    SPACE_AFTER_OPENING = auto()
    SPACE_AFTER_CLOSING = auto()
    INDENTED_FENCE = auto()
    INVALID_YAML = auto()
    UNQUOTED_VALUE = auto()
    DUPLICATE_KEY = auto()
    NO_NAME = auto()
    LONG_NAME = auto()
    NAME_CHARACTERS = auto()
    NAME_MISMATCH = auto()
    NO_DESCRIPTION = auto()
    LONG_DESCRIPTION = auto()
    LONG_COMPATIBILITY = auto()
    SCALAR_METADATA = auto()
    HINT_AS_LIST = auto()
    UNKNOWN_KEY = auto()


class Shape(Enum):
    """A field's type, in a message's words."""

    TEXT = "a string"
    SWITCH = "`true` or `false`"
    TEXT_OR_LIST = "a string or a list of strings"
    MAPPING = "a mapping"


Field = Shape | tuple[str, ...]
"""A type, or the words to choose from."""


@frozen
class Harness:
    _: KW_ONLY
    title: str
    source: str
    fields: Mapping[str, Field]
    quirks: Mapping[Quirk, Effect]
    """A quirk that is absent is unconfirmed."""
    roots: tuple[str, ...] = ()
    depth: int | None = None
    """How many folders below a root it looks. None if it has no known limit."""
    depth_source: str = ""
    entry_budget: int | None = None
    """Characters of one skill's listing."""
    listing_budget: int | None = None
    """Characters of all listings together, with a usual context window."""
    max_files: int | None = None
    max_bytes: int | None = None
    tools: Mapping[str, str] = field(default_factory=dict)
    """Its built-in tools, by their job."""


def _all(effect: Effect, *quirks: Quirk) -> dict[Quirk, Effect]:
    return dict.fromkeys(quirks, effect)


Q = Quirk
_BASIC: dict[str, Field] = {"name": Shape.TEXT, "description": Shape.TEXT}
SPECIFIED_FIELDS: Mapping[str, Field] = {
    **_BASIC,
    "license": Shape.TEXT,
    "compatibility": Shape.TEXT,
    "metadata": Shape.MAPPING,
    "allowed-tools": Shape.TEXT_OR_LIST,
}
UNDOCUMENTED_KEYS = frozenset({"display-name", "default-enabled", "fallback"})
"""Claude Code's changelog names them; their types are unconfirmed."""
_NO_METADATA = degrades("offers the skill by name only, without its frontmatter")
_UPLOAD = refuses("refuses the upload")
_COLORS = ("default", "green", "cyan", "blue", "purple", "magenta", "orange", "yellow", "red")

HARNESSES: Mapping[Target, Harness] = {
    Target.CLAUDE_CODE: Harness(
        title="Claude Code",
        source="https://code.claude.com/docs/en/skills",
        fields={
            **SPECIFIED_FIELDS,
            **dict.fromkeys(("when_to_use", "model", "agent"), Shape.TEXT),
            **dict.fromkeys(
                ("argument-hint", "arguments", "disallowed-tools", "paths"), Shape.TEXT_OR_LIST
            ),
            **dict.fromkeys(
                ("disable-model-invocation", "user-invocable", "background"), Shape.SWITCH
            ),
            "effort": ("low", "medium", "high", "xhigh", "max"),
            "context": ("fork",),
            "shell": ("bash", "powershell"),
            "hooks": Shape.MAPPING,
        },
        quirks={
            **_all(ACCEPTS, Q.BOM, Q.NO_NAME, Q.LONG_NAME, Q.NAME_CHARACTERS, Q.NAME_MISMATCH),
            **_all(ACCEPTS, Q.LONG_DESCRIPTION, Q.LONG_COMPATIBILITY, Q.SCALAR_METADATA),
            **_all(ACCEPTS, Q.HINT_AS_LIST, Q.UNKNOWN_KEY),
            **_all(degrades("lists the first paragraph instead"), Q.NO_DESCRIPTION),
            **_all(_NO_METADATA, Q.INVALID_YAML, Q.NO_FRONTMATTER),
            Q.UNQUOTED_VALUE: suspected("has been seen to lose such skills", _COLON_REPORT),
        },
        roots=(".claude/skills",),
        depth=1,
        depth_source="https://github.com/anthropics/claude-code/issues/28266",
        entry_budget=1536,
        listing_budget=8000,
        tools={
            "shell": "Bash",
            "read": "Read",
            "write": "Write",
            "list": "Glob",
            "grep": "Grep",
            "edit": "Edit",
            "ask": "AskUserQuestion",
            "plan": "TodoWrite",
            "fetch": "WebFetch",
            "search": "WebSearch",
        },
    ),
    Target.CLAUDE_AI: Harness(
        title="claude.ai",
        source="https://platform.claude.com/docs/en/build-with-claude/skills-guide",
        fields=SPECIFIED_FIELDS,
        quirks={
            **_all(_UPLOAD, Q.NO_FRONTMATTER, Q.NO_NAME, Q.LONG_NAME, Q.NAME_CHARACTERS),
            **_all(_UPLOAD, Q.NAME_MISMATCH, Q.NO_DESCRIPTION, Q.LONG_DESCRIPTION, Q.UNKNOWN_KEY),
        },
        max_files=200,
        max_bytes=30 * 2**20,
    ),
    Target.CODEX: Harness(
        title="Codex",
        source="https://developers.openai.com/codex/skills",
        fields={**_BASIC, "metadata": Shape.MAPPING},
        quirks={
            **_all(refuses(), Q.BOM, Q.FILE_CASE, Q.FILE_SYMLINK, Q.NO_FRONTMATTER),
            **_all(refuses(), Q.INVALID_YAML, Q.LONG_NAME, Q.NO_DESCRIPTION),
            **_all(ACCEPTS, Q.SPACE_AFTER_OPENING, Q.SPACE_AFTER_CLOSING, Q.UNQUOTED_VALUE),
            **_all(ACCEPTS, Q.NO_NAME, Q.NAME_CHARACTERS, Q.NAME_MISMATCH, Q.UNKNOWN_KEY),
            **_all(ACCEPTS, Q.LONG_COMPATIBILITY, Q.HINT_AS_LIST),
            **_all(suspected(), Q.NOT_UTF8, Q.SCALAR_METADATA),
            Q.INDENTED_FENCE: suspected("probably ends the frontmatter there"),
            Q.LONG_DESCRIPTION: degrades("cuts it short, and older versions refuse the skill"),
        },
        roots=(".agents/skills", ".codex/skills"),
        depth=6,
        listing_budget=8000,
        tools={
            "shell": "exec_command",
            "edit": "apply_patch",
            "ask": "request_user_input",
            "plan": "update_plan",
        },
    ),
    Target.GEMINI: Harness(
        title="Gemini CLI",
        source="https://github.com/google-gemini/gemini-cli",
        fields=_BASIC,
        quirks={
            **_all(refuses(), Q.BOM, Q.NO_FRONTMATTER, Q.BLANK_BEFORE_FENCE),
            **_all(refuses(), Q.SPACE_AFTER_OPENING, Q.NO_NAME, Q.NO_DESCRIPTION),
            **_all(ACCEPTS, Q.UNQUOTED_VALUE, Q.LONG_NAME, Q.NAME_CHARACTERS, Q.NAME_MISMATCH),
            **_all(ACCEPTS, Q.LONG_DESCRIPTION, Q.LONG_COMPATIBILITY, Q.SCALAR_METADATA),
            **_all(ACCEPTS, Q.HINT_AS_LIST, Q.UNKNOWN_KEY, Q.INDENTED_FENCE),
            Q.SPACE_AFTER_CLOSING: refuses("loads the skill with no instructions at all"),
        },
        roots=(".gemini/skills", ".agents/skills"),
        depth=1,
        tools={
            "shell": "run_shell_command",
            "read": "read_file",
            "write": "write_file",
            "list": "glob",
            "grep": "grep_search",
            "edit": "replace",
            "ask": "ask_user",
            "plan": "write_todos",
            "fetch": "web_fetch",
            "search": "google_web_search",
        },
    ),
    Target.ANTIGRAVITY: Harness(
        title="Antigravity",
        source="https://antigravity.google/docs/skills",
        fields=_BASIC,
        quirks={
            **_all(refuses(), Q.NO_FRONTMATTER, Q.NO_DESCRIPTION),
            **_all(refuses(source=_COLON_REPORT), Q.UNQUOTED_VALUE),
            Q.INVALID_YAML: suspected(),
            Q.NO_NAME: ACCEPTS,
        },
        roots=(".agents/skills", ".agent/skills"),
    ),
    Target.CURSOR: Harness(
        title="Cursor",
        source="https://cursor.com/docs/skills",
        fields={
            **_BASIC,
            **dict.fromkeys(("paths", "globs"), Shape.TEXT_OR_LIST),
            "disable-model-invocation": Shape.SWITCH,
            "icon": Shape.TEXT,
            "color": (*_COLORS, "brand"),
            "metadata": Shape.MAPPING,
        },
        quirks={
            **_all(refuses(), Q.NO_FRONTMATTER, Q.NO_NAME, Q.NO_DESCRIPTION),
            Q.NAME_CHARACTERS: refuses("does not allow such a name"),
            Q.NAME_MISMATCH: refuses("requires them to match"),
        },
        roots=(".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"),
    ),
    Target.COPILOT: Harness(
        title="Copilot",
        source="https://code.visualstudio.com/docs/agent-customization/agent-skills",
        fields={
            **_BASIC,
            **dict.fromkeys(("user-invocable", "disable-model-invocation"), Shape.SWITCH),
            "argument-hint": Shape.TEXT,
            "context": ("fork",),
            "allowed-tools": Shape.TEXT_OR_LIST,
        },
        quirks={
            **_all(ACCEPTS, Q.BOM, Q.UNKNOWN_KEY),
            **_all(refuses("skips the skill in VS Code"), Q.NO_FRONTMATTER, Q.NO_NAME),
            **_all(refuses("skips the skill in VS Code"), Q.NO_DESCRIPTION),
            **_all(refuses("has the same limit"), Q.LONG_NAME, Q.LONG_DESCRIPTION),
            Q.NAME_CHARACTERS: refuses("skips the skill in VS Code"),
            Q.NAME_MISMATCH: refuses("requires them to match in VS Code"),
            Q.HINT_AS_LIST: refuses(source="https://github.com/Eigenwise/atomic-agents/issues/264"),
        },
        roots=(".github/skills", ".agents/skills", ".claude/skills"),
    ),
}
NO_PREPROCESSING = (Target.CLAUDE_AI, Target.CODEX, Target.GEMINI)
"""Known to show the model a skill's text without Claude Code's substitutions and commands."""
KNOWN_KEYS = tuple(dict.fromkeys(key for one in HARNESSES.values() for key in one.fields))


def effects_of(quirk: Quirk) -> dict[Target, Effect]:
    return {target: harness.quirks.get(quirk, UNKNOWN) for target, harness in HARNESSES.items()}


def everywhere(effect: Effect) -> dict[Target, Effect]:
    return dict.fromkeys(HARNESSES, effect)
