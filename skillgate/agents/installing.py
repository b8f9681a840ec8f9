"""What an arm installs: a skill's files, less whatever would give the answers away."""

import re
from collections.abc import Collection, Mapping

from skillgate.agents import Files, Task
from skillgate.agents.listing import listed_skills
from skillgate.llm.cache import key_of
from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.repo import paths
from skillgate.repo.evals import read_evals
from skillgate.repo.evals.places import EVAL_FOLDERS, TEST_FOLDERS
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.skill_tests import folders_with_tests

_MANUAL_LINE = re.compile(rb"^[\"']?disable-model-invocation[\"']?[ \t]*:.*\n", re.MULTILINE)


@frozen
class Installation:
    subject: str
    """The skill under trial; empty in the arm that has none."""
    skills: Mapping[str, Files]
    is_manual: bool = False
    """Only a user may start the skill, so the prompt asks for it."""

    @cached_property
    def digest(self) -> str:
        return key_of(self.skills, self.is_manual)

    @cached_property
    def is_listed(self) -> bool:
        own = {self.subject: self.skills.get(self.subject, {})}
        return bool(listed_skills(Task("", "", own)))


NO_SKILL = Installation("", {})


def installed_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:64] or "skill"


def alone(skill: SkillFolder) -> Installation:
    name, files = installed_name(skill.name), skill.derive(_files)
    plain = Installation(name, {name: files})
    if plain.is_listed or "SKILL.md" not in files:
        return plain
    entry = _MANUAL_LINE.sub(b"", files["SKILL.md"], count=1)
    return Installation(name, {name: {**files, "SKILL.md": entry}}, is_manual=True)


def among_neighbours(skill: SkillFolder, withheld: Collection[str]) -> Installation:
    """Of skills with one name, the first stands for all, unless one is the subject."""
    others = (each for each in skill.catalogue.skills.values() if each.path not in withheld)
    chosen: dict[str, SkillFolder] = {}
    for each in (skill, *others):
        chosen.setdefault(installed_name(each.name), each)
    skills = {name: each.derive(_files) for name, each in chosen.items()}
    return Installation(installed_name(skill.name), skills)


def _files(skill: SkillFolder) -> Files:
    eval_files = read_evals(skill).files
    homes = (skill.locate(name) for name in (*EVAL_FOLDERS, *TEST_FOLDERS))
    hidden = [*folders_with_tests(skill), *eval_files]
    hidden += [home for home in homes if any(paths.is_within(path, home) for path in eval_files)]
    found = {}
    for path in skill.files:
        real = str(skill.tree.resolve(path))
        is_hidden = any(paths.is_within(each, place) for each in (path, real) for place in hidden)
        if path == skill.entry:
            found["SKILL.md"] = skill.tree.read(real)
        elif not is_hidden:
            found[skill.relative(path)] = skill.tree.read(real)
    return found
