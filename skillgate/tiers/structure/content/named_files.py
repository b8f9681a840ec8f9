"""A bundled file that the text names, without a link, is there and can be run as shown."""

import re
from collections.abc import Iterator

from skillgate.model.cached import cached_property
from skillgate.model.edit import MakeExecutable, Repair
from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import IN_PAGES, Sign
from skillgate.repo import paths
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import RESOURCE_FOLDERS, Bundle, Meant, Slip, rewrite
from skillgate.tiers.structure.content.mentions import (
    SKILL_FOLDER,
    Mention,
    ending_of,
    locate,
    names_in,
    words_with,
)
from skillgate.tiers.structure.content.rules import link_rule
from skillgate.tiers.structure.relatives import Relatives

_SCRIPT = {"scripts/log.sh": "#!/bin/sh\necho notes\n"}
_RUN = Example(body="Run `sh scripts/log.sh`.\n", files=_SCRIPT)

MISSING_FILE = link_rule(
    id="missing-file",
    severity=Severity.ERROR,
    summary="The text sends the agent to a bundled file that is not there.",
    why="The command fails, or the agent works without the reference. It is only a warning "
    "where the path could also be one in the user's project.",
    remedy="Add the file or correct the path. If it is in the user's project, say so.",
    bad=Example(body="Run `sh scripts/log`.\n", files=_SCRIPT),
    good=_RUN,
    repairable=True,
)
NOT_EXECUTABLE = link_rule(
    id="script-not-executable",
    severity=Severity.WARNING,
    summary="A script is started directly, but lacks its run bit.",
    why='The command stops with "Permission denied".',
    remedy="Commit the run bit (`git update-index --chmod=+x`), or name the interpreter.",
    bad=Example(body="Run `./scripts/log.sh`.\n", files=_SCRIPT),
    good=_RUN,
    repairable=True,
)
HOST_INSTALL_PATH = link_rule(
    id="host-install-path",
    severity=Severity.WARNING,
    summary="A bundled file is named by the place where one host installs the skill.",
    why="Other harnesses, plugins and project installs put the skill elsewhere.",
    remedy="Write the path relative to the skill's folder.",
    bad=Example(body="Run `sh /mnt/skills/user/release-notes/scripts/log.sh`.\n", files=_SCRIPT),
    good=_RUN,
    repairable=True,
)
RULES = (MISSING_FILE, NOT_EXECUTABLE, HOST_INSTALL_PATH)

# Folders that a user's project is as likely to have as a skill.
_COMMON = frozenset(
    {"src", "lib", "docs", "doc", "test", "tests", "evals", "config", "configs", "data", "output"}
    | {"app", "agents", "hooks", "tools", "bin"}
)
_IN_A_PROJECT = regex(
    r"\b(?:repo|repos|repository|monorepo|checkout|codebase|clone|workspace|source tree"
    r"|(?:project|plugin)(?:'s)? (?:root|directory|folder))\b|\bcd "
    r"|\$\{?(?!\w*skill_?(?:dir|root|path|home)\b)\w++\S{0,60}/scripts/",
    re.IGNORECASE,
)
_INSTALLED = regex(
    r"(?:^/mnt/skills/(?:[\w-]+/)?|(?:^|/)\.(?:claude|codex|agents?|cursor|gemini|copilot|github)"
    r"/(?:[\w-]+/)?skills/)([\w.-]+)/(.+)"
)
_STAND_IN = regex(
    r"[*~]|\.\.\.|path/to|(?:^|[/_-])(?:foo|bar|baz|x+|N+|YYYY|my|your|some|name|file(?:name)?|"
    r"example|script|topic)\.|(?:^|/)(?:my|your)[_-]|/[A-Za-z]\.|(?-i:[a-z][NX])\.",
    re.IGNORECASE,
)
_COMPANIONS = ("reference.md", "references.md", "examples.md")
"""Names that the guides to writing skills give to the pages beside `SKILL.md`."""
# Parts of the paths in any skill, each with what shows that a page may use it in one.
_USUAL_PATHS = {
    **{folder: Sign(IN_PAGES, rf"(?i){folder}[/\\]") for folder in RESOURCE_FOLDERS},
    **{name: Sign(IN_PAGES, f"(?i){re.escape(name)}") for name in (*_COMPANIONS, "basedir")},
    "scripts.": Sign(IN_PAGES, r"scripts\.\S"),
    "skill": Sign(IN_PAGES, r"(?i)skill(?:\.md|\S*[/\\])|[/\\]\S*skill"),
}
_MODULE = regex(r"scripts(?:\.\w+)+$")
_EXTENSION = regex(r"[\w-]\.[A-Za-z][A-Za-z0-9]{0,7}$")


def check_named_files(skill: SkillFolder) -> Iterator[Finding]:
    bundle = skill.derive(Bundle)
    started: set[str] = set()
    for page in bundle.pages:
        name = paths.name_of(page.path).lower()
        if bundle.is_template(page.path) or name.startswith(("changelog", "history", "example")):
            continue
        for finding in _Page(bundle, page).findings():
            if finding.rule != NOT_EXECUTABLE.id:
                yield finding
            elif finding.key not in started:
                # A missing run bit is mended once, however many pages run the script.
                started.add(finding.key)
                yield finding


def _parts_of_own_paths(skill: SkillFolder) -> set[str]:
    """A word that is worth a look has one of these, or of `_USUAL_PATHS`."""
    bundle = skill.derive(Bundle)
    ends = {ending_of(name) for name in bundle.by_name if name != "skill.md"}
    return ends | {top for top in bundle.top_folders if "/" not in top}.difference(RESOURCE_FOLDERS)


class _Page:
    def __init__(self, bundle: Bundle, page: Document) -> None:
        self.bundle, self.skill, self.page = bundle, bundle.skill, page
        self.folders = tuple(dict.fromkeys((self.skill.path, paths.parent(page.path))))

    def findings(self) -> Iterator[Finding]:
        # In order, so that the same one ends the check whenever several cannot be read.
        suspects = set(filter(self._is_suspect, sorted(self._worth_a_look())))
        for word, mentions in locate(self.page, suspects).items() if suspects else ():
            if _MODULE.match(word) and word.lower() not in self.bundle.by_name:
                yield from self._module(word, mentions)
            elif installed := self._installed(word):
                yield from self._host_path(word, installed, mentions)
            elif path := self._find(word):
                yield from self._run_bit(path, mentions)
            else:
                yield from self._missing(word, mentions)

    def _worth_a_look(self) -> Iterator[str]:
        """A quick test for the words that may be the skill's own. Most are the user's project's."""
        names, tops = self.bundle.by_name, self.bundle.top_folders
        usual = (part for part, sign in _USUAL_PATHS.items() if self.page.shows(sign))
        for word in words_with(self.page, {*usual, *self.skill.derive(_parts_of_own_paths)}):
            lower = word.lower()
            if "/" in word or "\\" in word:
                path = lower.replace("\\", "/").removeprefix("./")
                is_near = path.rpartition("/")[2] in names or path.partition("/")[0] in tops
                if is_near or "skill" in lower or "basedir" in lower:
                    yield word
            elif lower in names or lower in _COMPANIONS or word.startswith("scripts."):
                yield word

    def _split(self, word: str) -> tuple[str, str]:
        """The part that stands for the skill's folder, if any, and the rest."""
        if prefix := SKILL_FOLDER.match(word):
            return prefix[0], word[prefix.end() :]
        # claude.ai has a folder between the two, as in `/mnt/skills/user/NAME/`.
        above = "" if word.startswith("/mnt/skills/") else "skills"
        head, own, rest = word.partition(f"{above}/{self.skill.folder_name}/")
        # Under a home folder, a skill may also keep the user's settings and its own state.
        is_resource = rest.partition("/")[0] in RESOURCE_FOLDERS
        return (head + own, rest) if is_resource else ("", word)

    def _is_suspect(self, word: str) -> bool:
        if "/" not in word and "\\" not in word and word.lower() not in self.bundle.by_name:
            return (word.lower() in _COMPANIONS and not self._find(word)) or bool(
                _MODULE.match(word)
            )
        if "skills/" in word and self._installed(word):
            return True
        prefix, rest = self._split(word)
        if not rest or rest[0] in "/~$<{[\\" or rest.endswith("/"):
            return False
        parts = rest.replace("\\", "/").removeprefix("./").lower().split("/")
        is_known = parts[-1] in self.bundle.by_name
        if len(parts) == 1:
            if not (prefix or is_known):
                return False
            # Outside `SKILL.md`, a file's exact name alone is a fair way to refer to it.
            is_exact = is_known and self.bundle.by_name[parts[0]][0].endswith(f"/{word}")
            if is_exact and not self._is_entry:
                return False
        elif not (prefix or is_known or parts[0] in RESOURCE_FOLDERS or self._has_folder(parts[0])):
            return False
        if path := self._find(word):
            return len(parts) + bool(prefix) + rest.startswith("./") > 1 and self._lacks_bit(path)
        return True

    def _has_folder(self, name: str) -> bool:
        return paths.child(self.skill.path, name) in self.bundle.by_folder

    def _find(self, word: str) -> str | None:
        prefix, rest = self._split(word)
        folders = self.folders[:1] if prefix else (*self.folders, *paths.ancestors(self.page.path))
        return next((p for f in folders if self.bundle.has(p := paths.join(f, rest))), None)

    def _lacks_bit(self, path: str) -> bool:
        tree = self.skill.tree
        real = tree.resolve(path)
        is_own = paths.is_within(path, self.skill.path)
        if not (is_own and isinstance(real, str) and tree.is_file(real)):
            return False
        is_script = real.endswith((".sh", ".bash")) or self.bundle.has_shebang(real)
        return is_script and not tree.is_executable(real)

    def _installed(self, word: str) -> str | None:
        """The bundled file that a host's path stands for, unless the skill really lives there."""
        found = _INSTALLED.search(word)
        if not found or found[1] not in (self.skill.name, self.skill.folder_name):
            return None
        if self.skill.tree.exists(word) or paths.name_of(self.page.path).lower() == "readme.md":
            return None
        path = self.skill.locate(found[2])
        # The place of `SKILL.md` itself is given in order to explain installing.
        return found[2] if path != self.skill.entry and self.skill.tree.is_file(path) else None

    def _host_path(self, word: str, relative: str, mentions: list[Mention]) -> Iterator[Finding]:
        for mention in mentions:
            is_about_installing = "install" in mention.before.lower()
            if mention.is_run or (mention.is_pointed_to and not is_about_installing):
                yield HOST_INSTALL_PATH.at(
                    self.page.place(mention.start, mention.end),
                    f"{quoted(word)} exists only where one host installs the skill.",
                    remedy=f"Write {quoted(relative)}, relative to the skill's folder.",
                    key=word,
                    repair=rewrite(self.page, [(mention.start, mention.end)], relative, safe=False),
                )

    def _run_bit(self, path: str, mentions: list[Mention]) -> Iterator[Finding]:
        started = next((mention for mention in mentions if mention.is_started), None)
        name = re.escape(paths.name_of(path))
        if not started or re.search(rf"chmod [^\n]{{0,120}}(?:{name}|\*)", self.page.text):
            return
        shown, real = self.skill.relative(path), self.skill.tree.resolve(path)
        yield NOT_EXECUTABLE.at(
            self.page.place(started.start, started.end),
            f"{quoted(shown)} is started as a program, but it is not executable.",
            key=shown,
            repair=Repair(f"Make {shown} executable", (MakeExecutable(str(real)),)),
        )

    def _module(self, name: str, mentions: list[Mention]) -> Iterator[Finding]:
        """`python -m scripts.name`, where the skill has that package's folder."""
        path = name.replace(".", "/")
        is_ours = self._is_entry and self._has_folder(paths.parent(path))
        if not is_ours or self._find(path) or self._find(f"{path}.py") or self._is_in_a_project:
            return
        for mention in mentions:
            if mention.is_interpreted and not mention.is_hypothetical:
                place = self.page.place(mention.start, mention.end)
                message = f"The skill has no module {quoted(name)}."
                yield MISSING_FILE.at(place, message, key=name)

    def _missing(self, word: str, mentions: list[Mention]) -> Iterator[Finding]:
        prefix, rest = self._split(word)
        meant = self.bundle.meant_by(rest, self.folders)
        if meant and not self.skill.tree.is_file(meant.path):
            return
        if not meant and (_STAND_IN.search(rest) or not _EXTENSION.search(rest)):
            return
        # "Create `out.md`" names an output, unless it is a slip for a file that is bundled.
        is_slip = meant and meant.slip is not Slip.EXTENSION and "/" in rest
        if (all if is_slip else any)(mention.is_made for mention in mentions):
            return
        # An example that all but names a bundled file is an example of using that file.
        is_ours = (
            meant and meant.is_sure and meant.slip in (Slip.CASE, Slip.EXTENSION) and "/" in rest
        )
        real = [m for m in mentions if not m.is_sample and (is_ours or not m.is_hypothetical)]
        if "\\" in rest:
            real = [mention for mention in real if not mention.is_for_windows]
        severity = self._severity(prefix, rest, meant, real) if real else None
        if severity is None:
            return
        message, remedy, right = f"The skill has no file {quoted(rest)}.", "", ""
        is_sure = meant is not None and meant.is_sure and severity is Severity.ERROR
        if meant:
            dot = "./" if rest.startswith(("./", ".\\")) else ""
            right = prefix.replace("\\", "/") + dot + self.skill.relative(meant.path)
            remedy = f"Write {quoted(right)}." if is_sure else f"Did you mean {quoted(right)}?"
            message = f"{message[:-1]}: {meant.slip}." if meant.is_sure else message
        for mention in real:
            span = (mention.start, mention.end)
            repair = (
                rewrite(self.page, [span], right, safe=is_sure and " " not in right)
                if right
                else None
            )
            yield MISSING_FILE.at(
                self.page.place(*span),
                message,
                remedy=remedy,
                severity=severity,
                key=rest,
                repair=repair,
            )

    def _severity(
        self, prefix: str, rest: str, meant: Meant | None, real: list[Mention]
    ) -> Severity | None:
        """How sure it is that the path is the skill's own. None when it is probably not."""
        rest = rest.replace("\\", "/").removeprefix("./")
        is_run = any(mention.is_run for mention in real)
        is_used = is_run or any(mention.is_pointed_to for mention in real)
        if not (prefix or "/" in rest):
            return self._of_bare_name(rest, meant, real) if is_used else None
        if meant and meant.slip in (Slip.CASE, Slip.SLASHES):
            return Severity.ERROR
        if not (is_run or _EXTENSION.search(rest)):
            return None
        if prefix:
            return Severity.ERROR if meant or is_used else None
        if meant and meant.slip is Slip.FOLDER and meant.path.endswith(f"/{rest}"):
            return None
        if self._is_another_skills(rest):
            return None
        if is_used and rest.count("/") == 1 and any(m.is_called_bundled for m in real):
            return Severity.ERROR
        return self._of_path(rest, meant, is_run=is_run, is_used=is_used)

    def _of_bare_name(self, name: str, meant: Meant | None, real: list[Mention]) -> Severity | None:
        if name.lower() in ("skill.md", "readme.md", "agents.md", "claude.md"):
            return None
        if meant is None:
            is_ours = name.lower() in _COMPANIONS and self._is_entry
            return Severity.WARNING if is_ours and not self._is_in_a_project else None
        if meant.slip is Slip.CASE:
            return Severity.ERROR if self._is_entry and name.endswith(".md") else Severity.WARNING
        is_miscased = paths.name_of(meant.path) != name and name.endswith(".md")
        is_misplaced = any(m.is_interpreted for m in real) and not self._is_in_a_project
        is_wrong = meant.slip is Slip.FOLDER and (is_miscased or is_misplaced)
        return Severity.WARNING if is_wrong and self._is_entry else None

    def _of_path(
        self, path: str, meant: Meant | None, *, is_run: bool, is_used: bool
    ) -> Severity | None:
        top = path.partition("/")[0].lower()
        has_folder = self._has_folder(paths.parent(path))
        if top not in RESOURCE_FOLDERS:
            is_misspelt = meant and self.skill.relative(meant.path) == f"{top}s{path[len(top) :]}"
            is_own = has_folder and top not in _COMMON and not top.startswith(".")
            if not (is_used and self._is_entry and (is_misspelt or is_own)):
                return None
            return Severity.ERROR if meant or not self._is_in_a_project else Severity.WARNING
        if not is_used:
            is_own = has_folder and (path.endswith(".md") or not self._is_in_a_project)
            return Severity.WARNING if self._is_entry and is_own else None
        if meant and is_run:
            return Severity.ERROR
        if top.startswith("reference") and path.endswith(".md"):
            if self._is_entry or meant:
                return Severity.ERROR
            return Severity.WARNING if self._has_folder(top) else None
        if not self._is_entry:
            is_plain = is_run and has_folder and not self._is_in_a_project
            return Severity.ERROR if is_plain else None
        if has_folder:
            return (
                Severity.ERROR if is_run or meant or not self._is_in_a_project else Severity.WARNING
            )
        # Without the folder, only a path of the specification's flat layout is likely to be ours.
        is_flat = path.count("/") == 1
        if is_flat and not self._is_in_a_project:
            return Severity.ERROR
        return Severity.WARNING if meant or (is_run and is_flat) else None

    @property
    def _is_entry(self) -> bool:
        return self.page.path == self.skill.entry

    @cached_property
    def _is_in_a_project(self) -> bool:
        """Whether the agent is said to work in some other tree, which has folders of its own."""
        pages = {self.page, self.skill.document or self.page}
        return any(_IN_A_PROJECT.search(page.text) for page in pages)

    @cached_property
    def _skills_named(self) -> list[SkillFolder]:
        skills = self.skill.catalogue.derive(Relatives).by_folder_name
        names = names_in(self.page) & skills.keys()
        return [skill for name in sorted(names) for skill in skills[name]]

    def _is_another_skills(self, rest: str) -> bool:
        """Whether a skill that this page names holds the file."""
        return any(self.skill.tree.is_file(other.locate(rest)) for other in self._skills_named)
