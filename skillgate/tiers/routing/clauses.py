"""Split a description into what it claims and what it turns away."""

import re
from functools import lru_cache

from skillgate.model.regex import regex

_SENTENCE_END = regex(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])")
_REFUSAL = regex(
    r"\b(?:(?:do not|don['’]t|never|should not|must not|does not|doesn['’]t)(?: be)? "
    r"(?:use|trigger|invoke|activate|load|apply|cover|handle)[ds]?\b"
    r"|not (?:(?:intended|meant|suitable|designed|used|to be used) )?(?:for|when)\b"
    r"|(?:avoid(?: using)?|skip)(?: this skill| this| it)? ?(?:for\b|when\b|if\b|:)"
    r"|except (?:for|when)\b|out of scope\b|exclusions?:|excludes\b|anti-triggers?\b"
    r"|nicht (?:verwenden |geeignet )?für\b|ne pas utiliser\b|no (?:lo )?usar\b|não use\b"
    r"|не (?:использ|для\b|подходит))"
    r"|不要用于|不适用|不用于|请勿|不要使用",
    re.IGNORECASE,
    needs="not |n't|n’t|avoid|skip|except|exclu|out of scope|anti-|nicht |ne pas|usar|não|не "
    "|不|请勿|never be|never us|never tri|never inv|never a|never lo|never co|never ha",
)
# "Use when a page does not load" names a symptom, and turns nothing away.
_SYMPTOM = regex(r"\b(?:when|if|why)(?: [\w.-]+){1,4} (?=does(?: not|n['’]t) )", re.IGNORECASE)
# Japanese and Korean put the refusal after what is refused.
_CLOSING_REFUSAL = regex("使用しない|使わない|対象外|사용하지", needs="使|対象外|사용하지")
_RESUMES = regex(
    r"[;,—] ?(?:but |only |instead,? )?(?:use (?:it |this |this skill )?(?:only )?(?:when|for))\b",
    re.IGNORECASE,
)
_NAME = regex(r"[\w-]+")
_POINTER = regex(
    r"(?:→|->|\b(?:use|see|prefer|try|(?:defer|route|go|belongs?|hand off) to) )"
    r" ?(?:the )?[`'\"*/$]{0,2}(\w[\w:-]{0,80})",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


@lru_cache(maxsize=10_000)  # The base has nearly all of the head's descriptions.
def split_claims(text: str, others: frozenset[str], own: str) -> tuple[str, str]:
    """The part that should attract prompts, and the part that should not.

    `others` holds the catalogue's names: "For slides, use deck-maker" turns slides away.
    """
    may_refuse = _REFUSAL.search(text) or _CLOSING_REFUSAL.search(text)
    if not (may_refuse or _may_point(text, others, own) or any(end in text for end in "。！？")):
        return text, ""
    claimed: list[str] = []
    refused: list[str] = []
    for sentence in sentences(text):
        start, end = _refused_span(sentence, others, own)
        claimed.append(f"{sentence[:start]} {sentence[end:]}".strip())
        refused.append(sentence[start:end])
    return " ".join(filter(None, claimed)), " ".join(filter(None, refused))


def _may_point(text: str, others: frozenset[str], own: str) -> bool:
    return bool(others.intersection(_NAME.findall(text.lower())) - {own})


def _first_refusal(sentence: str) -> re.Match[str] | None:
    refusals = list(_REFUSAL.finditer(sentence))
    symptoms = {symptom.end() for symptom in _SYMPTOM.finditer(sentence)} if refusals else ()
    return next((each for each in refusals if each.start() not in symptoms), None)


def _refused_span(sentence: str, others: frozenset[str], own: str) -> tuple[int, int]:
    if not sentence.isascii() and _CLOSING_REFUSAL.search(sentence):
        return 0, len(sentence)
    if refusal := _first_refusal(sentence):
        start = refusal.start()
        is_aside = sentence.rfind("(", 0, start) > sentence.rfind(")", 0, start)
        if is_aside and (closing := sentence.find(")", start)) > 0:
            return start, closing
        resumed = _RESUMES.search(sentence, refusal.end())
        return start, resumed.start() if resumed else len(sentence)
    for pointer in _POINTER.finditer(sentence):
        name = pointer[1].rpartition(":")[2].lower()
        # A one-word name is an ordinary word too, as in "use pdf files".
        is_marked = "-" in name or sentence[pointer.end() :].startswith(("`", " skill", " instead"))
        if name != own and name in others and is_marked:
            marks = (sentence.rfind(mark, 0, pointer.start()) for mark in (";", "(for", "(see"))
            return max(marks) + 1, len(sentence)
    return 0, 0
