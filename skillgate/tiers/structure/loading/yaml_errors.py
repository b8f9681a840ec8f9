"""Why YAML does not parse, in its author's terms. A parser often notices only a line later."""

import re
from collections.abc import Iterator
from itertools import islice

from skillgate.model.edit import Repair
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import ParseError
from skillgate.tiers.structure.loading.faults import rewrite

_MAX_VALUES = 200
_KEYED = regex(r"( *+(?:- ++)?)([\w.-]++):[ \t]++(?=[^\s#])")
_QUOTE_IT = "Put the whole value in straight double quotes."
_CLOSE_IT = "Balance its brackets or, if it is text, put it in double quotes."
_LINE_SLIPS = (
    (r"^ *+\t", "A tab indents this line, and YAML allows only spaces.", "Indent with spaces."),
    (r"^```", "A Markdown code fence is not YAML.", "Remove the fence lines."),
    (r"^(?:<{7}|={7}|>{7})", "A merge conflict is left here.", "Resolve the conflict."),
    (
        r"^ *+(?:[\w-]++:)?[\u00a0\u2000-\u200b\u202f\u3000]",
        "This line has a character that looks like a space but is not one.",
        "Type an ordinary space there.",
    ),
    (r"^[\w-]++\uff1a", "A full-width colon follows this key.", "Type `:` and a space instead."),
    (r"^[\w-]++:(?!//)\S", "No space follows this key's colon.", "Add a space after the colon."),
    (r"^[\w-]++ *+=", "This line uses `=` where YAML needs a colon.", "Write `key: value`."),
)


@frozen
class Slip:
    span: tuple[int, int]
    message: str
    remedy: str
    key: str
    repair: Repair | None = None
    is_plain_value: bool = False
    """An unquoted value on one line, which some harnesses quote for themselves."""


def explain(document: Document, error: ParseError, start: int, end: int) -> list[Slip]:
    """Each slip in `document.text[start:end]`, which failed with `error`."""
    text = document.text
    first_line_end = text.find("\n", error.offset, end)
    seen = end if first_line_end < 0 else first_line_end
    values = list(islice(_values(text, start, end), _MAX_VALUES))
    slips = [slip for key, span in values if (slip := _value_slip(document, key, span))]
    if slips and slips[0].span[0] <= seen:
        return slips
    for pattern, message, remedy in _LINE_SLIPS:
        for found in re.compile(pattern, re.MULTILINE).finditer(text, start, seen):
            if not any(low <= found.start() < high for _, (low, high) in values):
                return [Slip(found.span(), message, remedy, message)]
    span = (error.offset, error.offset + 1)
    line = document.lines[document.line_of(error.offset) - 1]
    if "simple key" in error.problem and not line.startswith(" "):
        message = "This line is neither `key: value` nor indented under one."
        remedy = "Indent a value's further lines, or close the frontmatter above it with `---`."
        return [Slip(span, message, remedy, message)]
    if error.problem.startswith("it is "):
        return [Slip(span, f"The YAML cannot be used: {error.problem}.", "", error.problem)]
    message = f"The YAML is not valid here: {error.problem}."
    return [Slip(span, message, "Check this line's indentation and quotes.", error.problem)]


def _values(text: str, start: int, end: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each value that starts on its key's line, with the deeper lines that continue it."""
    key, span, indent = "", (0, 0), 0
    for line in text[start:end].split("\n"):
        stop = start + len(line.rstrip())
        is_deeper = line.strip() and len(line) - len(line.lstrip(" ")) > indent
        if key and (is_deeper or line.rstrip(" ") in ("]", "}")):
            span = (span[0], stop)
        elif line.strip():
            if key:
                yield key, span
            key = ""
            if found := _KEYED.match(line):
                key, span, indent = found[2], (start + found.end(), stop), len(found[1])
        start += len(line) + 1
    if key:
        yield key, span


def _value_slip(document: Document, key: str, span: tuple[int, int]) -> Slip | None:
    from skillgate.parsing.yaml_nodes import parse_yaml

    raw, name = document.text[slice(*span)], quoted(key)
    try:
        parse_yaml(f"key: {raw}\n")
    except ParseError as error:
        if "is not allowed" in error.problem or "more than" in error.problem:
            return None
    else:
        return None
    if re.match(r"&\w+\s|\*\w+$|[|>][-+0-9]{0,2} *+\n", raw):
        return None
    rest = raw.split("\n")[1:]
    if rest and all(re.match(r" ++[a-z][\w-]*+:(?: |$)", line) for line in rest):
        offset = span[0] + len(raw) - len(raw.partition("\n")[2].lstrip())
        message = f"This line is indented under {name}, which already has a value."
        remedy = f"If it is a key, line it up with {name}. If it is text, quote the whole value."
        return Slip((offset, offset + 1), message, remedy, key)
    problem, value = _diagnose(raw)
    repair = None
    if value is not None and "\n\n" not in value:
        folded = " ".join(line.strip() for line in value.split("\n"))
        is_sure = value == raw and " #" not in raw
        repair = rewrite(document, span, as_yaml_string(folded), f"Quote {name}", safe=is_sure)
    is_quoted = raw[0] in "\"'"
    remedy = "Quote the whole value once, and escape quotes and backslashes inside it."
    return Slip(
        span,
        f"The value of {name} {problem}.",
        remedy if is_quoted else _CLOSE_IT if raw[0] in "[{" and value is None else _QUOTE_IT,
        key,
        repair,
        is_plain_value=not rest and raw[0] not in "\"'*&!%|>",
    )


def _diagnose(raw: str) -> tuple[str, str | None]:
    """What is wrong with a value, and the text that was meant if that can be told."""
    first = raw[0]
    if first in "\"'":
        if first not in raw[1:]:
            return "opens a quote that is never closed", None
        if not raw.endswith(first):
            return "starts with a quoted phrase, so YAML expects it to end there", raw
        inner = "its own kind of quote" if first in raw[1:-1] else "a backslash"
        return f"has {inner} inside its quotes, unescaped", raw[1:-1]
    if first in "\u201c\u2018" and raw[-1] in "\u201d\u2019":
        return "is in curly quotes, which YAML does not take for quotes", raw[1:-1]
    if first in "[{":
        kind, closer = ("list", "]") if first == "[" else ("mapping", "}")
        is_data = raw.count(first) > raw.count(closer) or (
            raw.endswith(closer) and raw.count(first) == 1
        )
        return f"starts with `{first}`, so YAML reads a broken {kind}", None if is_data else raw
    if first in "|>":
        return f"has text on the same line as its `{first}`", None
    if first in "@`*&!%,]}" or raw.startswith(("- ", "? ")):
        sign = "a backtick" if first == "`" else f"`{first}`"
        return f"starts with {sign}, which YAML reserves", raw
    if re.search(r":(?:\s|$)", raw):
        return "has an unquoted colon, which YAML takes for the end of another key", raw
    return "cannot be read without quotes", raw


def as_yaml_string(text: str) -> str:
    if '"' in text and "'" not in text:
        return f"'{text}'"
    import json

    return json.dumps(text, ensure_ascii=False)
