"""`SKILL.md` as a file: its name, what it leads to, and how it was saved."""

import re
from collections.abc import Iterator

from skillgate.model.edit import Edit, Rename, Repair
from skillgate.model.finding import Place
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.repo.discovery import ENTRY_NAME
from skillgate.repo.paths import name_of
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.tree import Dead, Kind
from skillgate.tiers.structure.loading.faults import Fault
from skillgate.tiers.structure.loading.harnesses import (
    SPECIFICATION,
    Quirk,
    effects_of,
    everywhere,
    refuses,
    suspected,
)
from skillgate.tiers.structure.loading.rule_kit import FAULTLESS_TEXT, loading_rule, targeting

SKILL_FILE_CASE = loading_rule(
    id="skill-file-case",
    severity=Severity.ERROR,
    summary="The entry file is not spelt `SKILL.md`.",
    why="Harnesses look for that exact name. Another letter case may work on the author's laptop "
    "and then find nothing on Linux.",
    remedy="Rename it with `git mv`, which also works where letter case is ignored.",
    source=SPECIFICATION,
    bad=Example(files={"SKILL.md": None, "skill.md": FAULTLESS_TEXT}),
    repairable=True,
)
UNREADABLE_SKILL_FILE = loading_rule(
    id="unreadable-skill-file",
    severity=Severity.ERROR,
    summary="`SKILL.md` does not lead to a file in the repository.",
    why="Whoever installs the skill gets no instructions.",
    remedy="Replace it with a regular file.",
    source=SPECIFICATION,
    bad=Example(files={"SKILL.md": None}, symlinks={"SKILL.md": "moved.md"}),
)
SYMLINKED_SKILL_FILE = loading_rule(
    id="symlinked-skill-file",
    severity=Severity.NOTE,
    strict=Severity.WARNING,
    summary="`SKILL.md` is a symlink.",
    why="Codex follows a linked folder but not a linked file.",
    remedy="Make it a regular file, or link the skill's whole folder instead.",
    bad=Example(
        files={"SKILL.md": None, "/docs/notes.md": FAULTLESS_TEXT},
        symlinks={"SKILL.md": "../../docs/notes.md"},
        config=targeting("codex"),
    ),
)
BYTE_ORDER_MARK = loading_rule(
    id="byte-order-mark",
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="`SKILL.md` starts with a byte-order mark.",
    why="The mark is invisible, and hides the opening `---` from some harnesses.",
    remedy="Save the file as UTF-8 without a byte-order mark.",
    bad=Example(files={"SKILL.md": "\ufeff" + FAULTLESS_TEXT}),
    repairable=True,
)
WRONG_ENCODING = loading_rule(
    id="wrong-encoding",
    severity=Severity.ERROR,
    summary="`SKILL.md` is not saved as UTF-8.",
    why="Harnesses read it as UTF-8, so they skip the skill or garble its text.",
    remedy="Save the file as UTF-8 without a byte-order mark.",
    bad=Example(files={"SKILL.md": FAULTLESS_TEXT.encode("utf-16")}),
    repairable=True,
)
RULES = (
    SKILL_FILE_CASE,
    UNREADABLE_SKILL_FILE,
    SYMLINKED_SKILL_FILE,
    BYTE_ORDER_MARK,
    WRONG_ENCODING,
)
_DEAD_ENDS = {
    Dead.MISSING: "which does not exist",
    Dead.OUTSIDE: "which is outside the repository",
    Dead.LOOP: "which leads back to itself",
}


def entry_faults(skill: SkillFolder) -> Iterator[Fault]:
    place, name = Place(skill.entry), name_of(skill.entry)
    if name != ENTRY_NAME:
        repair = Repair("Rename it to `SKILL.md`", (Rename(skill.entry, skill.locate(ENTRY_NAME)),))
        message = f"The entry file is named {quoted(name)}, not `SKILL.md`."
        finding = SKILL_FILE_CASE.at(place, message, key="", repair=repair)
        yield Fault(finding, effects_of(Quirk.FILE_CASE))
    is_link = skill.tree.kind(skill.entry) is Kind.SYMLINK
    link = f"is a symlink to {quoted(skill.tree.link_target(skill.entry))}" if is_link else ""
    if skill.document is None:
        real = skill.tree.resolve(skill.entry)
        end = _DEAD_ENDS[real] if isinstance(real, Dead) else "which is not a regular file"
        problem = f"{link}, {end}" if link else "is not a regular text file"
        finding = UNREADABLE_SKILL_FILE.at(place, f"`{name}` {problem}.", key="")
        yield Fault(finding, everywhere(refuses()))
        return
    if is_link:
        finding = SYMLINKED_SKILL_FILE.at(place, f"`{name}` {link}.", key="")
        yield Fault(finding, effects_of(Quirk.FILE_SYMLINK))
    yield from _encoding_faults(skill.document)


def _encoding_faults(document: Document) -> Iterator[Fault]:
    if document.encoding == "utf-8" and document.first_bad_byte is None and not document.bom:
        return
    top = document.line_place(1)
    if document.encoding.startswith(("utf-16", "utf-32")):
        message = f"The file is saved as {document.encoding[:6].upper()}, not UTF-8."
        repair = as_utf8(document) if document.first_bad_byte is None else None
        finding = WRONG_ENCODING.at(top, message, key="", repair=repair)
        yield Fault(finding, everywhere(suspected("probably cannot read it")))
        return
    if document.first_bad_byte is not None:
        before = document.raw[len(document.bom) : document.first_bad_byte]
        line = before.count(b"\n") + 1
        column = len(before.rpartition(b"\n")[2].decode(document.encoding, "replace")) + 1
        message = f"The byte 0x{document.raw[document.first_bad_byte]:02X} is not valid UTF-8."
        place = document.place(document.offset_of(line, column))
        repair = as_utf8(document) if _is_western(document) else None
        finding = WRONG_ENCODING.at(place, message, key="", repair=repair)
        yield Fault(finding, effects_of(Quirk.NOT_UTF8))
    if document.bom:
        message = "The file starts with an invisible byte-order mark."
        finding = BYTE_ORDER_MARK.at(top, message, key="", repair=as_utf8(document, keep=True))
        yield Fault(finding, effects_of(Quirk.BOM))


def _is_western(document: Document) -> bool:
    """Runs of high bytes mean another script's code page, which Windows-1252 would garble."""
    return document.encoding == "cp1252" and not re.search(r"\ufffd|[^\0-\x7f]{3}", document.text)


def as_utf8(document: Document, *, keep: bool = False) -> Repair:
    """Drop the byte-order mark and, unless told to `keep` the other bytes, convert them."""
    mark = len(document.bom)
    if keep:
        return Repair("Remove the byte-order mark", (Edit(document.real_path, 0, mark, b""),))
    converted = document.raw[mark:].decode(document.encoding).encode()
    return Repair("Save it as UTF-8", (Edit(document.real_path, 0, len(document.raw), converted),))
