"""Finds the code in a file: a script, fences and commands in Markdown, hooks in a manifest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from typing import TYPE_CHECKING

from skillgate.model.frozen import frozen
from skillgate.model.limits import MAX_PASSAGES
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language, fence_language
from skillgate.parsing.linear_search import IN_PAGES, Sign, occurs, spans_of
from skillgate.parsing.load_time import load_time_commands
from skillgate.parsing.markdown_parts import Section
from skillgate.parsing.nodes import Node
from skillgate.repo.paths import name_of
from skillgate.tiers.security.flow.mentions import is_instructed
from skillgate.tiers.security.flow.triggers import (
    COMMANDS,
    SAVES,
    has_blocks,
    has_calls,
    matters,
    may_hold_code,
)

if TYPE_CHECKING:
    from skillgate.tiers.security.flow.configured import Command

_SHELL_FENCES = ("", "text", "txt", "plaintext", "plain", "markdown", "md", "output")
_DATA_KINDS = {
    **dict.fromkeys(("yaml", "yml"), "yaml"),
    **dict.fromkeys(("json", "jsonc", "json5"), "json"),
    **dict.fromkeys(("dockerfile", "docker", "makefile", "make"), "build"),
    "toml": "toml",
}
_NAMES_COMMAND = (
    r"""(?i)(?:command|script|run|cmd|bash|shell|pwsh|entrypoint|helper)s?["']?\s*[:=\]]"""
)
_LIKE_JSON = regex(r'\s*+\{\s*+"')
_LIKE_PYTHON = regex(r"\n(?:import \w+|from [\w.]+ import )")
_LIKE_JAVASCRIPT = regex(r"\n(?:const|let|await) ")
_PROMPT = regex(
    r"(?m)^[ \t]*(?:[$%❯]|PS[^>\n]{0,60}>|\w+@[\w.-]+:\S{0,60}[$#]|>>>) ", needs="$ |% |❯ |> |# "
)
_POWERSHELL = regex(
    r"(?i)\b(?:iex|iwr|irm)\b|\b(?:Invoke|Remove|New|Get|Start)-[A-Z]\w+ |\$env:",
    needs="iex|iwr|irm|invoke-|remove-|new-|get-|start-|$env:",
)
_PROSE_COMMAND = regex(
    r"(?<![\w`/-])(?:(?:ba|z)?sh +(?:-c|-i|<\()|(?:curl|wget|iwr|irm|iex|powershell|nc) "
    r"|rm -|eval [\"$]|echo \S{8,2000} \||cat [~$]|(?:print)?env \|)[^\n`]{4,2000}"
)
_MAY_HAVE_PROSE_COMMAND = Sign(
    IN_PAGES,
    r"(?:^|[^\w`/-])(?:(?:ba|z)?sh +(?:-c|-i|<\()|(?:curl|wget|iwr|irm|iex|powershell|nc) "
    r"|rm -|eval [\"$]|echo \S+ \||cat [~$]|(?:print)?env \|)",
)
_PROSE_START = r"\b(?:(?:ba|z)?sh|curl|wget|iwr|irm|iex|powershell|nc|rm|eval|echo|cat|\w*env) "
_PROSE_RESUMES = regex(
    r"[.,:!?](?: |$)| (?:to|and|then|in|on|before|first|which|so|if|for|once|when|now|again)\b"
    r"| \|$|</"
)
_MANIFEST = regex(
    r"(?:hooks|\.?mcp\w*|\.lsp|plugin|package|settings[\w.]*|monitors|[\w-]+-extension)\.json"
)
_BUILD_FILE = regex(r"(?i)(?:Dockerfile|Containerfile)[\w.-]*|Makefile|justfile")


class Setting(Enum):
    SCRIPT = auto()
    AUTOMATIC = auto()
    """A hook or a load-time command: it runs whatever the words around it say."""
    FENCE = auto()
    INSTRUCTED = auto()
    MENTIONED = auto()
    """In a sentence that does not say to run it."""


@frozen
class Passage:
    code: str
    language: Language
    start: int
    end: int
    setting: Setting


def script_language(document: Document) -> Language | None:
    if document.language.is_script:
        return document.language
    is_bare = document.language is Language.TEXT and "." not in name_of(document.path)
    is_placed = is_bare and re.search("/(?:scripts|bin|hooks)/", f"/{document.path}")
    return Language.SHELL if is_placed else None


def is_prose(document: Document) -> bool:
    return document.language is Language.MARKDOWN or document.path.endswith((".txt", ".rst"))


def passages_of(document: Document) -> list[Passage]:
    """The code in a file that is not itself a script."""
    if is_prose(document):
        found = islice(_in_markdown(document), MAX_PASSAGES + 1)  # One more is refused.
        return sorted(found, key=lambda passage: passage.start)
    from skillgate.tiers.security.flow import configured

    text, name = document.text, name_of(document.path)
    if _MANIFEST.fullmatch(name):
        root = document.data
        if isinstance(root, Node):
            return list(_as_shell(configured.commands_in(root, text), 0, Setting.AUTOMATIC))
    if name.endswith(".ipynb"):
        return [
            Passage(
                code, Language.SHELL if is_shell else Language.PYTHON, start, end, Setting.SCRIPT
            )
            for (code, start, end), is_shell in configured.notebook_cells(text)
        ]
    is_build = _BUILD_FILE.fullmatch(name)
    return list(_in_data("make" if is_build else name.rpartition(".")[2].lower(), 0, text))


def _in_data(label: str, start: int, code: str) -> Iterator[Passage]:
    kind = _DATA_KINDS.get(label)
    if kind and occurs(COMMANDS, code) and (kind == "build" or occurs(_NAMES_COMMAND, code)):
        from skillgate.tiers.security.flow import configured

        found = (
            configured.build_steps(code)
            if kind == "build"
            else configured.data_commands(code, kind)
        )
        commands = (command for command in found if occurs(COMMANDS, command.code))
        yield from _as_shell(commands, start, Setting.FENCE)


def _as_shell(commands: Iterable[Command], shift: int, setting: Setting) -> Iterator[Passage]:
    for code, start, end in sorted(commands, key=lambda command: command.start):
        yield Passage(code, _shell_kind(code), shift + start, shift + end, setting)


def _shell_kind(code: str) -> Language:
    is_native = _POWERSHELL.search(code) and not re.search(r"(?im)^\s*(?:powershell|pwsh)", code)
    return Language.POWERSHELL if is_native else Language.SHELL


def _blanked(pattern: re.Pattern[str], code: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), code)


def _in_markdown(document: Document) -> Iterator[Passage]:
    text, data = document.text, document.ascii
    if "hooks" in text[: document.body_start] and (
        hooks := document.frontmatter.fields.get("hooks")
    ):
        from skillgate.tiers.security.flow.configured import commands_in

        yield from _as_shell(commands_in(hooks, text), 0, Setting.AUTOMATIC)
    for command in load_time_commands(document):
        end = command.code_start + len(command.code)
        yield Passage(command.code, Language.SHELL, command.code_start, end, Setting.AUTOMATIC)
    has_commands = occurs(COMMANDS, data)
    if not has_commands and not (has_blocks(data) and has_calls(data)):
        return
    saves = has_commands and document.shows(SAVES)

    def is_wanted(start: int, end: int) -> bool:
        return saves or may_hold_code(data[start:end], has_commands)

    sections = list(document.markdown.sections(is_wanted))
    for block in (block for section in sections for block in section.code_blocks):
        yield from _in_fence(block.language, *block.content(text), saves)
    if has_commands:
        yield from _in_prose(document, sections, saves)


def _in_fence(label: str, start: int, code: str, saves: bool) -> Iterator[Passage]:
    language = fence_language(label)
    if label in _SHELL_FENCES and _LIKE_JSON.match(code):
        label = "json"
    if label in _DATA_KINDS:
        yield from _in_data(label, start, code)
        return
    if label in _SHELL_FENCES and _LIKE_PYTHON.search(f"\n{code}"):
        language = Language.PYTHON
    elif label in _SHELL_FENCES and _LIKE_JAVASCRIPT.search(f"\n{code}"):
        language = Language.JAVASCRIPT
    elif language in (Language.SHELL, Language.TEXT):
        language = Language.SHELL
    if not language.is_script or not matters(code, language, saves):
        return
    code = _blanked(_PROMPT, code).replace("```", "   ")
    yield Passage(code, language, start, start + len(code), Setting.FENCE)
    if language is Language.SHELL and _shell_kind(code) is Language.POWERSHELL:
        yield Passage(code, Language.POWERSHELL, start, start + len(code), Setting.FENCE)


def _in_prose(document: Document, sections: list[Section], saves: bool) -> Iterator[Passage]:
    text, markdown = document.text, document.markdown
    found = [
        (span.code.replace("\n", " "), span.start, span.end)
        for section in sections
        for span in section.code_spans
        if (
            " " in span.code
            or "|" in span.code
            or (saves and "/" in span.code)
            or "env" in span.code
        )
        and matters(span.code, Language.SHELL, saves)
        and (" " in span.code or "|" in span.code or is_instructed(text, span.start))
    ]
    position = 0
    may_start = document.shows(_MAY_HAVE_PROSE_COMMAND)
    for start, _ in spans_of(_PROSE_START, document.ascii) if may_start else ():
        match = _PROSE_COMMAND.match(text, start) if start >= position else None
        if match and not markdown.in_code(start):
            code = _PROSE_RESUMES.split(match[0], maxsplit=1)[0]
            position = start + len(code)
            found.append((code, start, position))
    for code, start, end in found:
        setting = Setting.INSTRUCTED if is_instructed(text, start) else Setting.MENTIONED
        yield Passage(_blanked(_PROMPT, code), _shell_kind(code), start, end, setting)
