"""Where a page's links point, where that is written, and which anchors a page offers."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import IN_PAGES, Sign, occurs
from skillgate.parsing.markdown_parts import Section

_ELSEWHERE = regex(r"[A-Za-z][\w+.-]*:|//|~|www\.")
_COMMENT_OR_TAG = regex(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w-]*+)\s[^<>]*+", re.DOTALL)
_ATTRIBUTE = regex(r"""\s(href|src|id|name)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"']++)""", re.I)
_DEFINITION = regex(r"^[ \t>]*+\[([^\[\]\n]++)\]:\s*+<?", re.MULTILINE)
_DESTINATION = regex(r"<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))++)")
_LOCAL_LINK = regex(r"\][(:](?! ?https?:)")
# Any space may stand around the sign, and each one outside ASCII reads as `?`.
_LINKING_ATTRIBUTE = Sign(IN_PAGES, r"(?i)(?:href|src)[\x00-\x20?]*=")
_SPACED = regex(r"\]\(([\w./-][\w ./-]{1,200}\.[a-z]{2,4}(?:#[\w-]++)?)\)")
_NOT_IN_SLUG = regex(r"[^\w -]")
_EXPLICIT_ID = regex(r"\{:? ?#([\w:.-]++) ?\}")


@frozen
class Destination:
    """A link to a file or an anchor of this repository."""

    target: str
    span: tuple[int, int]
    """What to point at: the link, or the definition of a reference link."""
    written: tuple[int, int] | None
    """The target itself in the text."""
    has_bare_space: bool = False
    """Written like a link, but the space in its target makes it plain text."""

    @cached_property
    def path(self) -> str:
        return unquote(self.target.partition("#")[0].partition("?")[0])

    @property
    def fragment(self) -> str:
        return unquote(self.target.partition("#")[2])


def destinations(page: Document) -> Iterator[Destination]:
    text = page.text
    if not _may_link(page, 0, len(text)):
        return
    definitions: dict[str, re.Match[str]] | None = None
    labels = set()
    sections = list(page.markdown.sections(lambda start, end: _may_link(page, start, end)))
    for link in (link for section in sections for link in section.links):
        label = _folded(link.label)
        if not link.target or _ELSEWHERE.match(link.target) or label in labels:
            continue
        span = (link.start, link.end)
        if label:
            labels.add(label)
            definitions = _definitions(page) if definitions is None else definitions
            found = definitions.get(label)
            written = _written(text, found.end() - found[0].endswith("<")) if found else None
            span = (found.start(1) - 1, written[1]) if found and written else span
        else:
            opening = text.rfind("](", *span)
            written = _written(text, opening + 2) if opening >= 0 else None
        # The parser takes the backslash of `..\x` for an escape; the author meant a separator.
        raw = text[written[0] : written[1]] if written else ""
        yield Destination(raw if re.search(r"\\[.A-Za-z]", raw) else link.target, span, written)
    for spaced in _SPACED.finditer(text, page.body_start):
        start = spaced.start()
        if " " in spaced[1] and not (page.markdown.in_code(start) or in_comment(page, start)):
            yield Destination(spaced[1], spaced.span(1), spaced.span(1), has_bare_space=True)
    for name, start, end in _attributes(page, sections):
        target = _unescaped(text[start:end]).strip()
        if name in ("href", "src") and target and not _ELSEWHERE.match(target):
            yield Destination(target, (start, end), (start, end))


def _unescaped(text: str) -> str:
    if "&" not in text:
        return text
    import html

    return html.unescape(text)


def _may_link(page: Document, start: int, end: int) -> bool:
    """False for the many stretches that link only to the web, which then need no parsing."""
    if _LOCAL_LINK.search(page.text, start, end):
        return True
    return page.shows(_LINKING_ATTRIBUTE) and occurs(
        _LINKING_ATTRIBUTE.pattern, page.ascii[start:end]
    )


def in_comment(page: Document, offset: int) -> bool:
    html = page.markdown.section_at(offset).html_before(offset)
    return html is not None and offset < html.end and page.text.startswith("<!--", html.start)


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())


def _definitions(page: Document) -> dict[str, re.Match[str]]:
    found = [m for m in _DEFINITION.finditer(page.text) if not page.markdown.in_code(m.start(1))]
    return {_folded(match[1]): match for match in reversed(found)}


def _written(text: str, start: int) -> tuple[int, int] | None:
    while text[start : start + 1].isspace():
        start += 1
    found = _DESTINATION.match(text, start)
    return found.span(found.lastindex or 0) if found else None


def _attributes(page: Document, sections: Iterable[Section]) -> Iterator[tuple[str, int, int]]:
    for span in (span for section in sections for span in section.html):
        for tag in _COMMENT_OR_TAG.finditer(page.text, span.start, span.end):
            for found in _ATTRIBUTE.finditer(page.text, *tag.span()) if tag[1] else ():
                quote = found[2][0] in "\"'"
                yield found[1].lower(), found.start(2) + quote, found.end(2) - quote


def slug(title: str) -> str:
    """GitHub's anchor for a heading."""
    kept = _NOT_IN_SLUG.sub(lambda found: found[0] * _is_mark(found[0]), title.lower())
    return kept.replace(" ", "-")


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _anchors_of(page: Document) -> set[str]:
    """In lower case, since GitHub finds an anchor in any case."""
    found = {
        page.text[start:end].lower()
        for name, start, end in _attributes(page, page.markdown.sections())
        if name in ("id", "name")
    }
    seen: Counter[str] = Counter()
    for heading in page.markdown.headings:
        found.update(name.lower() for name in _EXPLICIT_ID.findall(heading.title))
        base = slug(heading.title)
        found.add(f"{base}-{seen[base]}" if seen[base] else base)
        seen[base] += 1
    # The selector after an emoji is invisible, and authors leave it out.
    return found | {anchor.replace("\ufe0f", "") for anchor in found}


class Anchors:
    """A page's anchors, and the one that a wrong anchor stands for."""

    def __init__(self, page: Document) -> None:
        self._page = page
        self._plain = set(map(slug, page.markdown.most_titles()))

    def __contains__(self, name: str) -> bool:
        return name in self._plain or name in self._names

    @cached_property
    def _names(self) -> set[str]:
        return _anchors_of(self._page)

    def respelt(self, wanted: str) -> str | None:
        """The only one that differs in nothing but punctuation or the section's number."""
        alike = self._by_letters.get(_letters(wanted), [])
        return alike[0] if len(alike) == 1 else None

    def extended(self, wanted: str) -> str | None:
        """The only one that starts with these words."""
        index = bisect_right(self._visible, f"{wanted}-")
        longer = [one for one in self._visible[index : index + 2] if one.startswith(f"{wanted}-")]
        return longer[0] if len(longer) == 1 else None

    @cached_property
    def _visible(self) -> list[str]:
        return sorted(name for name in self._names if "\ufe0f" not in name)

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._visible:
            found.setdefault(_letters(name), []).append(name)
        return found


def _letters(anchor: str) -> str:
    return re.sub(r"[\W_]", "", anchor).lstrip("0123456789") or anchor
