"""Frontmatter as YAML: whether it parses, and whether it says what its author meant."""

from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node, ParseError
from skillgate.tiers.structure.loading.faults import Fault, rewrite
from skillgate.tiers.structure.loading.harnesses import (
    SPECIFICATION,
    Quirk,
    degrades,
    effects_of,
    everywhere,
)
from skillgate.tiers.structure.loading.rule_kit import loading_rule
from skillgate.tiers.structure.loading.yaml_errors import as_yaml_string, explain

INVALID_YAML = loading_rule(
    id="invalid-yaml",
    severity=Severity.ERROR,
    summary="The frontmatter is not a valid YAML mapping.",
    why="Most harnesses drop the skill, or its description, without a message.",
    remedy="Write one `key: value` on each line.",
    source=SPECIFICATION,
    bad=Example(description="Drafts release notes. Use when: the user asks for a changelog."),
    good=Example(description='"Drafts release notes. Use when: the user asks for a changelog."'),
    repairable=True,
)
DUPLICATE_KEY = loading_rule(
    id="duplicate-key",
    severity=Severity.ERROR,
    summary="The frontmatter gives one key twice.",
    why="YAML forbids it. Some parsers refuse the file, and others drop one of the values.",
    remedy="Keep one of the two.",
    source=SPECIFICATION,
    bad=Example(front="license: MIT\nlicense: Apache-2.0\n"),
)
VALUE_CUT_BY_COMMENT = loading_rule(
    id="value-cut-by-comment",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A `#` in an unquoted value starts a comment, so the rest is lost.",
    why="The YAML stays valid, and the model never sees the words after the `#`.",
    remedy="Put the whole value in double quotes.",
    bad=Example(description="Drafts release notes. Use when the user posts in #releases."),
    good=Example(description='"Drafts release notes. Use when the user posts in #releases."'),
    repairable=True,
)
FLOW_STYLE = loading_rule(
    id="flow-style",
    severity=Severity.NOTE,
    strict=Severity.ERROR,
    summary="The frontmatter uses YAML's inline `[]` or `{}` style.",
    why="Harnesses read it, but the specification's reference validator does not.",
    remedy="Write each item on a line of its own.",
    bad=Example(front="metadata: {team: docs}\n"),
    good=Example(front="metadata:\n  team: docs\n"),
)
RULES = (INVALID_YAML, DUPLICATE_KEY, VALUE_CUT_BY_COMMENT, FLOW_STYLE)
_PROSE_KEYS = ("description", "when_to_use", "compatibility", "argument-hint")
_COMMENT = regex(r"[ \t]++(#(?! *+(?:skillgate:|skillscan:|yamllint|noqa))[^\n]*)")


def syntax_faults(document: Document) -> Iterator[Fault]:
    front = document.frontmatter
    if not front.fences or not front.fences.closing:
        return
    root, start, end = front.root, front.fences.opening[1], front.fences.closing[0]
    if root and isinstance(root.value, dict):
        yield from _duplicates(document, root)
        yield from _cut_values(document, root)
        return
    if root and root.value is None:
        return
    problem = f"it is {root.kind if root else 'text'}, not keys with values"
    error = front.error or ParseError(problem, root.start if root else start)
    for slip in explain(document, error, start, end):
        place = document.place(*slip.span)
        finding = INVALID_YAML.at(
            place, slip.message, remedy=slip.remedy, key=slip.key, repair=slip.repair
        )
        quirk = Quirk.UNQUOTED_VALUE if slip.is_plain_value else Quirk.INVALID_YAML
        yield Fault(finding, effects_of(quirk))


def _nodes(root: Node) -> Iterator[Node]:
    """Each node once, in order, however many aliases repeat it."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending += reversed([*node.items, *node.fields.values()])


def _duplicates(document: Document, root: Node) -> Iterator[Fault]:
    for key in dict.fromkeys(key for node in _nodes(root) for key in node.repeated_keys):
        message = f"{quoted(str(key.value))} is given more than once."
        finding = DUPLICATE_KEY.at(document.place(key.start, key.end), message, key=message)
        yield Fault(finding, effects_of(Quirk.DUPLICATE_KEY))


def _cut_values(document: Document, root: Node) -> Iterator[Fault]:
    for key in _PROSE_KEYS:
        node = root.get(key)
        if not node or not node.string or node.style:
            continue
        comment = _COMMENT.match(document.text, node.end)
        if not comment:
            continue
        lost = comment[1].rstrip()
        is_attached = bool(lost[1:2].strip())
        # A spaced `#` after a full stop, or after a short field, is an ordinary comment.
        if not is_attached and (key != "description" or node.string[-1] in ".!?\u3002"):
            continue
        span = (node.end, comment.start(1) + len(lost))
        whole = as_yaml_string(node.string + document.text[slice(*span)])
        repair = rewrite(document, (node.start, span[1]), whole, f"Quote `{key}`", safe=is_attached)
        message = f"YAML takes {quoted(lost)} for a comment, so `{key}` ends before it."
        place = document.place(comment.start(1), span[1])
        finding = VALUE_CUT_BY_COMMENT.at(place, message, key=key, repair=repair)
        yield Fault(finding, everywhere(degrades("")) if key == "description" else {})


def flow_style_faults(document: Document, root: Node, reported: set[int]) -> Iterator[Fault]:
    """Each field's first inline collection, on a line that no other finding is about."""
    written = document.text[root.start : root.end]
    if "[" not in written and "{" not in written:
        return
    for key, field in {"": root}.items() if root.style == "flow" else root.fields.items():
        node = next((node for node in _nodes(field) if node.style == "flow"), None)
        if node and document.line_of(node.start) not in reported:
            message = f"This is {node.kind} in YAML's inline style."
            yield Fault(FLOW_STYLE.at(document.place(node.start, node.end), message, key=key))
