"""The harnesses that a skill is meant for, judging by its folders and the manifests above it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skillgate.model.vocabulary import Target
from skillgate.repo.paths import ancestors, child

if TYPE_CHECKING:
    from skillgate.repo.skill_folder import SkillFolder
    from skillgate.repo.tree import Tree

MANIFESTS = {
    ".claude-plugin/plugin.json": Target.CLAUDE_CODE,
    ".claude-plugin/marketplace.json": Target.CLAUDE_CODE,
    ".codex-plugin/plugin.json": Target.CODEX,
    ".agents/plugins/marketplace.json": Target.CODEX,
    ".cursor-plugin/plugin.json": Target.CURSOR,
    "gemini-extension.json": Target.GEMINI,
}
_FIRST_NAMES = tuple({name.partition("/")[0] for name in MANIFESTS})
_SKILL_ROOTS = {
    ".claude/skills": Target.CLAUDE_CODE,
    ".codex/skills": Target.CODEX,
    ".gemini/skills": Target.GEMINI,
    ".agent/skills": Target.ANTIGRAVITY,
    ".cursor/skills": Target.CURSOR,
    ".github/skills": Target.COPILOT,
}


def infer_targets(skill: SkillFolder) -> tuple[Target, ...]:
    tree = skill.tree
    has_agents = "agents" in tree.children(skill.path)
    found = (
        {Target.CODEX} if has_agents and tree.exists(skill.locate("agents/openai.yaml")) else set()
    )
    for path in (skill.path, *skill.aliases):
        if "." in path:
            found |= {target for root, target in _SKILL_ROOTS.items() if f"/{root}/" in f"/{path}/"}
        for folder in (path, *ancestors(path)):
            found |= _declared_in(tree, folder)
    return tuple(target for target in Target if target in found) if found else ()


def _declared_in(tree: Tree, folder: str) -> set[Target]:
    # An alias is no real folder, and so has no listing.
    listing = tree.children(folder)
    if listing and listing.keys().isdisjoint(_FIRST_NAMES):
        return set()
    return {target for name, target in MANIFESTS.items() if tree.exists(child(folder, name))}
