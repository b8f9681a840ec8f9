"""Parsers count UTF-8 bytes; places count characters."""

from bisect import bisect_left
from collections.abc import Callable

_IS_LATER_BYTE = bytes(0x80 <= byte < 0xC0 for byte in range(256))


def character_offsets(code: str) -> Callable[[int], int]:
    if code.isascii():
        return lambda offset: offset
    later, continuations = code.encode().translate(_IS_LATER_BYTE), [-1]
    while (found := later.find(1, continuations[-1] + 1)) >= 0:
        continuations.append(found)
    del continuations[0]
    return lambda offset: offset - bisect_left(continuations, offset)
