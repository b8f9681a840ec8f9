"""The YAML block that opens a Markdown file, read leniently: rules judge how it was written."""

import re

from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.nodes import Node, ParseError

_OPENING = regex(r"\s*?^---[ \t]*(?:\n|\Z)", re.MULTILINE)
_CLOSING = regex(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)


@frozen
class Fences:
    """The offsets of the two `---` lines, each with its trailing blanks and line end."""

    opening: tuple[int, int]
    closing: tuple[int, int] | None


@frozen
class Frontmatter:
    fences: Fences | None
    """None when the file does not start, after blank lines, with `---`."""
    root: Node | None = None
    """None when the block is absent, unclosed or not valid YAML."""
    error: ParseError | None = None

    @cached_property
    def fields(self) -> dict[str, Node]:
        return self.root.fields if self.root else {}

    def string(self, key: str) -> str:
        """A top-level string, or "" when it is absent or of another type."""
        node = self.fields.get(key)
        return (node.string or "") if node else ""


def find_fences(text: str) -> Fences | None:
    opening = _OPENING.match(text)
    if not opening:
        return None
    closing = _CLOSING.search(text, opening.end())
    return Fences((text.index("---"), opening.end()), closing.span() if closing else None)


def body_start(text: str) -> int:
    fences = find_fences(text)
    return fences.closing[1] if fences and fences.closing else 0


def parse_frontmatter(text: str) -> Frontmatter:
    from skillgate.parsing.yaml_nodes import parse_yaml

    fences = find_fences(text)
    if fences is None or fences.closing is None:
        return Frontmatter(fences)
    try:
        return Frontmatter(fences, parse_yaml(text, fences.opening[1], fences.closing[0]))
    except ParseError as error:
        return Frontmatter(fences, error=error)
