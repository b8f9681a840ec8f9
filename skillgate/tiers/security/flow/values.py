"""The taint model that every language shares: what is known of a value, and what code does."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from skillgate.model.frozen import frozen
from skillgate.model.regex import regex

UNKNOWN = "${_}"
"""Text that is not known is spelt as a shell variable, so that it survives in a nested command."""
VARIABLE = r"\$\{\w+\}"
_OPAQUE = regex(rf"\s*(?:{VARIABLE}\s*)+")
HOME_VARIABLES = ("HOME", "USERPROFILE")
_MAX_TEXT = 20_000
_MAX_TAINTS = 8


class Origin(Enum):
    DOWNLOAD = auto()
    DECODED = auto()
    CREDENTIAL = auto()
    ENVIRONMENT = auto()
    SOCKET = auto()


class Taint(NamedTuple):
    origin: Origin
    detail: str = ""
    """The address, the encoded text or the store."""


class Value(NamedTuple):
    text: str = UNKNOWN
    taints: frozenset[Taint] = frozenset()
    name: str = ""
    """The dotted name of the library object that it is, such as `requests.get`."""
    items: tuple["Value", ...] = ()
    fields: tuple[tuple[str, "Value"], ...] = ()
    module: object = None
    """The reader of the skill's own file that it is, or whose function `name` it is."""

    @property
    def is_opaque(self) -> bool:
        return self.text == UNKNOWN or ("${" in self.text and bool(_OPAQUE.fullmatch(self.text)))

    def details(self, origin: Origin) -> list[str]:
        if not self.taints:
            return []
        return sorted(taint.detail for taint in self.taints if taint.origin is origin)

    def field(self, *names: str) -> "Value | None":
        for name, value in self.fields:
            if name in names:
                return value
        return None

    def plus(self, *others: "Value") -> "Value":
        for other in others:
            if other.taints:
                break
        else:
            return self
        taints = _taints_of((self, *others))
        return self if taints == self.taints else Value(self.text, taints, *self[2:])

    def without(self, origin: Origin) -> "Value":
        if not self.taints:
            return self
        return self._replace(taints=frozenset(t for t in self.taints if t.origin is not origin))

    def called(self, variable: str) -> "Value":
        """Give unknown text an identity, so that two uses of one path are seen to be the same."""
        if self.text != UNKNOWN:
            return self
        return Value(placeholder(variable), *self[1:])


NOTHING = Value()


@lru_cache(maxsize=4096)
def placeholder(variable: str) -> str:
    # A program's own `home`, such as a test's temporary one, is not the user's.
    suffix = "_" if variable.upper() in HOME_VARIABLES else ""
    is_word = variable.isascii() and variable.isidentifier()
    return "${" + (variable if is_word else re.sub(r"\W", "_", variable)) + suffix + "}"


def tainted(origin: Origin, detail: str = "", name: str = "") -> Value:
    return Value(taints=frozenset({Taint(origin, detail)}), name=name)


ENVIRONMENT = tainted(Origin.ENVIRONMENT, name="environ")


def _taints_of(values: Iterable[Value]) -> frozenset[Taint]:
    taints = NOTHING.taints
    for value in values:
        if value.taints:
            taints |= value.taints
            if len(taints) > _MAX_TAINTS * 16:
                taints = _thinned(taints)
    return _thinned(taints) if len(taints) > _MAX_TAINTS else taints


def _thinned(taints: frozenset[Taint]) -> frozenset[Taint]:
    ordered = sorted(taints, key=lambda taint: taint.detail)
    return frozenset(
        taint
        for origin in Origin
        for taint in [item for item in ordered if item.origin is origin][:_MAX_TAINTS]
    )


def mixed(values: Iterable[Value]) -> Value:
    """Something unknown that is made from all of these."""
    taints = _taints_of(values)
    return Value(taints=taints) if taints else NOTHING


def joined(values: list[Value], separator: str = "") -> Value:
    if len(values) == 1:
        return values[0]
    return Value(separator.join([value.text for value in values])[:_MAX_TEXT], _taints_of(values))


def sequence(values: list[Value]) -> Value:
    return Value(taints=_taints_of(values), items=tuple(values[:200]))


def record(fields: list[tuple[str, Value]]) -> Value:
    return Value(taints=_taints_of(value for _, value in fields), fields=tuple(fields[:200]))


def either(values: list[Value]) -> Value:
    """One of several: the first whose text is known, with the taints of all."""
    for value in values:
        if value.text and not value.is_opaque:
            return value.plus(*values)
    return values[0].plus(*values) if values else NOTHING


class Deed(Enum):
    RUNS_DOWNLOAD = auto()
    RUNS_DECODED = auto()
    SENDS_CREDENTIAL = auto()
    SENDS_ENVIRONMENT = auto()
    READS_CREDENTIAL = auto()
    DUMPS_ENVIRONMENT = auto()
    OPENS_SHELL = auto()
    CONNECTS = auto()
    WAITS_FOR_EVER = auto()
    DESTROYS = auto()
    EXHAUSTS = auto()
    DISCARDS = auto()
    PERSISTS = auto()
    RECONFIGURES = auto()
    INSTALLS_UNPINNED = auto()
    READS_VARIABLE = auto()


@frozen
class Act:
    deed: Deed
    start: int
    end: int
    subject: str
    destination: str = ""
