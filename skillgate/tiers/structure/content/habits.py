"""Ways of writing instructions that tend to work badly. All are advice."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding, Place
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.wording import listed, quoted
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import IN_ENTRIES, Sign, occurs, spans_of
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import Bundle
from skillgate.tiers.structure.content.rules import advice

_TDD = "Enforces test-driven development. Use when writing code. Do not use for prose."
_STEPS = "".join(f"## Step {number}\n\nEdit the draft.\n\n" for number in (1, 2, 3))

DISCIPLINE = advice(
    id="discipline-without-guardrails",
    summary="A skill that enforces a discipline does not answer the excuses for dropping it.",
    why="Under pressure an agent argues its way out of a rule, unless the argument is met.",
    remedy="Add a table of excuses with their answers, and a list of red flags.",
    bad=Example(description=_TDD),
    good=Example(
        description=_TDD,
        body="| Excuse | Reality |\n|---|---|\n| Too small | It breaks too |\n\n## Red flags\n\n"
        "Code that came before its test.\n",
    ),
)
MENTAL_ARITHMETIC = advice(
    id="model-as-calculator",
    summary="The model is told to compute by hand what a program would get right.",
    why="Models slip on sums, counts and checksums, and do not notice.",
    remedy="Bundle a script for it.",
    bad=Example(body="Manually count the commits of each author.\n"),
    good=Example(body="Count each author's commits with `git shortlog -s`.\n"),
)
GENERIC_ADVICE = advice(
    id="generic-advice",
    summary="The instructions repeat advice that every model already has.",
    why="It costs tokens and changes nothing.",
    remedy="Keep what is particular to this task.",
    bad=Example(body="Write clean code. Follow best practices. Handle errors gracefully.\n"),
    good=Example(),
)
NO_COMPLETION = advice(
    id="no-completion-signal",
    summary="A procedure never says how to tell that it is done.",
    why="The agent stops too early, or keeps going.",
    remedy="End with what to verify or to hand over.",
    bad=Example(body=_STEPS),
    good=Example(body=f"{_STEPS}You are done when every commit has a line.\n"),
)
SCATTERED_DOCS = advice(
    id="scattered-docs",
    summary="Reference pages are kept in `docs/`, `notes/` or `wiki/`.",
    why="Agents and readers look for them in `references/`.",
    remedy="Move them to `references/`.",
    bad=Example(files={"notes/style.md": "Be brief.\n"}),
    good=Example(files={"references/style.md": "Be brief.\n"}),
)
RULES = (DISCIPLINE, MENTAL_ARITHMETIC, GENERIC_ADVICE, NO_COMPLETION, SCATTERED_DOCS)

_DISCIPLINE = regex(
    r"test[- ]driven|\btdd\b|verification[- ]before|"
    r"discipline[- ]enforc|\benforces? \w* ?discipline",
    needs="driven|tdd|verification|discipline",
)
_GUARDRAILS = {
    "answers to excuses": r"(?i)excuse|rationali[sz]ation",
    "red flags": r"(?i)red[ -]flag|warning sign",
}
_BY_HAND = regex(
    r"\b(?:manually|mentally) (?:calculate|compute|count|sum|add up|parse)\b|"
    r"\b(?:calculate|compute|count|sum|add up|parse)\b[^.\n]{0,60} (?:by hand|in your head)\b"
)
_NEGATION = regex(r"\b(?:not|never|avoid|instead|than|without|no)\b|n't", re.IGNORECASE)
_STOCK_PHRASES = (
    "write clean code",
    "follow best practices",
    "handle errors gracefully",
    "use meaningful variable names",
    "use descriptive variable names",
    "write readable code",
    "write maintainable code",
    "think step by step",
    "you are a helpful",
    "test your code",
    "avoid bugs",
    "be thorough",
    "add comments where",
)
_STOCK_SIGN = Sign(IN_ENTRIES, f"(?i){'|'.join(_STOCK_PHRASES)}")
_BY_HAND_SIGN = Sign(
    IN_ENTRIES,
    r"(?i)(?:manual|mental)ly (?:calculate|compute|count|sum|add|parse)|by hand|in your head",
)
_SIGNS = (_STOCK_SIGN, _BY_HAND_SIGN, Sign(IN_ENTRIES, r"(?i)# (?:step|phase) "))
_STEP = regex(r"(?:step|phase) \d", re.IGNORECASE)
_FINISH = regex(
    r"done|complet|finish|verif|validat|success|confirm|check|deliver|report|output|summar|"
    r"present|return|final|result|stop|test"
)


def check_habits(skill: SkillFolder) -> Iterator[Finding]:
    entry = skill.document
    if entry is None or skill.frontmatter.root is None:
        return
    bundle = skill.derive(Bundle)
    signs = list(filter(entry.shows, _SIGNS))
    body = entry.ascii[entry.body_start :].lower().decode() if signs else ""
    yield from _discipline(bundle, entry)
    yield from _arithmetic(entry) if _BY_HAND_SIGN in signs else ()
    stock = [phrase for phrase in _STOCK_PHRASES if phrase in body] if _STOCK_SIGN in signs else []
    if len(stock) >= 3:
        first = entry.body_start + min(map(body.index, stock))
        message = f"The instructions say {listed(map(quoted, stock), limit=3)}."
        yield GENERIC_ADVICE.at(entry.line_place(entry.line_of(first)), message, key="")
    yield from _completion(entry, body)
    for name in ("docs", "doc", "notes", "wiki"):
        files = bundle.by_folder.get(skill.locate(name), ())
        if page := next((path for path in files if path.endswith(".md")), None):
            yield SCATTERED_DOCS.at(Place(page), f"Reference pages are in `{name}/`.", key=name)


def _completion(entry: Document, body: str) -> Iterator[Finding]:
    # Most procedures end in such words, which spares the parse.
    last = max(body.rfind("# step "), body.rfind("# phase "))
    if last < 0 or _FINISH.search(body, last):
        return
    steps = [heading for heading in entry.markdown.headings if _STEP.match(heading.title)]
    if len(steps) >= 3 and not _FINISH.search(entry.text[steps[-1].start :].lower()):
        place = entry.line_place(entry.line_of(steps[-1].start))
        yield NO_COMPLETION.at(place, "The last step does not say when the work is done.", key="")


def _discipline(bundle: Bundle, entry: Document) -> Iterator[Finding]:
    skill = bundle.skill
    if _DISCIPLINE.search(f"{skill.name} {skill.description}".lower()):
        text = b"\n".join(page.ascii for page in bundle.pages)
        if lacking := [name for name, sign in _GUARDRAILS.items() if not occurs(sign, text)]:
            message = f"The skill enforces a discipline, but has no {listed(lacking, joiner='or')}."
            yield DISCIPLINE.at(entry.line_place(1), message, key="")


def _arithmetic(entry: Document) -> Iterator[Finding]:
    starts = (start for start, _ in spans_of(_BY_HAND_SIGN.pattern, entry.ascii))
    for line in dict.fromkeys(entry.line_of(at) for at in starts if at >= entry.body_start):
        for found in _BY_HAND.finditer(entry.lines[line - 1].lower()):
            start = entry.offset_of(line) + found.start()
            place = entry.place(start, start + len(found[0]))
            if not (entry.markdown.in_code(start) or _NEGATION.search(place.text)):
                message = f"The model is told to {quoted(found[0])}."
                yield MENTAL_ARITHMETIC.at(place, message, key="")
                return
