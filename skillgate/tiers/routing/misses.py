"""Explain failed trials, in a few findings however many there are."""

import re
from collections.abc import Iterable, Iterator, Sequence

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Rule
from skillgate.model.wording import listed, quoted
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.routing import rules
from skillgate.tiers.routing.listing import Listing, description_place, manual_switch
from skillgate.tiers.routing.trials import Trial

_ONE_BY_ONE = 3
_DETAILED = 25
_CATCH_ALL = regex(
    r"\b(?:for|on|with|before) (?:any|all|every) (?:user )?(?:(?:task|request|question|prompt"
    r"|message|conversation|response)s?(?:,| or| and)? ?){1,4}(?:[.;]|$)"
    r"|\b(?:use (?:it |this |this skill )?for|helps? with) (?:anything|everything)(?:[.;]|$)"
    r"|\balways use this skill(?:[.;]|$)",
    re.IGNORECASE,
    needs="for a|on a|with a|before a| every|always",
)


def some_words(words: Iterable[str], joiner: str = "and") -> str:
    return listed([quoted(word) for word in words][:4], joiner=joiner)


def explain(trial: Trial, subject: str = "this skill") -> str:
    """The winner, the deciding words and the words that the description lacks."""
    route, prompt = trial.route, quoted(trial.case.prompt)
    own = route.weights(trial.skill)
    if not trial.case.should_trigger:
        return f"{prompt} should not reach {subject}, yet ranks it first on {some_words(own)}."
    theirs = route.weights(trial.rival)
    lead = {word: weight - own.get(word, 0) for word, weight in theirs.items()}
    deciding = sorted((word for word in lead if lead[word] > 0), key=lambda word: -lead[word])
    if trial.rival is None:
        outcome = "reaches no skill"
    elif route.score(trial.rival) == route.score(trial.skill):
        outcome = f"fits {quoted(trial.winner or '')} exactly as well as {subject}"
    else:
        ground = f"on {some_words(deciding)}" if deciding else "by its meaning"
        outcome = f"goes to {quoted(trial.winner or '')} {ground}, instead of {subject}"
    lacking = some_words(
        dict.fromkeys([w for w in deciding if w not in own] + route.lacking(trial.skill))
    )
    joint = ", whose description lacks" if trial.rival else "; the description lacks"
    return f"{prompt} {outcome}{joint} {lacking}." if lacking else f"{prompt} {outcome}."


def detail_of(lines: Sequence[str]) -> str:
    more = [f"And {len(lines) - _DETAILED:,} more."] if len(lines) > _DETAILED else []
    return "\n".join([*lines[:_DETAILED], *more]) if len(lines) > 1 else ""


def report_misses(
    skill: SkillFolder, trials: Sequence[Trial], before: Sequence[Trial]
) -> Iterator[Finding]:
    """Misses that the base has too are grouped as they were there, so that they stay old."""
    for rule, label in ((rules.ROUTING_MISS, True), (rules.FALSE_TRIGGER, False)):
        failed = [t for t in trials if not t.passed and t.case.should_trigger is label]
        earlier = {t.case.prompt for t in before if not t.passed and t.case.should_trigger is label}
        old = [trial for trial in failed if trial.case.prompt in earlier]
        new = [trial for trial in failed if trial.case.prompt not in earlier]
        yield from _grouped(rule, skill, old, len(earlier), "")
        yield from _grouped(rule, skill, new, len(new), "new" if earlier else "")


def _grouped(
    rule: Rule, skill: SkillFolder, failed: Sequence[Trial], size: int, key: str
) -> Iterator[Finding]:
    if size <= _ONE_BY_ONE:
        for trial in failed:
            yield rule.at(trial.case.place, explain(trial), key=trial.case.prompt, skill=skill.path)
    elif failed:
        lines = [explain(trial) for trial in failed]
        fault = "miss this skill" if rule is rules.ROUTING_MISS else "wrongly reach this skill"
        count = f"{len(failed):,} prompts {fault}. The first: " if failed[1:] else ""
        place = description_place(skill)
        yield rule.at(place, count + lines[0], key=key, skill=skill.path, detail=detail_of(lines))


def report_unreachable(skill: SkillFolder, trials: Sequence[Trial]) -> Iterator[Finding]:
    """For a skill that is not listed. If its frontmatter is broken, `structure` says so."""
    switch = manual_switch(skill)
    if switch and any(trial.case.should_trigger for trial in trials):
        message = "Only a person can start this skill, yet its cases expect prompts to reach it."
        remedy = "Let the model start it, or remove those cases."
        yield rules.ROUTING_MISS.at(switch, message, remedy=remedy, key="manual", skill=skill.path)


def report_wording(
    skill: SkillFolder, listing: Listing, trials: Sequence[Trial]
) -> Iterator[Finding]:
    if claim := _CATCH_ALL.search(listing.claims):
        message = f"With {quoted(claim.group().rstrip('.;'))}, the description claims everything."
        place = description_place(skill)
        yield rules.CATCH_ALL_DESCRIPTION.at(place, message, key="", skill=skill.path)
    positives = [trial for trial in trials if trial.case.should_trigger]
    unheard = [trial for trial in positives if not trial.route.weights(skill.path)]
    if len(unheard) >= 3 and 2 * len(unheard) > len(positives):
        message = (
            f"{len(unheard):,} of this skill's {len(positives):,} prompts share no word with its "
            "name or description."
        )
        yield rules.GHOST_TRIGGER.at(description_place(skill), message, key="", skill=skill.path)
