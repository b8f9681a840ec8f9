"""Skills that are installed together: their names must differ, and their listings must fit."""

from collections.abc import Iterator

from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import replace
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity, Target
from skillgate.model.wording import counted, listed, quoted
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.targets import MANIFESTS
from skillgate.tiers.check import Scope
from skillgate.tiers.structure.loading.fields import switch_value
from skillgate.tiers.structure.loading.harnesses import HARNESSES
from skillgate.tiers.structure.loading.identity import value_place
from skillgate.tiers.structure.loading.rule_kit import FAULTLESS, loading_rule, targeting

DUPLICATE_NAME = loading_rule(
    id="duplicate-name",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="Two different skills that are installed together have one name.",
    why="One hides the other, or the model cannot tell them apart. Identical copies, and skills "
    "of different plugins or skills folders, do not count.",
    remedy="Rename one of them.",
    bad=Example(files={"/skills/old/release-notes/SKILL.md": Example(body="Old.\n").skill_text()}),
)
LISTING_OVER_BUDGET = loading_rule(
    id="listing-over-budget",
    severity=Severity.NOTE,
    summary="The skills' names and descriptions together exceed what a target lists.",
    why="The harness shortens or drops descriptions, and those skills trigger less. The budget "
    "grows with the model's context window, so the figure is approximate.",
    remedy="Shorten the longest descriptions, or split the skills into several plugins.",
    bad=Example(
        files={
            f"/skills/notes-{n}/SKILL.md": Example(
                f"notes-{n}", FAULTLESS.description * 7
            ).skill_text()
            for n in range(9)
        },
        config=targeting("codex"),
    ),
)
RULES = (DUPLICATE_NAME, LISTING_OVER_BUDGET)


def _root_of(skill: SkillFolder) -> str:
    """The nearest skills folder or plugin above a skill, or else the folder that holds it."""
    for folder in paths.ancestors(skill.path):
        if paths.name_of(folder) == "skills" or any(
            skill.tree.exists(paths.child(folder, name)) for name in MANIFESTS
        ):
            return folder
    return paths.parent(skill.path)


def _installed_together(catalogue: Catalogue) -> dict[str, list[SkillFolder]]:
    groups: dict[str, list[SkillFolder]] = {}
    for skill in catalogue.skills.values():
        try:
            if skill.frontmatter.root:
                groups.setdefault(_root_of(skill), []).append(skill)
        except CannotFinishError:
            continue  # That skill's own checks report it.
    return groups


def check_neighbours(scope: Scope) -> Iterator[Finding]:
    selected = {skill.path for skill in scope.selected}
    if not selected:
        return
    for root, skills in _installed_together(scope.catalogue).items():
        chosen = [skill for skill in skills if skill.path in selected]
        if chosen:
            yield from _duplicates(skills, selected)
            yield from _over_budget(root, skills, chosen[0])


def _duplicates(skills: list[SkillFolder], selected: set[str]) -> Iterator[Finding]:
    by_name: dict[str, list[SkillFolder]] = {}
    for skill in skills:
        # A name that is not the folder's is already reported, and mending that ends the clash.
        if skill.name.endswith(skill.folder_name or ""):
            by_name.setdefault(skill.name, []).append(skill)
    for name, sharing in by_name.items():
        # Unchanged skills come first, so that the finding lands on the one that a change adds.
        first, *others = sorted(sharing, key=lambda skill: skill.path in selected)
        for skill in others:
            document, node = skill.document, skill.frontmatter.fields.get("name")
            if not (skill.path in selected and document and node and first.document):
                continue
            if document.text != first.document.text:
                message = f"{quoted(name)} is also the name of the skill in {quoted(first.path)}."
                place = value_place(document, node)
                yield DUPLICATE_NAME.at(place, message, key=name, skill=skill.path)


def _listing_size(skill: SkillFolder, target: Target) -> int:
    front = skill.frontmatter
    if target is Target.CODEX:
        return len(skill.name) + min(len(skill.description), 1024) + len(skill.entry)
    if switch_value(front.fields.get("disable-model-invocation")):
        return 0
    size = len(skill.description) + len(front.string("when_to_use"))
    return len(skill.name) + min(size, HARNESSES[target].entry_budget or size)


def _over_budget(root: str, skills: list[SkillFolder], first: SkillFolder) -> Iterator[Finding]:
    over = {}
    for target in first.targets:
        budget = HARNESSES[target].listing_budget
        if budget and (size := sum(_listing_size(skill, target) for skill in skills)) > budget:
            over[target] = f"{size:,} characters of about {budget:,} in {HARNESSES[target].title}"
    if over:
        subject = f"{counted(len(skills), 'skill')} in {quoted(root)}"
        message = f"Listing the {subject} takes {listed(over.values())}."
        source = HARNESSES[next(iter(over))].source
        finding = LISTING_OVER_BUDGET.at(Place(skills[0].entry), message, key="", source=source)
        yield replace(finding, targets=tuple(over))
