"""What a template or a draft left behind."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import IN_ENTRIES, IN_PAGES, Sign
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import Bundle
from skillgate.tiers.structure.content.link_targets import in_comment
from skillgate.tiers.structure.content.rules import advice, quality_rule

PLACEHOLDER = quality_rule(
    id="leftover-placeholder",
    severity=Severity.ERROR,
    summary="A template's placeholder was never filled in.",
    why="The agent gets the template's prompt where the skill's own words should be.",
    remedy="Replace it with the real text. Put a deliberate template in backticks.",
    bad=Example(description="Drafts <what this skill does>. Use when asked for release notes."),
    good=Example(body="Title the notes `<product name> <version>`.\n"),
)
TODO_MARKER = advice(
    id="todo-marker",
    summary="A TODO, FIXME or TBD marks unfinished text.",
    why="An agent may take the marker for a task, or miss what was never written.",
    remedy="Finish the passage, or move the reminder to an issue.",
    bad=Example(body="TODO: cover reverts.\n"),
    good=Example(body="Leave out commits that only add TODO comments.\n"),
)
EMPTY_BODY = quality_rule(
    id="empty-body",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="`SKILL.md` has no instructions.",
    why="The skill is chosen, and then tells the agent nothing.",
    remedy="Write the instructions below the frontmatter.",
    bad=Example(files={"SKILL.md": Example().skill_text().partition("# ")[0]}),
    good=Example(),
)
RULES = (PLACEHOLDER, TODO_MARKER, EMPTY_BODY)

_BRACKETED = regex(
    r"<[A-Za-z][^<>=\n]{2,200}>|\[(?:TODO|FIXME|[Ii]nsert|INSERT|[Dd]escribe|REPLACE)\b[^\[\]\n]{0,400}\](?![(\[])",
    needs="<|[",
)
# Words addressed to the skill's author. `<file name>` is addressed to the agent, on purpose.
_TO_THE_AUTHOR = regex(
    r"^.(?:TODO|FIXME)\b[: -]+\w|\b(?:this|the|your) skill\b|\btrigger (?:phrases|words)\b|"
    r"^.(?:fill (?:this )?in|replace (?:this|me|with))\b",
    re.IGNORECASE,
)
_FILL_IN = regex(r"^.(?:describe|insert|explain|add|write|list|what|when)\b| here.$", re.I)
_PATH_ARGUMENT = regex(r"\b(?:path|dir|directory|folder|root)\b", re.IGNORECASE)
_STOCK_DESCRIPTION = regex(
    r"(?:TODO|TBD|FIXME)(?:\W*$|\s*[:-])|(?i:replace (?:this )?with (?:a |the )?description|"
    r"(?:your |skill )?description (?:goes )?here|lorem ipsum)|"
    r"(?:\{\{[\w .-]++\}\}|\$?\{[\w .-]++\}|<[\w .-]++>|\[[\w ,.-]++\]|\.\.\.)$",
    needs="todo|tbd|fixme|description|lorem|{|<|[|...",
)
_STOCK_BODY = regex(r"Insert instructions below$", re.MULTILINE)
_MAY_BE_UNFILLED = Sign(
    IN_ENTRIES,
    r"(?i)[<\[](?:todo|fixme|describe|insert|explain|add|write|list|what|when|fill|replace)\b"
    r"| here>|<[^<>=\n]*(?:(?:this|the|your) skill|trigger )|insert instructions below",
)
_MAY_BE_MARKED = Sign(IN_PAGES, "TODO|FIXME|TBD|XXX")
_MARKER = regex(r"(?:TODO|FIXME|TBD|XXX)(?=:|\(\w|[ \t]*$)", re.MULTILINE)
_PLAIN_START = regex(r"\s*+(?:#[^\n<]*+\n\s*+[^<]|[^#<])")
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def check_unfinished(skill: SkillFolder) -> Iterator[Finding]:
    entry = skill.document
    if entry is None:
        return
    marked: set[int] = set()
    if skill.frontmatter.root is not None:
        yield from _in_description(skill, entry)
        if _is_empty(entry):
            place = entry.line_place(entry.line_of(entry.body_start - 1))
            yield EMPTY_BODY.at(place, "No instructions follow the frontmatter.", key="")
        for finding in _in_body(entry):
            marked.add(finding.line)
            yield finding
    bundle = skill.derive(Bundle)
    for page in bundle.pages:
        if not bundle.is_template(page.path):
            yield from _markers(page, marked if page is entry else set())


def _is_empty(entry: Document) -> bool:
    body = entry.text[entry.body_start :]
    if _PLAIN_START.match(body):
        return False
    body = (_COMMENT.sub("", body) if "<!--" in body else body).strip()
    return not body or (body.startswith("#") and "\n" not in body)


def _in_description(skill: SkillFolder, entry: Document) -> Iterator[Finding]:
    text = re.sub(r"`[^`]*`", "", skill.description)
    found = _STOCK_DESCRIPTION.match(text) or next(
        (match for match in _BRACKETED.finditer(text) if _is_unfilled(text, match)), None
    )
    if found:
        node = skill.frontmatter.fields["description"]
        start = entry.text.find(found[0], node.start, node.end)
        span = (start, start + len(found[0])) if start >= 0 else node.label_span
        message = f"The description still holds the placeholder {quoted(found[0])}."
        yield PLACEHOLDER.at(entry.place(*span), message, key=found[0])


def _is_unfilled(text: str, found: re.Match[str]) -> bool:
    before = text[max(0, found.start() - 200) : found.start()]
    if " " not in found[0] or before[-1:].isalnum() or _PATH_ARGUMENT.search(found[0]):
        return False
    if _TO_THE_AUTHOR.search(found[0]) or _FILL_IN.search(found[0]):
        return True
    # Inside a quoted request, or after a command, it stands for the user's own words.
    is_argument = before.count('"') % 2 or re.search(r"(?:^|\s)(?:['“/]|--)[^.,]*$", before)
    return not is_argument and bool(re.fullmatch(r"<[a-z]+(?: [a-z]+)+>", found[0]))


def _in_body(entry: Document) -> Iterator[Finding]:
    text = entry.text
    for pattern in (_BRACKETED, _STOCK_BODY) if entry.shows(_MAY_BE_UNFILLED) else ():
        for found in pattern.finditer(text, entry.body_start):
            before = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
            if before.count('"') % 2 or (found[0][0] == "<" and _PATH_ARGUMENT.search(found[0])):
                continue
            is_order = found[0][0] == "<" and " " in found[0] and _FILL_IN.search(found[0])
            is_alone = not before.strip("#-*.0123456789 ") or found[0].endswith(" here>")
            is_slot = is_alone and (is_order or pattern is _STOCK_BODY)
            if not (is_slot or _TO_THE_AUTHOR.search(found[0])):
                continue
            if not (entry.markdown.in_code(found.start()) or in_comment(entry, found.start())):
                message = f"The placeholder {quoted(found[0])} was never filled in."
                yield PLACEHOLDER.at(entry.place(*found.span()), message, key=found[0])


def _markers(page: Document, skipped_lines: set[int]) -> Iterator[Finding]:
    if not page.shows(_MAY_BE_MARKED):
        return
    for found in _MARKER.finditer(page.text, page.body_start):
        before = page.text[max(0, found.start() - 8) : found.start()]
        opens = re.search(r"(?:\n|[.:(\[#*>-]|^) *$", before) and not before.endswith("X")
        if opens and before[-1:] != "-" and not page.markdown.in_code(found.start()):
            place = page.place(*found.span())
            if place.line not in skipped_lines:
                yield TODO_MARKER.at(place, f"{quoted(found[0])} marks unfinished text.")
