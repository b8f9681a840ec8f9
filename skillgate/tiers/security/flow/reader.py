"""Hands code to the reader of its language."""

from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from skillgate.model.regex import regex
from skillgate.parsing.languages import Language
from skillgate.parsing.syntax import GRAMMARS, parse_python, parse_script
from skillgate.tiers.security.flow.shell import Shell
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.values import NOTHING, Value

T = TypeVar("T")

# `<your-token>` would be read as two redirections.
_PLACEHOLDER = regex(r"(?<!<)<[A-Za-z][\w .|/:-]{0,60}(?<! )>", needs="<")
_PIPED_COMMAND = regex(r"(?:sudo )?(?:curl|wget|rm|(?:ba)?sh|eval|echo .{0,2000}base64) ")


class _Reader(Protocol):
    """Python's and JavaScript's are imported on first use: most skills show only shell."""

    trace: Trace

    def call_the_rest(self) -> None: ...


def read_code(trace: Trace, code: str, language: Language, given: Value) -> Value:
    try:
        if language is Language.SHELL:
            return _read_shell(trace, code, given)
        if language in GRAMMARS:
            from skillgate.tiers.security.flow.javascript import JavaScript

            is_whole = trace.is_whole(code)
            tree = trace.document.syntax_tree if is_whole else parse_script(code, language)
            reader = JavaScript(trace, code, given)
            _read(reader, is_whole, lambda: reader.value(tree.root_node))
            return NOTHING
        if language is Language.PYTHON and _read_python(trace, code, given):
            return NOTHING
    except RecursionError:
        pass  # Code that is nested too deeply to follow is still read by its lines.
    _read_lines(trace, code)
    return NOTHING


def finish(trace: Trace) -> None:
    """Follow the functions of a whole script that no file has called."""
    if trace.module:
        with trace.resumed(trace):
            try:
                cast("_Reader", trace.module).call_the_rest()
            except RecursionError:
                _read_lines(trace, trace.text)


def _read(reader: _Reader, is_whole: bool, run: Callable[[], T]) -> T:
    if is_whole:
        reader.trace.module = reader
    result = run()
    if not is_whole:
        reader.call_the_rest()
    return result


def _read_lines(trace: Trace, code: str) -> None:
    from skillgate.tiers.security.flow.lines import Lines

    Lines(trace).program(code)


def _read_shell(trace: Trace, code: str, given: Value) -> Value:
    is_whole = trace.is_whole(code)
    code = _PLACEHOLDER.sub(lambda found: "$" + "_" * (len(found[0]) - 1), code)
    root = parse_script(code + "\n", Language.SHELL).root_node
    reader = Shell(trace, code, given)
    output = _read(reader, is_whole, lambda: reader.program(root))
    if root.has_error and "\n" in code.strip():
        from skillgate.tiers.security.flow.lines import statements

        # One unclosed quote can swallow every command after it.
        for start, text in statements(code):
            if _PIPED_COMMAND.match(text):
                trace.at(start, start + len(text))
                trace.follow(
                    text.replace("\n", " ").replace("\\ ", "  "), Language.SHELL, *trace.span
                )
    return output


def _read_python(trace: Trace, code: str, given: Value) -> bool:
    from skillgate.tiers.security.flow.python import Python

    is_whole, header = trace.is_whole(code), ""
    module = trace.document.python if is_whole else parse_python(code)
    is_indented = code.lstrip("\n").startswith((" ", "\t"))
    if is_indented and isinstance(module, SyntaxError):
        # An indented snippet parses as the body of a block, and its offsets move by the header.
        header = "if 1:\n"
        module = parse_python(header + code)
    if isinstance(module, SyntaxError):
        return False
    reader, body = Python(trace, header + code, given), module.body
    if header:
        within = reader.offset
        reader.offset = lambda offset: within(offset) - len(header)
    _read(reader, is_whole, lambda: reader.block(body))
    return True
