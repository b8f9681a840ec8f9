"""Which language a file or a fenced block is written in."""

import posixpath
import re
from enum import StrEnum


class Language(StrEnum):
    MARKDOWN = "markdown"
    PYTHON = "python"
    SHELL = "shell"
    JAVASCRIPT = "javascript"
    TYPESCRIPT = "typescript"
    TSX = "tsx"
    POWERSHELL = "powershell"
    OTHER_SCRIPT = "other-script"
    """A program in a language that skillgate has no parser for."""
    JSON = "json"
    YAML = "yaml"
    TEXT = "text"

    @property
    def is_script(self) -> bool:
        return self not in _NOT_SCRIPTS


_NOT_SCRIPTS = frozenset({Language.MARKDOWN, Language.JSON, Language.YAML, Language.TEXT})


def _table(**names: str) -> dict[str, Language]:
    return {name: Language[key] for key, words in names.items() for name in words.split()}


_EXTENSIONS = _table(
    MARKDOWN="md markdown mdx mdc",
    PYTHON="py pyw",
    SHELL="sh bash zsh ksh command",
    JAVASCRIPT="js mjs cjs jsx",
    TYPESCRIPT="ts mts cts",
    TSX="tsx",
    POWERSHELL="ps1 psm1",
    OTHER_SCRIPT="rb pl php lua r bat cmd fish vbs applescript go rs cs java kt swift groovy",
    JSON="json",
    YAML="yaml yml",
)
_INTERPRETERS = _table(
    PYTHON="python pypy uv uvx pipx",
    SHELL="sh bash zsh ksh dash ash",
    JAVASCRIPT="node nodejs zx",
    TYPESCRIPT="deno bun tsx ts-node npx",
    POWERSHELL="pwsh powershell",
)
_FENCE_NAMES = (
    _EXTENSIONS
    | _table(PYTHON="python python3", SHELL="shell console terminal shell-session shellscript")
    | _table(JAVASCRIPT="javascript node", TYPESCRIPT="typescript", POWERSHELL="powershell pwsh ps")
    | _table(OTHER_SCRIPT="ruby perl batch dos rust csharp kotlin")
)


def interpreter_of(text: str) -> str | None:
    """The program that a `#!` line names, without its folder or version; None with no such line."""
    if not text.startswith("#!") or text.startswith("#!["):
        return None
    for word in text[2:256].partition("\n")[0].split():
        name = posixpath.basename(word)
        if name != "env" and not word.startswith("-") and "=" not in word:
            return re.sub(r"[0-9.]+$", "", name)
    return ""


def language_of(path: str, text: str) -> Language:
    """A `#!` line outranks the extension, as it does when the file is run."""
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    named = _EXTENSIONS.get(suffix.lower(), Language.TEXT) if stem.strip(".") else Language.TEXT
    interpreter = interpreter_of(text)
    if interpreter is None or posixpath.basename(path).lower() == "skill.md":
        return named
    announced = _INTERPRETERS.get(interpreter)
    node_family = (Language.JAVASCRIPT, Language.TYPESCRIPT, Language.TSX)
    if named in node_family and announced in node_family:
        return named
    return announced or (named if named.is_script else Language.OTHER_SCRIPT)


def fence_names(language: Language) -> list[str]:
    return [name for name, named in _FENCE_NAMES.items() if named is language]


def fence_language(name: str) -> Language:
    return _FENCE_NAMES.get(name, Language.TEXT)
