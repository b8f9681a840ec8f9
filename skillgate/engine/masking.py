"""The one place where credentials are taken out of evidence, before any report can see it."""

from enum import Enum
from functools import cache, lru_cache
from operator import is_
from typing import Any, TypeVar

from skillgate.model.edit import Repair
from skillgate.model.frozen import fields, replace
from skillgate.parsing.secrets import mask_secrets

T = TypeVar("T")

# Reports look these up, and a repair's bytes must stay exact.
_KEPT = frozenset({"path", "skill", "other", "rule", "source", "check"})
_SHORTEST = 8
_masked_text = lru_cache(maxsize=4096)(mask_secrets)


def masked(item: T) -> T:
    """The same object when it holds no credential, which is nearly always."""
    value: Any = item
    kind: type = type(value)
    if kind is str:
        if len(value) >= _SHORTEST and (text := _masked_text(value)) != value:
            value = text
    elif kind is tuple:
        parts = tuple(map(masked, value))
        value = value if all(map(is_, parts, value)) else parts
    elif names := _fields_to_mask(kind):
        changes = {}
        for name in names:
            if (old := getattr(value, name)) and (new := masked(old)) is not old:
                changes[name] = new
        value = replace(value, **changes) if changes else value
    result: T = value
    return result


@cache
def _fields_to_mask(kind: type) -> tuple[str, ...]:
    if kind is Repair:
        return ()
    return tuple(f.name for f in fields(kind) if f.name not in _KEPT and _may_hold_text(f.type))


def _may_hold_text(kind: object) -> bool:
    return not (isinstance(kind, type) and issubclass(kind, int | float | Enum))
