import os
import signal
import time

import pytest

from skillgate.engine.graph import plan_jobs
from skillgate.engine.workers import run_jobs
from skillgate.engine.workspace import open_folder
from skillgate.model.evidence import Unfinished, Unscanned
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Gate, Status, Tier, Verdict
from skillgate.pipeline import Options, load_scope
from skillgate.tiers.check import SkillCheck
from tests.support.repos import of_rule, skill_text


@pytest.fixture
def scope(repo, monkeypatch):
    # An idle thread that a library left behind would make the checks run, and die, in this process.
    monkeypatch.setattr("threading.active_count", lambda: 1)
    monkeypatch.setattr("skillgate.engine.workers._JOBS_PER_WORKER", 16)
    repo.write({f"s{n:02}/SKILL.md": skill_text(f"s{n:02}") for n in range(40)})
    return load_scope(open_folder([repo.root]), Options())[0]


def step(name, run=None, needs=()):
    def leave_a_trace(skill):
        if run and skill.path == "s07":
            run()
        yield Unscanned(skill.path, name, "ran")

    return SkillCheck(name, Tier.STRUCTURE, leave_a_trace, needs)


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "process ended"),
        (spin, "processor time"),
    ],
    ids=["exception", "killed", "endless"],
)
def test_one_check_that_fails_stops_only_its_dependants(scope, fault, words):
    checks = [step("after", needs=("bad",)), step("bad", fault), step("other")]
    evidence = run_jobs(plan_jobs(scope, checks), scope, cpu_seconds=0.3)
    stopped = [item for item in evidence if isinstance(item, Unfinished)]
    assert [(item.skill, item.check, item.started) for item in stopped] == [
        ("s07", "bad", True),
        ("s07", "after", False),
    ]
    assert words in stopped[0].reason
    assert len(evidence) == 40 * 3


def test_each_check_has_processor_time_of_its_own(scope):
    def work():
        until = time.thread_time() + 0.3
        while time.thread_time() < until:
            pass

    checks = [step(name, work) for name in "abc"]
    evidence = run_jobs(plan_jobs(scope, checks), scope, cpu_seconds=0.5)
    assert [item.reason for item in evidence] == ["ran"] * 40 * 3


def test_evidence_keeps_its_order_across_workers(scope):
    evidence = run_jobs(plan_jobs(scope, [step("b", needs=("a",)), step("a")]), scope)
    expected = [(skill.path, name) for skill in scope.selected for name in "ab"]
    assert [(item.skill, item.path) for item in evidence] == expected


def test_a_batch_that_ends_early_loses_no_job(scope):
    def many(skill):
        return [Unscanned(skill.path, str(n), "ran") for n in range(600)]

    evidence = run_jobs(plan_jobs(scope, [SkillCheck("many", Tier.STRUCTURE, many)]), scope)
    assert evidence == [item for skill in scope.selected for item in many(skill)]


@pytest.mark.parametrize(
    "checks",
    [
        [step("a"), step("a")],
        [step("a", needs=("absent",))],
        [step("a", needs=("b",)), step("b", needs=("a",))],
    ],
)
def test_a_malformed_graph_is_refused(scope, checks):
    with pytest.raises(ValueError):
        plan_jobs(scope, checks)


def test_a_crash_fails_integrity_and_its_gate_is_not_run(repo, monkeypatch):
    crash = SkillCheck("crash", Tier.SECURITY, lambda skill: 1 / 0)
    monkeypatch.setattr("skillgate.tiers.security.CHECKS", (crash,))
    run = repo.lay(Example(body="See [this](gone.md).\n")).check()
    assert run.verdict is Verdict.ESCALATE
    assert run.gates[Gate.INTEGRITY].status is Status.FAILED
    assert run.gates[Gate.SAFETY].status is Status.NOT_RUN
    assert len(of_rule(run, "check-unfinished")) == len(of_rule(run, "broken-link")) == 1
