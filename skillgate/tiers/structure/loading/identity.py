"""The two required fields, `name` and `description`."""

import re
import unicodedata
from collections.abc import Iterator

from skillgate.model.finding import Place
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node
from skillgate.repo.paths import name_of, parent
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.faults import Fault, rewrite
from skillgate.tiers.structure.loading.harnesses import (
    HARNESSES,
    MAX_DESCRIPTION,
    MAX_NAME,
    SPECIFICATION,
    Quirk,
    degrades,
    effects_of,
)
from skillgate.tiers.structure.loading.rule_kit import FAULTLESS, loading_rule

MISSING_NAME = loading_rule(
    id="missing-name",
    severity=Severity.ERROR,
    summary="`name` is absent, empty or not a string.",
    why="The specification requires it, and so do several harnesses.",
    remedy="Set `name` to the name of the skill's folder.",
    source=SPECIFICATION,
    bad=Example(name=""),
)
INVALID_NAME = loading_rule(
    id="invalid-name",
    severity=Severity.ERROR,
    summary="`name` is too long or has characters that are not allowed.",
    why="The name becomes a command and a folder, and some harnesses skip any other form.",
    remedy="Use up to 64 lower-case letters and digits, with single hyphens between words.",
    source=SPECIFICATION,
    bad=Example(name="Release Notes"),
    repairable=True,
)
NAME_MISMATCH = loading_rule(
    id="name-differs-from-folder",
    severity=Severity.ERROR,
    strict=Severity.ERROR,
    summary="`name` is not the name of the skill's folder.",
    why="Some harnesses refuse the skill, and the others disagree on what to call it. A name that "
    "only adds the folders above it, as `docs-notes` does in `docs/notes`, is taken to be "
    "deliberate: it is a warning unless a target refuses it.",
    remedy="Rename the folder or the skill, so that they match.",
    source=SPECIFICATION,
    bad=Example(name="changelog"),
    repairable=True,
)
MISSING_DESCRIPTION = loading_rule(
    id="missing-description",
    severity=Severity.ERROR,
    summary="`description` is absent, empty or not a string.",
    why="A model picks a skill by its description alone.",
    remedy="Say what the skill does and when to use it.",
    source=SPECIFICATION,
    bad=Example(description=""),
)
DESCRIPTION_TOO_LONG = loading_rule(
    id="description-too-long",
    severity=Severity.ERROR,
    summary="`description` has more than 1,024 characters, or more than a target lists.",
    why="Harnesses refuse the skill or cut the text, and the triggers usually come last.",
    remedy="Keep what the skill does and when to use it, and move the rest into the body.",
    source=SPECIFICATION,
    bad=Example(description=" ".join([FAULTLESS.description] * 9)),
)
RULES = (MISSING_NAME, INVALID_NAME, NAME_MISMATCH, MISSING_DESCRIPTION, DESCRIPTION_TOO_LONG)
REQUIRED = {"name": Quirk.NO_NAME, "description": Quirk.NO_DESCRIPTION}
_WORDS = regex(r"[^\W_]++(?:-[^\W_]++)*+")


def value_place(document: Document, node: Node) -> Place:
    """A value that starts on its key's line and stays there; otherwise the key."""
    start, end = node.label_span
    is_inline = node.end > node.start and "\n" not in document.text[start : node.end]
    return document.place(node.start, node.end) if is_inline else document.place(start, end)


def identity_faults(
    skill: SkillFolder, document: Document, root: Node, misspelt: set[str]
) -> Iterator[Fault]:
    """`misspelt` holds the keys that are there under another spelling, and reported as that."""
    for key, rule, check in (
        ("name", MISSING_NAME, _name_faults),
        ("description", MISSING_DESCRIPTION, _description_faults),
    ):
        node = root.get(key)
        if node and (node.string or "").strip():
            yield from check(skill, document, node)
        elif key not in misspelt:
            yield _missing(document, key, node, rule)


def _missing(document: Document, key: str, node: Node | None, rule: Rule) -> Fault:
    place = value_place(document, node) if node else document.line_place(1)
    message, remedy = f"The frontmatter has no `{key}`.", ""
    if node and (node.value is None or node.string is not None):
        message = f"`{key}` is empty."
    elif node:
        message = f"YAML reads `{key}` as {node.kind}, not as a string."
        remedy = "Write it as one piece of text, in double quotes."
    return Fault(rule.at(place, message, remedy=remedy, key=""), effects_of(REQUIRED[key]))


def _is_valid(name: str) -> bool:
    return len(name) <= MAX_NAME and name == name.lower() and bool(_WORDS.fullmatch(name))


def _name_faults(skill: SkillFolder, document: Document, node: Node) -> Iterator[Fault]:
    name = unicodedata.normalize("NFKC", (node.string or "").strip())
    folder = unicodedata.normalize("NFKC", skill.folder_name or name)
    differs = name != folder and name not in map(name_of, skill.aliases)
    if not differs and name.isascii() and _is_valid(name):
        return
    place = value_place(document, node)
    repair = None
    if differs and _is_valid(folder) and node.style not in ("|", ">"):
        title = f"Name the skill {quoted(folder)}"
        repair = rewrite(document, (node.start, node.end), folder, title, safe=False)
    if not _is_valid(name):
        quirk, problem = _name_problem(name)
        remedy = f"Use the folder's name, {quoted(folder)}." if repair else ""
        message = f"The name {quoted(name)} {problem}."
        finding = INVALID_NAME.at(place, message, remedy=remedy, key=name, repair=repair)
        yield Fault(finding, effects_of(quirk))
        return
    if not name.isascii():
        message = f"The name {quoted(name)} has letters outside a-z."
        finding = INVALID_NAME.at(place, message, severity=Severity.WARNING, key=name)
        yield Fault(finding, effects_of(Quirk.NAME_CHARACTERS))
    if differs:
        is_grouped = _is_grouped(name, skill.path)
        how = "adds a group to" if is_grouped else "differs from"
        message = f"The name {quoted(name)} {how} the folder's, {quoted(folder)}."
        severity = Severity.WARNING if is_grouped else Severity.ERROR
        finding = NAME_MISMATCH.at(place, message, severity=severity, key=name, repair=repair)
        yield Fault(finding, effects_of(Quirk.NAME_MISMATCH))


def _name_problem(name: str) -> tuple[Quirk, str]:
    if len(name) > MAX_NAME:
        return Quirk.LONG_NAME, f"has {len(name):,} characters; the limit is {MAX_NAME}"
    if odd := re.search(r"[^\w-]|_", name):
        return Quirk.NAME_CHARACTERS, f"has {'a space' if odd[0].isspace() else quoted(odd[0])}"
    if name != name.lower():
        return Quirk.NAME_CHARACTERS, "has capital letters"
    return Quirk.NAME_CHARACTERS, "has a hyphen at one end, or two in a row"


def _is_grouped(name: str, path: str) -> bool:
    """Whether the name is the folder's, behind words that the folders above it supply."""
    prefix = name.removesuffix(f"-{name_of(path)}")
    above = set(re.split(r"[\W_]+", parent(path).lower())) - {"skills"}
    return prefix != name and not above.isdisjoint(prefix.split("-"))


def _description_faults(skill: SkillFolder, document: Document, node: Node) -> Iterator[Fault]:
    length = len(skill.description)
    entry = length + len(skill.frontmatter.string("when_to_use").strip())
    cut = {
        target: degrades(f"lists only the first {harness.entry_budget:,}")
        for target, harness in HARNESSES.items()
        if harness.entry_budget and entry > harness.entry_budget
    }
    if length > MAX_DESCRIPTION:
        message = f"The description has {length:,} characters; the limit is {MAX_DESCRIPTION:,}."
        effects = effects_of(Quirk.LONG_DESCRIPTION) | cut
        yield Fault(DESCRIPTION_TOO_LONG.at(value_place(document, node), message, key=""), effects)
    elif Target.CLAUDE_CODE in cut:
        message = f"`description` and `when_to_use` have {entry:,} characters together."
        place = value_place(document, node)
        finding = DESCRIPTION_TOO_LONG.at(place, message, severity=Severity.WARNING, key="listing")
        yield Fault(finding, cut, only_for_targets=True)
