"""Every link in every Markdown file leads somewhere, and stays inside the skill."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from skillgate.model.edit import Repair
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.repo import paths
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import MARKDOWN_SUFFIXES, Bundle, Slip, rewrite
from skillgate.tiers.structure.content.link_targets import Anchors, Destination, destinations
from skillgate.tiers.structure.content.mentions import SKILL_FOLDER
from skillgate.tiers.structure.content.rules import link_rule
from skillgate.tiers.structure.relatives import Relatives

_STYLE = {"references/style.md": "# Style\n\n## Past tense\n"}
_LINKED = Example(body="See [the style](references/style.md#past-tense).\n", files=_STYLE)

BROKEN_LINK = link_rule(
    id="broken-link",
    severity=Severity.ERROR,
    summary="A link or an image points to a file that does not exist.",
    why="The agent follows the link, finds nothing, and carries on without what it needed.",
    remedy="Add the file, or correct or remove the link.",
    bad=Example(body="See [the style](references/Style.md).\n", files=_STYLE),
    good=_LINKED,
    repairable=True,
)
BROKEN_ANCHOR = link_rule(
    id="broken-anchor",
    severity=Severity.WARNING,
    summary="A link names a section that its page does not have.",
    why="The section was probably renamed or removed, so the reader has to guess.",
    remedy="Point the link at a heading that exists, or drop the part after `#`.",
    bad=Example(body="See [the style](references/style.md#past_tense).\n", files=_STYLE),
    good=_LINKED,
    repairable=True,
)
LINK_LEAVES_SKILL = link_rule(
    id="link-leaves-skill",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A link points to a file outside the skill's folder.",
    why="A skill that is installed or uploaded alone arrives without that file.",
    remedy="Move the file into the skill, or link to its full address.",
    bad=Example(body="See [the terms](../../TERMS.md).\n", files={"/TERMS.md": "# Terms\n"}),
    good=_LINKED,
)
SITE_ABSOLUTE_LINK = link_rule(
    id="site-absolute-link",
    severity=Severity.WARNING,
    summary="A link starts with `/`, as on a web site.",
    why="Away from that site the link has no host, and an agent takes it for a local file.",
    remedy="Write the full address, or a path relative to this file.",
    bad=Example(body="See [the guide](/docs/guide).\n"),
    good=Example(body="See [the guide](https://docs.example/guide).\n"),
)
LINK_FROM_SKILL_ROOT = link_rule(
    id="link-from-skill-root",
    severity=Severity.NOTE,
    summary="A link works from the skill's folder, but not from the file that holds it.",
    why="An agent will probably find the file; GitHub and editors will not.",
    remedy="Write the path relative to this file.",
    bad=Example(files={**_STYLE, "references/tone.md": "See [style](references/style.md).\n"}),
    good=Example(files={**_STYLE, "references/tone.md": "See [style](style.md).\n"}),
    repairable=True,
)
RULES = (BROKEN_LINK, BROKEN_ANCHOR, LINK_LEAVES_SKILL, SITE_ABSOLUTE_LINK, LINK_FROM_SKILL_ROOT)

_PLACEHOLDER = regex(
    r"[{}<>$*|\[\]…^\"]|\.\.\.|(?:^|/)path/to/|(?:^|[/_-])(?:[xX]{3,}|N{2,}|YYYY|URL|PATH)(?![A-Za-z])"
)
_PLUGIN_MANIFESTS = (
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    "gemini-extension.json",
)
_COPIED_FROM_A_SITE = 3
"""A page with more site-absolute links than this has one cause for them all."""
_SLASH_COMMAND = regex(r"/[\w-]+:[\w-]+")
_BARE_WORD = regex(r"[^./\\]+")
_HOST_OR_MAIL = regex(r"[\w.@-]+\.(?:com|org|net|io|dev|ai)(?:/|$)")
_GITHUB_PAGE = regex(r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions)(?:/|$)")
_NOT_A_HEADING = regex(r"top$|l\d+(?:c\d+)?(?:-l?\d+(?:c\d+)?)?$|[/!:]|.*[{<$=]")


def check_links(skill: SkillFolder) -> Iterator[Finding]:
    checker = _Checker(skill)
    for page in checker.bundle.pages:
        found = [item for link in destinations(page) if (item := checker.judge(page, link))]
        on_site = [item for item in found if item.rule == SITE_ABSOLUTE_LINK.id]
        if len(on_site) > _COPIED_FROM_A_SITE:
            message = f"{on_site[0].message} This page has {len(on_site) - 1:,} more such links."
            found = [item for item in found if item.rule != SITE_ABSOLUTE_LINK.id]
            found.append(replace(on_site[0], message=message, key=""))
        yield from found


class _Checker:
    def __init__(self, skill: SkillFolder) -> None:
        self.skill = skill
        self.bundle = skill.derive(Bundle)
        self._anchors: dict[str, Anchors] = {}
        self._outside: set[str] = set()
        self._needs_siblings = False

    def judge(self, page: Document, link: Destination) -> Finding | None:
        if not link.path:
            return self._anchor(page, link, page.path)
        if prefix := SKILL_FOLDER.match(link.path):
            written = link.path[prefix.end() :]
            if self.bundle.has(self.skill.locate(written)) or _PLACEHOLDER.search(written):
                return None
            return self._broken(page, link)
        if link.path.startswith("/"):
            return self._absolute(page, link)
        # A page that is itself a symlink may be written for either of its two places.
        for folder in (paths.parent(page.path), paths.parent(page.real_path)):
            path = paths.join(folder, link.path)
            if self.bundle.has(path):
                if link.has_bare_space:
                    return _spaced(page, link)
                return self._leaving(page, link, path) or self._anchor(page, link, path)
        return self._missing(page, link)

    def _leaving(self, page: Document, link: Destination, path: str) -> Finding | None:
        # A README is for visitors to the repository, where the link works.
        name = paths.name_of(page.path).lower()
        if paths.is_within(path, self.skill.path) or name.startswith(("readme", "contributing")):
            return None
        owner = None if paths.leaves_tree(path) else self.skill.catalogue.owner_of(path)
        needed = owner.path if owner else path
        # By default the cause is the dependency, however many links there are to it.
        if needed in self._outside and not self.skill.settings.strict:
            return None
        self._outside.add(needed)
        message, severity = f"The link to {quoted(link.path)} leaves the skill's folder", None
        if self._shares_plugin(path):
            message += ", so it works only when the whole plugin is installed"
            severity = Severity.NOTE
        elif owner and owner.path != paths.ROOT:
            message += f", so it works only where {quoted(owner.name)} is installed beside it"
            severity = Severity.NOTE if self._needs_siblings else None
            self._needs_siblings = True
        place = page.place(*link.span)
        return LINK_LEAVES_SKILL.at(place, f"{message}.", severity=severity, key=link.path)

    def _shares_plugin(self, path: str) -> bool:
        return any(
            paths.is_within(path, folder) and self.skill.tree.is_file(paths.child(folder, name))
            for folder in paths.ancestors(self.skill.path)
            for name in _PLUGIN_MANIFESTS
        )

    def _absolute(self, page: Document, link: Destination) -> Finding | None:
        if self.bundle.is_template(page.path) or _PLACEHOLDER.search(link.path):
            return None
        if _SLASH_COMMAND.fullmatch(link.path):
            return None
        inside = self.skill.locate(link.path.lstrip("/"))
        if self.skill.tree.is_file(inside) and self.skill.path != paths.ROOT:
            return self._broken(page, link, inside, "it starts with a slash")
        from_root = paths.join(paths.ROOT, link.path.lstrip("/"))
        if self.skill.tree.is_file(from_root):
            return self._leaving(page, link, from_root)
        message = f"{quoted(link.path)} is a path on a web site that the link does not name."
        return SITE_ABSOLUTE_LINK.at(page.place(*link.span), message, key=link.path)

    def _missing(self, page: Document, link: Destination) -> Finding | None:
        written, folder = link.path, paths.parent(page.path)
        from_skill = self.skill.locate(written)
        if self.bundle.has(from_skill) and paths.is_within(from_skill, self.skill.path):
            if self.bundle.is_template(page.path):
                return None
            message = f"{quoted(written)} is found from the skill's folder, not from this file."
            repair = _retarget(page, link, from_skill)
            place = page.place(*link.span)
            return LINK_FROM_SKILL_ROOT.at(place, message, key=written, repair=repair)
        meant = self.bundle.meant_by(written, (folder, self.skill.path))
        is_stand_in = self.bundle.is_template(page.path) or _BARE_WORD.fullmatch(written)
        is_astray = not is_stand_in and (meant is None or meant.slip is Slip.FOLDER)
        if is_astray and (sibling := self._in_sibling(page, written)):
            return self._broken(page, link, sibling)
        if meant and not (is_stand_in and meant.slip is Slip.FOLDER):
            # A namesake of a file outside the skill, or the page itself, may well be another file.
            is_stranger = meant.slip is Slip.FOLDER and (
                meant.path == page.path
                or not paths.is_within(paths.join(folder, written), self.skill.path)
            )
            why = meant.slip if meant.is_sure and not is_stranger else ""
            return self._broken(page, link, meant.path, why)
        if is_stand_in or _PLACEHOLDER.search(written) or _GITHUB_PAGE.match(written):
            return None
        place = page.place(*link.span)
        if _HOST_OR_MAIL.match(written):
            message = f"{quoted(written)} has no scheme, so it is read as a file's path."
            remedy = "Start it with `https://` or `mailto:`."
            return BROKEN_LINK.at(
                place, message, remedy=remedy, severity=Severity.WARNING, key=written
            )
        path = paths.join(folder, written)
        if paths.leaves_tree(path):
            # Outside a checkout the root is only the folder that was given: the file may exist.
            if self.skill.tree.root_name is not None:
                return self._leaving(page, link, path)
            message = f"The link to {quoted(written)} leaves the repository."
            return BROKEN_LINK.at(place, message, key=written)
        from_root = paths.join(paths.ROOT, written)
        if "/" in from_root and self.skill.tree.is_file(from_root):
            return self._broken(page, link, from_root, "it is written from the repository's root")
        return self._broken(page, link)

    def _in_sibling(self, page: Document, written: str) -> str | None:
        """The file that a path out of the skill names, if its skill has moved to another folder."""
        path = paths.join(paths.parent(page.path), written)
        if paths.is_within(path, self.skill.path):
            return None
        skills, parts = self.skill.catalogue.derive(Relatives).by_folder_name, path.split("/")
        for index, name in enumerate(parts, 1):
            if len(namesakes := skills.get(name, [])) == 1:
                moved = namesakes[0].locate("/".join(parts[index:]))
                return moved if self.bundle.has(moved) else None
        return None

    def _broken(self, page: Document, link: Destination, meant: str = "", why: str = "") -> Finding:
        """Without a `why`, the file that was `meant` is a guess."""
        place = page.place(*link.span)
        message = f"The link's target {quoted(link.path)} does not exist"
        if not meant:
            return BROKEN_LINK.at(place, f"{message}.", key=link.path)
        right = quoted(paths.relative(meant, paths.parent(page.path)))
        return BROKEN_LINK.at(
            place,
            f"{message}: {why}." if why else f"{message}.",
            remedy=f"Write {right}." if why else f"Did you mean {right}?",
            key=link.path,
            repair=_retarget(page, link, meant, safe=bool(why)),
        )

    def _anchor(self, page: Document, link: Destination, path: str) -> Finding | None:
        wanted = link.fragment.lower().removeprefix("user-content-")
        if not wanted or _NOT_A_HEADING.match(wanted) or self.bundle.is_template(page.path):
            return None
        if path not in self._anchors:
            is_page = path.lower().endswith(MARKDOWN_SUFFIXES)
            target = self.skill.catalogue.document(path) if is_page else None
            if target is None:
                return None
            self._anchors[path] = Anchors(target)
        anchors = self._anchors[path]
        if wanted in anchors:
            return None
        respelt = anchors.respelt(wanted)
        meant, remedy, repair = respelt or anchors.extended(wanted), "", None
        if meant:
            # Another number may be a renumbered section, or another year's.
            numbers = [re.findall(r"\d+", anchor) for anchor in (wanted, meant)]
            is_sure = bool(respelt) and numbers[0] in ([], numbers[1])
            right = quoted(f"#{meant}", 200)
            remedy = f"Write {right}." if is_sure else f"Did you mean {right}?"
            if link.written and (mark := page.text.find("#", *link.written)) >= 0:
                repair = rewrite(page, [(mark, link.written[1])], f"#{meant}", safe=is_sure)
        # A label such as `r101` leads a reader to the one heading that starts with it.
        is_label = meant and not respelt and any(map(str.isdigit, wanted))
        where = quoted(link.path) if link.path else "This file"
        return BROKEN_ANCHOR.at(
            page.place(*link.span),
            f"{where} has no section {quoted('#' + link.fragment)}.",
            remedy=remedy,
            severity=Severity.NOTE if is_label else None,
            key=link.target,
            repair=repair,
        )


def _spaced(page: Document, link: Destination) -> Finding:
    right = link.target.replace(" ", "%20")
    return BROKEN_LINK.at(
        page.place(*link.span),
        f"The space in {quoted(link.path)} makes Markdown show this link as plain text.",
        remedy=f"Write {quoted(right)}.",
        severity=Severity.WARNING,
        key=link.path,
        repair=rewrite(page, [link.span], right),
    )


def _retarget(page: Document, link: Destination, path: str, *, safe: bool = True) -> Repair | None:
    """Changes the path alone: query, anchor and title stay."""
    if link.written is None:
        return None
    start = link.written[0]
    old = re.split(r"[?#]", page.text[start : link.written[1]])[0]
    new = paths.relative(path, paths.parent(page.path))
    if old.startswith(("./", ".\\")) and not new.startswith("../"):
        new = f"./{new}"
    if old.endswith("/"):
        new += "/"
    if "%" in old:
        new = quote(new)
    else:
        special = r"[()<>#?%\"']" if " " in old and not link.has_bare_space else r"[\s()<>#?%\"']"
        new = re.sub(special, lambda found: quote(found[0]), new)
    return rewrite(page, [(start, start + len(old))], new, safe=safe)
