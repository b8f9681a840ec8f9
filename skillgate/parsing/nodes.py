"""YAML and JSON values that remember where they were written."""

from collections.abc import Iterable
from typing import Any

from skillgate.model.errors import LimitError
from skillgate.model.limits import MAX_DATA_DEPTH, MAX_DATA_VALUES

Scalar = str | int | float | bool | None


class ParseError(Exception):
    """Text that is not valid YAML or JSON. `offset` is an index into the file's text."""

    def __init__(self, problem: str, offset: int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.offset = offset


def too_nested() -> LimitError:
    """No ParseError, since a harness may well read what the rules would then pass over."""
    reason = f"its data is nested more than {MAX_DATA_DEPTH} levels deep"
    return LimitError(reason, remedy="Flatten it.")


def too_many_values() -> LimitError:
    return LimitError(f"its data expands to more than {MAX_DATA_VALUES:,} keys and values")


class Node:
    __slots__ = ("end", "key", "repeated_keys", "start", "style", "value")

    def __init__(
        self, value: "Scalar | list[Node] | dict[str, Node]", start: int, end: int, style: str = ""
    ) -> None:
        self.value, self.start, self.end = value, start, end
        self.style = style
        """A scalar's quote or block sign (`'`, `"`, `|`, `>`), "flow" for `[]` and `{}`, or ""."""
        self.key: Node | None = None
        """The key that this value stands under, in a mapping."""
        self.repeated_keys: list[Node] = []
        """In a mapping, each key that an earlier one already used. The last value wins."""

    def copy(self) -> "Node":
        twin = Node(self.value, self.start, self.end, self.style)
        twin.key, twin.repeated_keys = self.key, self.repeated_keys
        return twin

    @property
    def string(self) -> str | None:
        return self.value if isinstance(self.value, str) else None

    @property
    def items(self) -> "list[Node]":
        """A list's elements; empty for anything else."""
        return self.value if isinstance(self.value, list) else []

    @property
    def fields(self) -> "dict[str, Node]":
        """A mapping's values by key; empty for anything else."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def kind(self) -> str:
        """The value's type in a message's words: "a list", "a number"."""
        return _KINDS[type(self.value)]

    @property
    def size(self) -> int:
        """How many keys and values it is made of."""
        inner = (*self.items, *self.fields.values())
        return 1 + len(self.fields) + sum(node.size for node in inner)

    @property
    def label_span(self) -> tuple[int, int]:
        """Where to point at this value: its key if it has one."""
        node = self.key or self
        return node.start, node.end

    def get(self, *path: str | int) -> "Node | None":
        """The node under a path of keys and indexes, if there is one."""
        node = self
        for step in path:
            if isinstance(step, int) and 0 <= step < len(node.items):
                node = node.items[step]
            elif isinstance(step, str) and step in node.fields:
                node = node.fields[step]
            else:
                return None
        return node

    def nearest(self, path: Iterable[str | int]) -> "Node":
        """The deepest node that exists along a path, such as a schema error's."""
        node = self
        for step in path:
            child = node.get(step)
            if child is None:
                break
            node = child
        return node

    def plain(self) -> Any:
        """The value as ordinary lists, dicts and scalars."""
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value

    def put(self, key: "Node", value: "Node") -> None:
        """Add a field to a mapping that is being read."""
        name = str(key.value)
        if name in self.fields:
            self.repeated_keys.append(key)
        value.key = key
        self.fields[name] = value


_KINDS: dict[type, str] = {
    str: "a string",
    int: "a number",
    float: "a number",
    bool: "a boolean",
    type(None): "empty",
    list: "a list",
    dict: "a mapping",
}
