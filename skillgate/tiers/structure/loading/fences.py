"""The two `---` lines around the frontmatter."""

import re
from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.frontmatter import Fences
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.faults import Fault, rewrite
from skillgate.tiers.structure.loading.harnesses import SPECIFICATION, Quirk, effects_of
from skillgate.tiers.structure.loading.rule_kit import FAULTLESS_TEXT, loading_rule
from skillgate.tiers.structure.relatives import overlaid

MISSING_FRONTMATTER = loading_rule(
    id="missing-frontmatter",
    severity=Severity.ERROR,
    summary="`SKILL.md` does not start with frontmatter between two `---` lines.",
    why="The name and description there are all that a model sees when it picks a skill.",
    remedy="Start the file with `---`, then `name:` and `description:`, then `---` again.",
    source=SPECIFICATION,
    bad=Example(files={"SKILL.md": "# Release notes\n\nGroup the commits by theme.\n"}),
)
IRREGULAR_FENCE = loading_rule(
    id="irregular-frontmatter-fence",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="Blank space stands before or after a `---` line of the frontmatter.",
    why="Some harnesses match the two lines exactly, and say nothing when they do not match.",
    remedy="Remove the blank space.",
    bad=Example(files={"SKILL.md": "\n" + FAULTLESS_TEXT}),
    repairable=True,
)
RULES = (MISSING_FRONTMATTER, IRREGULAR_FENCE)
_LOOKALIKE = regex(r"^[^\S\n]*+(?:[-\u2010-\u2015]++|\+\+\+|\.\.\.)[^\S\n]*+$", re.MULTILINE)
_LATE = regex(r"^---[ \t]*\n(?:name|description):", re.MULTILINE)
_INDENTED = regex(r"^[ \t]++---[ \t]*$", re.MULTILINE)


def fence_faults(skill: SkillFolder, document: Document) -> Iterator[Fault]:
    fences = document.frontmatter.fences
    if fences and fences.closing:
        yield from _irregular(document, fences.opening, fences.closing)
        return
    if overlaid(skill):
        message = "This file has no frontmatter. It looks like a part of the skill of that name."
        remedy = "If it is not meant to load by itself, add its folder to `exclude`."
        finding = MISSING_FRONTMATTER.at(
            document.line_place(1), message, remedy=remedy, severity=Severity.WARNING, key=""
        )
        yield Fault(finding, effects_of(Quirk.NO_FRONTMATTER), is_unshipped=True)
        return
    line, message, remedy = _unclosed(document, fences) if fences else _unopened(document)
    finding = MISSING_FRONTMATTER.at(document.line_place(line), message, remedy=remedy, key="")
    yield Fault(finding, effects_of(Quirk.NO_FRONTMATTER))


def _unopened(document: Document) -> tuple[int, str, str]:
    text = document.text
    if not text.strip():
        return 1, "The file is empty.", ""
    line = document.line_of(len(text) - len(text.lstrip()))
    first = document.lines[line - 1]
    if _LOOKALIKE.match(first) or first.startswith("---"):
        message = f"The frontmatter opens with {quoted(first)}, not with a bare `---` line."
        return line, message, "Write exactly three hyphens, unindented, on a line of their own."
    if _LATE.search(text):
        message = "Text stands before the frontmatter, so it is not read as frontmatter."
        return line, message, "Remove that text, or move it below the closing `---`."
    if first.startswith(("name:", "description:")):
        return line, "The frontmatter has no opening `---` line.", "Add `---` as the first line."
    return 1, "The file has no frontmatter.", ""


def _unclosed(document: Document, fences: Fences) -> tuple[int, str, str]:
    remedy = "End the frontmatter with exactly `---`, unindented, on a line of its own."
    if near := _LOOKALIKE.search(document.text, fences.opening[1]):
        message = f"The frontmatter is never closed: {quoted(near.group())} here does not count."
        return document.line_of(near.start()), message, remedy
    return document.line_of(fences.opening[0]), "The frontmatter is never closed.", remedy


def _irregular(
    document: Document, opening: tuple[int, int], closing: tuple[int, int]
) -> Iterator[Fault]:
    def trailing(fence: tuple[int, int]) -> tuple[int, int]:
        return fence[0] + 3, fence[0] + len(document.text[slice(*fence)].rstrip("\n"))

    for quirk, span, message in (
        (Quirk.BLANK_BEFORE_FENCE, (0, opening[0]), "Blank lines come before the opening `---`."),
        (Quirk.SPACE_AFTER_OPENING, trailing(opening), "Blank space follows the opening `---`."),
        (Quirk.SPACE_AFTER_CLOSING, trailing(closing), "Blank space follows the closing `---`."),
    ):
        if span[0] < span[1]:
            repair = rewrite(document, span, "", "Remove the blank space")
            finding = IRREGULAR_FENCE.at(document.place(*span), message, key=message, repair=repair)
            yield Fault(finding, effects_of(quirk))
    has_dashes = "---" in document.text[opening[1] : closing[0]]
    if (
        has_dashes
        and document.frontmatter.root
        and (inner := _INDENTED.search(document.text, opening[1], closing[0]))
    ):
        finding = IRREGULAR_FENCE.at(
            document.place(*inner.span()),
            "An indented `---` stands inside the frontmatter.",
            remedy="Remove the line.",
        )
        yield Fault(finding, effects_of(Quirk.INDENTED_FENCE), only_for_targets=True)
