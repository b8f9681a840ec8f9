"""Time the static tiers beside agnix and skillsaw, and on catalogues and skills of growing size.

    python -m benchmarks.speed REPOSITORY [--peers FOLDER] [--runs 5]

REPOSITORY is a git clone. FOLDER holds the `agnix` and `skillsaw` commands (default: the PATH).
Commands take turns, and each figure is a median. CPU time includes every child process.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CHECK = [sys.executable, "-I", "-m", "skillgate", "check", "--tiers", "structure,security,routing"]
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """Of the largest single process."""


def run_once(command: list[str], folder: Path) -> Cost:
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 3):
        sys.exit(f"{' '.join(command)} exited with {process.returncode} in {folder}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(cpu, time.perf_counter() - started, usage.ru_maxrss / 1024)


def measure(title: str, commands: dict[str, tuple[list[str], Path]], runs: int) -> None:
    """Each row is compared with the first. One unmeasured round fills the system's caches."""
    rounds = [{name: run_once(*job) for name, job in commands.items()} for _ in range(runs + 1)][1:]
    print(
        f"\n| {title} | CPU s | Wall s | MB | CPU, against the first row |\n|---|--:|--:|--:|--:|"
    )
    first = 0.0
    for name in commands:
        costs = [(each[name].cpu, each[name].wall, each[name].megabytes) for each in rounds]
        cpu, wall, memory = map(statistics.median, zip(*costs, strict=True))
        first = first or cpu
        print(f"| {name} | {cpu:.2f} | {wall:.2f} | {memory:.0f} | {cpu / first:.2f} |", flush=True)


def median_skill(repository: Path) -> Path:
    entries = sorted(repository.glob("**/SKILL.md"), key=lambda entry: entry.stat().st_size)
    return entries[len(entries) // 2]


def one_skill_change(repository: Path, folder: Path) -> Path:
    """A copy whose last commit adds a line to one skill."""
    subprocess.run([*GIT, "clone", "--quiet", "--shared", repository, folder], check=True)
    # Git hashes again every file that is as young as its index, as no working copy's are for long.
    time.sleep(2)
    with median_skill(folder).open("a") as entry:
        entry.write("\nOne more line.\n")
    subprocess.run([*GIT, "commit", "--quiet", "-am", "Add a line"], cwd=folder, check=True)
    return folder


def write_catalogue(folder: Path, count: int, body: str, words: list[str]) -> Path:
    """Skills with the same body, descriptions drawn from real words, and three prompts each."""
    chance = random.Random(count)
    for number in range(count):
        name, own = f"skill-{number}", chance.choices(words, k=30)
        (folder / "skills" / name / "evals").mkdir(parents=True)
        front = f"---\nname: {name}\ndescription: Use when {' '.join(own)}.\n---\n"
        (folder / "skills" / name / "SKILL.md").write_text(front + body)
        prompts = (" ".join(chance.sample(own, 6)) for _ in range(3))
        cases = ",".join(f'{{"query": "{prompt}", "should_trigger": true}}' for prompt in prompts)
        (folder / "skills" / name / "evals/trigger-evals.json").write_text(f"[{cases}]")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=lambda text: Path(text).resolve())
    parser.add_argument("--peers", help="the folder that holds agnix and skillsaw")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    agnix, skillsaw = (shutil.which(name, path=options.peers) for name in ("agnix", "skillsaw"))
    if not (agnix and skillsaw):
        sys.exit("Install agnix and skillsaw, and name their folder with --peers.")
    tools = {"agnix": [agnix, "."], "skillgate": CHECK, "skillsaw": [skillsaw, "lint", "."]}
    repository, runs, entry = options.repository, options.runs, median_skill(options.repository)
    texts = [each.read_text(errors="replace") for each in sorted(repository.glob("**/SKILL.md"))]
    words = re.findall(r"\b[a-z]{3,}\b", " ".join(text[:600] for text in texts))
    body = entry.read_text().split("\n---", 1)[-1]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        measure("The whole repository", {n: (c, repository) for n, c in tools.items()}, runs)
        shutil.copytree(entry.parent, scratch / "one/skills" / entry.parent.name)
        alone = {n: (tools[n], scratch / "one") for n in ("skillsaw", "skillgate", "agnix")}
        measure("Its median skill, alone", alone, runs)
        changed = one_skill_change(repository, scratch / "change")
        change = {"every skill": CHECK, "a change to one skill": [*CHECK, "--base", "HEAD~1"]}
        measure("skillgate on", {n: (c, changed) for n, c in change.items()}, runs)
        sizes = {
            f"{n:,} skills": write_catalogue(scratch / str(n), n, body, words) for n in (300, 3000)
        }
        measure("skillgate on", {n: (CHECK, folder) for n, folder in sizes.items()}, min(runs, 3))
        lengths = {
            f"100 skills of {len(body) * n // 1000} KB": write_catalogue(
                scratch / f"x{n}", 100, body * n, words
            )
            for n in (1, 10)
        }
        measure("skillgate on", {n: (CHECK, folder) for n, folder in lengths.items()}, min(runs, 3))


if __name__ == "__main__":
    main()
