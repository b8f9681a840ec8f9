"""Everything that a skill's code does, less what its text only mentions or warns against."""

import re
from collections.abc import Iterable, Iterator

from skillgate.model.errors import LimitError, limits_of
from skillgate.model.finding import Place
from skillgate.model.frozen import frozen
from skillgate.model.limits import MAX_PASSAGES
from skillgate.parsing.density import refuse_dense
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import spans_of
from skillgate.repo.paths import is_within, name_of
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import all_documents
from skillgate.tiers.security.flow import hosts
from skillgate.tiers.security.flow.mentions import has_safeguard, is_warned_against
from skillgate.tiers.security.flow.passages import (
    Passage,
    Setting,
    is_prose,
    passages_of,
    script_language,
)
from skillgate.tiers.security.flow.triggers import matters
from skillgate.tiers.security.flow.values import Act, Deed

_IMPORT = r"\b(?:import|from|require)\b.*"


@frozen
class Sighting:
    act: Act
    document: Document
    setting: Setting

    @property
    def place(self) -> Place:
        return self.document.place(self.act.start, self.act.end)

    @property
    def code(self) -> str:
        return " ".join(self.document.text[self.act.start : self.act.end].split())

    @property
    def is_program(self) -> bool:
        return self.setting in (Setting.SCRIPT, Setting.AUTOMATIC)


def survey(skill: SkillFolder) -> list[Sighting]:
    documents = sorted(all_documents(skill), key=lambda document: document.path != skill.entry)
    return sightings_in(documents)


def installed(skill: SkillFolder) -> list[Sighting]:
    """What comes with the skill, as eval folders outside it do not."""
    return [seen for seen in skill.derive(survey) if is_within(seen.document.path, skill.path)]


def sightings_in(documents: list[Document]) -> list[Sighting]:
    """In the order of the documents."""
    scripts = _scripts_to_read(documents)
    pages = {item: _passages(item) for item in documents if not script_language(item)}
    if not scripts and not any(pages.values()):
        return []
    _refuse_too_much(scripts, pages)
    from skillgate.tiers.security.flow.modules import Modules

    modules = Modules(documents)
    for document, language in scripts.items():
        modules.read(document, language)
    found: dict[Document, list[Sighting]] = {document: [] for document in documents}
    for document, passages in pages.items():
        trace = modules.trace_of(document)
        for passage in passages:
            trace.acts.clear()
            trace.follow(passage.code, passage.language, passage.start, passage.end)
            found[document] += _meant(trace.acts, document, passage.setting)
    modules.finish()
    for trace in modules.traces.values():
        found[trace.document] += _meant(trace.acts, trace.document, Setting.SCRIPT)
    modules.close()
    return [sighting for sightings in found.values() for sighting in sightings]


def _passages(document: Document) -> list[Passage]:
    with limits_of(document.path):
        return passages_of(document)


def _refuse_too_much(
    scripts: dict[Document, Language], pages: dict[Document, list[Passage]]
) -> None:
    """Code that no suffix announces was not counted when its file was read."""
    for document, language in scripts.items():
        if language is not document.language:
            refuse_dense(document.text, language, document.path)
    for document, passages in pages.items():
        if len(passages) > MAX_PASSAGES:
            reason = f"it has more than {MAX_PASSAGES:,} commands and code blocks to follow"
            raise LimitError(reason, document.path)
        for language in dict.fromkeys(passage.language for passage in passages):
            code = "\n".join(each.code for each in passages if each.language is language)
            refuse_dense(code, language, document.path)


def _scripts_to_read(documents: list[Document]) -> dict[Document, Language]:
    """Those with a source or a sink, and those that import one of them and may join the two."""
    scripts = {item: kind for item in documents if (kind := script_language(item))}
    chosen = {
        item: kind
        for item, kind in scripts.items()
        if kind in (Language.SHELL, Language.POWERSHELL) or matters(item.text, kind)
    }
    stems = {name_of(item.path).partition(".")[0] for item in chosen}
    for item, kind in scripts.items():
        if stems and item not in chosen:
            lines = " ".join(item.text[a:b] for a, b in spans_of(_IMPORT, item.text))
            if not stems.isdisjoint(re.findall(r"[\w-]+", lines)):
                chosen[item] = kind
    return chosen


def _meant(acts: Iterable[Act], document: Document, setting: Setting) -> Iterator[Sighting]:
    for act in sorted(acts, key=lambda act: act.start):
        if _is_meant(act, setting, document):
            yield Sighting(act, document, setting)


def _is_meant(act: Act, setting: Setting, document: Document) -> bool:
    if act.deed is Deed.DISCARDS and has_safeguard(document.text, act.start, act.end):
        return False
    if setting in (Setting.SCRIPT, Setting.AUTOMATIC):
        return True
    address = act.destination or act.subject
    is_addressed = bool(hosts.host_of(address)) and act.deed is not Deed.INSTALLS_UNPINNED
    if setting is Setting.MENTIONED and not _stands_alone(act, is_addressed):
        return False
    if act.deed is Deed.RUNS_DOWNLOAD and setting is not Setting.FENCE and not is_addressed:
        return False
    if act.deed is Deed.READS_VARIABLE or not is_prose(document):
        return True
    return not is_warned_against(document, act.start, act.end)


def _stands_alone(act: Act, is_addressed: bool) -> bool:
    """A command with a real address or payload works as written, whatever verb introduces it."""
    if act.deed is Deed.RUNS_DECODED:
        return len(act.subject) >= 12 and "$" not in act.subject
    needs_address = (Deed.RUNS_DOWNLOAD, Deed.SENDS_CREDENTIAL, Deed.SENDS_ENVIRONMENT)
    return is_addressed and act.deed in (*needs_address, Deed.OPENS_SHELL, Deed.CONNECTS)
