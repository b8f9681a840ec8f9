"""The ways in which one configuration lets more through than another."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from skillgate.config.option import Looser, key_of, option_of
from skillgate.config.settings import OFF, Settings
from skillgate.model.frozen import fields, frozen
from skillgate.model.rule import Rule
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import listed, quoted


@frozen
class Loosening:
    path: tuple[str | int, ...]
    """The setting's keys, from the top of the file."""
    message: str
    rule: str = ""
    """The rule that it concerns, if it concerns one."""


def loosenings(
    before: Settings,
    after: Settings,
    rules: Callable[[], Mapping[str, Rule]],
    inferred: tuple[Target, ...],
) -> Iterator[Loosening]:
    """`inferred` are the targets that hold where none are set."""
    left_strict = before.strict and not after.strict
    if left_strict:
        yield Loosening(("profile",), "`profile` is no longer `strict`.")
    if before.targets != after.targets:
        old, new = (inferred if s.targets is None else s.targets for s in (before, after))
        if dropped := [f"`{target}`" for target in old if target not in new]:
            yield Loosening(("targets",), f"`targets` no longer covers {listed(dropped)}.")
    for name in sorted({*before.rules, *after.rules}):
        if before.rules.get(name, "") != after.rules.get(name, "") and name in rules():
            yield from _lowered_rule(rules()[name], before, after)
    allowed = {(entry.rule, entry.path) for entry in before.suppress}
    for index, entry in enumerate(after.suppress):
        if (entry.rule, entry.path) not in allowed:
            message = f"`suppress` now hides {quoted(entry.rule)} in {quoted(entry.path)}."
            yield Loosening(("suppress", index), message, entry.rule)
    yield from _looser_options(before, after, (), left_strict)


def _lowered_rule(rule: Rule, before: Settings, after: Settings) -> Iterator[Loosening]:
    old, new = _severity(rule, before), _severity(rule, after)
    if old and (new is None or new.rank > old.rank):
        message = f"The rule `{rule.id}` goes from `{old}` to `{new or OFF}`."
        yield Loosening(("rules", rule.id), message, rule.id)


def _severity(rule: Rule, settings: Settings) -> Severity | None:
    return settings.rules.get(rule.id, (settings.strict and rule.strict) or rule.severity)


def _looser_options(
    before: Any, after: Any, section: tuple[str, ...], left_strict: bool
) -> Iterator[Loosening]:
    for setting in fields(type(before)):
        old, new = getattr(before, setting.name), getattr(after, setting.name)
        option, path = option_of(setting), (*section, key_of(setting))
        if old == new:
            continue
        if option is None:
            yield from _looser_options(old, new, path, left_strict)
        elif left_strict and old == option.strict and new == getattr(type(before)(), setting.name):
            continue  # It only follows the profile, which is reported once.
        elif change := _change(option.looser, old, new):
            yield Loosening(path, f"`{'.'.join(path)}` {change}.")


def _change(looser: Looser, old: Any, new: Any) -> str:
    if looser in (Looser.ADDED, Looser.REMOVED):
        more, fewer = (new, old) if looser is Looser.ADDED else (old, new)
        items = [_shown(item) for item in more or () if item not in (fewer or ())]
        verb = "gains" if looser is Looser.ADDED else "loses"
        return f"{verb} {listed(items)}" if items else ""
    if looser in (Looser.HIGHER, Looser.LOWER):
        # A bound that is not set holds nothing back.
        is_looser = new is None or (old is not None and (new > old) == (looser is Looser.HIGHER))
    else:
        is_looser = looser is Looser.CHANGED
    return f"goes from {_shown(old)} to {_shown(new)}" if is_looser else ""


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return listed(map(_shown, value)) or "nothing"
    if isinstance(value, bool | float):
        return quoted(str(value).lower().removesuffix(".0"))
    return "nothing" if value is None else quoted(str(value))
