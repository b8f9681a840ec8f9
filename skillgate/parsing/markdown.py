"""A Markdown body, of which only the sections that a rule asks about are parsed."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from skillgate.model.cached import cached_property
from skillgate.parsing.markdown_cuts import cuts_in
from skillgate.parsing.markdown_parts import CodeBlock, CodeSpan, Heading, Link, Section

# Shorter sections would cost more to keep apart than to parse.
_SHORTEST_SECTION = 400


class Markdown:
    """Every offset is an index into the file's text."""

    def __init__(self, text: str, start: int = 0, shortest: int = _SHORTEST_SECTION) -> None:
        # A lone CR ends a line in CommonMark but not for git, and must not shift what is code.
        self._text = text.replace("\r", " ")
        self._cuts = cuts_in(self._text, start)
        self._bounds = [start]
        for cut in self._cuts:
            if cut - self._bounds[-1] >= shortest:
                self._bounds.append(cut)
        self._bounds.append(len(text))
        self._parsed: dict[int, Section] = {}

    def sections(self, is_wanted: Callable[[int, int], object] | None = None) -> Iterator[Section]:
        """In order. `is_wanted` is given the start and the end of each."""
        for index, (start, end) in enumerate(pairwise(self._bounds)):
            if is_wanted is None or is_wanted(start, end):
                yield self._section(index)

    def section_at(self, offset: int) -> Section:
        return self._section(bisect_right(self._bounds, offset, 1, len(self._bounds) - 1) - 1)

    def in_code(self, offset: int) -> bool:
        return self.code_at(offset) is not None

    def code_at(self, offset: int) -> CodeSpan | CodeBlock | None:
        return self.section_at(offset).code_at(offset)

    def heading_before(self, offset: int) -> Heading | None:
        headings = self.section_at(offset).headings
        index = bisect_right(headings, offset, key=lambda heading: heading.start) - 1
        return headings[index] if index >= 0 else None

    def most_titles(self) -> list[str]:
        """Those of the headings that can be found without parsing what stands between them."""
        text = self._text
        lines = "".join(text[cut : text.find("\n", cut) + 1] for cut in self._cuts)
        return [heading.title for heading in Section(lines, 0, len(lines)).headings]

    @cached_property
    def links(self) -> list[Link]:
        return [link for section in self.sections() for link in section.links]

    @cached_property
    def headings(self) -> list[Heading]:
        return [heading for section in self.sections() for heading in section.headings]

    @cached_property
    def code_blocks(self) -> list[CodeBlock]:
        return [block for section in self.sections() for block in section.code_blocks]

    def _section(self, index: int) -> Section:
        if index not in self._parsed:
            self._parsed[index] = Section(self._text, *self._bounds[index : index + 2])
        return self._parsed[index]
