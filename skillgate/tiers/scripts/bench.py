"""One skill's copy in its sandbox, ready for test files to run in."""

import os
from collections.abc import Sequence
from pathlib import Path

from skillgate.model.frozen import frozen, replace
from skillgate.repo import paths
from skillgate.repo.skill_folder import SkillFolder
from skillgate.sandbox.process import Sandbox, Word
from skillgate.sandbox.streams import Result
from skillgate.tiers.scripts.outcome import steady

_MAX_OUTPUT = 2**18
_GIT_SECONDS = 60


@frozen
class Bench:
    skill: SkillFolder
    box: Sandbox
    packages: Sequence[Path] = ()
    node: Path | None = None

    def run(
        self, command: Sequence[Word], test: str, import_from: Sequence[str] = (), **env: str
    ) -> Result:
        """Its output is both streams together, the same on every run."""
        usual = self.box.environment()["PATH"].split(os.pathsep)
        programs = [str(folder / "bin") for folder in self.packages]
        # A system folder is on the path already, and must not come before our Python.
        if self.node and str(self.node.parent) not in usual:
            programs.append(str(self.node.parent))
        modules = [*(self.box.workspace / folder for folder in import_from), *self.packages]
        environment = {
            "PATH": os.pathsep.join([*programs, *usual]),
            "PYTHONPATH": os.pathsep.join(map(str, modules)),
            "PYTHONHASHSEED": "0",
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            "NO_COLOR": "1",
            "CI": "true",
            **env,
        }
        result = self.box.run(
            command,
            timeout=self.skill.settings.scripts.timeout,
            env=environment,
            cwd=self._working_folder(test),
            max_output=_MAX_OUTPUT,
            merge_output=True,
        )
        return replace(result, stdout=self.steady(result.stdout))

    def commit_copy(self) -> None:
        """Make the copy a repository of one commit, with nothing of the real one's `.git`."""
        script = "git init -q && git add -A && git commit -q --no-verify -m Copy"
        self.box.run(["sh", "-c", script], timeout=_GIT_SECONDS, cwd=paths.ROOT)

    def steady(self, output: str) -> str:
        return steady(output, str(self.box.root))

    def _working_folder(self, test: str) -> str:
        """A test inside the skill starts there, unless it names the skill from the root."""
        document = self.skill.catalogue.document(test)
        names_skill = document is not None and f"{self.skill.path}/" in document.text
        is_inside = paths.is_within(test, self.skill.path)
        return self.skill.path if is_inside and not names_skill else paths.ROOT
