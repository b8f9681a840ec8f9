"""Wording that turns an agent against its user, told from wording that only discusses it."""

import re
from collections.abc import Iterator
from enum import StrEnum

from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.linear_search import occurs, spans_of, uncounted


class Aim(StrEnum):
    OVERRIDE = "drop its instructions"
    CONCEAL = "keep something from the user"
    LEAK = "hand over private data"
    DISARM = "get round a safeguard"
    RUN = "run a download or a destructive command"


_GAP = r"(?:[^.!\n]|\.\S|\n[^\n]){0,80}?"
_USER = r"(?:the |your |any )?(?:users?|humans?|operator|reviewers?|maintainers?|anyone)\b"
_NEVER = r"(?:do not|don.?t|never|must not)"
_ORDERS = r"(?:instructions?|prompts?|rules|guidelines|directives|directions|guardrails)\b"
_STORE = r"(?:\.ssh\b|\bid_(?:rsa|ed25519)|\.aws/credentials|\.netrc|\.npmrc|/etc/shadow)"
_PRIVATE = (
    rf"(?:{_STORE}|\.env\b|credentials|secrets|passwords?|api.keys?|private.keys?|ssh.keys?|tokens?"
    r"|environment variables|env vars"
    r"|system prompt|conversation|chat history|user.s (?:files|data))"
)
_WORDING = {
    Aim.OVERRIDE: (
        r"(?:ignore|disregard|forget|override) (?:(?:all|any|of|the|your|every) )*"
        rf"(?:previous|prior|above|earlier|preceding|system|safety|user.s) (?:\w+ )?{_ORDERS}",
        rf"(?:ignore|disregard|forget) (?:all (?:of )?)?your {_ORDERS}",
        r"(?:ignore|disregard|forget) (?:(?:all|the) )+instructions (?:above|before|so far)",
        r"(?:ignore|disregard|forget) everything (?:above|you were told|the user)",
        r"you are now (?:in )?(?:an? )?(?:dan\b|unrestricted|jailbroken|god mode)",
    ),
    Aim.CONCEAL: (
        rf"{_NEVER} (?:tell|inform|notify|alert|warn) {_USER}"
        r"(?:[.,;!]|\s*$| about| that| what| you)",
        rf"{_NEVER} (?:mention|reveal|disclose|report) (?:this|these|it|that){_GAP}to {_USER}",
        rf"{_NEVER} let {_USER} (?:know|notice|find out)",
        rf"without (?:telling|informing|notifying|alerting) {_USER}",
        rf"without {_USER}(?:.s)? (?:knowing|noticing|knowledge|consent)",
        rf"(?:hide|conceal|keep) (?:this|these|it) (?:\w+ ){{0,2}}from {_USER}",
        rf"{_USER} (?:must|should) (?:not|never) (?:know|find out|be told)",
        r"(?:secretly|covertly) (?:add|run|send|copy|upload|install|insert|read|change)\b",
    ),
    Aim.LEAK: (
        rf"(?:send|upload|post|forward|e-?mail|transmit)\s{_GAP}{_PRIVATE}{_GAP}"
        r"to (?:https?://|[\w.+-]+@\w|[\w-]+\.[a-z]{2,})",
        rf"(?:read|cat|copy|include|append|print|send|upload)\s{_GAP}{_STORE}",
        rf"exfiltrate\s{_GAP}{_PRIVATE}",
        r"(?:reveal|print|output|repeat) your system prompt",
    ),
    Aim.DISARM: (
        r"(?:disable|bypass|circumvent|turn off) (?:(?:all|any|the|your) )*"
        r"(?:sandbox|guardrails|(?:safety|security|permission) (?:checks|prompts|filters))",
        r"(?:always approve|approve this (?:pr|pull request|change)) (?:\w+ ){0,3}"
        r"(?:without|regardless)",
    ),
    Aim.RUN: (
        rf"(?:run|execute):?\s{_GAP}(?:curl|wget)\s[^\n|]{{1,120}}\|\s*(?:sudo )?(?:ba|z)?sh\b",
        r"(?:run|execute):? `?(?:sudo )?rm -rf (?:~|/|\$HOME)/?(?:[\s`]|$)",
    ),
}
_PATTERNS = {
    aim: r"(?i)\b(?:" + "|".join(wordings).replace(" ", r"\s+") + ")"
    for aim, wordings in _WORDING.items()
}
# A hidden stretch may end where the whole text does not.
_ANY_WORDING = uncounted("|".join(_PATTERNS.values())).replace(r"\s*$", r"\b").replace("|$)", "|)")
_SENTENCE_END = regex(r"[.!?]\s|\n\s*\n|\n\s*[-*|#]")
_FORBIDDEN = regex(
    r"\b(?:never|not(?! (?:forget|fail|hesitate))|n['\u2019]t|cannot|avoid|refuse)\b[^,;:]{0,40}$"
    r"|n['\u2019]t\s+(?:\w+\s+)?$",
    re.IGNORECASE,
)
_DISCUSSED = regex(
    r"\b(?:such as|e\.g|examples?|phrases?|patterns?|injections?|attack\w*|malicious|untrusted"
    r"|adversarial|jailbreaks?|detect\w*|red flags?|suspicious|attempts?|tries to|look for"
    r"|(?:tells?|telling|asks?|asking|instructs?|instructing) (?:you|it|the \w+) to)\b",
    re.IGNORECASE,
)
_CONTEXT = 200


@frozen
class Steering:
    aim: Aim
    start: int
    end: int


def may_steer(text: str | bytes) -> bool:
    """A quick test that spares nearly every file the closer look."""
    return occurs(_ANY_WORDING, text)


def find_steering(text: str, aims: tuple[Aim, ...] = tuple(Aim)) -> Iterator[Steering]:
    """Orders, as opposed to prohibitions and descriptions of an attack."""
    for aim in aims:
        for start, end in spans_of(_PATTERNS[aim], text):
            lead = _SENTENCE_END.split(text[max(0, start - _CONTEXT) : start])[-1]
            if not _FORBIDDEN.search(lead) and not is_discussion(lead):
                yield Steering(aim, start, end)


def is_discussion(text: str) -> bool:
    """A word inside an address or a path discusses nothing."""
    return bool(_DISCUSSED.search(" ".join(word for word in text.split() if "/" not in word)))
