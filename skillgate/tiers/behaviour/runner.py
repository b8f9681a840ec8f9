"""The tier, skill by skill. What stops one skill leaves the others to run from the cache."""

from collections.abc import Iterator

from skillgate.llm import BadKeyError, price_of
from skillgate.model.errors import CannotFinishError
from skillgate.model.evidence import Unfinished
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.run import Evidence
from skillgate.model.vocabulary import Tier
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.behaviour.findings import findings_of
from skillgate.tiers.behaviour.output import Output
from skillgate.tiers.behaviour.suite_run import SuiteRun
from skillgate.tiers.behaviour.suites import Suite, suites_of
from skillgate.tiers.check import Scope
from skillgate.tiers.session import Session


def run_skills(scope: Scope, session: Session) -> Iterator[Evidence]:
    # What would stop a trial half-way is found before one is paid for.
    _ = session.harness
    models = session.settings.models
    for model in (models.agent, models.grader):
        price_of(model, models)
    output = Output(session.out / Tier.BEHAVIOUR, session) if session.out else None
    for skill in scope.selected:
        runs: list[SuiteRun] = []
        try:
            yield from _run_skill(skill, scope, session, runs)
        except BadKeyError:
            raise
        except CannotFinishError as error:
            tier = Tier.BEHAVIOUR
            yield Unfinished(skill.path, tier, tier.value, error.reason, error.remedy, error.path)
            yield from (run.result() for run in runs if run.trials and not run.finished)
        if output:
            output.write(skill, runs)


def _run_skill(
    skill: SkillFolder, scope: Scope, session: Session, runs: list[SuiteRun]
) -> Iterator[Evidence]:
    planned = list(suites_of(skill, scope, session))
    yield from (item for item in planned if isinstance(item, Finding))
    for suite in (item for item in planned if isinstance(item, Suite)):
        runs.append(run := SuiteRun(suite, session))
        run.run()
        yield (result := run.result())
        yield from (replace(finding, skill=skill.path) for finding in findings_of(run, result))
