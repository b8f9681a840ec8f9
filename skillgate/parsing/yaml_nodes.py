"""YAML as nodes.

Most frontmatter is a few `key: value` lines, and importing PyYAML takes longer than checking them.
So that plainest form is read here, to the same nodes. libyaml reads, and judges, all else.
"""

import re

from skillgate.model.regex import regex
from skillgate.parsing.nodes import Node
from skillgate.parsing.yaml_scalars import unquoted_value

# Far within the limits on values and on nesting, which libyaml's reading enforces.
_LONGEST, _DEEPEST = 4000, 8
_LINE = regex(
    r"(?P<indent> *+)(?:(?P<key>[A-Za-z][\w-]{0,60}):|-)"
    r"""(?: ++(?P<value>'(?:[^'\n]++|'')*+'|"[^"\\\n]*+"|[|>]-?|\w(?:.*[^ \n])?))? *+\n"""
)
_IDLE_LINES = regex(r"(?:(?: *+#.*)?\n)*")
_BLOCK = regex(r"( ++)[^ \n].*\n(?:\1[^ \n].*\n)*(?![ \n])")


def parse_yaml(text: str, start: int = 0, end: int | None = None) -> Node:
    """Read `text[start:end]` as one document; offsets count from the start of `text`."""
    if root := read_plainest(text[:end], start):
        return root
    from skillgate.parsing.yaml_events import read_events

    return read_events(text[start:end], start)


def read_plainest(text: str, start: int) -> Node | None:
    """Block mappings and lists of one-line or evenly indented scalars. None for any other YAML."""
    if len(text) - start > _LONGEST or not text[start:].replace("\n", "").isprintable():
        return None
    reader = _Reader(text, start)
    try:
        root = reader.collection(0)
    except _NotPlainError:
        return None
    return root if reader.position == len(text) else None


class _NotPlainError(Exception):
    pass


class _Reader:
    def __init__(self, text: str, start: int) -> None:
        self._text, self.position = text, start

    def collection(self, least_indent: int) -> Node:
        line = self._next_line()
        if line is None or not least_indent <= len(line["indent"]) <= _DEEPEST:
            raise _NotPlainError
        indent, is_list = line["indent"], line["key"] is None
        found = Node([] if is_list else {}, line.end("indent"), 0)
        while line and line["indent"] == indent and (line["key"] is None) == is_list:
            self.position = line.end()
            if line["value"]:
                value = self._scalar(line["value"], *line.span("value"), len(indent))
            else:
                value = self.collection(len(indent) + 1)
            if is_list:
                found.items.append(value)
            else:
                found.put(Node(line["key"], *line.span("key")), value)
            found.end, line = value.end, self._next_line()
        return found

    def _next_line(self) -> re.Match[str] | None:
        if idle := _IDLE_LINES.match(self._text, self.position):
            self.position = idle.end()
        return _LINE.match(self._text, self.position)

    def _scalar(self, written: str, start: int, end: int, indent: int) -> Node:
        style = written[0]
        if style in "'\"":
            return Node(written[1:-1].replace(style * 2, style), start, end, style)
        if style not in "|>":
            if ": " in written or " #" in written or written.endswith(":"):
                raise _NotPlainError
            return Node(unquoted_value(written), start, end)
        block = _BLOCK.match(self._text, self.position)
        if block is None or len(block[1]) <= indent:
            raise _NotPlainError
        self.position = block.end()
        lines = [line[len(block[1]) :] for line in block[0][:-1].split("\n")]
        value = ("\n" if style == "|" else " ").join(lines) + ("" if "-" in written else "\n")
        return Node(value, start, block.end(), style)
