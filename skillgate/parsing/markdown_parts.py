"""The parts of a Markdown body that rules ask about, as CommonMark with GitHub's tables sees them.

Every offset is an index into the file's text.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import pyromark

from skillgate.model.cached import cached_property

_Offsets = Callable[[int], int]

_LONGEST_TITLE = 2000
# ASCII, the later bytes of a character, and its first.
_PLAIN_OR_NOT = b"a" * 0x80 + b"-" * 0x40 + b"+" * 0x40
_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
)


class Span:
    __slots__ = ("end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end


class Link(Span):
    """An inline or reference link, an autolink or an image."""

    __slots__ = ("label", "target")

    def __init__(self, start: int, end: int, target: str, label: str) -> None:
        self.start, self.end, self.target = start, end, target
        self.label = label
        """The definition's label, for a reference link."""


class Heading(Span):
    __slots__ = ("level", "title")

    def __init__(self, start: int, end: int, level: int) -> None:
        self.start, self.end, self.level, self.title = start, end, level, ""


class CodeSpan(Span):
    __slots__ = ("code",)

    def __init__(self, start: int, end: int, code: str) -> None:
        self.start, self.end, self.code = start, end, code


class CodeBlock(Span):
    __slots__ = ("info", "pieces")

    def __init__(self, start: int, end: int, info: str | None) -> None:
        self.start, self.end = start, end
        self.info = info
        """What follows the opening fence; None for an indented block."""
        self.pieces: list[Span] = []
        """Its content. Inside a list or a quotation each line is a piece, without its prefix."""

    @property
    def language(self) -> str:
        words = (self.info or "").replace(",", " ").strip("{}. ").split()
        return words[0].lower() if words else ""

    def content(self, text: str) -> tuple[int, str]:
        """Where the code starts and the code, with prefixes blanked so that offsets still hold."""
        if not self.pieces:
            return self.end, ""
        parts, position = [], self.pieces[0].start
        for piece in self.pieces:
            gap = text[position : piece.start]
            parts += [gap.replace(">", " "), text[piece.start : piece.end]]
            position = piece.end
        return self.pieces[0].start, "".join(parts)


class Section:
    """`text[start:end]`, parsed."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.links: list[Link] = []
        self.headings: list[Heading] = []
        self.code_spans: list[CodeSpan] = []
        self.code_blocks: list[CodeBlock] = []
        self.html: list[Span] = []
        """HTML blocks, inline tags and comments."""
        body = text[start:end]
        events = pyromark.events_with_range(body, options=_OPTIONS)
        _collect(self, events, _in_characters(body, start))
        for span in self.code_spans:
            if text[span.end - 1] != "`":  # The parser adds a heading's last blanks to its span.
                span.end = text.rindex("`", span.start, span.end) + 1

    def code_at(self, offset: int) -> CodeSpan | CodeBlock | None:
        code, starts = self._code
        index = bisect_right(starts, offset) - 1
        return code[index] if index >= 0 and offset < code[index].end else None

    def html_before(self, offset: int) -> Span | None:
        """The last that starts at or before the offset."""
        index = bisect_right(self.html, offset, key=lambda span: span.start) - 1
        return self.html[index] if index >= 0 else None

    @cached_property
    def _code(self) -> tuple[list[CodeSpan | CodeBlock], list[int]]:
        code: list[CodeSpan | CodeBlock] = [*self.code_spans, *self.code_blocks]
        code.sort(key=lambda span: span.start)
        return code, [span.start for span in code]


def _collect(found: Section, events: Any, at: _Offsets) -> None:
    heading: Heading | None = None
    block: CodeBlock | None = None
    for event, where in events:
        if "Text" in event:
            if block:
                block.pieces.append(Span(at(where["start"]), at(where["end"])))
            elif heading and len(heading.title) < _LONGEST_TITLE:
                heading.title += event["Text"]
        elif "End" in event:
            block = None
            if heading and "Heading" in event["End"]:
                heading = None
        elif "Start" in event:
            if (tag := event["Start"]).__class__ is not str:
                opened = _open(found, tag, at(where["start"]), at(where["end"]))
                block = opened if isinstance(opened, CodeBlock) else None
                heading = opened if isinstance(opened, Heading) else heading
            elif tag == "HtmlBlock":
                found.html.append(Span(at(where["start"]), at(where["end"])))
        elif event.__class__ is not str:
            _add_inline(found, event, at(where["start"]), at(where["end"]), heading)


def _open(found: Section, tag: Any, start: int, end: int) -> Span | None:
    if "CodeBlock" in tag:
        kind = tag["CodeBlock"]
        found.code_blocks.append(
            CodeBlock(start, end, None if kind == "Indented" else kind["Fenced"])
        )
        return found.code_blocks[-1]
    if "Heading" in tag:
        found.headings.append(Heading(start, end, int(tag["Heading"]["level"][1])))
        return found.headings[-1]
    link = tag.get("Link") or tag.get("Image")
    if link and link["link_type"] != "Email":
        found.links.append(Link(start, end, link["dest_url"], link["id"]))
    return None


def _add_inline(found: Section, event: Any, start: int, end: int, heading: Heading | None) -> None:
    if "Code" in event:
        found.code_spans.append(CodeSpan(start, end, event["Code"]))
        if heading and len(heading.title) < _LONGEST_TITLE:
            heading.title += event["Code"]
    elif "InlineHtml" in event:
        found.html.append(Span(start, end))


def _in_characters(body: str, shift: int) -> _Offsets:
    """From the parser's offsets, which count UTF-8 bytes from the body's start."""
    if body.isascii():
        return shift.__add__
    # Markdown's signs are ASCII, so no span starts or ends inside a run of other characters.
    plain = body.encode().translate(_PLAIN_OR_NOT)
    ends, shifts, end = [], [shift], 0
    while (start := plain.find(b"+", end)) >= 0:
        end = plain.find(b"a", start) % (len(plain) + 1)
        ends.append(end)
        shifts.append(shifts[-1] - plain.count(b"-", start, end))
    return lambda offset: offset + shifts[bisect_right(ends, offset)]
