"""What works in one harness and silently does not in another: switches, and the names of tools."""

from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import listed
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.faults import Fault
from skillgate.tiers.structure.loading.fields import switch_value
from skillgate.tiers.structure.loading.harnesses import HARNESSES, degrades, suspected
from skillgate.tiers.structure.loading.rule_kit import loading_rule, targeting

_SWITCH = "disable-model-invocation"
MANUAL_ONLY_IGNORED = loading_rule(
    id="manual-only-ignored",
    severity=Severity.WARNING,
    summary="The skill is marked manual-only in a way that a target ignores.",
    why="There the model can start by itself a skill that was meant to wait for a person.",
    remedy="For Codex, set `policy.allow_implicit_invocation: false` in `agents/openai.yaml`. "
    "Where there is no switch, say in the description that the user must ask for it by name.",
    source=HARNESSES[Target.CODEX].source,
    bad=Example(front=f"{_SWITCH}: true\n", config=targeting("codex")),
    good=Example(
        front=f"{_SWITCH}: true\n",
        files={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
        config=targeting("codex"),
    ),
)
FOREIGN_TOOL = loading_rule(
    id="foreign-tool",
    severity=Severity.WARNING,
    summary="The instructions name a tool that only another harness has.",
    why="The model must guess what was meant. It is a note when one of the targets has the tool.",
    remedy="Describe the action instead of naming the tool.",
    bad=Example(body="Confirm the tag with AskUserQuestion.\n", config=targeting("gemini")),
    good=Example(body="Ask the user to confirm the tag.\n", config=targeting("gemini")),
)
RULES = (MANUAL_ONLY_IGNORED, FOREIGN_TOOL)
_TOOLS = {
    name: (target, job) for target, one in HARNESSES.items() for job, name in one.tools.items()
}
# These are also plain words, or common names in other programs.
_AMBIGUOUS = frozenset(
    {"Bash", "Edit", "Read", "Write", "Glob", "Grep", "glob", "replace", "read_file", "write_file"}
    | {"ask_user", "web_fetch", "update_plan", "exec_command", "grep_search"}
)
_TOOL = regex(rf"(?<![\w./-])({'|'.join(_TOOLS)})(?![\w-])([`*]*+ tool\b)?")


def manual_only_faults(skill: SkillFolder, document: Document, root: Node) -> Iterator[Fault]:
    sidecar = skill.bundled("agents/openai.yaml")
    data = sidecar.data if sidecar else None
    policy = data.get("policy", "allow_implicit_invocation") if isinstance(data, Node) else None
    for_codex = policy is not None and policy.value is False
    switch, ignores = root.get(_SWITCH), degrades("may still start it unasked")
    effects = {Target.GEMINI: ignores, Target.ANTIGRAVITY: suspected(ignores.how)}
    if switch and switch_value(switch):
        effects |= {} if for_codex else {Target.CODEX: ignores}
        place, message = document.place(*switch.label_span), f"`{_SWITCH}` is not read everywhere."
        yield Fault(MANUAL_ONLY_IGNORED.at(place, message, key=""), effects, only_for_targets=True)
    elif sidecar and policy and for_codex and switch is None:
        effects |= {target: ignores for target, one in HARNESSES.items() if _SWITCH in one.fields}
        finding = MANUAL_ONLY_IGNORED.at(
            sidecar.place(*policy.label_span),
            "Only Codex reads `allow_implicit_invocation`.",
            remedy=f"Add `{_SWITCH}: true` to the frontmatter, for the harnesses that read it.",
            key="",
        )
        yield Fault(finding, effects, only_for_targets=True)


def foreign_tool_faults(skill: SkillFolder, document: Document) -> Iterator[Fault]:
    text = document.text
    if not skill.targets:
        return
    pending = {name for name in _TOOLS if name in text and _lacking(skill, name, text)}
    for found in _TOOL.finditer(text, document.body_start) if pending else ():
        name = found[1]
        if name not in pending or (name in _AMBIGUOUS and not found[2]):
            continue
        owner, line = _TOOLS[name][0], document.place(found.start()).text
        if HARNESSES[owner].title.split()[0] in line:
            continue  # The author says whose tool it is.
        pending.remove(name)
        lacking = _lacking(skill, name, text)
        equivalents = listed(f"`{tool}` in {HARNESSES[t].title}" for t, tool in lacking.items())
        finding = FOREIGN_TOOL.at(
            document.place(*found.span(1)),
            f"`{name}` is a tool of {HARNESSES[owner].title}.",
            remedy=f"Describe the action instead, or name the equivalent: {equivalents}.",
            severity=Severity.NOTE if owner in skill.targets else None,
            key=name,
        )
        effects = dict.fromkeys(lacking, degrades("has no tool of that name"))
        yield Fault(finding, effects, only_for_targets=True, is_minor=True)


def _lacking(skill: SkillFolder, name: str, text: str) -> dict[Target, str]:
    """The targets that have another tool for the same job, which the text does not name."""
    owner, job = _TOOLS[name]
    tools = {t: HARNESSES[t].tools.get(job) for t in skill.targets if t is not owner}
    return {
        target: tool
        for target, tool in tools.items()
        if tool and (f"`{tool}`" if tool.isalpha() and tool in _AMBIGUOUS else tool) not in text
    }
