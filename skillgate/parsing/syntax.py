"""Syntax trees of scripts: `ast` for Python, tree-sitter for shell, JavaScript and TypeScript."""

from __future__ import annotations

import warnings
from functools import cache
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

from skillgate.parsing.density import refuse_long_pipelines
from skillgate.parsing.languages import Language

if TYPE_CHECKING:
    import ast

    import tree_sitter

GRAMMARS = {
    Language.SHELL: ("tree_sitter_bash", "language"),
    Language.JAVASCRIPT: ("tree_sitter_javascript", "language"),
    Language.TYPESCRIPT: ("tree_sitter_typescript", "language_typescript"),
    Language.TSX: ("tree_sitter_typescript", "language_tsx"),
}


def parse_python(code: str) -> ast.Module | SyntaxError:
    """The tree, or the reason that there is none. Its columns count UTF-8 bytes."""
    import ast

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(code)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "it is nested too deeply")


def parse_script(code: str, language: Language) -> tree_sitter.Tree:
    """A tree for any text, with error nodes where it is not valid. It counts UTF-8 bytes."""
    if language is Language.SHELL:
        refuse_long_pipelines(code)
    return _parser(language).parse(code.encode())


@cache
def _parser(language: Language) -> tree_sitter.Parser:
    import tree_sitter

    module, function = GRAMMARS[language]
    return tree_sitter.Parser(tree_sitter.Language(getattr(_grammar(module), function)()))


def _grammar(package: str) -> ModuleType:
    """Its compiled part alone, since the package imports much that only its queries need."""
    spec = find_spec(package)
    part = spec and PathFinder.find_spec(f"{package}._binding", spec.submodule_search_locations)
    if not (part and isinstance(part.loader, ExtensionFileLoader)):
        return import_module(package)
    module = module_from_spec(part)
    part.loader.exec_module(module)
    return module
