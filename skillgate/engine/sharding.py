"""Which shard checks which skill. Every shard works that out alone, and all agree."""

import hashlib
import heapq

from skillgate import __version__
from skillgate.engine.workspace import Workspace
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import replace
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import PAID_TIERS, Tier
from skillgate.repo.commit_tree import CommitTree
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.skill_tests import find_tests
from skillgate.tiers.check import Scope

# Rough costs, in files read: only their order of magnitude matters.
_SKILL, _TEST_FILE, _PAID_CASE = 5, 500, 50_000


def sharded(scope: Scope, workspace: Workspace, shard: Shard, tiers: tuple[Tier, ...]) -> Scope:
    """The heaviest skill goes to the shard with the least so far, and so on down."""
    weights = {skill.path: _weight(skill, tiers) for skill in scope.selected}
    loads = [(0, index) for index in range(1, shard.count + 1)]
    assigned: dict[str, int] = {}
    for path in sorted(weights, key=lambda path: (-weights[path], path)):
        load, index = loads[0]
        assigned[path] = index
        heapq.heapreplace(loads, (load + weights[path], index))
    head, base = _head(workspace), workspace.change and workspace.change.commit
    work = (__version__, head, base, tiers, scope.catalogue.settings, sorted(assigned.items()))
    plan = hashlib.sha256(ascii(work).encode()).hexdigest()
    return replace(scope, shard=replace(shard, plan=plan), shard_of=assigned)


def _head(workspace: Workspace) -> str | None:
    if isinstance(workspace.tree, CommitTree):
        return workspace.tree.commit
    return workspace.git.commit("HEAD") if workspace.git else None


def _weight(skill: SkillFolder, tiers: tuple[Tier, ...]) -> int:
    try:
        weight = _SKILL + len(skill.files)
        if Tier.SCRIPTS in tiers:
            weight += _TEST_FILE * len(find_tests(skill))
        if set(tiers) & set(PAID_TIERS):
            from skillgate.repo.evals import read_evals

            evals = read_evals(skill)
            weight += _PAID_CASE * (1 + len(evals.cases) + len(evals.triggers))
    except CannotFinishError:
        return _SKILL
    return weight
