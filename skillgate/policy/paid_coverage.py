"""What a paid tier that found no fault really tried."""

from skillgate.model.behaviour import SuiteResult, Topic, Withheld
from skillgate.model.run import Facts, Outcome
from skillgate.model.visual import VisualResult
from skillgate.model.vocabulary import Status, Tier, Verdict
from skillgate.model.wording import counted


def faultless_paid(facts: Facts, tier: Tier, skill: str | None) -> Outcome:
    if withheld := facts.measured(Withheld, skill):
        which = "" if skill else f" on {counted(len(withheld), 'skill')}"
        return Outcome(Status.NOT_RUN, f"nothing was spent{which}: {withheld[0].reason}")
    if tier is Tier.BEHAVIOUR:
        return _behaviour(facts.measured(SuiteResult, skill), 1 if skill else len(facts.skills))
    return _visual(facts.measured(VisualResult, skill), 1 if skill else len(facts.skills))


def _behaviour(suites: tuple[SuiteResult, ...], skills: int) -> Outcome:
    if not suites:
        return Outcome(Status.NOT_RUN, "no cases")
    parts = [counted(sum(len(suite.cases) for suite in suites), "case")]
    if all(suite.topic is Topic.TRIGGERS for suite in suites):
        parts.append("triggers only")
    if untried := skills - len({suite.skill for suite in suites}):
        parts.append(f"none for {counted(untried, 'skill')}")
    return Outcome(Status.PASSED, ", ".join(parts))


def _visual(cases: tuple[VisualResult, ...], skills: int) -> Outcome:
    if not cases:
        return Outcome(Status.NOT_RUN, "no cases")
    if undecided := [case for case in cases if case.verdict is Verdict.ESCALATE]:
        return Outcome(Status.NOT_RUN, undecided[0].reason)
    passed = sum(case.verdict is Verdict.ACCEPT for case in cases)
    untried = skills - len({case.skill for case in cases})
    rest = f", none for {counted(untried, 'skill')}" if untried else ""
    return Outcome(Status.PASSED, f"{passed:,} of {counted(len(cases), 'case')}{rest}")
