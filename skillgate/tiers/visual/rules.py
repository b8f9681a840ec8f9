"""The visual tier's rules. Where a model decides one, its example shows a typical cause."""

from skillgate.model.frozen import replace
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier

_REQUEST = "A page headed Release 2.0, with a download link."
_HEADING, _LINK = "<h1>Release 2.0</h1>", '<p>Get the <a href="#get">download</a> today.</p>'


def _example(body: str = _HEADING + _LINK, request: str = _REQUEST, more: str = "") -> Example:
    cases = f"version: 1\ncases:\n  - id: notes\n    request: {request}\n    source: notes.html\n"
    page = f'<!doctype html>\n<meta name="viewport" content="width=device-width">\n{body}\n'
    return Example(files={"evals/visual.yaml": cases + more, "evals/notes.html": page})


def _rule(id: str, severity: Severity, summary: str, why: str, remedy: str, bad: Example) -> Rule:
    return Rule(
        id=id,
        tier=Tier.VISUAL,
        gate=Gate.VISUAL,
        severity=severity,
        summary=summary,
        why=why,
        remedy=remedy,
        bad=bad,
        good=_example(),
    )


def _undecided(id: str, summary: str, why: str, remedy: str, bad: Example) -> Rule:
    rule = _rule(id, Severity.ERROR, summary, why, remedy, bad)
    return replace(rule, gate=Gate.INTEGRITY, adjustable=False)


MALFORMED_CASE = Rule(
    id="malformed-visual-case",
    tier=Tier.STRUCTURE,
    gate=Gate.QUALITY,
    severity=Severity.ERROR,
    summary="A `visual.yaml` or `visual.json`, or a case in it, cannot be used.",
    why="Every run checks these files, so that a broken case cannot merge and then fail the next "
    "paid run.",
    remedy="Correct the syntax at this place.",
    bad=_example(more="    viewports: [phone]\n"),
    good=_example(more="    viewports: [mobile]\n"),
)
DEFECT = _rule(
    "visual-defect",
    Severity.ERROR,
    "The first render has a measured defect, or the agent made nothing that can be rendered.",
    "A blank page, a script error, overflow, a broken picture or a failed action needs no opinion, "
    "so no critic is paid. A lesser defect is a warning.",
    "Mend the page, or what the skill says about it. `skillgate visual capture` measures it free.",
    _example(_HEADING + _LINK + '<img src="missing.png" alt="The new editor">'),
)
MUST_FIX = _rule(
    "visual-must-fix",
    Severity.ERROR,
    "In round one, the critic finds an ask unmet, or is confident of a serious fault.",
    "A user gets the skill's first attempt. Later rounds show how much coaching it needs, and do "
    "not change the verdict.",
    "Change the skill, or the committed page, so that the first attempt gets this right.",
    _example(_HEADING),
)
ADVICE = _rule(
    "visual-advice",
    Severity.NOTE,
    "The critic sees a small fault, or suspects one.",
    "Polish and taste are opinions. They block only under a `visual.bar`.",
    "Look at the boxed capture in the HTML report.",
    _example(_HEADING + _LINK.replace("<p>", '<p style="margin-left: 7px">')),
)
REGRESSION = replace(
    _rule(
        "visual-regression",
        Severity.WARNING,
        "Compared blind, in both orders, the base's render is clearly the better.",
        "Each side is built once, so the gap may be chance. It is worth a look, and blocks only "
        "under `strict`.",
        "Compare the two in the HTML report.",
        replace(_example("<p>Release 2.0</p>" + _LINK), before=_example()),
    ),
    strict=Severity.ERROR,
)
UNSEEN = _undecided(
    "visual-unseen",
    "The pictures do not show whether an ask is met, or whether a suspected fault is there.",
    "What was never shown to be met is not a pass, and it is not the skill's fault either.",
    "Add an action, a viewport or `animate` to the case, so that a capture shows it.",
    _example(request="A page headed Release 2.0, whose link turns red on hover."),
)
UNRELIABLE_CRITIC = _undecided(
    "unreliable-critic",
    "Twice, the critic's review could not be checked against the pictures and the request.",
    "A review that cites what is not there, or skips part of the request, shows nothing.",
    "Run it again, list the case's `asks`, or choose a stronger `models.critic`.",
    replace(_example(), config="models:\n  critic: claude-haiku-4-5\n"),
)
SPOILT_RENDER = _undecided(
    "spoilt-render",
    "The page asked for something that the browser may not fetch, and may look different for it.",
    "Neither a pass nor a failure would be about the page as its users see it.",
    "Keep the file beside the page, or add its host to `visual.allowed-hosts` on the base branch.",
    _example('<link rel="stylesheet" href="https://cdn.example/site.css">' + _HEADING + _LINK),
)
RULES = (
    MALFORMED_CASE,
    DEFECT,
    MUST_FIX,
    ADVICE,
    REGRESSION,
    UNSEEN,
    UNRELIABLE_CRITIC,
    SPOILT_RENDER,
)
