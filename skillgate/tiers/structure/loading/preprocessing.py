"""What Claude Code substitutes in a skill's text before the model sees it."""

import re
from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language, fence_language
from skillgate.parsing.nodes import Node
from skillgate.parsing.spelling import nearest
from skillgate.repo.paths import ancestors, child
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.faults import Fault, rewrite
from skillgate.tiers.structure.loading.harnesses import (
    HARNESSES,
    NO_PREPROCESSING,
    degrades,
)
from skillgate.tiers.structure.loading.rule_kit import loading_rule, targeting

_CLAUDE = Target.CLAUDE_CODE
_SOURCE = HARNESSES[_CLAUDE].source
ACCIDENTAL_ARGUMENT = loading_rule(
    id="accidental-argument",
    severity=Severity.WARNING,
    summary="A price or a script's `$1` is read as one of the skill's arguments.",
    why="Claude Code replaces `$0`, `$1` and so on with the words after the skill's command, in "
    "code as in prose. For a skill that declares no arguments this is a note.",
    remedy="Put a backslash before the `$`, or write the amount without one.",
    source=_SOURCE,
    bad=Example(
        front='argument-hint: "[tag]"\n', body="A seat costs $1.50.\n", config=targeting(_CLAUDE)
    ),
    good=Example(body="A seat costs \\$1.50.\n", config=targeting(_CLAUDE)),
)
UNKNOWN_VARIABLE = loading_rule(
    id="unknown-variable",
    severity=Severity.WARNING,
    summary="The text uses a variable that a target does not fill in.",
    why="It reaches the shell as written and expands to nothing, so the path is wrong.",
    remedy="Write the path relative to the skill's folder.",
    source=_SOURCE,
    bad=Example(body="Work in `${CLAUDE_SKILL_PATH}`.\n", config=targeting(_CLAUDE)),
    good=Example(body="Work in `${CLAUDE_SKILL_DIR}`.\n", config=targeting(_CLAUDE)),
    repairable=True,
)
RULES = (ACCIDENTAL_ARGUMENT, UNKNOWN_VARIABLE)
_PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")
_VARIABLES = ("CLAUDE_SKILL_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
_VARIABLE = regex(r"\$(?:\{(CLAUDE_\w++)\}|(CLAUDE_\w++))")
_MISTAKEN = regex(r"CLAUDE_(?:(SKILL)|PLUGIN)S?_(?:ROOT|DIR|PATH|FOLDER|HOME|DIRECTORY)")
_POSITIONAL = regex(r"\$(?<!\\\$)[0-9](?!\w)(?P<amount>[.,][0-9]++|/(?:mo|month|user|day)\b)?")
_ARGUMENTS = regex(r"\$(?<!\\\$)ARGUMENTS\b")
_MAX_NAMES = 50


def preprocessing_faults(skill: SkillFolder, document: Document, root: Node) -> Iterator[Fault]:
    if "$" in document.text:
        yield from _accidental_arguments(document, root)
        yield from _arguments(skill, document)
        yield from _variables(skill, document)


def _accidental_arguments(document: Document, root: Node) -> Iterator[Fault]:
    declares = "argument-hint" in root.fields or "arguments" in root.fields
    takes_arguments = declares or "$ARGUMENTS" in document.text
    severity, line = Severity.WARNING if takes_arguments else Severity.NOTE, 0
    for found in _POSITIONAL.finditer(document.text, document.body_start):
        if document.line_of(found.start()) == line:
            continue
        if not (found["amount"] or _is_script_parameter(document, found.start())):
            continue
        message = f"{quoted(found[0])} reads as a placeholder for one of the skill's arguments."
        place = document.place(*found.span())
        line = place.line
        finding = ACCIDENTAL_ARGUMENT.at(place, message, severity=severity, key="")
        effect = degrades(f"puts argument {int(found[0][1]) + 1} there, if one is given")
        yield Fault(finding, {_CLAUDE: effect}, only_for_targets=True, is_minor=not takes_arguments)
        if not takes_arguments:
            return


def _arguments(skill: SkillFolder, document: Document) -> Iterator[Fault]:
    if found := _ARGUMENTS.search(document.text, document.body_start):
        finding = UNKNOWN_VARIABLE.at(
            document.place(*found.span()),
            "`$ARGUMENTS` is a variable of Claude Code.",
            remedy='Refer to "the user\'s request" instead.',
            severity=Severity.NOTE if _CLAUDE in skill.targets else None,
            key=found[0],
        )
        effects = dict.fromkeys(NO_PREPROCESSING, degrades("leaves it as written"))
        yield Fault(finding, effects, only_for_targets=True, is_minor=True)


def _is_script_parameter(document: Document, offset: int) -> bool:
    """`$1` in an awk program, an SQL query or a shell function belongs to that code."""
    from skillgate.parsing.markdown_parts import CodeBlock

    code = document.markdown.code_at(offset)
    if code is None:
        return False
    before = document.text[max(code.start, offset - 400) : offset]
    if "awk " in before.rpartition("\n")[2]:
        return True
    if not isinstance(code, CodeBlock):
        return False
    if fence_language(code.language) is Language.SHELL:
        return "#!/" in before or before.rfind("() {") > before.rfind("\n}")
    return code.language == "sql"


def _variables(skill: SkillFolder, document: Document) -> Iterator[Fault]:
    uses: dict[str, list[re.Match[str]]] = {}
    for found in _VARIABLE.finditer(document.text, document.body_start):
        uses.setdefault(found[0], []).append(found)
    known = (*_VARIABLES, *_PLUGIN_VARIABLES)
    for written, matches in list(uses.items())[:_MAX_NAMES]:
        found = matches[0]
        name = found[1] or found[2]
        meant = name if name in known else nearest(name, known, cutoff=0.9)
        if not meant and (mistaken := _MISTAKEN.fullmatch(name)):
            meant = "CLAUDE_SKILL_DIR" if mistaken[1] else "CLAUDE_PLUGIN_ROOT"
        # Hooks do get the real names from their environment, so a bare one may be in an example.
        if not meant or f"{name}=" in document.text or (found[2] and name in known[1:]):
            continue
        effects = dict.fromkeys(NO_PREPROCESSING, degrades("leaves it as written"))
        right, remedy = f"${{{meant}}}", ""
        message = f"{quoted(written)} is a variable of Claude Code."
        if written != right:
            message = f"{quoted(written)} is not one of the variables that are filled in."
            remedy = f"Did you mean `{right}`?"
            effects[_CLAUDE] = degrades("leaves it as written")
        elif name in _PLUGIN_VARIABLES and not _is_in_plugin(skill):
            effects[_CLAUDE] = degrades("fills it in only for a plugin's skills")
        # A right name is one choice for the whole skill; a wrong one is mended at each place.
        for use in matches if remedy else matches[:1]:
            span = use.span()
            repair = (
                rewrite(document, span, right, f"Write `{right}`", safe=False) if remedy else None
            )
            finding = UNKNOWN_VARIABLE.at(
                document.place(*span), message, remedy=remedy, key=written, repair=repair
            )
            yield Fault(finding, effects, only_for_targets=True)


def _is_in_plugin(skill: SkillFolder) -> bool:
    folders = (skill.path, *ancestors(skill.path))
    return any(skill.tree.exists(child(folder, ".claude-plugin")) for folder in folders)
