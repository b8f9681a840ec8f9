"""What a skill may do without asking: pre-approved tools, and code that runs as it loads."""

from collections.abc import Iterator

from skillgate.model.evidence import Power, PowerKind
from skillgate.model.finding import Place
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.run import Evidence
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.load_time import load_time_commands
from skillgate.parsing.nodes import Node
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import PROGRAM_MANIFESTS

UNRESTRICTED_SHELL = Rule(
    id="unrestricted-shell",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.NOTE,
    summary="`allowed-tools` approves every shell command in advance.",
    why="While the skill is active, no command needs the user's consent, including one that "
    "injected text asks for.",
    remedy="Name the commands that it needs, as in `Bash(git log:*)`.",
    bad=Example(front="allowed-tools: Bash\n"),
    good=Example(front="allowed-tools: Bash(git log:*)\n"),
)
RULES = (UNRESTRICTED_SHELL,)

_TOOL = regex(r"[^\s,()\[\]\"']++(?:\((?:[^()]|\([^()]*+\))*+\))?")
_ANY_COMMAND = regex(r"(?:Bash|PowerShell)(?:\([\s:*]*\))?|\*")
_SECTIONS = {
    "hooks": "hook",
    "mcpServers": "MCP server",
    "lspServers": "language server",
    "monitors": "monitor",
}


def check_grants(skill: SkillFolder) -> Iterator[Evidence]:
    document = skill.document
    if document is None:
        return
    for tool, place in _first_uses(_tools(document)).items():
        yield Power(skill.path, PowerKind.TOOL, tool, place)
        if _ANY_COMMAND.fullmatch(tool):
            message = f"{quoted(tool)} lets the agent run any command without asking."
            yield UNRESTRICTED_SHELL.at(place, message, key=tool)
    for name, place in _first_uses(_load_time_code(skill, document)).items():
        yield Power(skill.path, PowerKind.LOAD_TIME_CODE, name, place)


def _first_uses(uses: Iterator[tuple[str, Place]]) -> dict[str, Place]:
    first: dict[str, Place] = {}
    for name, place in uses:
        first.setdefault(" ".join(name.split()), place)
    return first


def _tools(document: Document) -> Iterator[tuple[str, Place]]:
    """A list, or one string with spaces or commas between the tools."""
    granted = document.frontmatter.fields.get("allowed-tools")
    for node in (granted.items or [granted]) if granted else ():
        for tool in _TOOL.findall(node.string or ""):
            start = document.text.find(tool, node.start, node.end)
            span = (start, start + len(tool)) if start >= 0 else (node.start, node.end)
            yield tool, document.place(*span)


def _load_time_code(skill: SkillFolder, document: Document) -> Iterator[tuple[str, Place]]:
    for command in load_time_commands(document):
        yield command.code, document.place(command.start, command.end)
    if hooks := document.frontmatter.fields.get("hooks"):
        yield from _programs(document, hooks, "hook")
    for name, label in PROGRAM_MANIFESTS.items():
        manifest = skill.bundled(name)
        if manifest and isinstance(root := manifest.data, Node):
            sections = [(root.fields[k], kind) for k, kind in _SECTIONS.items() if k in root.fields]
            for node, kind in sections or ([(root, label)] if label else []):
                yield from _programs(manifest, node, kind)


def _programs(document: Document, root: Node, label: str) -> Iterator[tuple[str, Place]]:
    pending = [root]
    while pending:
        node = pending.pop()
        program = node.get("command") or node.get("url")
        if program and program.string:
            arguments = node.fields["args"].items if "args" in node.fields else []
            words = [program.string, *(argument.string or "" for argument in arguments)]
            yield f"{label}: {' '.join(words)}", document.place(program.start, program.end)
        else:
            pending += reversed([*node.items, *node.fields.values()])
