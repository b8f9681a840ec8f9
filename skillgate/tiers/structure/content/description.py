"""Advice on the description, which is all that an agent sees when it picks a skill."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.wording import quoted
from skillgate.parsing.linear_search import occurs, outside_ascii
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.rules import advice
from skillgate.tiers.structure.content.size import estimate_tokens

_GOOD = Example()
SHORT = advice(
    id="description-short",
    summary="The description is under about 50 characters.",
    why="So few words match few of the ways in which people ask.",
    remedy="Say what the skill does and when to use it.",
    bad=Example(description="Release notes."),
    good=_GOOD,
)
WORDY = advice(
    id="description-wordy",
    summary="The description is over 150 words.",
    why="It is in the context of every conversation, and crowds other skills out of the listing.",
    remedy="Keep what helps to choose the skill, and move the rest to the body.",
    bad=Example(description=_GOOD.description + " It is so." * 50),
    good=_GOOD,
)
PERSON = advice(
    id="description-person",
    summary="The description speaks as, or to, a person.",
    why='It becomes part of the system prompt, where "I" and "you" mean someone else.',
    remedy='Write in the third person: "Drafts release notes".',
    bad=Example(description="I can draft release notes. Use when the user asks for a changelog."),
    good=_GOOD,
)
NO_TRIGGER = advice(
    id="description-no-trigger",
    summary="The description does not say when to use the skill.",
    why="The agent matches a request against the situations that the description names.",
    remedy='Add a sentence such as "Use when the user asks for ...".',
    bad=Example(description="Drafts the release notes of a project from its merged commits."),
    good=_GOOD,
)
NO_EXCLUSION = advice(
    id="description-no-exclusion",
    summary="The description does not say what the skill is not for.",
    why="A stated boundary keeps near misses away from the skill.",
    remedy='If it has a close neighbour, add "Do not use for ...".',
    bad=Example(description="Drafts release notes. Use when the user asks for a changelog."),
    good=_GOOD,
)
PROCEDURE = advice(
    id="description-procedure",
    summary="The description summarises the procedure.",
    why="An agent may act on the summary and never read the body.",
    remedy="Say when to use the skill, and leave the steps to the body.",
    bad=Example(description="First lists the commits, then sorts them. Use when asked for notes."),
    good=_GOOD,
)
RULES = (SHORT, WORDY, PERSON, NO_TRIGGER, NO_EXCLUSION, PROCEDURE)

_MIN_TOKENS = 13
_MAX_WORDS = 150
_QUOTATION = regex(r"\"[^\"]*\"|“[^“”]*”|`[^`]*`|(?<!\w)'[^']*'", needs="\"|“|`|'")
_PERSON = regex(
    r"(?:^|[.!] )((?:I|We)(?: can| will| help| am|'ll|'m)|You can|Helps you)\b",
    needs="can|will|help| am|'ll|'m",
)
_ENGLISH = regex(r"\b(?:the|and|with|from|of|into|for|to)\b", re.IGNORECASE)
_TRIGGER = regex(
    r"\b(?:when(?:ever)?|if|trigger\w*|invoke\w*|activate\w*|before|after|during|while|any ?time|"
    r"asks?|asked|requests?|mentions?|wants?|(?:use[ds]?|useful|ideal|best|apply|applies|suited)"
    r"(?: this| it)?(?: skill)? (?:for|to|on|in|with|as|only|at))\b",
    re.IGNORECASE,
)
_EXCLUSION = regex(
    r"\b(?:not|never|don['’]t|avoid|except|exclud\w+|instead|unless|only|skip|rather than)\b|"
    r"\bfor [^.]{1,120}, (?:use|see)\b",
    re.IGNORECASE,
)
_PROCEDURE = regex(
    r"\bfirst\b[^.]{1,120}\bthen\b|\bthen\b[^.]{1,120}\b(?:then|finally)\b|\b(?:step|phase) 1\b|"
    r"\b(?:two|three|four|five)-(?:stage|phase|step) |\bdispatch\w* (?:\w+ )?subagents?\b|"
    r"(?:→|->)[^.→>]{1,60}(?:→|->)",
    re.IGNORECASE,
    needs="then|step 1|phase 1|-stage|-phase|-step|dispatch|→|->",
)


def check_description(skill: SkillFolder) -> Iterator[Finding]:
    if skill.document and skill.description:
        place = skill.document.place(*skill.frontmatter.fields["description"].label_span)
        for rule, message in _remarks(skill):
            yield rule.at(place, message, key="")


def _has(words: re.Pattern[str], text: str) -> bool:
    """RE2 is many times faster, and agrees wherever it sees every letter."""
    is_plain = not any(sign.isalnum() or sign == "\u2019" for sign in outside_ascii(text))
    return occurs(f"(?i){words.pattern}", text) if is_plain else bool(words.search(text))


def _remarks(skill: SkillFolder) -> Iterator[tuple[Rule, str]]:
    text = " ".join(skill.description.split())
    if (tokens := estimate_tokens(text)) < _MIN_TOKENS:
        yield SHORT, f"The description has only {len(text)} characters."
        return
    if (words := len(text.split())) > _MAX_WORDS:
        yield WORDY, f"The description has {words:,} words."
    own_words = _QUOTATION.sub("", text)
    if found := _PERSON.search(own_words):
        yield PERSON, f"The description says {quoted(found[1])}."
    if found := _PROCEDURE.search(own_words):
        yield PROCEDURE, f"The description outlines steps: {quoted(found[0])}."
    manual = skill.frontmatter.fields.get("disable-model-invocation")
    # The absence of a phrase shows nothing in a language whose phrases are not known.
    is_english = _ENGLISH.search(text) and tokens < len(text) / 3
    if not is_english or (manual and manual.value is True):
        return
    when = skill.frontmatter.string("when_to_use")
    if not (when or _has(_TRIGGER, text)):
        yield NO_TRIGGER, "The description does not say when to use the skill."
    elif not _has(_EXCLUSION, f"{text} {when}"):
        yield NO_EXCLUSION, "The description does not say what the skill is not for."
