"""Code that may not run: what a variable held before it may still be there after it."""

from collections.abc import MutableMapping

from skillgate.tiers.security.flow.values import NOTHING, Value

Variables = MutableMapping[str, Value]


class Branches:
    def __init__(self) -> None:
        self._overwritten: list[dict[tuple[int, str], tuple[Variables, Value]]] = []

    def assign(self, scope: Variables, name: str, value: Value) -> None:
        if self._overwritten:
            self._overwritten[-1].setdefault((id(scope), name), (scope, scope.get(name, NOTHING)))
        scope[name] = value

    def maybe(self) -> "Branches":
        """For a `with` around the code."""
        return self

    def __enter__(self) -> None:
        self._overwritten.append({})

    def __exit__(self, *error: object) -> None:
        for (_, name), (scope, before) in self._overwritten.pop().items():
            if before.taints:
                after = scope[name]
                scope[name] = after.plus(before) if after.taints else before
