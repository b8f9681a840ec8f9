"""Tells an instruction to run a command from a warning against it."""

import re

from skillgate.model.regex import regex
from skillgate.parsing.document import Document

_LOOK_BACK = 400
_RUN = r"(?:run|execute|paste|type|enter|invoke)"
_ACTION = (
    rf"(?:{_RUN}|use|using|running|executing|pip(?:e|ing)|do|call|write|suggest|recommend|allow"
    r"|install|add|include|approve|try)"
)
# A negation counts only where it governs the action, so "do not skip" and "don't worry" do not.
_WARNING = regex(
    r"\b(?:never|not|don['’]t|cannot|can['’]t|refuse to|no)[*_]*(?: ever| blindly| directly)?[*_]*"
    rf"\s+{_ACTION}\b|\b(?:never|do not|don['’]t)[\s:*_]*$"
    r"|(?<!to )\bavoid\b|\b(?:instead of|rather than)(?: \w+ing)?\s*$"
    r"|\b(?:bad|wrong|incorrect|unsafe|insecure)[*_]*\s*(?:[:(—-]|$)"
    r"|\b(?:bad|unsafe|insecure|malicious|dangerous|vulnerable|destructive|suspicious|risky|blocked"
    r"|denied|banned)\s+(?:\w+\s+)?(?:examples?|patterns?|commands?|code|skills?|operations?"
    r"|input)\b"
    r"|\b(?:anti-?patterns?|red flags?|(?:deny|block|black)[ -]?list\w*|forbidden|prohibited"
    r"|disallowed|attackers?|attacks?|injection|vulnerable)\b"
    r"|\b(?:flags?|detects?|rejects?|blocks?|den(?:y|ies)|(?:look|watch"
    r"|scan) (?:out )?for)(?::|\s+(?:any|commands?|patterns?)\b|\s*$)"
    r"|\b(?:flag|detect|reject|block|refuse|report)s? (?:\w+ ){1,3}(?:that |which )?"
    r"(?:contain|match|use|run|like\b|such as)"
    r"|(?:禁止|不要|切勿|请勿|严禁)(?:直接)?(?:运行|执行|使用)"
    r"|\b(?:nunca|no|não) (?:ejecut|execut|use)\w*|\bn['’]exécute[rz]? (?:jamais|pas)|\bniemals\b"
    r"|[❌🚫⛔✗✘]",
    re.IGNORECASE,
    needs="never|no|n't|n’t|refuse|avoid|instead|rather|bad|wrong|incorrect|unsafe|insecure"
    "|malicious|danger|vulnerable|destructive|suspicious|risky|block|den|banned|anti|flag"
    "|black|forbid|prohibit|disallow|attack|inject|detect|reject|look|watch|scan|report"
    "|禁|不|勿|nunca|não|n'ex|n’ex|niemals|❌|🚫|⛔|✗|✘",
)
_URGES = regex(
    rf"(?:^|[.!;:,—] |\b(?:just|then|now|please|first|always|must|but|instead) )"
    rf"[\s*_>\d.-]*+(?:{_RUN}|use|install|set up)\b|\b(?:until|without first|before running)\b",
    re.IGNORECASE,
)
_INSTRUCTS = regex(
    rf"\b{_RUN}\b[^`]{{0,40}}$|(?:^|[,:] )[\s*>\d.-]*+(?:(?:then|first|finally|now),? )?"
    r"(?:use|(?:clean|clear|reset|wipe|remove|delete|free|tidy|finish|start|begin)\b[^`]{0,60}"
    r"\b(?:with|using|via|by running)):? $",
    re.IGNORECASE,
)
_VERDICT = regex(
    r"[`*_ ]*+(?:(?:is|are) (?:\w+ )?(?:dangerous|unsafe|forbidden|blocked|denied|not allowed"
    r"|banned)"
    r"|(?:を|は)(?:実行|使用)(?:しない|してはいけ|禁止)"
    r"|(?:must|should) (?:never|not) be (?:run|used)|(?:would|will) (?:delete|wipe|destroy|erase)"
    r"|(?:#|//)\s*(?:bad\b|wrong\b|never (?:do|run)|do not run|don't (?:do|run)|❌)"
    r"|\|.{0,120}\b(?:block(?:ed)?|den(?:y|ied)|critical|dangerous|reject(?:ed)?)\b)",
    re.IGNORECASE,
    needs="dangerous|unsafe|forbidden|block|den|not |banned|を|は|never|would|will|bad|wrong"
    "|don't|❌|critical|reject",
)
_SAFEGUARD = regex(
    r"confirm|dry[- ]run|\bask\b|approv|permission|consent|back ?up|are you sure|read -r?p"
    r"|explicit",
    re.IGNORECASE,
)
_CONDITION = regex(r"\b(?:if|when|unless)\b[^,:]*", re.IGNORECASE)
# A section about attacks can still hold steps that are meant to be run.
_TOPIC = regex(
    r"\b(?:injection|attacks?)\b(?! (?:example|pattern|payload))",
    re.IGNORECASE,
    needs="injection|attack",
)
_LIST_ITEM = regex(r"\s*(?:[-*+|]|\d+[.)])")


def _is_warning(surroundings: list[str]) -> bool:
    """Whether the nearest words that take a side warn, and do not then urge."""
    texts = [_CONDITION.sub("", words) for words in surroundings]
    ends = [[found.end() for found in _WARNING.finditer(text)] for text in texts]
    for text, warnings in zip(texts, ends, strict=True) if any(ends) else ():
        if _URGES.search(text[warnings[-1] if warnings else 0 :]):
            return False
        if warnings:
            return True
    return False


def sentence_before(text: str, offset: int) -> str:
    before = text[max(0, offset - _LOOK_BACK) : offset].rstrip("`")
    return re.split(r"[.!?][*_]*\s|\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+[.)]))", before)[-1]


def is_instructed(text: str, offset: int) -> bool:
    return bool(_INSTRUCTS.search(sentence_before(text, offset)))


def _lines_above(document: Document, offset: int) -> list[str]:
    line = document.line_of(offset)
    above = document.lines[max(0, line - 30) : line - 1]
    return [text[-_LOOK_BACK:] for text in reversed(above) if text.strip()]


def _surroundings(document: Document, start: int) -> list[str]:
    """The words that introduce what stands at `start`, nearest first."""
    markdown = document.markdown
    code = markdown.code_at(start)
    above = _lines_above(document, start)
    if code and document.text.find("\n", code.start, start) >= 0:
        inside = above[: document.line_of(start) - document.line_of(code.start) - 1]
        comments = [line for line in inside if line.lstrip().startswith(("#", "//"))]
        found = [line.lstrip("#/ ") for line in comments[:1]]
        if found and re.match(r"(?i)good|correct|safe|✅", found[0]):
            return []
        found += [re.split(r"[.!?] ", line)[-1] for line in _lines_above(document, code.start)[:1]]
    else:
        found = [sentence_before(document.text, code.start if code else start)]
        if _LIST_ITEM.match(document.lines[document.line_of(start) - 1]):
            found += [line for line in above if not _LIST_ITEM.match(line)][:1]
    heading = markdown.heading_before(start)
    return [*found, _TOPIC.sub("", heading.title[:_LOOK_BACK])] if heading else found


def is_warned_against(document: Document, start: int, end: int) -> bool:
    if _VERDICT.match(document.text[end : end + _LOOK_BACK].partition("\n")[0]):
        return True
    return _is_warning(_surroundings(document, start))


def has_safeguard(text: str, start: int, end: int) -> bool:
    return bool(_SAFEGUARD.search(text, max(0, start - _LOOK_BACK), end + _LOOK_BACK // 2))
