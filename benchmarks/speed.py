"""Time the static tiers beside agnix and skillsaw, and on catalogues and skills of growing size.

    python -m benchmarks.speed REPOSITORY [--peers FOLDER] [--runs 9]

REPOSITORY is a git clone. FOLDER holds the `agnix` and `skillsaw` commands (default: the PATH).
Install skillsaw on the same build of Python as skillgate.
Commands take turns, and each figure is a median. CPU time includes every child process.
The exit code is 1 if an aim is missed.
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
from dataclasses import astuple, dataclass
from pathlib import Path

CHECK = [sys.executable, "-I", "-m", "skillgate", "check", "--tiers", "structure,security,routing"]
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
# A run of a tenth of a second varies far more than a long one.
_MORE_WHEN_SHORT = 5

Job = tuple[list[str], Path]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """Of the largest single process. It is never less than this script's own."""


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


def rehearse(command: list[str], folder: Path) -> None:
    """Fills the system's caches, and stops if the run fails, since that would look fast."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    is_whole = bool(done.stdout) and "Traceback" not in done.stderr
    if command[: len(CHECK)] == CHECK:
        is_whole &= bool(re.search(r"(?ms)^passed +integrity$.*Checked [1-9]", done.stdout))
    if not is_whole:
        sys.exit(f"{' '.join(command)} did not finish in {folder}\n{done.stderr}")


def measure(title: str, commands: dict[str, Job], rounds: int, aim: float) -> bool:
    """Whether the second command's processor time is at most `aim` times the first's.

    A machine's speed drifts, so each is compared with the first of its own round.
    """
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for job in commands.values():
        rehearse(*job)
    for number in range(rounds):
        for name in reversed(commands) if number % 2 else commands:
            costs[name].append(run_once(*commands[name]))
    print(f"\n| {title} | CPU s | Wall s | MB | CPU against the first | Its quartiles |")
    print("|---|--:|--:|--:|--:|--:|")
    first, ratios = next(iter(costs.values())), []
    for name, own in costs.items():
        cpu, wall, memory = map(statistics.median, zip(*map(astuple, own), strict=True))
        shares = [one.cpu / other.cpu for one, other in zip(own, first, strict=True)]
        low, ratio, high = statistics.quantiles(shares, method="inclusive")
        ratios.append(ratio)
        figures = f"{cpu:.2f} | {wall:.2f} | {memory:.0f} | {ratio:.3f} | {low:.3f} to {high:.3f}"
        print(f"| {name} | {figures} |")
    is_met = ratios[1] <= aim
    print(f"\nThe aim, at most {aim:.3g}, is {'met' if is_met else 'MISSED'}.", flush=True)
    return is_met


def median_skill(repository: Path) -> Path:
    entries = sorted(repository.glob("**/SKILL.md"), key=lambda entry: entry.stat().st_size)
    return entries[len(entries) // 2]


def checkout_of_one(skill: Path, folder: Path) -> Path:
    shutil.copytree(skill, folder / "skills" / skill.name)
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "Add a skill"]):
        subprocess.run([*GIT, *command], cwd=folder, check=True)
    return folder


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


def beside_peers(repository: Path, scratch: Path, tools: dict[str, list[str]], rounds: int) -> bool:
    whole = {name: (tools[name], repository) for name in ("agnix", "skillgate", "skillsaw")}
    one = checkout_of_one(median_skill(repository).parent, scratch / "one")
    alone = {name: (tools[name], one) for name in ("skillsaw", "skillgate", "agnix")}
    met = [
        measure("The whole repository", whole, rounds, 3),
        measure("Its median skill, alone", alone, rounds * _MORE_WHEN_SHORT, 1 / 3),
    ]
    return all(met)


def against_itself(repository: Path, scratch: Path, rounds: int) -> bool:
    texts = [each.read_text(errors="replace") for each in sorted(repository.glob("**/SKILL.md"))]
    words = re.findall(r"\b[a-z]{3,}\b", " ".join(text[:600] for text in texts))
    body = median_skill(repository).read_text().split("\n---", 1)[-1]

    def catalogue(count: int, length: int) -> Job:
        return CHECK, write_catalogue(scratch / f"{count}x{length}", count, body * length, words)

    changed = one_skill_change(repository, scratch / "change")
    change = {
        "every skill": (CHECK, changed),
        "a change to one skill": ([*CHECK, "--base", "HEAD~1"], changed),
    }
    sizes = {f"{n:,} skills": catalogue(n, 1) for n in (300, 3000)}
    lengths = {f"100 skills of {len(body) * n // 1000} KB": catalogue(100, n) for n in (1, 10)}
    met = [
        measure("skillgate on", change, rounds, 1 / 3),
        measure("skillgate on", sizes, rounds, 12),
        measure("skillgate on", lengths, rounds, 12),
    ]
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=lambda text: Path(text).resolve())
    parser.add_argument("--peers", help="the folder that holds agnix and skillsaw")
    parser.add_argument("--runs", type=int, default=9, help="rounds of each comparison")
    options = parser.parse_args()
    if options.runs < 2:
        parser.error("--runs must be at least 2")
    agnix, skillsaw = (shutil.which(name, path=options.peers) for name in ("agnix", "skillsaw"))
    if not (agnix and skillsaw):
        parser.error("install agnix and skillsaw, and name their folder with --peers")
    tools = {"agnix": [agnix, "."], "skillgate": CHECK, "skillsaw": [skillsaw, "lint", "."]}
    for program in (sys.executable, agnix, skillsaw):
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
        print(f"{version.stdout.strip()}: {program}")
    with tempfile.TemporaryDirectory() as name:
        met = [
            beside_peers(options.repository, Path(name), tools, options.runs),
            against_itself(options.repository, Path(name), options.runs),
        ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
