import copy
import dataclasses
import inspect
import pickle
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, asdict, fields, is_dataclass
from importlib import import_module

import pytest

import skillgate
from skillgate.model.finding import Place
from skillgate.model.frozen import KW_ONLY, field, frozen, replace
from skillgate.model.frozen import fields as own_fields
from skillgate.model.regex import regex


def fresh_classes():
    @frozen
    class Shape:
        name: str
        sides: int = 3

    @frozen
    class Drawn(Shape):
        marks: list = field(default_factory=list, compare=False)
        _: KW_ONLY
        token: str = field(default="secret", repr=False)

    return Shape, Drawn


@pytest.mark.parametrize(
    ("first_use", "expected"),
    [
        (is_dataclass, True),
        (lambda cls: [each.name for each in fields(cls)], ["name", "sides", "marks", "token"]),
        (lambda cls: list(inspect.signature(cls).parameters), ["name", "sides", "marks", "token"]),
        (lambda cls: asdict(cls("a")), {"name": "a", "sides": 3, "marks": [], "token": "secret"}),
    ],
)
def test_any_first_use_completes_the_class_and_its_base(first_use, expected):
    assert first_use(fresh_classes()[1]) == expected


def test_it_behaves_as_a_frozen_dataclass():
    shape, drawn = fresh_classes()
    one = drawn("a", 4, [1])
    assert one == drawn("a", sides=4) and hash(one) == hash(drawn("a", 4))
    assert one != replace(one, token="other") and one != shape("a", 4) and one != ("a", 4)
    assert drawn("a").marks is not drawn("a").marks
    assert repr(one).endswith("Drawn(name='a', sides=4, marks=[1])")
    with pytest.raises(FrozenInstanceError):
        one.sides = 5
    with pytest.raises(FrozenInstanceError):
        del one.name
    with pytest.raises(TypeError, match="positional"):
        drawn("a", 4, [], "token")
    with pytest.raises(TypeError, match="name"):
        drawn()


def test_many_instances_are_made_as_the_first_was():
    drawn = fresh_classes()[1]
    made = [drawn("a", marks=[1], token="t") for _ in range(100)]
    assert all(vars(each) == {"name": "a", "sides": 3, "marks": [1], "token": "t"} for each in made)


@pytest.mark.parametrize("named", [{"name": "twice"}, {"colour": "red"}])
def test_a_wrong_call_is_refused_from_the_first_use(named):
    with pytest.raises(TypeError, match=next(iter(named))):
        fresh_classes()[1]("a", **named)


def test_the_standard_library_replaces_fields_too():
    one = fresh_classes()[1]("a", token="t")
    assert dataclasses.replace(one, sides=5) == replace(one, sides=5) != one


def test_no_frozen_class_has_a_field_of_the_standard_library():
    """It would be taken for a default value."""
    for module in pkgutil.walk_packages(skillgate.__path__, "skillgate."):
        members = {} if module.name.endswith("__main__") else vars(import_module(module.name))
        for cls in (each for each in members.values() if isinstance(each, type)):
            assert not any(isinstance(each.default, dataclasses.Field) for each in own_fields(cls))
            assert dataclasses.KW_ONLY not in [each.type for each in own_fields(cls)]


def test_it_survives_pickling_and_copying():
    place = Place("SKILL.md", 3, text="x")
    assert pickle.loads(pickle.dumps(place)) == place == copy.deepcopy(place)


def test_threads_may_share_the_first_use():
    for _ in range(50):
        with ThreadPoolExecutor(4) as pool:
            assert len(set(pool.map(fresh_classes()[1], "aaaa"))) == 1


def test_a_pattern_is_compiled_only_when_it_is_used():
    broken = regex("(")
    assert regex("a+", 2).findall("aA b") == ["aA"]
    with pytest.raises(Exception, match="unterminated"):
        broken.search("")
