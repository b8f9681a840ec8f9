"""RE2 searches for ASCII patterns, in time linear in the text.

A pattern sees each character outside ASCII as `?`, so offsets hold.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import re2

_ASCII = bytes(range(128))


class Sieve:
    """Patterns that the same files are all asked for, so that one pass answers for them all.

    Each pattern makes the pass slower to warm up, and one with long counts or many gaps far slower.
    Ask for those with `occurs`.
    """

    def __init__(self) -> None:
        self.signs: tuple[Sign, ...] = ()


class Sign:
    def __init__(self, sieve: Sieve, pattern: str) -> None:
        self.sieve, self.pattern = sieve, pattern
        sieve.signs += (self,)


IN_FILES, IN_PAGES, IN_ENTRIES = Sieve(), Sieve(), Sieve()
"""For every text file, for every Markdown file, and for every `SKILL.md`."""


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _set_of(patterns: Iterable[str]) -> Callable[[bytes], list[int] | None]:
    together = re2.Set.SearchSet(_options())
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together.Match  # type: ignore[no-any-return]


@cache
def _set_of_one(pattern: str) -> Callable[[bytes], list[int] | None]:
    return _set_of([pattern])


@cache
def _set_of_signs(signs: tuple[Sign, ...]) -> Callable[[bytes], list[int] | None]:
    return _set_of(sign.pattern for sign in signs)


def as_ascii(text: str | bytes) -> bytes:
    """Bytes have been through this already, as a `Source`'s `ascii` has."""
    return text if isinstance(text, bytes) else text.encode("ascii", "replace")


def outside_ascii(text: str | bytes) -> str:
    """Its other characters, in order. Bytes are UTF-8."""
    if isinstance(text, str):
        text = b"" if text.isascii() else text.encode(errors="surrogatepass")
    return text.translate(None, _ASCII).decode(errors="surrogatepass")


def literal(text: str) -> str:
    """The pattern that matches this text."""
    return "".join(f"\\x{byte:02x}" for byte in as_ascii(text))


def uncounted(pattern: str) -> str:
    """A looser pattern, with `*` for each `{m,n}`. Counts make RE2 slow."""
    return re.sub(r"\{\d+,\d+\}\??", "*", pattern)


def spans_of(pattern: str, text: str | bytes) -> Iterator[tuple[int, int]]:
    for found in _compiled(pattern).finditer(as_ascii(text)):
        yield found.span()


def shown_in(text: str | bytes, signs: tuple[Sign, ...]) -> list[Sign]:
    """Those that match, in their order, from one pass. Far cheaper than asking where."""
    found = _set_of_signs(signs)(as_ascii(text))
    return [signs[index] for index in sorted(found)] if found else []


def occurs(pattern: str, text: str | bytes) -> bool:
    return _set_of_one(pattern)(as_ascii(text)) is not None
