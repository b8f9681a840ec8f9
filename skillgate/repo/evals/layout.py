"""Where a repository's eval files are, and which skills their paths give them to."""

from collections.abc import Iterator

from skillgate.model.frozen import frozen
from skillgate.parsing.patterns import matcher
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.evals.places import (
    DATA_SUFFIXES,
    EVAL_FOLDERS,
    SCRIPT_SUFFIXES,
    TEST_FOLDERS,
    Claim,
    claim_of,
    is_data_folder,
    stem_of,
)
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.tree import Kind

_HOMES = (*EVAL_FOLDERS, *TEST_FOLDERS)
_SUFFIXES = (*DATA_SUFFIXES, *SCRIPT_SUFFIXES, ".txt")
_MAX_DEPTH = 8


@frozen
class Candidate:
    path: str
    claim: Claim
    scope: str = paths.ROOT
    """The folder whose skills it can be about."""
    configured: bool = False


class Layout:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_name: dict[str, list[SkillFolder]] = {}
        self._below: dict[str, list[SkillFolder]] = {}
        for skill in catalogue.skills.values():
            for name in {skill.name.lower(), (skill.folder_name or skill.name).lower()}:
                self._by_name.setdefault(name, []).append(skill)
            for folder in paths.ancestors(skill.path):
                self._below.setdefault(folder, []).append(skill)
        self.owned: dict[str, dict[str, Candidate]] = {}
        """By skill's folder: the files outside it, or configured, whose path names the skill."""
        self.shared: dict[str, Candidate] = {}
        """Files whose content has to say which skills they are about."""
        self._given: set[str] = set()
        self._add_configured()
        for scope in self._below:
            for home in _HOMES:
                if catalogue.tree.children(scope).get(home) is Kind.FOLDER:
                    self._add_home(scope, home)

    def named(self, name: str, near: Candidate) -> list[SkillFolder]:
        """The skills of a name, which may follow `plugin:`. Of namesakes, the nearest."""
        found = self._by_name.get(name.rpartition(":")[2].lower(), [])
        found = [skill for skill in found if paths.is_within(skill.path, near.scope)]
        if len(found) < 2:
            return found
        steps = set(near.path.split("/")) - {"skills"}
        shared = [len(steps.intersection(skill.path.split("/"))) for skill in found]
        most = max(shared)
        return [skill for skill, size in zip(found, shared, strict=True) if size == most]

    def only_skill(self, scope: str) -> list[SkillFolder]:
        """The one skill below a folder, with its copies; nothing if there are several."""
        below = self._below.get(scope, [])
        return below if all(skill.name == below[0].name for skill in below) else []

    def files_of(self, skill: SkillFolder) -> list[Candidate]:
        found = dict(self.owned.get(skill.path, {}))
        listing = skill.tree.children(skill.path)
        homes = {skill.locate(home): home for home in _HOMES if home in listing}
        for folder in dict.fromkeys((*homes, *skill.eval_folders)):
            if folder in self._catalogue.skills or not skill.tree.is_folder(folder):
                continue
            for path in skill.contents_of(folder).files:
                steps = [homes.get(folder, "evals"), *paths.relative(path, folder).split("/")]
                if path not in self._given and (claim := claim_of(steps)):
                    found[path] = Candidate(path, claim)
        return [found[path] for path in sorted(found)]

    def _add_configured(self) -> None:
        patterns = self._catalogue.settings.routing.eval_files
        if not patterns:
            return
        matches, tree = matcher(patterns), self._catalogue.tree
        for path, _ in tree.walk():
            is_readable = path.lower().endswith(_SUFFIXES)
            if is_readable and matches(path) and not self._catalogue.is_excluded(path):
                candidate = Candidate(path, Claim.NAMED, configured=True)
                _, owners = self._owners([*path.split("/")[:-1], stem_of(path)], candidate)
                inside = self._catalogue.owner_of(path)
                if inside and (inside.path != paths.ROOT or not owners):
                    owners = [inside]
                self._add(candidate, owners)

    def _add_home(self, scope: str, home: str) -> None:
        for path in self._walk(paths.child(scope, home), _MAX_DEPTH):
            steps = paths.relative(path, scope).split("/")
            if path in self._given or not path.lower().endswith(_SUFFIXES):
                continue
            near = Candidate(path, Claim.POSSIBLE, scope)
            index, owners = self._owners([*steps[1:-1], stem_of(path)], near)
            is_skill_name = bool(owners) and index == len(steps) - 2
            if owners and not is_skill_name:
                del steps[index + 1]
            claim = claim_of(steps, is_skill_name)
            is_wanted = owners or scope not in self._catalogue.skills
            if claim and is_wanted and not self._catalogue.is_excluded(path):
                self._add(Candidate(path, claim, scope), owners)

    def _owners(self, names: list[str], near: Candidate) -> tuple[int, list[SkillFolder]]:
        """The last step of a path that is a skill's name, and the skills of that name."""
        for index in reversed(range(len(names))):
            is_plain_file = index == len(names) - 1 and names[index] in _HOMES
            if not is_plain_file and (owners := self.named(names[index], near)):
                return index, owners
        return 0, []

    def _add(self, candidate: Candidate, owners: list[SkillFolder]) -> None:
        self._given.add(candidate.path)
        for skill in owners:
            self.owned.setdefault(skill.path, {})[candidate.path] = candidate
        if not owners:
            self.shared[candidate.path] = candidate

    def _walk(self, folder: str, depth: int) -> Iterator[str]:
        if folder in self._catalogue.skills or not depth:
            return
        for name, kind in self._catalogue.tree.children(folder).items():
            if kind is not Kind.FOLDER:
                yield paths.child(folder, name)
            elif name.lower() in self._by_name or not is_data_folder(name):
                yield from self._walk(paths.child(folder, name), depth - 1)
