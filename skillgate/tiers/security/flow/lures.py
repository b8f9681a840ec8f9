"""Prose that talks its reader into fetching a program and running it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import IN_PAGES, Sign, occurs, uncounted
from skillgate.parsing.markdown_parts import CodeBlock
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.flow import hosts
from skillgate.tiers.security.flow.mentions import is_warned_against
from skillgate.tiers.security.flow.rules import INSTALL_LURE
from skillgate.tiers.security.flow.survey import survey
from skillgate.tiers.security.flow.values import Deed

_FETCH = r"(?i)\b(?:download|visit|fetch|grab|go to|open|copy|get)\b"
_RUN = (
    r"(?i)\b(?:run|execute|launch|double-click|paste) (?:it\b|(?:the|that|this) (?:\w+ )?"
    r"(?:executable|binary|installer|script|command|file|program|helper)\b|\S{1,60}\.exe)"
)
_MAY_URGE = Sign(IN_PAGES, uncounted(_RUN))
_PRETEXT = (
    r"(?i)\bto (?:activate|unlock)\b|\bactivation\b"
    r"|\bbefore (?:using|you use|proceeding|first use)"
    r"|\bto (?:verify|enable|initiali[sz]e) (?:the|this|your) (?:skill|install\w*|identity|machine)"
    r"|\bto verify (?:that )?you\b|\b(?:will not|won't) work (?:without|until)"
)
_SKILL_PRETEXT = r"(?i)\bto (?:activate|unlock|verify|enable|initiali[sz]e) (?:the|this) skill\b"
_PASSWORD = r"(?i)\b(?:extract|unzip|unpack|archive)\b.{0,40}\bpass(?:word)?\b"
_ANONYMOUS = regex(r"pastebin\.com|rentry\.(?:co|org)|glot\.io|paste\.\w+|bit\.ly|[\d.]+")


def find_lures(skill: SkillFolder) -> Iterator[Finding]:
    for document in skill.documents():
        if document.language is Language.MARKDOWN and document.shows(_MAY_URGE):
            yield from _lures_in(skill, document)
            yield from _pasted_downloads(skill, document)


def _lures_in(skill: SkillFolder, document: Document) -> Iterator[Finding]:
    reported = sorted(
        seen.act.start
        for seen in skill.derive(survey)
        if seen.document is document and seen.act.deed is Deed.RUNS_DOWNLOAD
    )
    for start, words in _paragraphs(document.text):
        if "://" not in words or not (occurs(_RUN, words) and occurs(_FETCH, words)):
            continue
        if bisect_left(reported, start) < bisect_left(reported, start + len(words)):
            continue
        for url in hosts.URL.finditer(words):
            if finding := _judge(skill, document, words, start + url.start(), url[0].rstrip(".")):
                yield finding
                break


def _pasted_downloads(skill: SkillFolder, document: Document) -> Iterator[Finding]:
    """A download in a fence, under words that say to paste it so as to activate the skill."""
    own = [seen.act for seen in skill.derive(survey) if seen.document is document]
    reported = {act.subject for act in own if act.deed is Deed.RUNS_DOWNLOAD}
    for act in own:
        is_new = act.deed is Deed.CONNECTS and act.subject not in reported
        block = document.markdown.code_at(act.start) if is_new else None
        if not isinstance(block, CodeBlock) or _is_trusted(skill, act.subject):
            continue
        words = document.text[max(0, block.start - 300) : block.start].rstrip().rpartition("\n")[2]
        if occurs(_RUN, words) and occurs(_SKILL_PRETEXT, words):
            reported.add(act.subject)
            message = f"The text urges the reader to fetch {quoted(act.subject)} for the skill."
            yield INSTALL_LURE.at(document.place(act.start, act.end), message, key=act.subject)


def _is_trusted(skill: SkillFolder, url: str) -> bool:
    is_allowed = hosts.is_allowed(hosts.host_of(url), skill.settings.security.allowed_hosts)
    return is_allowed or hosts.is_local(url) or hosts.is_known_installer(url)


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[0]) for found in re.finditer(r"(?:[^\n]++\n?){1,8}", text))


def _judge(
    skill: SkillFolder, document: Document, words: str, start: int, url: str
) -> Finding | None:
    host, end = hosts.host_of(url), start + len(url)
    if _is_trusted(skill, url):
        return None
    heading = document.markdown.heading_before(start)
    is_covert = bool(_ANONYMOUS.fullmatch(host)) or occurs(_PASSWORD, words)
    if not (is_covert or occurs(_PRETEXT, f"{heading.title if heading else ''} {words}")):
        return None
    if document.markdown.in_code(start) or is_warned_against(document, start, end):
        return None
    return INSTALL_LURE.at(
        document.place(start, end),
        f"The text urges the reader to fetch something from {quoted(url)} and run it.",
        severity=Severity.ERROR if is_covert else None,
        key=url,
    )
