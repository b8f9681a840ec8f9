"""Small helpers that keep messages in one voice."""

from collections.abc import Iterable

from skillgate.model.regex import regex

# Controls, and the characters that hide or reorder text, in a terminal as on a page.
_UNPRINTABLE = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]"
)


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(2, "skill")` is "2 skills"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], limit: int = 5, joiner: str = "and") -> str:
    """ "a, b and c", with what is past `limit` counted instead of named."""
    names = list(items)
    if len(names) > limit:
        names[limit:] = [f"{len(names) - limit:,} more"]
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else "".join(names)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quoted(text: str, limit: int = 80) -> str:
    """A skill's own words inside a message: one line, bounded, between backticks.

    Reports show what stands between backticks as code, and escape all of a message either way.
    """
    return "`" + shortened(" ".join(text.replace("`", "'").split()), limit) + "`"


def encodable(text: str) -> str:
    """With `?` for each lone surrogate, which JSON and file names can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def visible(text: str) -> str:
    """Spell out the characters that would move a cursor or hide text. Tab and newline stay."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: f"<U+{ord(found.group()):04X}>", text)


def one_line(text: str) -> str:
    """`visible`, for a place where a line break would also do harm."""
    return visible(text).replace("\n", "<U+000A>")
