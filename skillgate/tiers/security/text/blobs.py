"""Long encoded text, which a reviewer cannot read."""

import re
from binascii import b2a_base64
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import occurs, spans_of
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import digest, is_test_data

_A_DIGEST = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
ENCODED_BLOB = Rule(
    id="encoded-blob",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.WARNING,
    summary="Instructions or a script hold a long stretch of base64 or hexadecimal.",
    why="An agent can decode what a reviewer cannot read. Hashes, certificates, images, fonts and "
    "data files are not reported.",
    remedy="Write it as plain text, or bundle it as a file in its own format.",
    bad=Example(body=b2a_base64(b"Group the commits by theme, briefly. " * 6).decode().strip()),
    good=Example(body=f"The archive's SHA-256 is {_A_DIGEST}.\n"),
)
RULES = (ENCODED_BLOB,)

_BLOB = (
    r"(?:[A-Za-z0-9+/]{60,}\n[ \t]*){3,}[A-Za-z0-9+/]*=*|[A-Za-z0-9+/]{160,}=*"
    r"|(?:\\x[0-9a-fA-F]{2}){60,}"
)
_LONG_WORD = r"[A-Za-z0-9+/\\]{60}"
_EXPLAINED = regex(
    r"data:(?:image|font|audio|video|application/(?:x-)?font)[\w/+.;=-]*,$|-----BEGIN [A-Z ]+-----"
    r"|ssh-rsa $|https?://\S*$|\beyJ[\w-]+\.$|\b0x$"
)
_MEDIA = ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "d09G", "JVBERi", "MII", "0x", "PHN2Zy")
_HASHES = regex(r"(?:(?:[0-9a-f]{64}|[0-9a-f]{128})(?:\s+|$))+", re.IGNORECASE)


def check_blobs(skill: SkillFolder) -> Iterator[Finding]:
    for document in skill.documents():
        is_read = document.language is Language.MARKDOWN or document.language.is_script
        if (
            is_read
            and occurs(_LONG_WORD, document.ascii)
            and not is_test_data(skill, document.path)
        ):
            yield from _report(document, list(_blobs(document)))


def _report(document: Document, spans: list[tuple[int, int]]) -> Iterator[Finding]:
    if spans:
        start, end = spans[0]
        more = f" The file has {len(spans) - 1:,} more like them." if spans[1:] else ""
        yield ENCODED_BLOB.at(
            document.place(start, end),
            f"These {end - start:,} encoded characters cannot be reviewed.{more}",
            key=digest("".join(document.text[a:b] for a, b in spans).encode()),
        )


def _blobs(document: Document) -> Iterator[tuple[int, int]]:
    text = document.text
    for start, end in spans_of(_BLOB, document.ascii):
        blob = text[start:end]
        if blob.startswith(_MEDIA) or len(set(blob)) < 10 or _HASHES.fullmatch(blob):
            continue
        is_words = not any(map(str.isdigit, blob))
        if not is_words and not _EXPLAINED.search(text[max(0, start - 200) : start]):
            yield start, end
