"""A code fence ends where its author meant it to."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from skillgate.model.edit import Repair
from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.parsing.document import Document
from skillgate.parsing.markdown_parts import CodeBlock, Span
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import Bundle
from skillgate.tiers.structure.content.rules import link_rule

UNCLOSED_FENCE = link_rule(
    id="unclosed-fence",
    severity=Severity.ERROR,
    summary="A code fence is never closed.",
    why="The instructions after it read as code, and their links go unchecked. It is a warning "
    "outside `SKILL.md`, or when the fence swallows no text.",
    remedy="Close the fence where the code ends.",
    bad=Example(body="```sh\ngit log\n\n## Next\n\nSort the lines.\n"),
    good=Example(body="```sh\ngit log\n```\n\n## Next\n\nSort the lines.\n"),
    repairable=True,
)
NESTED_FENCE = link_rule(
    id="nested-fence",
    severity=Severity.WARNING,
    summary="A code fence opens inside another of the same length.",
    why="The inner block's end closes the outer one, so code and prose change places after it.",
    remedy="Close the first block, or give it a longer fence than the one inside.",
    bad=Example(body="```markdown\n```sh\ngit log\n```\n```\n"),
    good=Example(body="````markdown\n```sh\ngit log\n```\n````\n"),
)
RULES = (UNCLOSED_FENCE, NESTED_FENCE)

_FENCE = regex(r"`{3,}|~{3,}")
# A backtick and the label for a plain fence, and nothing for any other use of three.
_MARK = regex(r"``(?=`)((?<=\n``)`[\w+#-]*+(?=\n|\Z)|)")
_INNER = regex(r"^([ >]*+)(`{3,}+|~{3,}+)[A-Za-z][\w+#-]*+ *$", re.MULTILINE)
_PROSE = regex(r"\n\n(?=#{2,6} \S|[A-Z][a-z]+ [^\n]*[.:]$)", re.MULTILINE)


def check_fences(skill: SkillFolder) -> Iterator[Finding]:
    for page in skill.derive(Bundle).pages:
        if not _pairs_up(page.text) and (finding := _first_fault(skill, page)):
            yield finding


def _first_fault(skill: SkillFolder, page: Document) -> Finding | None:
    """Only the first is reported, since it makes the rest of the page be misread."""
    odd = page.markdown.sections(lambda start, end: not _pairs_up(f"\n{page.text[start:end]}"))
    for block in (block for section in odd for block in section.code_blocks):
        if block.info is not None and (finding := _fault(skill, page, block)):
            return None if _is_past_swallowed_fence(page, block) else finding
    return None


def _pairs_up(text: str) -> bool:
    """Whether every fence is a plain one at the margin, with its end. Then no parse is needed."""
    marks = _MARK.findall(text)
    has_tildes = "~" in text and "~~~" in text  # One character is found far faster.
    return not (has_tildes or "" in marks or len(marks) % 2 or set(marks[1::2]) - {"`"})


def _is_past_swallowed_fence(page: Document, last: CodeBlock) -> bool:
    earlier = list(page.markdown.sections(lambda start, end: start <= last.start))
    html = [span for section in earlier for span in section.html]
    blocks = (b for section in earlier for b in section.code_blocks if b.start <= last.start)
    return any(_follows_swallowed_fence(page, html, block) for block in blocks)


def _follows_swallowed_fence(page: Document, html: list[Span], block: CodeBlock) -> bool:
    """A fence right under a tag such as `<example>` is HTML to the parser, but not to an agent."""
    index = bisect_right(html, block.start, key=lambda span: span.start) - 1
    if index < 0 or block.info != "":
        return False
    span = html[index]
    return page.text.count("```", span.start, min(span.end, span.start + 10_000)) % 2 == 1


def _fault(skill: SkillFolder, page: Document, block: CodeBlock) -> Finding | None:
    text = page.text
    opening = _FENCE.search(text, block.start, block.end)
    if opening is None:
        return None
    fence = opening[0]
    content_end = block.pieces[-1].end if block.pieces else opening.end()
    is_closed = fence in text[content_end : block.end]
    if is_closed and text.find(fence, opening.end(), content_end) < 0:
        return None
    place = page.place(opening.start(), opening.end() + len(block.info or ""))
    indent = place.column - 1
    for inner in _INNER.finditer(text, opening.end(), content_end) if is_closed else ():
        if inner[2].startswith(fence) and len(inner[1]) < indent + 4:
            message = (
                f"Another fence opens on line {page.line_of(inner.start())} before this one is "
                "closed, and the end of that block ends this one."
            )
            return NESTED_FENCE.at(place, message, key=block.language)
    if is_closed:
        return None
    if not text[opening.end() :].strip():
        message = "This fence opens a block at the very end of the file."
        return UNCLOSED_FENCE.at(
            place, message, remedy="Remove it.", severity=Severity.NOTE, key=""
        )
    prose = _PROSE.search(text, opening.end(), block.end)
    end = prose.start() if prose else len(text[: block.end].rstrip())
    prefix = re.sub(r"[^>]", " ", text[opening.start() - indent : opening.start()])
    edit = page.edit(end, end, f"\n{prefix}{fence}")
    is_last = not text[block.end :].strip()
    reach = "the file" if is_last else "its list item or quotation"
    is_grave = page.path == skill.entry and is_last and prose
    return UNCLOSED_FENCE.at(
        place,
        f"This fence is still open at the end of {reach}.",
        severity=None if is_grave else Severity.WARNING,
        key=block.language,
        repair=Repair("Close the fence", (edit,), safe=False) if edit and is_last else None,
    )
