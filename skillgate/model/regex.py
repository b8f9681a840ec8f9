"""Patterns that are compiled when they are first used. A run needs few of the hundreds."""

import re
from collections.abc import Iterator
from typing import Any, cast


def regex(pattern: str, flags: int = 0, *, needs: str = "") -> re.Pattern[str]:
    """For a module's constants, in place of `re.compile`.

    `needs` lists lower-case texts, with `|` between them, of which every match holds one.
    A text with none of them is answered without compiling or running a slow pattern.
    """
    made = Guarded(pattern, flags, needs) if needs else _Deferred(pattern, flags)
    return cast("re.Pattern[str]", made)


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


class Guarded(_Deferred):
    def __init__(self, pattern: str, flags: int, needs: str) -> None:
        super().__init__(pattern, flags)
        self.unguarded, self._needs = regex(pattern, flags), needs.split("|")

    def may_match(self, text: str) -> bool:
        folded = text.casefold()
        for needed in self._needs:  # noqa: SIM110 (the loop takes half the time of `any`)
            if needed in folded:
                return True
        return False

    def search(self, text: str, *span: int) -> re.Match[str] | None:
        return self.unguarded.search(text, *span) if span or self.may_match(text) else None

    def match(self, text: str, *span: int) -> re.Match[str] | None:
        if not (span or self.may_match(text)):
            return None
        # Once it is compiled, a match at one place costs less than the guard.
        vars(self)["match"] = self.unguarded.match
        return self.unguarded.match(text, *span)

    def finditer(self, text: str, *span: int) -> Iterator[re.Match[str]]:
        return self.unguarded.finditer(text, *span) if span or self.may_match(text) else iter(())

    def sub(self, replacement: Any, text: str) -> str:
        return self.unguarded.sub(replacement, text) if self.may_match(text) else text
