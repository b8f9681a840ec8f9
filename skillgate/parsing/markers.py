"""Suppression comments: `skillgate: allow RULE -- reason`, and the older `skillscan:allow`."""

import re
from collections.abc import Iterator

from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import IN_FILES, Sign

_MARKER = regex(r"skillgate: ?allow\b(?P<rest>.*)|skillscan:allow\b(?P<legacy>.*)")
MARKER_SIGN = Sign(IN_FILES, "skillgate: ?allow|skillscan:allow")
_RULE = r"[A-Za-z][\w]*(?:-\w+)*"
_RULES = regex(rf"[ \t:=(\[]*({_RULE}(?:[ \t]*,[ \t]*{_RULE})*)")
_PUNCTUATION = " \t-:=()[]\u2013\u2014"
_COMMENT_SIGNS = " \t#/*<!->;{"


@frozen
class Marker:
    start: int
    end: int
    rules: tuple[str, ...] | None
    """None for `skillscan:allow`, which covers every security rule."""
    reason: str
    first_line: int
    last_line: int
    """The lines that it covers."""


def find_markers(document: Document) -> Iterator[Marker]:
    """A comment alone on its line covers the next line, or the code block that starts there."""
    text = document.text
    if "skillgate:" not in text and "skillscan:allow" not in text:
        return
    for found in _MARKER.finditer(text):
        line = document.line_of(found.start())
        words = re.split(r"-->|\*/", found["rest"] or found["legacy"] or "", maxsplit=1)[0]
        if found["rest"] is None:
            reason = words.strip(_PUNCTUATION) or "skillscan:allow"
            yield Marker(*found.span(), None, reason, line, line)
        elif not _is_quoted_example(document, found.start()):
            named = _RULES.match(words)
            rules = tuple(name.strip() for name in named[1].split(",")) if named else ()
            reason = words[named.end() if named else 0 :].strip(_PUNCTUATION)
            is_alone = not text[document.offset_of(line) : found.start()].strip(_COMMENT_SIGNS)
            last = _end_of_what_follows(document, line) if is_alone else line
            yield Marker(*found.span(), rules, reason, line, last)


def without_marker(line: str) -> str:
    found = _MARKER.search(line)
    return line[: found.start()].rstrip(_COMMENT_SIGNS) if found else line


def _is_quoted_example(document: Document, offset: int) -> bool:
    if document.language is not Language.MARKDOWN:
        return False
    from skillgate.parsing.markdown_parts import CodeSpan

    return isinstance(document.markdown.code_at(offset), CodeSpan)


def _end_of_what_follows(document: Document, line: int) -> int:
    lines = document.lines
    following = next((n for n in range(line, len(lines)) if lines[n].strip()), line - 1) + 1
    text = lines[following - 1]
    if document.language is Language.MARKDOWN and text.lstrip().startswith(("```", "~~~")):
        fence = document.offset_of(following, len(text) - len(text.lstrip()) + 1)
        block = document.markdown.code_at(fence)
        if block and block.start == fence:
            return document.line_of(block.end - 1)
    return following
