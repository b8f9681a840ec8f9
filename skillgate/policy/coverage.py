"""What a tier that found no fault really looked at, so that a pass claims no more than that."""

from skillgate.model.evidence import ParsedScript, RoutingResult, ScriptTest
from skillgate.model.run import Facts, Outcome
from skillgate.model.vocabulary import PAID_TIERS, Status, Tier
from skillgate.model.wording import counted


def faultless(facts: Facts, tier: Tier, skill: str | None) -> Outcome:
    """For one skill's folder, or with None for the whole run."""
    if tier in PAID_TIERS:
        from skillgate.policy.paid_coverage import faultless_paid

        return faultless_paid(facts, tier, skill)
    if tier is Tier.ROUTING:
        return _routing(facts.measured(RoutingResult, skill))
    if tier is Tier.SCRIPTS:
        return _scripts(facts.measured(ScriptTest, skill), facts.measured(ParsedScript, skill))
    return Outcome(Status.PASSED)


def _routing(results: tuple[RoutingResult, ...]) -> Outcome:
    if not results:
        return Outcome(Status.PASSED, "no trigger cases")
    passed = sum(result.passed for result in results)
    return Outcome(Status.PASSED, f"{passed:,} of {counted(len(results), 'prompt')}")


def _scripts(tests: tuple[ScriptTest, ...], scripts: tuple[ParsedScript, ...]) -> Outcome:
    if any(test.status is not Status.NOT_RUN for test in tests):
        passed = sum(test.status is Status.PASSED for test in tests)
        caveat = "" if all(test.confined for test in tests) else ", unconfined"
        return Outcome(Status.PASSED, f"{passed:,} of {counted(len(tests), 'test file')}{caveat}")
    if tests:
        return Outcome(Status.NOT_RUN, "no test ran")
    if scripts:
        return Outcome(Status.PASSED, "parsed only, no tests")
    return Outcome(Status.NOT_RUN, "no scripts or tests")
