"""Jobs run in forked workers, so a crash or a hang, in native code too, ends one check only."""

import gc
import mmap
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing

from skillgate.engine.flooding import flooded, most_in_run
from skillgate.engine.forks import Fork, Line, answering
from skillgate.engine.graph import Job, run_job
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.limits import CHECK_CPU_SECONDS, CHECK_MEMORY_BYTES
from skillgate.model.run import Evidence
from skillgate.sandbox import scratch
from skillgate.sandbox.stopping import exit_on_signal
from skillgate.tiers.check import CatalogueCheck, Check, CodeCheck, Scope, SkillCheck

# Each worker compiles its own patterns, which takes as long as checking some fifty skills.
_JOBS_PER_WORKER = 64
# Messages cost as much as a small skill's checks. A batch ends early once it has much to report.
_JOBS_PER_BATCH, _EVIDENCE_PER_BATCH = 12, 1000
_OBJECTS_BETWEEN_SWEEPS = 50_000
# A static check that waits instead of computing is stopped too, but far beyond any machine's load.
_WALL_FACTOR = 30
# Setting the timers takes longer than most checks, so one may start on timers as old as this.
_STALE_SECONDS = 0.01
# A check of the whole catalogue may embed thousands of descriptions.
_CATALOGUE_FACTOR = 10


def run_jobs(
    jobs: Sequence[Job], scope: Scope, cpu_seconds: float = CHECK_CPU_SECONDS
) -> list[Evidence]:
    """The evidence in the order of the jobs, however they were spread over workers."""
    evidence: list[Evidence] = []
    findings, most = 0, most_in_run(scope)
    with closing(_results(jobs, scope, cpu_seconds)) as results:
        for result in results:
            evidence += result
            findings += sum(isinstance(item, Finding) for item in result)
            if findings > most:
                return flooded(evidence, most, (c.tier for job in jobs for c in job.checks))
    return evidence


def _results(
    jobs: Sequence[Job], scope: Scope, cpu_seconds: float
) -> Generator[list[Evidence], None, None]:
    if not hasattr(os, "fork") or threading.active_count() > 1:
        yield from (run_job(job, scope, lambda index: None) for job in jobs)
        return
    results: dict[int, list[Evidence]] = {}
    given = 0
    current, waiting = list(jobs), deque(range(len(jobs)))
    size = _pool_size(jobs)
    pool: dict[Fork, _Worker] = {}
    try:
        while given < len(jobs):
            while waiting and len(pool) < size:
                worker = _Worker(jobs, scope, cpu_seconds, pool)
                pool[worker.fork] = worker
                worker.give(_next_batch(waiting, current, size), current)
            for fork in answering(fork for fork, one in pool.items() if one.batch):
                worker = pool[fork]
                batch, done = worker.collect()
                if done is None:
                    pool.pop(fork).autopsy(batch, current)
                    waiting.extendleft(reversed(batch))
                    continue
                results.update(zip(batch, done, strict=False))
                waiting.extendleft(reversed(batch[len(done) :]))
                if waiting:
                    worker.give(_next_batch(waiting, current, size), current)
            while given in results:
                yield results.pop(given)
                given += 1
    finally:
        for worker in pool.values():
            worker.stop()


def _next_batch(waiting: deque[int], jobs: Sequence[Job], workers: int) -> list[int]:
    """A death repeats its whole batch, so only static checks of skills share one."""
    batch = [waiting.popleft()]
    most = min(_JOBS_PER_BATCH, len(waiting) // (4 * workers))
    while len(batch) < most and _is_light(jobs[batch[0]]) and _is_light(jobs[waiting[0]]):
        batch.append(waiting.popleft())
    return batch


def _is_light(job: Job) -> bool:
    return job.skill is not None and not job.fatal and not _runs_code(job)


def _runs_code(job: Job) -> bool:
    return CodeCheck in map(type, job.checks)


def _pool_size(jobs: Sequence[Job]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    runs_code = any(map(_runs_code, jobs))
    wanted = sum(job.skill is not None for job in jobs) // (1 if runs_code else _JOBS_PER_WORKER)
    return max(1, min(cores or 1, wanted))


class _Worker:
    def __init__(
        self, jobs: Sequence[Job], scope: Scope, cpu_seconds: float, others: Iterable[Fork]
    ) -> None:
        self.batch: list[int] = []
        self._runs_code = False
        self._cpu_seconds = cpu_seconds
        self._running = mmap.mmap(-1, 2)
        """Which job of its batch the worker is in, and which check, readable after its death."""
        self.fork = Fork(lambda line: self._serve(line, jobs, scope), others)

    def give(self, batch: list[int], jobs: Sequence[Job]) -> None:
        self.batch, self._runs_code = batch, _runs_code(jobs[batch[0]])
        self._running[:] = bytes(2)
        try:
            self.fork.line.send([(index, jobs[index].fatal) for index in batch])
        except OSError:
            self.fork.signal(signal.SIGKILL)  # `collect` then finds it dead.

    def collect(self) -> tuple[list[int], list[list[Evidence]] | None]:
        """The worker's batch, and the evidence of its first jobs; None if the worker died."""
        batch, self.batch = self.batch, []
        try:
            return batch, self.fork.line.receive()
        except (EOFError, OSError):
            return batch, None

    def autopsy(self, batch: list[int], jobs: list[Job]) -> None:
        """Takes the check that ended this worker out of its job."""
        self.stop()
        index = batch[self._running[0]]
        if jobs[index].checks:
            jobs[index] = self._without(jobs[index], jobs[index].checks[self._running[1]])

    def _without(self, job: Job, check: Check) -> Job:
        code = self.fork.exit_code or 0
        if code == -signal.SIGPROF:
            reason = f"it used more than {self._allowance(check):g} seconds of processor time"
        elif code == -signal.SIGALRM:
            reason = f"it gave no answer in {self._allowance(check) * _WALL_FACTOR:g} seconds"
        else:
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            reason = f"its process ended ({cause})"
        # A second death points at what the checks share, which would end each of them in turn.
        blamed = job.checks if job.fatal else (check,)
        return replace(job, fatal={**{each.id: reason for each in blamed}, **job.fatal})

    def stop(self) -> None:
        self.fork.line.close()
        if self.batch:
            self.fork.signal(signal.SIGTERM)
        # A static check has nothing to tidy, and may be deep in a parser that hears no signal.
        self.fork.end(10 if self._runs_code else 1)
        if self.fork.exit_code:
            scratch.sweep(self.fork.pid)

    def _allowance(self, check: Check) -> float:
        if isinstance(check, CodeCheck):
            return 0
        return self._cpu_seconds * (_CATALOGUE_FACTOR if isinstance(check, CatalogueCheck) else 1)

    def _serve(self, line: Line, jobs: Sequence[Job], scope: Scope) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, lambda number, frame: None)  # The parent ends it.
        signal.signal(signal.SIGTERM, exit_on_signal)
        # Left to their default action, these timers end the process wherever it is.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        set_memory = _memory_switch()
        # Looking for cycles among the parent's objects would copy every page that holds one.
        gc.freeze()
        # Between jobs the search is cheapest: a job's syntax trees are gone by then.
        gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS * 20)
        try:
            while True:
                done: list[list[Evidence]] = []
                for index, fatal in line.receive():
                    self._running[:] = bytes((len(done), 0))
                    job = replace(jobs[index], fatal=fatal) if fatal else jobs[index]
                    done.append(self._run(job, scope, set_memory))
                    if sum(map(len, done)) > _EVIDENCE_PER_BATCH:
                        break
                line.send(done)
        except (EOFError, OSError):
            return

    def _run(self, job: Job, scope: Scope, set_memory: Callable[[bool], None]) -> list[Evidence]:
        limited: type | None = None
        limited_at = 0.0

        def on_start(index: int) -> None:
            nonlocal limited, limited_at
            self._running[1] = index
            check, now = job.checks[index], time.monotonic()
            if type(check) is not limited or now - limited_at > _STALE_SECONDS:
                limited, limited_at = type(check), now
                _set_timers(self._allowance(check))
                set_memory(isinstance(check, SkillCheck))

        evidence = run_job(job, scope, on_start)
        if gc.get_count()[0] > _OBJECTS_BETWEEN_SWEEPS:
            gc.collect(0)
        _set_timers(0)
        set_memory(False)
        return evidence


def _memory_switch() -> Callable[[bool], None]:
    """Turns the cap on a worker's growth on and off. Only Linux can say what it starts from."""
    import resource

    try:
        with open("/proc/self/statm") as file:
            cap = int(file.read().split()[5]) * mmap.PAGESIZE + CHECK_MEMORY_BYTES
    except OSError:
        return lambda is_on: None
    usual, hard = resource.getrlimit(resource.RLIMIT_DATA)
    cap = cap if usual == resource.RLIM_INFINITY else min(cap, usual)

    def switch(is_on: bool) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (cap if is_on else usual, hard))

    return switch


def _set_timers(cpu_seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    signal.setitimer(signal.ITIMER_REAL, cpu_seconds * _WALL_FACTOR)
