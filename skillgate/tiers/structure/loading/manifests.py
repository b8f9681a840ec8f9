"""Manifests of skills, plugins and repositories, each checked once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import frozen, replace
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node, ParseError
from skillgate.parsing.spelling import nearest
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.check import Scope
from skillgate.tiers.structure.loading import manifest_names
from skillgate.tiers.structure.loading import manifest_paths as named
from skillgate.tiers.structure.loading import manifest_schemas as schemas
from skillgate.tiers.structure.loading.entry_file import as_utf8
from skillgate.tiers.structure.loading.faults import rewrite
from skillgate.tiers.structure.loading.harnesses import HARNESSES
from skillgate.tiers.structure.loading.hooks import INVALID_HOOK, hook_findings, missing_scripts
from skillgate.tiers.structure.loading.layout import folders_in_scope, is_asked_for
from skillgate.tiers.structure.loading.rule_kit import loading_rule
from skillgate.tiers.structure.loading.yaml_errors import explain

if TYPE_CHECKING:
    from skillgate.parsing.validation import Violation

INVALID_MANIFEST = loading_rule(
    id="invalid-manifest",
    severity=Severity.ERROR,
    summary="A manifest does not parse, lacks a required field or has a wrong value.",
    why="One bad manifest can keep every skill below it from loading. What the harness is not "
    "known to refuse is a warning.",
    remedy="Correct the manifest.",
    bad=Example(files={"agents/openai.yaml": "interface:\n  display_name: Notes: draft\n"}),
    good=Example(files={"agents/openai.yaml": 'interface:\n  display_name: "Notes: draft"\n'}),
    repairable=True,
)
SEPARATE_INSTRUCTIONS = loading_rule(
    id="separate-instruction-files",
    severity=Severity.NOTE,
    summary="`AGENTS.md` or `GEMINI.md` stands beside `CLAUDE.md`, and neither names the other.",
    why="Each harness reads only its own file, so the two drift apart.",
    remedy="Keep the text in one file, and have the others point or link to it.",
    bad=Example(files={"/CLAUDE.md": "Be brief.\n", "/AGENTS.md": "Be thorough.\n" * 6}),
    good=Example(files={"/CLAUDE.md": "@AGENTS.md\n", "/AGENTS.md": "Be thorough.\n" * 6}),
)
RULES = (INVALID_MANIFEST, SEPARATE_INSTRUCTIONS)


@frozen
class Manifest:
    name: str
    target: Target
    source: str
    schema: schemas.Schema
    paths: Callable[[Node, str], Iterable[named.NamedPath]] = lambda root, folder: ()
    refusing: tuple[str, ...] = ("required",)
    """The schema keywords whose failure the harness is known not to survive."""


_CLAUDE, _CODEX = Target.CLAUDE_CODE, Target.CODEX
_CLAUDE_DOCS, _CODEX_SOURCE = "https://code.claude.com/docs/en", "https://github.com/openai/codex"
_CLAUDE_PLUGIN = Manifest(
    ".claude-plugin/plugin.json",
    _CLAUDE,
    f"{_CLAUDE_DOCS}/plugins-reference",
    schemas.CLAUDE_PLUGIN,
    named.claude_plugin_paths,
    ("required", "type"),
)
_CLAUDE_MARKETPLACE = Manifest(
    ".claude-plugin/marketplace.json",
    _CLAUDE,
    f"{_CLAUDE_DOCS}/plugin-marketplaces",
    schemas.CLAUDE_MARKETPLACE,
    named.claude_marketplace_paths,
    ("required", "type", "minLength", "enum"),
)
_CODEX_PLUGIN = Manifest(
    ".codex-plugin/plugin.json",
    _CODEX,
    _CODEX_SOURCE,
    schemas.CODEX_PLUGIN,
    named.codex_plugin_paths,
)
_CODEX_MARKETPLACE = Manifest(
    ".agents/plugins/marketplace.json",
    _CODEX,
    _CODEX_SOURCE,
    schemas.CODEX_MARKETPLACE,
    named.codex_marketplace_paths,
    ("required", "type", "enum"),
)
_GEMINI = Manifest(
    "gemini-extension.json",
    Target.GEMINI,
    HARNESSES[Target.GEMINI].source,
    schemas.GEMINI_EXTENSION,
    named.gemini_paths,
    ("required", "pattern", "minLength"),
)
_OPENAI_YAML = Manifest(
    "agents/openai.yaml",
    _CODEX,
    HARNESSES[_CODEX].source,
    schemas.OPENAI_YAML,
    named.openai_yaml_paths,
    (),
)
PLUGINS = (_CLAUDE_PLUGIN, _CODEX_PLUGIN, _GEMINI)
_PACKAGES = (*PLUGINS, _CLAUDE_MARKETPLACE, _CODEX_MARKETPLACE)


def check_manifests(scope: Scope) -> Iterator[Finding]:
    catalogue, selected = scope.catalogue, {skill.path for skill in scope.selected}
    for folder in catalogue.derive(folders_in_scope):
        listing = catalogue.tree.children(folder)
        present = [one for one in _PACKAGES if one.name.partition("/")[0] in listing]
        found = [item for one in present for item in findings_of(catalogue, folder, one)]
        owners = [one for one in present if catalogue.tree.exists(paths.child(folder, one.name))]
        # A plugin of Claude Code needs no manifest.
        if "hooks" in listing and (owners or folder in catalogue.skills):
            target = owners[0].target if owners else _CLAUDE
            hooks = Manifest("hooks/hooks.json", target, "", schemas.HOOKS, refusing=())
            found += findings_of(catalogue, folder, hooks)
        if "CLAUDE.md" in listing and is_asked_for(catalogue, folder):
            found += _separate_instructions(catalogue, folder)
        for item in found:
            # `skillgate fix` writes only inside a skill.
            yield replace(item, skill=folder) if folder in selected else replace(item, repair=None)


def check_skill_manifest(skill: SkillFolder) -> Iterator[Finding]:
    if "agents" not in skill.tree.children(skill.path):
        return
    yield from findings_of(skill.catalogue, skill.path, _OPENAI_YAML)
    names = skill.tree.children(skill.locate("agents"))
    for name in () if "openai.yaml" in names else names:
        if name.lower() in ("openai.yml", "openai.yaml"):
            message = f"Codex reads `agents/openai.yaml`, not {quoted(name)}."
            place = Place(skill.locate(f"agents/{name}"))
            yield INVALID_MANIFEST.at(
                place, message, remedy="Rename it.", severity=Severity.WARNING, key="name"
            )


def _results(catalogue: Catalogue) -> dict[str, list[Finding]]:
    return {}


def findings_of(catalogue: Catalogue, folder: str, manifest: Manifest) -> list[Finding]:
    """What is wrong with one manifest of a folder, if it has that one. Worked out once."""
    path, results = paths.child(folder, manifest.name), catalogue.derive(_results)
    if path not in results:
        is_there = catalogue.tree.exists(path) and not catalogue.is_excluded(path)
        document = catalogue.document(path) if is_there else None
        results[path] = [
            _attributed(finding, manifest)
            for finding in (_examine(catalogue, document, folder, manifest) if document else ())
        ]
    return results[path]


def _attributed(finding: Finding, manifest: Manifest) -> Finding:
    title, message = HARNESSES[manifest.target].title, finding.message
    if finding.severity is Severity.ERROR and finding.rule != INVALID_HOOK.id:
        part = "file" if finding.rule == INVALID_MANIFEST.id else "entry"
        message += f" {title} cannot use this {part}."
    source = finding.source or manifest.source
    return replace(finding, message=message, targets=(manifest.target,), source=source)


def _examine(
    catalogue: Catalogue, document: Document, folder: str, manifest: Manifest
) -> Iterator[Finding]:
    from skillgate.parsing.validation import violations

    yield from _encoding(document)
    root = document.data
    if isinstance(root, ParseError):
        yield from _unparsable(document, root, manifest)
        return
    if root.value is None and manifest is _OPENAI_YAML:
        return
    for violation in violations(root, manifest.schema):
        yield _violation(document, root, violation, manifest)
    for problem in _name_problems(catalogue, root, folder, manifest):
        place, message = document.place(*problem.span), problem.message
        yield INVALID_MANIFEST.at(
            place, message, remedy=problem.remedy, severity=problem.severity, key=message
        )
    events = root.get("hooks")
    # A `version` marks the flat format of Cursor and Copilot.
    is_hooks_file = manifest.schema is schemas.HOOKS and "version" not in root.fields
    if events and (is_hooks_file or manifest is _CLAUDE_PLUGIN):
        events = events.get("hooks") or events
        yield from hook_findings(document, events)
        roots = dict.fromkeys(("CLAUDE_PLUGIN_ROOT", "extensionPath"), folder)
        yield from missing_scripts(catalogue.tree, document, events, roots)
    for path in manifest.paths(root, folder):
        is_relevant = is_asked_for(catalogue, folder) or any(
            paths.is_within(path.target, asked) or paths.is_within(asked, path.target)
            for asked in catalogue.named
        )
        if is_relevant and (finding := named.path_finding(catalogue.tree, document, path)):
            yield finding


def _encoding(document: Document) -> Iterator[Finding]:
    is_utf8 = document.encoding == "utf-8" and document.first_bad_byte is None
    if is_utf8 and not (document.bom and document.path.endswith(".json")):
        return
    is_wide = document.encoding.startswith(("utf-16", "utf-32"))
    problem = "starts with a byte-order mark" if is_utf8 else "is not saved as UTF-8"
    yield INVALID_MANIFEST.at(
        document.line_place(1),
        f"The file {problem}.",
        remedy="Save it as UTF-8 without a byte-order mark.",
        severity=Severity.ERROR if is_wide else Severity.WARNING,
        key="encoding",
        repair=as_utf8(document, keep=is_utf8) if document.first_bad_byte is None else None,
    )


def _unparsable(document: Document, error: ParseError, manifest: Manifest) -> Iterator[Finding]:
    if manifest is not _OPENAI_YAML:
        message = f"The file is not valid JSON: {error.problem}."
        yield INVALID_MANIFEST.at(document.place(error.offset), message, key="syntax")
        return
    for slip in explain(document, error, 0, len(document.text)):
        yield INVALID_MANIFEST.at(
            document.place(*slip.span),
            slip.message,
            remedy=slip.remedy,
            key=slip.key,
            repair=slip.repair,
        )


def _violation(document: Document, root: Node, found: Violation, manifest: Manifest) -> Finding:
    span, remedy, repair = found.span, found.remedy, None
    if document.text.startswith(": #", span[1]):
        remedy = "Put the value in quotes: YAML takes a bare `#` for a comment."
    if found.keyword == "required":
        meant, siblings = str(found.path[-1]), root.nearest(found.path[:-1]).fields
        if written := nearest(meant, siblings):
            span, remedy = siblings[written].label_span, f"Did you mean `{meant}` here?"
            repair = rewrite(document, span, f'"{meant}"', f"Spell it `{meant}`", safe=False)
    # Claude Code only advises against capitals in a name, but refuses a space or no name.
    is_blank = found.keyword == "pattern" and " " in (root.nearest(found.path).string or " ")
    is_fatal = found.keyword in manifest.refusing or (is_blank and manifest.target is _CLAUDE)
    # Without its index, an entry keeps its key when another is added above it.
    steps = [step for step in found.path if isinstance(step, str)]
    entry = root.get(*found.path[:2], "name")
    return INVALID_MANIFEST.at(
        document.place(*span),
        found.message,
        remedy=remedy,
        severity=Severity.ERROR if is_fatal else Severity.WARNING,
        key=" ".join([found.keyword, *steps, (entry.string or "") if entry else ""]),
        repair=repair,
    )


def _name_problems(
    catalogue: Catalogue, root: Node, folder: str, manifest: Manifest
) -> Iterator[manifest_names.Problem]:
    yield from manifest_names.misspelt_keys(root, manifest.schema)
    if manifest is _CODEX_PLUGIN or manifest is _CODEX_MARKETPLACE:
        yield from manifest_names.codex_advice(root)
    if manifest is _CLAUDE_MARKETPLACE:
        yield from manifest_names.reserved_name(root)
        yield from manifest_names.entry_names(catalogue, root, folder, _CLAUDE_PLUGIN.name)
    elif manifest is _CODEX_MARKETPLACE:
        yield from manifest_names.entry_names(catalogue, root, folder, _CODEX_PLUGIN.name)


def _separate_instructions(catalogue: Catalogue, folder: str) -> Iterator[Finding]:
    claude = catalogue.document(paths.child(folder, "CLAUDE.md"))
    for name in ("AGENTS.md", "GEMINI.md"):
        other = catalogue.document(paths.child(folder, name))
        if not claude or not other or other.text == claude.text or other.text.count("\n") <= 5:
            continue
        if "CLAUDE.md" not in other.text and name not in claude.text:
            message = f"`{name}` and `CLAUDE.md` differ, and neither names the other."
            yield SEPARATE_INSTRUCTIONS.at(other.line_place(1), message, key="")
