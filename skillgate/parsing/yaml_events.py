"""YAML as nodes, built from libyaml's events so that depth and aliases stay bounded."""

from typing import Any

import yaml

from skillgate.model.limits import MAX_DATA_DEPTH, MAX_DATA_VALUES
from skillgate.parsing.nodes import Node, ParseError, Scalar, too_many_values, too_nested
from skillgate.parsing.yaml_scalars import unquoted_value

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_events(part: str, start: int) -> Node:
    """Offsets count from `start`, where the part stands in its file."""
    builder = _Builder(start)
    try:
        for event in yaml.parse(part, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):
            raise too_nested() from None  # libyaml reads ahead, and may notice it first.
        # What was left open explains more than the end of input at which that was noticed.
        mark = error.problem_mark
        left_open = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        if error.context_mark and (left_open or mark is None):
            mark = error.context_mark
        index = min(mark.index, len(part.rstrip())) if mark else 0
        problem = " ".join(filter(None, (error.problem, error.context)))
        raise ParseError(problem, start + index) from None
    except yaml.reader.ReaderError as error:
        character = error.character if isinstance(error.character, int) else 0
        offset = start + max(part.find(chr(max(character, 0))), 0)
        raise ParseError(f"the character U+{character:04X} is not allowed", offset) from None
    return builder.root or Node(None, start, start)


def _scalar(event: Any) -> Scalar:
    text: str = event.value
    return text if event.style or event.tag == "tag:yaml.org,2002:str" else unquoted_value(text)


class _Builder:
    def __init__(self, shift: int) -> None:
        self.root: Node | None = None
        self._shift = shift
        self._open: list[tuple[Node, str | None, int]] = []
        self._keys: list[Node | None] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def take(self, event: Any) -> None:
        start, end = event.start_mark.index + self._shift, event.end_mark.index + self._shift
        if isinstance(event, yaml.ScalarEvent):
            is_key = bool(self._open) and self._expects_key()
            node = Node(event.value if is_key else _scalar(event), start, end, event.style or "")
            self._grow(1, 0)
            if event.anchor:
                self._anchors[event.anchor] = (node, 1, 0)
            self._attach(node)
        elif isinstance(event, yaml.CollectionStartEvent):
            node = Node([], start, end, "flow" if event.flow_style else "")
            if isinstance(event, yaml.MappingStartEvent):
                node.value = {}
            self._open.append((node, event.anchor, self._size))
            self._keys.append(None)
            self._grow(1, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(end)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ParseError(f"*{event.anchor} is an alias with no anchor before it", start)
            node, size, depth = self._anchors[event.anchor]
            self._grow(size, depth)
            alias = node.copy()
            alias.start, alias.end = start, end
            self._attach(alias)
        elif isinstance(event, yaml.DocumentStartEvent) and self.root is not None:
            raise ParseError("a second document starts here", start)

    def _expects_key(self) -> bool:
        return isinstance(self._open[-1][0].value, dict) and self._keys[-1] is None

    def _grow(self, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, len(self._open) + depth)
        if self._size > MAX_DATA_VALUES:
            raise too_many_values()
        if self._deepest > MAX_DATA_DEPTH:
            raise too_nested()

    def _close(self, end: int) -> None:
        node, anchor, size_before = self._open.pop()
        self._keys.pop()
        if node.style == "flow":
            node.end = end
        merged = node.fields.pop("<<", None)
        for other in (merged.items or [merged]) if merged else ():
            for name, value in other.fields.items():
                node.fields.setdefault(name, value)
        if anchor:
            depth = self._deepest - len(self._open)
            self._anchors[anchor] = (node, self._size - size_before, depth)
        self._attach(node)

    def _attach(self, node: Node) -> None:
        if not self._open:
            self.root = node
            return
        parent, key = self._open[-1][0], self._keys[-1]
        parent.end = node.end
        if isinstance(parent.value, list):
            parent.value.append(node)
        elif key is not None:
            parent.put(key, node)
            self._keys[-1] = None
        elif isinstance(node.value, list | dict):
            # As in `{{name}}`. Keeping it as a key lets rules report the value's wrong type.
            self._keys[-1] = Node(f"({node.kind})", node.start, node.end)
        else:
            self._keys[-1] = node
