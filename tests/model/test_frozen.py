import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, asdict, fields, is_dataclass

import pytest

from skillgate.model.finding import Place
from skillgate.model.frozen import KW_ONLY, field, frozen, replace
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
