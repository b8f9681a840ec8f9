"""One declaration per setting gives its default, its schema, its docs and which way is looser."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, TypeVar

from skillgate.model.frozen import Field, field, frozen

T = TypeVar("T")
Schema = Mapping[str, Any]

BOOLEAN: Schema = {"type": "boolean"}
TEXT: Schema = {"type": "string", "minLength": 1}
TEXTS: Schema = {"type": "array", "items": TEXT}
COUNT: Schema = {"type": "integer", "minimum": 1}
POSITIVE: Schema = {"type": "number", "exclusiveMinimum": 0}
SHARE: Schema = {"type": "number", "minimum": 0, "maximum": 1}


class Looser(Enum):
    """The change to a setting that lets more through."""

    NEVER = auto()
    HIGHER = auto()
    """Also a switch turned on."""
    LOWER = auto()
    """Also a switch turned off."""
    ADDED = auto()
    REMOVED = auto()
    CHANGED = auto()


@frozen
class Option:
    doc: str
    schema: Schema
    looser: Looser
    strict: object
    convert: Callable[[Any], object] | None


def option(
    default: T,
    doc: str,
    schema: Schema,
    *,
    looser: Looser = Looser.NEVER,
    strict: T | None = None,
    convert: Callable[[Any], T] | None = None,
) -> T:
    """A field of a settings class. Its key is its name with hyphens; a list arrives as a tuple.

    `strict` is the default under that profile. `convert` gets the value once it is validated.
    """
    metadata = {"option": Option(doc, schema, looser, strict, convert)}
    return field(default_factory=lambda: default, metadata=metadata)


def option_of(setting: Field) -> Option | None:
    """None for a field that holds a whole section."""
    return setting.metadata.get("option")


def key_of(setting: Field) -> str:
    return setting.name.replace("_", "-")
