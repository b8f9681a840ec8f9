"""What a script imports."""

import re
from collections.abc import Iterator

from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import IN_FILES, Sign

NODE_LANGUAGES = (Language.JAVASCRIPT, Language.TYPESCRIPT, Language.TSX)
_PYTHON_IMPORT = Sign(IN_FILES, r"\bimport[\s\\(*]")
_NODE_IMPORT = regex(
    r"""\b(?:from ?|import ?\(?|require\()(["'])([\w@./:~#-]{1,200})\1""", re.ASCII
)
_PLAIN_IMPORT = regex(
    r"\s*+(?:import ([\w.]++)(?: as \w++)?\s*+(?:#.*)?|from ([\w.]++) import .*)", re.ASCII
)
_MAY_START_IMPORT = regex(r"(?:^|[;:])\s*+(?:import|from)\b")


@frozen
class Import:
    module: str
    """As written: `a.b`, `.sibling`, `./file.js` or `@scope/name`."""
    line: int
    optional: bool = False
    """The script copes without it."""
    names: tuple[str, ...] = ()


def imports_of(script: Document) -> list[Import]:
    if script.language is Language.PYTHON:
        if not script.shows(_PYTHON_IMPORT):
            return []
        from skillgate.tiers.structure.content.python_imports import python_imports

        return [Import(*found) for found in python_imports(script)]
    return list(_node_imports(script)) if script.language in NODE_LANGUAGES else []


def plain_imports(script: Document) -> list[Import] | None:
    """Every module that a Python script imports, without a parse, and any that a string seems to.

    An indented one may be optional. None if a statement may be in any but the two usual forms.
    """
    if "\r" in script.text:
        return None
    found, previous = [], ""
    for number, line in enumerate(script.lines, 1):
        if "import" in line:
            plain = _PLAIN_IMPORT.fullmatch(line) if line.count("import") == 1 else None
            if previous.endswith("\\") or (not plain and _MAY_START_IMPORT.search(line)):
                return None
            if plain:
                found.append(Import(plain[1] or plain[2], number, optional=line[0].isspace()))
        previous = line
    return found


def _node_imports(script: Document) -> Iterator[Import]:
    """The pattern finds candidates; the syntax tree drops those in comments and strings."""
    position = byte = 0
    for found in _NODE_IMPORT.finditer(script.text):
        byte += len(script.text[position : found.start()].encode())
        position = found.start()
        node = script.syntax_tree.root_node.descendant_for_byte_range(byte, byte + 1)
        if node is None or node.type not in ("from", "import", "identifier"):
            continue
        kinds: list[str] = []
        while node and len(kinds) < 12:
            kinds.append(node.type)
            node = node.parent
        line = script.line_of(position)
        is_type = script.lines[line - 1][:40].lstrip().startswith("import type")
        yield Import(found[2], line, is_type or "try_statement" in kinds)
