"""Whether a harness can get at the skill: how deep it lies, and whether it can be uploaded."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Place
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import counted, quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node
from skillgate.repo import paths
from skillgate.repo.discovery import ENTRY_NAME
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.loading.faults import Fault
from skillgate.tiers.structure.loading.harnesses import HARNESSES, Effect, refuses, suspected
from skillgate.tiers.structure.loading.identity import INVALID_NAME, value_place
from skillgate.tiers.structure.loading.rule_kit import FAULTLESS_TEXT, loading_rule, targeting
from skillgate.tiers.structure.relatives import Relatives

_UPLOADS = HARNESSES[Target.CLAUDE_AI]
_FILES_REPORT = "https://github.com/OWASP/secure-agent-playbook/issues/23"
SKILL_TOO_DEEP = loading_rule(
    id="skill-too-deep",
    severity=Severity.WARNING,
    summary="The skill lies deeper below a skills folder than a target looks.",
    why="Claude Code and Gemini CLI look one folder down, so they never find it.",
    remedy="Move the skill directly into the skills folder, or link to it from there.",
    bad=Example(
        files={"SKILL.md": None, "/.gemini/skills/docs/release-notes/SKILL.md": FAULTLESS_TEXT}
    ),
)
UPLOAD_REFUSED = loading_rule(
    id="upload-refused",
    severity=Severity.WARNING,
    summary="The skill breaks one of claude.ai's rules for uploads.",
    why="An upload may have 200 files, 30 MB and one `SKILL.md`, no reserved word in its name and "
    "no XML tag in its description.",
    remedy="Bring the skill within the limit.",
    source=_UPLOADS.source,
    bad=Example(description="Drafts <b>release notes</b>.", config=targeting("claude-ai")),
)
RULES = (SKILL_TOO_DEEP, UPLOAD_REFUSED)
_TAG = regex(r"</?[A-Za-z][^<>]*+>")
_WELL_FORMED = regex(r"""</?[A-Za-z][\w:.-]*+(?: +[\w-]++=["'][^<>]*+| ?/)?>""")
_CLAUDE_MANIFESTS = (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json")


def depth_faults(skill: SkillFolder) -> Iterator[Fault]:
    above_parent = skill.path.split("/")[:-2]
    if not skill.aliases and "skills" not in above_parent:
        return  # Every harness looks at least one folder down.
    effects: dict[Target, Effect] = {}
    deepest = (0, "")
    for target, harness in HARNESSES.items():
        if harness.depth is None:
            continue
        found = [d for path in (skill.path, *skill.aliases) for d in _depths(skill, path, target)]
        if not found or min(found)[0] <= harness.depth:
            continue
        depth, root, is_certain = min(found)
        # A skill inside another is often a chapter that its parent links to.
        is_certain &= skill.catalogue.owner_of(paths.parent(skill.path)) is None
        how = f"looks only {counted(harness.depth, 'folder')} down"
        effects[target] = (refuses if is_certain else suspected)(how, harness.depth_source)
        deepest = max(deepest, (depth, root))
    if effects:
        message = f"The skill is {deepest[0]} folders below {quoted(deepest[1])}."
        finding = SKILL_TOO_DEEP.at(Place(skill.entry), message, key="")
        yield Fault(finding, effects, only_for_targets=True)


def reserved_folder_faults(skill: SkillFolder) -> Iterator[Fault]:
    if f"/{skill.path}".lower().endswith("/.claude/skills/synced"):
        message = "The folder name `synced` is reserved in `.claude/skills`."
        remedy = "Give the folder and the skill another name."
        finding = INVALID_NAME.at(Place(skill.entry), message, remedy=remedy, key="synced")
        yield Fault(finding, {Target.CLAUDE_CODE: refuses()}, only_for_targets=True)


def _depths(skill: SkillFolder, path: str, target: Target) -> Iterator[tuple[int, str, bool]]:
    """Each of the harness's roots above `path`: how far, which, and whether that is confirmed."""
    for depth, root in enumerate(paths.ancestors(path), 1):
        if paths.name_of(root) != "skills":
            continue
        package = paths.parent(root)
        if any(f"/{root}".endswith(f"/{known}") for known in HARNESSES[target].roots):
            yield depth, root, True
        elif target is Target.GEMINI:
            if skill.tree.exists(paths.child(package, "gemini-extension.json")):
                yield depth, root, True
        elif target is Target.CLAUDE_CODE and depth > 1 and _uses_default_folder(skill, package):
            yield depth, root, False


def _uses_default_folder(skill: SkillFolder, plugin: str) -> bool:
    """Whether this is a Claude plugin for which no manifest lists further skill folders."""
    manifests = (
        skill.catalogue.document(paths.child(folder, name))
        for folder in (plugin, *paths.ancestors(plugin))
        for name in _CLAUDE_MANIFESTS
    )
    is_plugin = skill.tree.exists(paths.child(plugin, _CLAUDE_MANIFESTS[0]))
    return is_plugin and not any(one and re.search(r'"skills"\s*:', one.text) for one in manifests)


def upload_faults(skill: SkillFolder, document: Document, root: Node) -> Iterator[Fault]:
    for place, key, message, remedy, effect in _upload_problems(skill, document, root):
        finding = UPLOAD_REFUSED.at(place, message, remedy=remedy, key=key)
        yield Fault(finding, {Target.CLAUDE_AI: effect}, only_for_targets=True)


def _upload_problems(
    skill: SkillFolder, document: Document, root: Node
) -> Iterator[tuple[Place, str, str, str, Effect]]:
    refusal, reported = refuses("refuses the upload"), refuses("refuses the upload", _FILES_REPORT)
    name, description, top = root.get("name"), root.get("description"), Place(skill.entry)
    if name and (word := re.search("claude|anthropic", name.string or "")):
        message = f"The name contains the reserved word `{word[0]}`."
        yield value_place(document, name), "name", message, "Choose a name without it.", refusal
    if description and (tags := list(_TAG.finditer(description.string or ""))):
        # Whether `<some words>` count as a tag is unconfirmed.
        is_tag = _WELL_FORMED.search(description.string or "")
        effect = refusal if is_tag else suspected("may refuse the upload")
        message = f"The description has {quoted(tags[0][0])}, which looks like an XML tag."
        yield value_place(document, description), "tag", message, "Drop the `<` and `>`.", effect
    if _UPLOADS.max_files and len(skill.files) > _UPLOADS.max_files:
        message = f"The skill has {len(skill.files):,} files; the limit is {_UPLOADS.max_files}."
        yield top, "files", message, "Merge or remove files.", reported
    real = map(skill.tree.resolve, skill.files) if skill.contents.symlinks else skill.files
    size = sum(skill.tree.size(path) for path in real if isinstance(path, str))
    if _UPLOADS.max_bytes and size >= _UPLOADS.max_bytes:
        message = f"The skill takes {size / 2**20:,.1f} MB; the limit is 30."
        yield top, "size", message, "Remove or shrink the largest files.", refusal
    inner = [p for p in skill.files if p != skill.entry and paths.name_of(p) == ENTRY_NAME]
    inner += [one.entry for one in skill.catalogue.derive(Relatives).inside.get(skill.path, ())]
    if inner:
        message = f"The skill holds a second `SKILL.md`, {quoted(skill.relative(inner[0]))}."
        yield top, "nested", message, "Rename that file, or move it out of the skill.", reported
