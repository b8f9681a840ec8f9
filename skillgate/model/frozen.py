"""Frozen dataclasses that cost nothing until they are used.

Importing `dataclasses`, and having it compile six methods for each class, takes longer than
checking a skill. So it is imported only when one of its functions, such as `asdict`, asks.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, dataclass_transform

T = TypeVar("T")
_MISSING: Any = object()
_FEW_INSTANCES = 20


class Field(NamedTuple):
    name: str = ""
    type: object = None
    default: Any = _MISSING
    default_factory: Any = _MISSING
    init: bool = True
    repr: bool = True
    compare: bool = True
    kw_only: bool = False
    metadata: Mapping[str, Any] = {}


if TYPE_CHECKING:
    from dataclasses import KW_ONLY as KW_ONLY
    from dataclasses import field as field
    from dataclasses import replace as replace
else:
    KW_ONLY, field = object(), Field

    def replace(item: T, /, **changes: object) -> T:
        kept = {name: getattr(item, name) for name in _parameters(type(item))}
        return type(item)(**kept | changes)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """As `@dataclass(frozen=True)`, with this module's `field` and `KW_ONLY`."""
    setattr(cls, "__init__", _Constructor(cls, "__init__", _constructor))  # noqa: B010
    for name, make in _DEFERRED.items():
        setattr(cls, name, _OnFirstUse(cls, name, make))
    for name, method in _SHARED.items():
        setattr(cls, name, method)
    return cls


def fields(cls: type) -> tuple[Field, ...]:
    """Empty for a class that is not `@frozen`."""
    return _declared(cls)


@cache
def _declared(cls: type) -> tuple[Field, ...]:
    found = {}
    for base in (base for base in cls.__mro__[::-1] if "_compared" in vars(base)):
        kw_only = False
        for name, kind in base.__annotations__.items():
            if kind is KW_ONLY or kind == "KW_ONLY":
                kw_only = True
                continue
            given = getattr(base, name, _MISSING)
            given = given if isinstance(given, Field) else Field(default=given)
            found[name] = given._replace(name=name, type=kind, kw_only=kw_only or given.kw_only)
    return tuple(found.values())


@cache
def _parameters(cls: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(cls) if each.init)


class _OnFirstUse:
    def __init__(self, cls: type, name: str, make: Callable[[type], Any]) -> None:
        self._cls, self._name, self._make = cls, name, make

    def __get__(self, instance: object, owner: type) -> Any:
        made = self._make(self._cls)
        setattr(self._cls, self._name, made)
        return made


class _Constructor(_OnFirstUse):
    """Most classes have a few instances in a run, which cost less than compiling `__init__`."""

    uses = 0

    def __get__(self, instance: object, owner: type) -> Any:
        self.uses += 1
        if isinstance(instance, self._cls) and self.uses <= _FEW_INSTANCES:
            return partial(_fill, self._cls, instance)
        return super().__get__(instance, owner).__get__(instance, owner)


def _fill(cls: Any, item: Any, /, *args: object, **named: object) -> None:
    by_position = (each.name for each in fields(cls) if each.init and not each.kw_only)
    given, values = dict(zip(by_position, args, strict=False), **named), {}
    is_sound = len(given) == len(args) + len(named)
    for each in (each for each in fields(cls) if each.init):
        value = given.pop(each.name, each.default)
        is_made = value is _MISSING and each.default_factory is not _MISSING
        values[each.name] = value = each.default_factory() if is_made else value
        is_sound &= value is not _MISSING
    if given or not is_sound or hasattr(cls, "__post_init__"):
        cls.__init__(item, *args, **named)  # Python itself then says what is wrong with the call.
    else:
        item.__dict__.update(values)


def _constructor(cls: type) -> Callable[..., None]:
    """Only the names of the class's own fields become code."""
    parameters, steps = ["self"], ["_values = self.__dict__"]
    known: dict[str, object] = {}
    for each in sorted((each for each in fields(cls) if each.init), key=attrgetter("kw_only")):
        name = value = each.name
        if each.kw_only and "*" not in parameters:
            parameters.append("*")
        if each.default_factory is not _MISSING:
            known[f"_make_{name}"] = each.default_factory
            value = f"_make_{name}() if {name} is _default_{name} else {name}"
        known[f"_default_{name}"] = each.default
        is_needed = each.default is _MISSING and each.default_factory is _MISSING
        parameters.append(name if is_needed else f"{name}=_default_{name}")
        steps.append(f"_values[{name!r}] = {value}")
    if hasattr(cls, "__post_init__"):
        steps.append("self.__post_init__()")
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(steps)}", known)
    constructor: Any = known["__init__"]
    constructor.__qualname__ = f"{cls.__qualname__}.__init__"
    return constructor  # type: ignore[no-any-return]


@cache
def _standard_twin(cls: type) -> Any:
    """A real dataclass with the same fields, which lends them to the standard library."""
    import dataclasses

    def standard(each: Field) -> Any:
        given = {key: value for key, value in each._asdict().items() if value is not _MISSING}
        del given["name"], given["type"]
        return dataclasses.field(**given)

    declared = [(each.name, each.type, standard(each)) for each in fields(cls)]
    made = {"__doc__": cls.__name__}  # Or `dataclass` would work one out from the signature.
    return dataclasses.make_dataclass(
        cls.__name__, declared, namespace=made, init=False, repr=False, eq=False
    )


def _equals(self: Any, other: Any) -> Any:
    if other.__class__ is not self.__class__:
        return NotImplemented
    return self._compared(self) == self._compared(other)


def _hash(self: Any) -> int:
    return hash(self._compared(self))


def _shown(self: object) -> str:
    kind = type(self)
    values = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(kind) if each.repr)
    return f"{kind.__qualname__}({', '.join(values)})"


def _refuse(self: object, name: str, value: object = None) -> None:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change the field {name!r}")


_DEFERRED: dict[str, Callable[[type], object]] = {
    "__dataclass_fields__": lambda cls: _standard_twin(cls).__dataclass_fields__,
    "__dataclass_params__": lambda cls: _standard_twin(cls).__dataclass_params__,
    "_compared": lambda cls: attrgetter("__class__", *(f.name for f in fields(cls) if f.compare)),
}
_SHARED: dict[str, Callable[..., object]] = {
    "__eq__": _equals,
    "__hash__": _hash,
    "__repr__": _shown,
    "__replace__": replace,
    "__setattr__": _refuse,
    "__delattr__": _refuse,
}
