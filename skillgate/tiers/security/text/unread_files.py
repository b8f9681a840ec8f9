"""Every file that was not read is listed, and one that may hold code is pointed out."""

import posixpath
from collections.abc import Iterator

from skillgate.model.evidence import Unscanned
from skillgate.model.finding import Place
from skillgate.model.limits import MAX_TEXT_BYTES
from skillgate.model.rule import Example, Rule
from skillgate.model.run import Evidence
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import quoted
from skillgate.repo.reading import LFS_POINTER
from skillgate.repo.skill_folder import SkillFolder
from skillgate.repo.tree import Dead
from skillgate.tiers.security.files import all_files, digest, is_test_data, listings

UNREVIEWABLE_FILE = Rule(
    id="unreviewable-file",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.WARNING,
    summary="The skill bundles a compiled program, bytecode or an archive.",
    why="Neither a reviewer nor these rules can tell what it does. Images, fonts and office "
    "documents are only listed as not scanned.",
    remedy="Bundle the source or the unpacked files instead.",
    bad=Example(files={"bin/tidy": b"\x7fELF" + bytes(60)}),
    good=Example(files={"assets/logo.png": b"\x89PNG\r\n\x1a\n" + bytes(60)}),
)
RULES = (UNREVIEWABLE_FILE,)

_PROGRAM, _BYTECODE, _ARCHIVE = "a compiled program", "bytecode", "an archive"
_SIGNATURES = {
    _PROGRAM: (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe"),
    _BYTECODE: (b"\0asm", b"\x1bLua", b"dex\n"),
    _ARCHIVE: (b"PK\3\4", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"(\xb5/\xfd"),
}
_LONGEST_SIGNATURE = 8
_EXTENSIONS = {
    extension: kind
    for kind, extensions in (
        (_PROGRAM, "exe dll so dylib msi node"),
        (_BYTECODE, "pyc pyo class wasm pkl pickle scpt"),
        (_ARCHIVE, "zip tar tgz gz jar whl deb rpm dmg pkg 7z rar"),
    )
    for extension in extensions.split()
}
_ZIPPED_DOCUMENTS = ("docx", "dotx", "xlsx", "xltx", "pptx", "potx", "odt", "ods", "odp", "epub")


def check_unread_files(skill: SkillFolder) -> Iterator[Evidence]:
    for contents in skill.derive(listings):
        yield from contents.left_out
    for path in all_files(skill):
        document, real = skill.catalogue.document(path), skill.tree.resolve(path)
        if isinstance(real, Dead) or (document and not document.text.startswith(LFS_POINTER)):
            continue
        kind = _kind_of(path, skill.tree.read(real, _LONGEST_SIGNATURE))
        reason = "a Git LFS pointer" if document else kind or "a binary file"
        yield Unscanned(skill.path, path, reason)
        if kind and not (kind == _ARCHIVE and is_test_data(skill, path)):
            message = f"{quoted(skill.relative(path))} is {kind}, which cannot be reviewed."
            key = digest(skill.tree.read(real, MAX_TEXT_BYTES))
            yield UNREVIEWABLE_FILE.at(Place(real), message, key=key)


def _kind_of(path: str, raw: bytes) -> str | None:
    extension = posixpath.splitext(path)[1][1:].lower()
    for kind, signatures in _SIGNATURES.items():
        if raw.startswith(signatures):
            return None if kind == _ARCHIVE and extension in _ZIPPED_DOCUMENTS else kind
    return _EXTENSIONS.get(extension)
