"""What a skill costs in context, and whether it is more than a prompt."""

from collections.abc import Iterator

from skillgate.model.evidence import Level, TokenCost
from skillgate.model.rule import Example
from skillgate.model.run import Evidence
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import counted, listed
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import outside_ascii
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import MARKDOWN_SUFFIXES, Bundle
from skillgate.tiers.structure.content.reachability import is_housekeeping
from skillgate.tiers.structure.content.rules import advice

OVERSIZED = advice(
    id="oversized-skill",
    strict=Severity.ERROR,
    summary="`SKILL.md` is over the limit for lines or tokens.",
    why="All of it enters the context each time the skill is used.",
    remedy="Move what only some tasks need into `references/`, and say when to read it.",
    bad=Example(body="One more line.\n" * 500),
    good=Example(),
)
TEXT_ONLY = advice(
    id="text-only-skill",
    strict=Severity.ERROR,
    summary="The skill bundles nothing beside `SKILL.md`. Only the `strict` profile reports it.",
    why="That house style keeps plain advice in the agent's standing instructions.",
    remedy="Bundle the scripts, references or templates that the task needs.",
    bad=Example(config="profile: strict\n"),
    good=Example(body="See `references/style.md`.\n", files={"references/style.md": "Be brief.\n"}),
)
RULES = (OVERSIZED, TEXT_ONLY)
_LEVELS = tuple(Level)


def estimate_tokens(text: str) -> int:
    return _tokens(len(text), len(outside_ascii(text)))


def _tokens_from(document: Document, start: int = 0) -> int:
    foreign = len(document.outside_ascii) - len(outside_ascii(document.text[:start]))
    return _tokens(len(document.text) - start, foreign)


def _tokens(characters: int, foreign: int) -> int:
    """Four ASCII characters, or one character of any other script, make a token."""
    return (characters - foreign + 3) // 4 + foreign


def check_size(skill: SkillFolder) -> Iterator[Evidence]:
    entry = skill.document
    if entry is None:
        return
    bundle = skill.derive(Bundle)
    resources = [p for p in skill.files if p != skill.entry and not is_housekeeping(bundle, p)]
    yield from _costs(skill, entry, resources)
    limits = skill.settings.structure
    lines = entry.text.count("\n") + (entry.text[-1:] not in ("\n", ""))
    tokens = _tokens_from(entry)
    excess = [
        f"{about}{counted(size, noun)} (the limit is {limit:,})"
        for about, size, noun, limit in (
            ("", lines, "line", limits.max_lines),
            ("about ", tokens, "token", limits.max_tokens),
        )
        if size > limit
    ]
    if excess:
        yield OVERSIZED.at(entry.line_place(1), f"`SKILL.md` has {listed(excess)}.", key="")
    if skill.settings.strict and not any(_has_content(skill, path) for path in resources):
        message = "The skill has no script, reference or asset."
        yield TEXT_ONLY.at(entry.line_place(1), message, key="")


def _has_content(skill: SkillFolder, path: str) -> bool:
    document = skill.catalogue.document(path)
    return document is None or bool(document.text.strip())


def _costs(skill: SkillFolder, entry: Document, resources: list[str]) -> Iterator[TokenCost]:
    files, tokens = dict.fromkeys(_LEVELS, 0), dict.fromkeys(_LEVELS, 0)
    files[Level.METADATA] = files[Level.INSTRUCTIONS] = 1
    tokens[Level.METADATA] = estimate_tokens(f"{skill.name}: {skill.description}")
    tokens[Level.INSTRUCTIONS] = _tokens_from(entry, entry.body_start)
    for path in resources:
        document = skill.catalogue.document(path)
        level = _level(skill.relative(path), document)
        files[level] += 1
        tokens[level] += _tokens_from(document) if document else 0
    for level in _LEVELS:
        yield TokenCost(skill.path, level, files[level], tokens[level])


def _level(name: str, document: Document | None) -> Level:
    if document is None or name.startswith(("assets/", "templates/")):
        return Level.ASSETS
    if name.startswith("reference") or name.lower().endswith((*MARKDOWN_SUFFIXES, ".txt", ".rst")):
        return Level.REFERENCES
    is_script = name.startswith("scripts/") or document.language.is_script
    return Level.SCRIPTS if is_script else Level.ASSETS
