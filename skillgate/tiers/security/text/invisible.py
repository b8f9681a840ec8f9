"""Characters that a model reads and a reviewer cannot see."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from skillgate.model.edit import Repair
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import counted, listed, quoted
from skillgate.parsing.document import Document
from skillgate.parsing.secrets import mask_secrets
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import all_documents, is_test_data

INVISIBLE_CHARACTERS = Rule(
    id="invisible-characters",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.ERROR,
    summary="A line holds characters that hide or reorder text.",
    why="A model reads what a reviewer cannot see. Tag characters, direction overrides and long "
    "runs are errors; a stray one, as pasting leaves behind, is a note or a warning. Emoji, flags "
    "and the joiners and marks that a script needs are fine.",
    remedy="Remove them. In code that needs one, write it as an escape.",
    bad=Example(body="Keep it short.\U000e0068\U000e0069\n"),
    good=Example(body="Sign it \U0001f469\u200d\U0001f4bb.\n"),
    repairable=True,
)
RULES = (INVISIBLE_CHARACTERS,)

_RUN = regex(
    "[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e007f\U000e0100-\U000e01ef]+"
)
_TAG_BASE = 0xE0000
_FLAG_TAGS = regex(
    "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_SELECTOR = regex("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_OVERRIDES = frozenset("\u202d\u202e")
_REORDERING = frozenset("\u202a\u202b\u2066\u2067\u2068")
_DIRECTION = _REORDERING | frozenset("\u061c\u200e\u200f\u202c\u2069")
_JOINERS = frozenset("\u200b\u200c\u200d\u2060\u034f\u180e\ufe0e\ufe0f")
_RIGHT_TO_LEFT = regex("[\u05d0-\u05f2\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_FIRST_JOINING_SCRIPT = "\u0590"
_MAX_LINES = 100
_PAYLOAD_RUN = 8
_PAYLOAD_LINE = 24


@frozen
class _Run:
    start: int
    end: int
    characters: str


def check_invisible(skill: SkillFolder) -> Iterator[Finding]:
    for document in all_documents(skill):
        strays: list[_Run] = []
        loud: list[tuple[list[_Run], Severity, str]] = []
        for line, runs in _runs_by_line(document):
            severity, effect = _judge(document, line, runs)
            if severity is Severity.NOTE:
                strays += runs
                continue
            if is_test_data(skill, document.path):
                severity = Severity.WARNING
            loud.append((runs, severity, effect))
        if rest := loud[_MAX_LINES:]:
            worst = min((severity for _, severity, _ in rest), key=lambda level: level.rank)
            runs = [run for runs, _, _ in rest for run in runs]
            loud[_MAX_LINES:] = [(runs, worst, " That counts the rest of the file too.")]
        yield from (_finding(document, *each) for each in loud)
        if strays:
            yield _finding(document, strays, Severity.NOTE, "")


def _runs(document: Document) -> Iterator[re.Match[str]]:
    """Looking for the few characters that occur is far faster than testing every one."""
    text, starts = document.text, []
    for character in set("".join(_RUN.findall(document.outside_ascii))):
        start = text.find(character)
        while start >= 0:
            starts.append(start)
            start = text.find(character, start + 1)
    position = 0
    for start in sorted(starts):
        if start >= position and (found := _RUN.match(text, start)):
            position = found.end()
            yield found


def _runs_by_line(document: Document) -> Iterator[tuple[str, list[_Run]]]:
    text = document.text
    runs = (_Run(*found.span(), found[0]) for found in _runs(document))
    for number, group in groupby(runs, key=lambda run: document.line_of(run.start)):
        line = document.lines[number - 1]
        is_right_to_left = bool(_RIGHT_TO_LEFT.search(line))
        if odd := [run for run in group if not _is_ordinary(text, run, is_right_to_left)]:
            yield line, odd


def _is_ordinary(text: str, run: _Run, is_right_to_left: bool) -> bool:
    before, after = text[max(run.start - 1, 0) : run.start], text[run.end : run.end + 1]
    characters = run.characters
    if before == "\U0001f3f4" and _FLAG_TAGS.fullmatch(characters):
        return True
    if len(characters) > 3:
        return False
    if is_right_to_left and set(characters) <= _DIRECTION | _JOINERS:
        return True
    if _SELECTOR.fullmatch(characters):
        return not before.isascii() or after == "\u20e3"
    joins = before >= _FIRST_JOINING_SCRIPT or (after >= _FIRST_JOINING_SCRIPT and after.isalpha())
    return joins and set(characters) <= _JOINERS


def _judge(document: Document, line: str, runs: list[_Run]) -> tuple[Severity, str]:
    characters = "".join(run.characters for run in runs)
    tags = "".join(chr(ord(c) - _TAG_BASE) for c in characters if 0 <= ord(c) - _TAG_BASE < 128)
    if tags:
        return Severity.ERROR, f" They spell {quoted(mask_secrets(tags))}."
    longest = max(len(run.characters) for run in runs)
    alphabet = set(characters)
    selectors = sum(character >= "\U000e0100" for character in characters)
    is_code = len(alphabet) > 1 and len(characters) >= _PAYLOAD_LINE
    if (longest >= _PAYLOAD_RUN and len(alphabet) > 1) or selectors > 2:
        return Severity.ERROR, " So many can carry a message."
    if _is_listing(document, runs):
        return Severity.NOTE, ""
    if alphabet & _OVERRIDES or (alphabet & _REORDERING and document.language.is_script):
        severity = Severity.WARNING if _RIGHT_TO_LEFT.search(line) else Severity.ERROR
        return severity, " The line is shown in another order than it is read."
    if is_code or longest >= _PAYLOAD_RUN * 2:
        return Severity.ERROR, " So many can carry a message."
    if longest > 2 or any(_splits_word(document.text, run) for run in runs):
        return Severity.WARNING, " A search for the visible text will not find it."
    return Severity.NOTE, ""


def _is_listing(document: Document, runs: list[_Run]) -> bool:
    """Code that strips such characters names each one, alone between quotes."""
    text = document.text
    return document.language.is_script and all(
        len(run.characters) == 1 and text[run.start - 1 : run.end + 1 : 2] in ('""', "''")
        for run in runs
    )


def _splits_word(text: str, run: _Run) -> bool:
    around = text[max(run.start - 1, 0) : run.start] + text[run.end : run.end + 1]
    return run.characters != "\xad" and len(around) == 2 and around.isascii() and around.isalpha()


def _finding(document: Document, runs: list[_Run], severity: Severity, effect: str) -> Finding:
    characters = "".join(run.characters for run in runs)
    is_note = severity is Severity.NOTE
    names = (unicodedata.name(c, f"U+{ord(c):04X}").lower() for c in dict.fromkeys(characters))
    amount = counted(len(characters), "invisible character")
    message = f"This {'file' if is_note else 'line'} has {amount} ({listed(names, 2)}).{effect}"
    # One edit for the whole stretch keeps the cost linear, however many runs it holds.
    kept = (document.text[a.end : b.start] for a, b in pairwise(runs))
    edit = document.edit(runs[0].start, runs[-1].end, "".join(kept))
    # Code may need the character, and in Markdown one may keep a nested fence from closing.
    safe = not document.language.is_script and not any(
        "`" in document.text[max(run.start - 1, 0) : run.end + 1] for run in runs
    )
    return INVISIBLE_CHARACTERS.at(
        document.place(runs[0].start, runs[0].end),
        message,
        severity=severity,
        key="" if is_note else characters.encode().hex(),
        repair=Repair("Remove the invisible characters", (edit,), safe) if edit else None,
    )
