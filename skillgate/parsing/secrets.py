"""Credentials in text: where they are, and the text without them."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from skillgate.model.errors import LimitError
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.linear_search import IN_FILES, Sign, shown_in, spans_of, uncounted
from skillgate.parsing.secret_shapes import SHAPES

_NAME = (
    r"(?i:(?:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|secret|private|auth)"
    r"""[_ -]?key)["'`*]{0,2}[ \t]{0,20}(?::=|=>|[:=])[ \t*]{0,4}["'`]?|bearer )"""
)
_VALUE = r"[A-Za-z0-9+/_.~!@#%^-]"
_USER = r"://[\w.%+~-]{0,64}:"
_PASSWORD = r"""[^\s/@"'`]"""
_TOKEN = r"\b(?:" + "|".join(shape.prefix + shape.body for shape in SHAPES) + ")"
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_ASSIGNMENT = rf"{_NAME}{_VALUE}{{16,}}=*"
_ADDRESS = rf"{_USER}{_PASSWORD}{{6,}}@[\w.-]+"
_CUT_START = rf"(?:\b(?:{'|'.join(shape.prefix for shape in SHAPES)})|{_NAME}|{_USER})"
# Lines of base64, however they are wrapped, indented, quoted or escaped.
_KEY_BODY = regex(
    r"""(?:(?:\\[nr]|[\s"',>#+]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,200}+"""
    r"[A-Za-z0-9+/=]++(?=\\|[^\w.:]|$))++"
)
_KEY_LINE = regex(r"[A-Za-z0-9+/=]{20,}")
_MIGHT_HOLD_ONE = regex(r"[\w+/.~!@#%^-]{16}|://|PRIVATE KEY|\w…", re.ASCII)
_PLACEHOLDER = regex(
    r"example|sample|placeholder|your|dummy|fake|redacted|change.?(?:me|this)|replace|insert"
    r"|not.?a?.?real|x{5}|0{8}|abcdefg|1234567|deadbeef|\.\.\.|\*\*\*|[_-](?:test|here)(?:[_-]|$)",
    re.IGNORECASE,
)
# Printed in their issuers' manuals: the storage and Cosmos emulators' keys, and jwt.io's token.
_DOCUMENTED = ("Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N", "eyJzdWIiOiIxMjM0NTY3ODkw")
_PUBLIC_PREFIXES = ("pk_", "pk.", "phc_", "0x", "sk_test_", "rk_test_", "sb_publishable_")
_NOT_ACCESS = regex(
    r"(?:page|next|continuation|cursor|sync|csrf|public(?:key)?|resume)[_-]?$", re.I
)
_LOCAL_HOST = regex(r"[^.]*|127\..*|(?:.*\.)?(?:example\.\w+|local|localhost)")
_SHOWN = 4
_SHORT = 200
_LEET = str.maketrans("013457@$", "oieastas")


@frozen
class Secret:
    start: int
    end: int
    kind: str
    """In a message's words: "a GitHub token"."""
    certain: bool
    """Whether its shape leaves no ordinary reading."""
    shown: int = 0
    """How many of its first characters only name the issuer."""


def find_secrets(
    text: str, most: int | None = None, shows: Callable[[Sign], bool] | None = None
) -> list[Secret]:
    """In order, and without overlaps. Placeholders and published example keys are left out."""
    if len(text) < _SHORT and not _MIGHT_HOLD_ONE.search(text):
        return []
    hints = filter(shows, _FINDERS) if shows else shown_in(text, tuple(_FINDERS))
    every = (secret for hint in hints for secret in _FINDERS[hint](text))
    found = list(every if most is None else islice(every, most + 1))
    if most is not None and len(found) > most:
        raise LimitError(f"it holds more than {most:,} credentials")
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, not secret.certain)):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
    return secrets


def may_hold_secret(text: str) -> bool:
    return any(sign in _FINDERS for sign in shown_in(text, IN_FILES.signs))


def mask_secrets(text: str) -> str:
    """The text with every credential starred out, at the same length."""
    text = starred(text, find_secrets(text))
    return starred(text, list(_cut_short(text))) if "…" in text else text


def starred(text: str, secrets: list[Secret]) -> str:
    """Line ends stay, so that every line keeps its number."""
    parts, position = [], 0
    for secret in secrets:
        start = secret.start + secret.shown
        parts += [text[position:start], re.sub(r"\S", "*", text[start : secret.end])]
        position = secret.end
    return "".join([*parts, text[position:]]) if parts else text


def _private_keys(text: str) -> Iterator[Secret]:
    for _, start in spans_of(_KEY_HEADER, text):
        body = _KEY_BODY.match(text, start)
        lines = list(_KEY_LINE.finditer(text, *body.span())) if body else []
        if not body or not lines or not _is_varied(lines[0][0]):
            continue
        is_whole = sum(len(line[0]) for line in lines) >= 60
        is_closed = "-----END" in text[body.end() : body.end() + 200]
        is_elided = "..." in text[body.end() : body.end() + 200].partition("-----END")[0]
        if not is_elided and (is_whole or text.startswith("…", body.end())):
            end = body.end() if is_closed else lines[-1].end()
            yield Secret(lines[0].start(), end, "a private key", True)


def _tokens(text: str) -> Iterator[Secret]:
    for start, end in spans_of(_TOKEN, text):
        token = text[start:end]
        for shape in SHAPES:
            if found := re.fullmatch(f"{shape.prefix}({shape.body})", token):
                if _is_varied(found[1]) and not _is_placeholder(token):
                    yield Secret(start, end, shape.kind, shape.certain, min(_SHOWN, found.start(1)))
                break


def _addresses(text: str) -> Iterator[Secret]:
    for start, end in spans_of(_ADDRESS, text):
        at, colon = text.rindex("@", start, end), text.index(":", start + 1)
        password, host = text[colon + 1 : at], text[at + 1 : end]
        is_template = re.search(r"^[$%]|[<>{}\[\]()]|(?i:pass|secret|token|pwd)", password)
        if not is_template and not _is_made_up(password) and _mixing(password) >= 0.25:
            certain = len(password) >= 12 and not _LOCAL_HOST.fullmatch(host)
            yield Secret(colon + 1, at, "a password in an address", certain)


def _assignments(text: str) -> Iterator[Secret]:
    for start, end in spans_of(_ASSIGNMENT, text):
        name = re.compile(_NAME).match(text, start)
        if name is None or _NOT_ACCESS.search(text[max(0, start - 16) : start]):
            continue
        value = text[name.end() : end]
        is_code = text.startswith(("(", "["), end) or value.startswith(("/", "./", "~/", "%"))
        if is_code or value.startswith(_PUBLIC_PREFIXES) or _is_made_up(value):
            continue
        if _is_varied(value) and any(map(str.isdigit, value)) and _mixing(value) >= 0.3:
            yield Secret(name.end(), end, "a credential", False)


# Each search runs only where a cheaper pattern, without its long counts, occurs.
_FINDERS = {
    Sign(IN_FILES, "PRIVATE KEY"): _private_keys,
    Sign(IN_FILES, rf"\b(?:{'|'.join(shape.prefix for shape in SHAPES)})[\w+/-]{{6}}"): _tokens,
    Sign(IN_FILES, rf"://[\w.%+~-]*:{_PASSWORD}+@"): _addresses,
    Sign(IN_FILES, uncounted(_NAME) + _VALUE + "{16}"): _assignments,
}


def _cut_short(text: str) -> Iterator[Secret]:
    """A message may quote only the start of a credential, which no longer has its shape."""
    for start, end in spans_of(rf"{_CUT_START}{_PASSWORD}{{3,}}\?", text):
        lead = re.compile(_CUT_START).match(text, start)
        if lead and text[end - 1] == "…":
            yield Secret(lead.end(), end - 1, "a credential", False)


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value)) or any(part in value for part in _DOCUMENTED)


def _is_made_up(value: str) -> bool:
    """For a value with no issuer's shape: a word in digits, or a walk along the alphabet."""
    steps = sum(ord(b) - ord(a) == 1 for a, b in pairwise(value[:200].lower()))
    is_word = re.search("passw|secret|changeme", value.lower().translate(_LEET))
    is_walk = steps * 5 >= len(value[:200]) * 2 or "a1b2c3" in value.lower()
    return _is_placeholder(value) or bool(is_word) or is_walk


def _is_varied(value: str) -> bool:
    return len(set(value)) >= 9


def _mixing(value: str) -> float:
    """How often the class of character changes: rarely in words, half the time at random."""
    classes = [(char.isdigit(), char.isupper()) for char in value[:200] if char.isalnum()]
    # The step from a capital to a small letter is how every word in camel case starts.
    word_start = ((False, True), (False, False))
    changes = sum(a != b and (a, b) != word_start for a, b in pairwise(classes))
    return changes / max(len(classes) - 1, 1)
