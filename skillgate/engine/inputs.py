"""The files that a run's results depend on, and the source lines around its findings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skillgate.config.loader import Overrides
from skillgate.config.settings import CONFIG_FILES
from skillgate.engine.affected import PLUGIN_FILES, mentioned
from skillgate.engine.masking import masked
from skillgate.engine.waivers import WAIVER_PHRASE
from skillgate.engine.workspace import Workspace, read_config
from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import replace
from skillgate.model.inputs import LINES_AROUND, Excerpts, Inputs
from skillgate.model.run import Facts, Run
from skillgate.model.wording import shortened
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.digest import TreeWithout, file_digests
from skillgate.repo.evals.layout import Layout
from skillgate.repo.paths import ROOT, ancestors, child, is_within, leaves_tree
from skillgate.repo.reading import read_document
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.skill_tests import find_tests
from skillgate.repo.tree import Dead, Tree
from skillgate.repo.weighing import refuse_oversized
from skillgate.tiers.scripts.copying import paths_to_copy

_COLUMNS = 200


def inputs_of(workspace: Workspace, overrides: Overrides, run: Run) -> Inputs:
    facts = run.facts
    reported = {finding.path for finding in (*facts.findings, *facts.suppressed)}
    skills = [skill.path for skill in facts.skills]
    return Inputs(
        paths=workspace.paths,
        search=workspace.search,
        profile=overrides.profile,
        targets=overrides.targets,
        waived=is_waived(facts),
        files=input_files(workspace, overrides, skills, filter(workspace.tree.is_file, reported)),
        configuration=file_digests(workspace.tree, CONFIG_FILES),
        excerpts=excerpts_of(workspace.tree, facts),
    )


def is_waived(facts: Facts) -> bool:
    awaits_waiver = any(WAIVER_PHRASE in finding.remedy for finding in facts.findings)
    return bool(facts.base and facts.suppressed) and not awaits_waiver


def input_files(
    workspace: Workspace, overrides: Overrides, checked: Collection[str], more: Iterable[str]
) -> dict[str, str]:
    """The digests of all that these skills depend on and of `more`, but for the configuration."""
    tree = workspace.tree
    settings = read_config(workspace.base_tree or tree, overrides).settings
    catalogue = Catalogue(tree, settings, workspace.search, workspace.paths)
    wanted = set(more)
    # What cannot be listed has already failed `integrity`, and must not cost the receipt too.
    with suppress(CannotFinishError):
        wanted.update(_competitors(catalogue))
    for skill in filter(None, map(catalogue.skills.get, checked)):
        with suppress(CannotFinishError):
            wanted.update(_dependencies(skill))
        catalogue.forget_documents()
    files = file_digests(tree, (path for path in wanted if not leaves_tree(path)))
    return {path: digest for path, digest in files.items() if path not in CONFIG_FILES}


def _competitors(catalogue: Catalogue) -> Iterator[str]:
    """Routing ranks every skill's listing, and may run any skill's cases."""
    for skill in catalogue.skills.values():
        yield from (skill.entry, skill.locate("agents/openai.yaml"))
    layout = catalogue.derive(Layout)
    yield from layout.shared
    yield from (path for files in layout.owned.values() for path in files)


def _dependencies(skill: SkillFolder) -> Iterator[str]:
    refuse_oversized(skill)
    for path in (skill.path, *skill.aliases):
        yield from (child(f, name) for f in (path, *ancestors(path)) for name in PLUGIN_FILES)
    yield from (child(alias, "SKILL.md") for alias in skill.aliases)
    for contents in (skill.contents, *map(skill.contents_of, skill.eval_folders)):
        yield from (*contents.files, *contents.symlinks)
        # Excluded files are not scanned, but a link or a test can still reach them.
        yield from (item.path for item in contents.left_out if skill.path != ROOT)
    for path in mentioned(skill):
        real = skill.tree.resolve(path)
        if isinstance(real, Dead) or not is_within(skill.path, real):
            yield path
    if find_tests(skill):
        yield from paths_to_copy(skill)


def without_files(workspace: Workspace, folder: Path, names: Iterable[str]) -> Workspace:
    """The workspace as if these files were not in `folder`, so that no run reads its own output."""
    folder = folder.resolve()
    if not folder.is_relative_to(workspace.root):
        return workspace
    hidden = {child(folder.relative_to(workspace.root).as_posix(), name) for name in names}
    change = workspace.change and replace(workspace.change, paths=workspace.change.paths - hidden)
    return replace(workspace, tree=TreeWithout(workspace.tree, hidden), change=change)


def excerpts_of(tree: Tree, facts: Facts) -> Excerpts:
    wanted: dict[str, set[int]] = defaultdict(set)
    for finding in (*facts.findings, *facts.suppressed):
        if finding.place.text:
            first = max(1, finding.line - LINES_AROUND)
            wanted[finding.path].update(range(first, finding.line + LINES_AROUND + 1))
    return {path: _lines(tree, path, numbers) for path, numbers in sorted(wanted.items())}


def _lines(tree: Tree, path: str, numbers: set[int]) -> dict[int, str]:
    try:
        document = read_document(tree, path)
    except CannotFinishError:
        return {}
    # Beside a credential that masking knows there may be one that it does not.
    if document is None or masked(document.text) != document.text:
        return {}
    lines = document.text.removesuffix("\n").split("\n")
    return {n: shortened(lines[n - 1], _COLUMNS) for n in sorted(numbers) if n <= len(lines)}
