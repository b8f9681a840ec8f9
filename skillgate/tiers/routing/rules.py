"""The routing tier's rules."""

from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier

_FILE = "evals/trigger-evals.json"
_OWN = "draft a changelog from the merged commits"
_OTHER = "combine these PDF documents"
_PDF = "Merges PDF documents. Use when the user wants to combine or reorder PDF pages."
_GREEDY = "Drafts text for customers. Use to announce or summarise shipped features of a release."
_CONTESTED = "announce the shipped features of this release to customers"


def _cases(*positives: str, negative: str = "") -> dict[str, str]:
    labelled = [(prompt, "true") for prompt in positives] + [(negative, "false")] * bool(negative)
    cases = (f'  {{"query": "{prompt}", "should_trigger": {label}}}' for prompt, label in labelled)
    return {_FILE: "[\n" + ",\n".join(cases) + "\n]\n"}


def _neighbour(name: str, description: str) -> dict[str, str]:
    text = f"---\nname: {name}\ndescription: {description}\n---\nDo the work.\n"
    return {f"/skills/{name}/SKILL.md": text}


_SOUND = Example(files=_cases(_OWN) | _neighbour("pdf-merge", _PDF))

MALFORMED_EVAL_FILE = Rule(
    id="malformed-eval-file",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.ERROR,
    summary="A trigger or eval file, or a case in it, cannot be read.",
    why="Cases that cannot be read do not run, and the skill would pass untested.",
    remedy="Correct the syntax at this place.",
    bad=Example(files={_FILE: f'[\n  {{"query": "{_OWN}", "should_trigger": true}},\n]\n'}),
    good=_SOUND,
)
UNKNOWN_EVAL_SHAPE = Rule(
    id="unknown-eval-shape",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    summary="A file that is named as a trigger or eval file has no known shape.",
    why="Its author expects its cases to run, and none does.",
    remedy="Write a list of cases, each with `prompt` and `should_trigger` or `expectations`. "
    "If it is data, move it into a `fixtures` folder.",
    bad=Example(files={_FILE: f'{{"fires_on": ["{_OWN}"]}}\n'}),
    good=_SOUND,
)
UNOWNED_EVAL_CASE = Rule(
    id="unowned-eval-case",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    summary="A case in a repository-wide file belongs to no skill.",
    why="A case runs only for the skill that its path or its content names.",
    remedy="Name the skill in `skill_name` or `expected_skill`, or move the file into its `evals`.",
    bad=Example(files={f"/{_FILE}": _cases(_OWN)[_FILE]} | _neighbour("pdf-merge", _PDF)),
    good=_SOUND,
)
PLACEHOLDER_PROMPT = Rule(
    id="placeholder-prompt",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A case's prompt, or what it expects, is still a placeholder.",
    why="Such a case tests nothing, so it is not run and not counted.",
    remedy="Write what a user would really type, or remove the case.",
    bad=Example(files=_cases("<a prompt that should trigger the skill>")),
    good=_SOUND,
)
ROUTING_MISS = Rule(
    id="routing-miss",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A prompt that should reach the skill does not rank it first.",
    why="A model chooses a skill by its name and description alone. The ranker only approximates "
    "that choice, so a miss is a warning.",
    remedy="Put the words that users type into the description. If only reasoning can connect "
    "the two, give the case `lexical: false`.",
    bad=Example(files=_cases(_OTHER) | _neighbour("pdf-merge", _PDF)),
    good=_SOUND,
)
FALSE_TRIGGER = Rule(
    id="false-trigger",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A prompt that should not reach the skill fits it as well as its own prompts do.",
    why="A skill that fires on a near miss spends context and steers the agent wrongly.",
    remedy='Narrow the description, or add a "Do not use for ..." sentence. If only reasoning '
    "can tell the two apart, give the case `lexical: false`.",
    bad=Example(files=_cases(_OWN, negative="translate the release notes and changelog")),
    good=Example(files=_cases(_OWN, negative="write a commit message")),
)
ROUTING_REGRESSION = Rule(
    id="routing-regression",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.ERROR,
    summary="A prompt that reached its skill at the base now clearly does not.",
    why="Descriptions compete, so editing one can break a skill that the change never touches. "
    "The base's cases run too: removing a case does not hide its loss.",
    remedy="Narrow the description that takes the prompt, or restore the words that won it. If "
    "the prompt is meant to move, move its case to the new skill.",
    bad=Example(
        files=_cases(_CONTESTED) | _neighbour("announcer", _GREEDY),
        before=Example(files=_cases(_CONTESTED)),
    ),
    good=Example(
        files=_cases(_CONTESTED) | _neighbour("pdf-merge", _PDF),
        before=Example(files=_cases(_CONTESTED)),
    ),
)
DESCRIPTION_COLLISION = Rule(
    id="description-collision",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="Two skills have nearly the same description.",
    why="A model has little to choose between them by.",
    remedy="Say in each description what sets it apart and when to use the other, or merge them.",
    bad=Example(files=_neighbour("changelog", Example().description)),
    good=_SOUND,
)
NO_TRIGGER_CASES = Rule(
    id="no-trigger-cases",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.NOTE,
    strict=Severity.ERROR,
    summary="No trigger case says which prompts should reach the skill.",
    why="Without one, nothing notices when another skill takes its prompts.",
    remedy=f'Add `{_FILE}`: `[{{"query": "...", "should_trigger": true}}]`, with near misses too.',
    bad=Example(),
    good=Example(files=_cases(_OWN)),
)
CATCH_ALL_DESCRIPTION = Rule(
    id="catch-all-description",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.NOTE,
    summary="The description claims every request.",
    why="A skill that matches everything is loaded for work that it cannot help with.",
    remedy="Name the tasks, files or tools that the skill is for.",
    bad=Example(description="Drafts release notes and more. Use for any task or question."),
    good=_SOUND,
)
GHOST_TRIGGER = Rule(
    id="ghost-trigger",
    tier=Tier.ROUTING,
    gate=Gate.ROUTING,
    severity=Severity.NOTE,
    summary="Most of the skill's prompts share no word with its name or description.",
    why="A description in words that users never type is seldom chosen.",
    remedy="Describe the skill in the words of its prompts.",
    bad=Example(files=_cases("what shipped", "list what shipped", "recap the sprint")),
    good=_SOUND,
)
RULES = (
    MALFORMED_EVAL_FILE,
    UNKNOWN_EVAL_SHAPE,
    UNOWNED_EVAL_CASE,
    PLACEHOLDER_PROMPT,
    ROUTING_MISS,
    FALSE_TRIGGER,
    ROUTING_REGRESSION,
    DESCRIPTION_COLLISION,
    NO_TRIGGER_CASES,
    CATCH_ALL_DESCRIPTION,
    GHOST_TRIGGER,
)
