"""Which files an agent can find from `SKILL.md`, and in how many steps."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from skillgate.model.finding import Finding, Place
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import counted, listed, quoted
from skillgate.parsing.document import Document
from skillgate.repo import paths
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import MARKDOWN_SUFFIXES, Bundle
from skillgate.tiers.structure.content.imports import imports_of
from skillgate.tiers.structure.content.link_targets import destinations
from skillgate.tiers.structure.content.mentions import ending_of, words_of, words_with
from skillgate.tiers.structure.content.rules import advice

_PAGES = {"references/style.md": "See [tone](tone.md).\n", "references/tone.md": "Be brief.\n"}
_BOTH = Example(body="See `references/style.md` and `references/tone.md`.\n", files=_PAGES)

UNREACHABLE_FILE = advice(
    id="unreachable-file",
    summary="Nothing leads from `SKILL.md` to a bundled file.",
    why="An agent opens only the files that it is told about.",
    remedy="Say in `SKILL.md` when to use it, or remove it.",
    bad=Example(files=_PAGES),
    good=_BOTH,
)
DEEP_REFERENCE = advice(
    id="deep-reference",
    strict=Severity.ERROR,
    summary="A reference can be found only through another reference.",
    why="Agents often skim a file that they reach at second hand, or never get to it.",
    remedy="Link to it from `SKILL.md`.",
    bad=Example(body="See `references/style.md`.\n", files=_PAGES),
    good=_BOTH,
)
RULES = (UNREACHABLE_FILE, DEEP_REFERENCE)

_MAX_ODD_NAMES = 200
# Read by a harness or a tool, which needs no pointer.
_MANIFEST = regex(
    r"(?:^|/)(?:agents/[^/]+\.ya?ml|\.[\w-]+-plugin/.+|hooks\.json|\.mcp\.json|package\.json|"
    r"pyproject\.toml|gemini-extension\.json|plugin\.json)$",
    needs=".yaml|.yml|-plugin/|.json|.toml",
)
_HOUSEKEEPING = regex(
    r"/(?:\.|(?:licen[cs]e|notice|copying|readme|changelog|contributing|third.party|"
    r"requirements|tsconfig|package-lock)[^/]*$|__(?:init|main)__\.py$)|\.(?:lock|lockb|sig)$",
    re.IGNORECASE,
    needs="/.|licen|notice|copying|readme|changelog|contributing|third|requirements|tsconfig"
    "|lock|__|.sig",
)


def is_housekeeping(bundle: Bundle, path: str) -> bool:
    """Whether the file serves people or tools, and not the agent."""
    return bundle.is_test(path) or _is_for_people_or_tools(bundle.skill.relative(path))


@lru_cache(maxsize=1024)
def _is_for_people_or_tools(relative: str) -> bool:
    return bool(_HOUSEKEEPING.search(f"/{relative}") or _MANIFEST.search(relative))


def check_reachability(skill: SkillFolder) -> Iterator[Finding]:
    if skill.document is None or len(skill.files) < 2:
        return
    bundle = skill.derive(Bundle)
    wanted = {path for path in skill.files if not is_housekeeping(bundle, path)}
    sources = _walk(bundle, wanted)
    unreached: dict[str, list[str]] = defaultdict(list)
    for path in sorted(wanted):
        if path not in sources:
            unreached[paths.parent(path)].append(path)
        elif _is_deep(bundle, path, sources[path]):
            message = (
                f"`SKILL.md` does not name {quoted(skill.relative(path))}; it is reached through "
                f"{quoted(skill.relative(sources[path]))}."
            )
            yield DEEP_REFERENCE.at(Place(path), message, key="")
    for group in unreached.values():
        names = listed((quoted(skill.relative(path)) for path in group), limit=3)
        what = names if len(group) == 1 else f"{counted(len(group), 'file')}: {names}"
        yield UNREACHABLE_FILE.at(Place(group[0]), f"Nothing leads to {what}.", key="")


def _is_deep(bundle: Bundle, path: str, source: str) -> bool:
    are_pages = path.endswith(MARKDOWN_SUFFIXES) and source.endswith(MARKDOWN_SUFFIXES)
    return are_pages and source != bundle.skill.entry and not bundle.is_template(path)


def _walk(bundle: Bundle, wanted: set[str]) -> dict[str, str]:
    """For each file that is reached, the file before it on a shortest way."""
    skill = bundle.skill
    roots = [skill.entry, *(p for p in skill.files if _MANIFEST.search(skill.relative(p)))]
    sources = dict.fromkeys(roots, skill.entry)
    pending, left = deque(roots), wanted - set(roots)
    # Names with spaces or in other scripts are not found as words.
    odd = [path for path in left if " " in (name := paths.name_of(path)) or not name.isascii()]
    while pending and left:
        source = pending.popleft()
        if document := skill.catalogue.document(source):
            named = _plainly_named_in(bundle, document, left)
            if not left <= named:
                named = set(_named_in(bundle, document, odd))
            for path in sorted(named - sources.keys()):
                sources[path] = source
                left.discard(path)
                pending.append(path)
    return sources


def _plainly_named_in(bundle: Bundle, document: Document, left: set[str]) -> set[str]:
    """Most entries spell out every file's name, and then their other words need no look."""
    if document.path != bundle.skill.entry:
        return set()
    words = words_with(document, {ending_of(paths.name_of(path)) for path in left})
    folder = paths.parent(document.path)
    return {path for word in words for path in _files_for(bundle, folder, word.replace("\\", "/"))}


def _named_in(bundle: Bundle, document: Document, odd: list[str]) -> Iterator[str]:
    folder = paths.parent(document.path)
    for word in words_of(document):
        yield from _files_for(bundle, folder, word.replace("\\", "/"))
    if document.path.endswith(MARKDOWN_SUFFIXES):
        for link in destinations(document):
            if link.path:
                yield from _files_for(bundle, folder, link.path)
    elif document.language.is_script:
        yield from _used_by(bundle, document)
    if len(odd) < _MAX_ODD_NAMES:
        yield from (path for path in odd if paths.name_of(path) in document.text)


def _used_by(bundle: Bundle, document: Document) -> Iterator[str]:
    folder = paths.parent(document.path)
    for item in imports_of(document):
        for name in (*re.split(r"[./]", item.module), *item.names, "index"):
            for path in bundle.by_stem.get(name.lower(), ()):
                if name != "index" or f"/{paths.name_of(item.module)}/" in path:
                    yield path
    # A path that code builds from parts names its folder as a string.
    strings = set(re.findall(r"""["']([\w-]+)["']""", document.text))
    for name in strings:
        for inner in bundle.by_folder_name.get(name, ()):
            if not paths.is_within(folder, inner):
                yield from bundle.by_folder[inner]


def _files_for(bundle: Bundle, folder: str, word: str) -> list[str]:
    """The files that a path, a folder, a glob or a dotted module may stand for."""
    head, _, name = word.rpartition("/")
    if namesakes := bundle.by_name.get(name.lower()):
        if len(namesakes) == 1:
            return namesakes
        exact = (paths.join(folder, word), bundle.skill.locate(word))
        return [path for path in namesakes if path in exact] or namesakes
    if not head and "*" not in word:
        package, _, module = word.rpartition(".")
        modules = bundle.by_stem.get(module.lower(), [])
        is_ours = modules and bundle.skill.locate(package.replace(".", "/")) in bundle.by_folder
        return modules if is_ours else []
    fixed = word.partition("*")[0].rpartition("/")[0] if "*" in word else word
    parts = fixed.strip("/").split("/")
    # Whatever comes before the skill's own folders is some way to name the skill's root.
    may_be_folder = parts[-1] in bundle.by_folder_name or parts[-1] in ("", ".", "..")
    for skipped in range(min(len(parts), 6) if may_be_folder else 0):
        for base in (folder, bundle.skill.path):
            inner = paths.join(base, "/".join(parts[skipped:]))
            if files := bundle.by_folder.get(inner):
                pattern = name if "*" in name else "*"
                return [path for path in files if fnmatchcase(paths.name_of(path), pattern)]
    twins = bundle.by_stem.get(name.lower(), [])
    return [path for path in twins if paths.parent(path).endswith(paths.name_of(head))]
