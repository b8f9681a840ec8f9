"""Give each case to the skills that it is about."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from skillgate.model.errors import LimitError
from skillgate.model.finding import Place
from skillgate.model.frozen import replace
from skillgate.model.regex import regex
from skillgate.model.wording import quoted
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.evals.cases import (
    BehaviourCase,
    EvalProblem,
    EvalSet,
    Fault,
    InputFile,
    TriggerCase,
)
from skillgate.repo.evals.layout import Candidate, Layout
from skillgate.repo.evals.places import Claim
from skillgate.repo.skill_folder import SkillFolder

if TYPE_CHECKING:
    from skillgate.repo.evals.entries import Entry
    from skillgate.repo.evals.shapes import EvalFile

# A repository's own evals may be about a model or a product, and none of our business.
_ABOUT_SKILLS = regex(r"skill|should.?(?:not.?)?trigger|expect_activation", re.IGNORECASE)
_DECLARED_OWNER = regex(r"\bskill(?:_name)?[\"']?[ \t]*:[ \t]*[\"']?([\w.-]+)")


class _Gathered:
    def __init__(self) -> None:
        self.triggers: list[TriggerCase] = []
        self.cases: list[BehaviourCase] = []
        self.problems: list[EvalProblem] = []
        self.files: dict[str, None] = {}

    def add(self, file: EvalFile, entry: Entry, label: bool | None, skill: SkillFolder) -> None:
        self.files[file.document.path] = None
        if label is not None:
            others = (*entry.trigger.alternatives, *(entry.wanted or ())) if label else ()
            others = tuple(name for name in others if name != skill.name)
            self.triggers.append(replace(entry.trigger, should_trigger=label, alternatives=others))
        if entry.behaviour:
            inputs = tuple(_inputs(file, entry, skill))
            self.cases.append(replace(entry.behaviour, files=inputs, should_trigger=label))

    def add_problems(self, file: EvalFile) -> None:
        if file.problems:
            self.files[file.document.path] = None
            self.problems += file.problems

    def frozen(self) -> EvalSet:
        return EvalSet(
            tuple(self.triggers), tuple(self.cases), tuple(self.problems), tuple(self.files)
        )


_Shares = defaultdict[str | None, _Gathered]


def read_evals(skill: SkillFolder) -> EvalSet:
    """Every case that is about the skill, from its own files and the repository's. Cached."""
    return skill.derive(_gather)


def unowned_evals(catalogue: Catalogue) -> EvalSet:
    """Prompts that no skill should take, and the problems of files that name no skill."""
    return catalogue.derive(_read_shared).get(None, _Gathered()).frozen()


def skills_served_by(catalogue: Catalogue, changed: frozenset[str]) -> set[str]:
    """The folders of the skills that any of these files, lying outside them, has cases for."""
    layout = catalogue.derive(Layout)
    shares: _Shares = defaultdict(_Gathered)
    for path in layout.shared.keys() & changed:
        _share(catalogue, layout.shared[path], shares)
    owners = {path for path, files in layout.owned.items() if not changed.isdisjoint(files)}
    return owners | {path for path in shares if path}


def _gather(skill: SkillFolder) -> EvalSet:
    layout, found = skill.catalogue.derive(Layout), _Gathered()
    for candidate in layout.files_of(skill):
        file = _read(skill.catalogue, candidate)
        if isinstance(file, EvalProblem):
            found.problems.append(file)
        elif file:
            found.add_problems(file)
            names = _own_names(skill, file, layout, candidate)
            for entry in file.entries:
                found.add(file, entry, _label(entry, names), skill)
    if shared := skill.catalogue.derive(_read_shared).get(skill.path):
        found.triggers += shared.triggers
        found.cases += shared.cases
        found.problems += shared.problems
        found.files |= shared.files
    return found.frozen()


def _read(catalogue: Catalogue, candidate: Candidate) -> EvalFile | EvalProblem | None:
    from skillgate.repo.evals.shapes import read_file

    if document := catalogue.document(candidate.path):
        return read_file(document, candidate.claim)
    if candidate.claim is not Claim.NAMED:
        return None
    message = f"{quoted(paths.name_of(candidate.path))} is not a text file."
    return EvalProblem(Fault.MALFORMED, Place(candidate.path), message, "Save it as UTF-8 text.")


def _own_names(skill: SkillFolder, file: EvalFile, layout: Layout, near: Candidate) -> set[str]:
    """What a skill's own file calls it. The path decides, since a rename leaves names stale."""
    names = {skill.name.lower(), (skill.folder_name or skill.name).lower()}
    wanted = Counter(_bare(name) for entry in file.entries for name in entry.wanted or ())
    if names.isdisjoint(wanted):
        former = [*map(_bare, file.owners[:1]), *(name for name, _ in wanted.most_common(1))]
        names.update(name for name in former if not layout.named(name, near))
    return names


def _bare(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _label(entry: Entry, names: set[str]) -> bool | None:
    if not names.isdisjoint(map(_bare, entry.unwanted)):
        return False
    if entry.label is not None or entry.wanted is None:
        return entry.label
    return not names.isdisjoint(map(_bare, entry.wanted))


def _read_shared(catalogue: Catalogue) -> _Shares:
    shares: _Shares = defaultdict(_Gathered)
    for candidate in catalogue.derive(Layout).shared.values():
        _share(catalogue, candidate, shares)
    return shares


def _share(catalogue: Catalogue, candidate: Candidate, shares: _Shares) -> None:
    try:
        _share_file(catalogue, candidate, shares)
    except LimitError as error:
        if candidate.configured or candidate.claim is Claim.NAMED:
            raise
        # It lies outside every skill and does not claim to hold cases: a data set, most likely.
        message = f"{quoted(paths.name_of(candidate.path))} was not read: {error.reason}."
        shares[None].problems.append(EvalProblem(Fault.STRAY, Place(candidate.path), message))


def _share_file(catalogue: Catalogue, candidate: Candidate, shares: _Shares) -> None:
    from skillgate.repo.evals.shapes import read_file

    layout = catalogue.derive(Layout)
    document = catalogue.document(candidate.path)
    if document is None:
        return
    is_ours = candidate.configured or "trigger" in paths.name_of(candidate.path)
    is_ours = is_ours or bool(_ABOUT_SKILLS.search(document.text))
    sole = layout.only_skill(candidate.scope)
    if not is_ours and not (sole and candidate.claim is Claim.NAMED):
        return
    file = read_file(document, candidate.claim)
    # A file that does not parse may still show whose it is.
    declared = file.owners or (() if file.entries else _DECLARED_OWNER.findall(document.text)[:1])
    owners = [skill for name in declared for skill in layout.named(name, candidate)] or sole
    shares[owners[0].path if owners else None].add_problems(file)
    lost = [e for e in file.entries if not _share_entry(file, e, owners, layout, candidate, shares)]
    # Beside prompts that should reach some unnamed skill, a "no" is about that skill alone.
    has_subject = any(entry.label and entry.wanted is None for entry in lost)
    strays = [entry for entry in lost if _is_for_nobody(file, entry, has_subject)]
    shares[None].triggers += (replace(entry.trigger, should_trigger=False) for entry in strays)
    lost = [entry for entry in lost if not _is_for_nobody(file, entry, has_subject)]
    if lost:
        names = lost[0].wanted or lost[0].owners or file.owners
        why = f"is about {quoted(names[0])}, which is no skill here" if names else "names no skill"
        more = f", nor do {len(lost) - 1:,} more in this file" if lost[1:] else ""
        message = f"This case {why}, so it does not run{more}."
        shares[None].problems.append(EvalProblem(Fault.NO_OWNER, lost[0].trigger.place, message))


def _share_entry(
    file: EvalFile,
    entry: Entry,
    owners: list[SkillFolder],
    layout: Layout,
    near: Candidate,
    shares: _Shares,
) -> bool:
    """Whether the case found a place."""
    about = [skill for name in entry.owners for skill in layout.named(name, near)]
    labels = dict.fromkeys(about if entry.owners else owners, entry.label)
    if entry.wanted is not None and entry.label is None:
        labels = dict.fromkeys(labels, False)
    for names, label in ((entry.wanted or (), entry.label is not False), (entry.unwanted, False)):
        labels |= {skill: label for name in names for skill in layout.named(name, near)}
    for skill, given in labels.items():
        shares[skill.path].add(file, entry, given, skill)
    return bool(labels)


def _is_for_nobody(file: EvalFile, entry: Entry, has_subject: bool) -> bool:
    if entry.owners or file.owners:
        return False
    return entry.wanted == () or (entry.label is False and not entry.wanted and not has_subject)


def _inputs(file: EvalFile, entry: Entry, skill: SkillFolder) -> Iterable[InputFile]:
    folder = paths.parent(file.document.path)
    for node in entry.inputs:
        written = node.string or ""
        starts = (skill.path, folder, paths.parent(folder), paths.ROOT)
        tried = (paths.join(start, written.replace("\\", "/")) for start in starts)
        path = next((path for path in tried if skill.tree.exists(path)), None)
        yield InputFile(written, path, file.document.place(node.start, node.end))
