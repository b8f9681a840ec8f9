"""The import statements of a Python script."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator

from skillgate.parsing.document import Document


def python_imports(script: Document) -> Iterator[tuple[str, int, bool, tuple[str, ...]]]:
    """The fields of each `Import`."""
    tree = script.python
    if isinstance(tree, SyntaxError):
        return
    # Python also ends a line at a lone CR.
    lines = script.text.replace("\r", "\n").split("\n")
    wanted = [number for number, line in enumerate(lines, 1) if "import" in line]

    def may_import(node: ast.AST) -> bool:
        index = bisect_left(wanted, getattr(node, "lineno", 0))
        return index < len(wanted) and wanted[index] <= getattr(node, "end_lineno", len(lines))

    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    while pending:
        node, optional = pending.pop()
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno, optional, ()) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = tuple(alias.name for alias in node.names)
            yield "." * node.level + (node.module or ""), node.lineno, optional, names
        elif may_import(node):
            optional = optional or _is_guard(node)
            for part in ("finalbody", "orelse", "handlers", "cases", "body"):
                pending += ((inner, optional) for inner in reversed(getattr(node, part, ())))


def _is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return bool(re.search("TYPE_CHECKING|version_info", _names(node.test)))
    return isinstance(node, ast.Try) and any(
        handler.type is None or re.search("Import|ModuleNotFound|Exception", _names(handler.type))
        for handler in node.handlers
    )


def _names(node: ast.AST) -> str:
    return " ".join(getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(node))
