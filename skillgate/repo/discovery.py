"""Which folders of a tree are skills."""

from collections.abc import Callable, Iterator

from skillgate.model.errors import CannotFinishError
from skillgate.model.evidence import Unscanned
from skillgate.model.frozen import field, frozen
from skillgate.model.limits import MAX_FOLDER_DEPTH
from skillgate.parsing.frontmatter import find_fences
from skillgate.parsing.source import SNIFF_BYTES, Source
from skillgate.repo.paths import ROOT, ancestors, child, is_within, name_of, parent, relative
from skillgate.repo.tree import Dead, Kind, Tree, too_deep

ENTRY_NAME = "SKILL.md"
FIXTURE_FOLDERS = frozenset({"fixtures", "__fixtures__", "test-fixtures", "testdata"})
_CHECK_FOLDERS = frozenset({"evals", "tests"})


@frozen
class Discovery:
    entries: dict[str, str] = field(default_factory=dict)
    """Each skill's real folder, and the path of its `SKILL.md` in whatever letter case."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """The other paths at which symlinked folders show a skill."""
    passed_over: list[Unscanned] = field(default_factory=list)
    """What might hold a skill and was not checked."""
    links: list[str] = field(default_factory=list)
    """Every symlink that was met."""
    failures: list[CannotFinishError] = field(default_factory=list)


def discover(
    tree: Tree, is_excluded: Callable[[str], bool], search: tuple[str, ...], named: tuple[str, ...]
) -> Discovery:
    """Look below the `search` folders. A folder that the user `named` is never a mere fixture.

    Links are not entered: what one shows is in the tree under its real path, so loops are harmless.
    """
    found = Discovery()
    candidates: dict[str, str] = {}
    for folder in _folders(tree, search, is_excluded, found):
        listing = tree.children(folder)
        if entry := _entry_in(tree, folder, candidates):
            candidates[folder] = entry
        for name, kind in listing.items():
            if kind is Kind.SYMLINK:
                found.links.append(child(folder, name))
            elif kind is Kind.SUBMODULE:
                found.passed_over.append(Unscanned(None, child(folder, name), "a git submodule"))
    aliases = _aliases(tree, found.links, candidates, found)
    for folder, entry in sorted(candidates.items()):
        paths = [folder, *aliases.get(folder, [])]
        if all(is_excluded(child(path, name_of(entry))) for path in paths):
            found.passed_over.append(Unscanned(None, folder, "a skill that `exclude` leaves out"))
        elif all(_is_fixture(path, candidates, named) for path in paths):
            found.passed_over.append(Unscanned(None, folder, "a test fixture, not a skill"))
        else:
            found.entries[folder], found.aliases[folder] = entry, paths[1:]
    return found


def _folders(
    tree: Tree, search: tuple[str, ...], is_excluded: Callable[[str], bool], found: Discovery
) -> Iterator[str]:
    """Every readable folder, each before those inside it."""
    tops = [top for top in search if not any(above in search for above in ancestors(top))]
    pending = sorted(set(tops), reverse=True)
    while pending:
        folder = pending.pop()
        try:
            if folder.count("/") >= MAX_FOLDER_DEPTH:
                raise too_deep(folder)
            listing = tree.children(folder)
        except CannotFinishError as error:
            if not is_excluded(folder + "/"):
                found.failures.append(error)
            continue
        yield folder
        pending += [child(folder, name) for name, kind in listing.items() if kind is Kind.FOLDER]


def _entry_in(tree: Tree, folder: str, skills_above: dict[str, str]) -> str | None:
    listing = tree.children(folder)
    names = [n for n in listing if n.lower() == "skill.md" and listing[n] is not Kind.FOLDER]
    if not names:
        return None
    entry = child(folder, ENTRY_NAME if ENTRY_NAME in names else names[0])
    is_nested = any(above in skills_above for above in ancestors(folder) if above != ROOT)
    if not is_nested and (ENTRY_NAME in names or name_of(parent(folder)) == "skills"):
        return entry
    # Inside another skill it may be a fragment, and a `skill.md` may be a page about skills.
    head = _head(tree, entry)
    if ENTRY_NAME in names:
        return entry if find_fences(head) else None
    return entry if find_fences(head) and "\nname:" in head and "\ndescription:" in head else None


def _head(tree: Tree, path: str) -> str:
    real = tree.resolve(path)
    if isinstance(real, Dead) or tree.kind(real) is not Kind.FILE:
        return ""
    try:
        return Source(path, tree.read(real, SNIFF_BYTES)).text
    except CannotFinishError:
        return ""  # The skill that holds this file reports it.


def _aliases(
    tree: Tree, links: list[str], skills: dict[str, str], found: Discovery
) -> dict[str, list[str]]:
    aliases: dict[str, list[str]] = {}
    for link in sorted(links):
        real = tree.resolve(link)
        if isinstance(real, Dead):
            if "skills" in link.split("/")[-2:] and parent(link) not in skills:
                why = "out of the repository" if real is Dead.OUTSIDE else "to nothing"
                found.passed_over.append(Unscanned(None, link, f"a symlink that leads {why}"))
        elif tree.kind(real) is Kind.FOLDER:
            for folder in [real] if real in skills else skills:
                if folder == real:
                    aliases.setdefault(folder, []).append(link)
                elif is_within(folder, real) and not is_within(link, real):
                    aliases.setdefault(folder, []).append(child(link, relative(folder, real)))
    return aliases


def _is_fixture(folder: str, skills: dict[str, str], named: tuple[str, ...]) -> bool:
    for above in ancestors(folder):
        name = name_of(above)
        # Below a `skills` folder a harness would load it, whatever the folders are called.
        is_fixtures = name in FIXTURE_FOLDERS and "skills" not in above.split("/")
        is_checks = name in _CHECK_FOLDERS and parent(above) in skills
        if is_fixtures or is_checks:
            return not any(is_within(path, above) and is_within(folder, path) for path in named)
    return False
