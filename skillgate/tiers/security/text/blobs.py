"""Long encoded text, which a reviewer cannot read."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import IN_FILES, Sign, spans_of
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
    bad=Example(body="R3JvdXAgdGhlIGNvbW1pdHMgYnkgdGhlbWUsIHRlcnNlbHku" * 6),
    good=Example(body=f"The archive's SHA-256 is {_A_DIGEST}.\n"),
)
RULES = (ENCODED_BLOB,)

_WRAPPED = regex(r"(?:[A-Za-z0-9+/]{60,}+\n[ \t]*+){3,}[A-Za-z0-9+/]*+")
_PADDING = regex("=*+")
_SHORTEST_UNWRAPPED = 160
_AS_RUNS = bytes(ord("x" if bytes([b]).isalnum() or b in b"+/" else " ") for b in range(256))
_LONG_RUN = b"x" * 60
_ESCAPES = r"(?:\\x[0-9a-fA-F]{2}){60,}"
_MAY_HAVE_ESCAPES = Sign(IN_FILES, r"\\x[0-9a-fA-F]{2}\\x")
_EXPLAINED = regex(
    r"data:(?:image|font|audio|video|application/(?:x-)?font)[\w/+.;=-]*,$|-----BEGIN [A-Z ]+-----"
    r"|ssh-rsa $|https?://\S*$|\beyJ[\w-]+\.$|\b0x$"
)
_MEDIA = ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "d09G", "JVBERi", "MII", "0x", "PHN2Zy")
_HASHES = regex(r"(?:(?:[0-9a-f]{64}|[0-9a-f]{128})(?:\s+|$))+", re.IGNORECASE)


def check_blobs(skill: SkillFolder) -> Iterator[Finding]:
    for document in skill.documents():
        is_read = document.language is Language.MARKDOWN or document.language.is_script
        spans = list(_blobs(document)) if is_read else []
        if spans and not is_test_data(skill, document.path):
            yield _report(document, spans)


def _report(document: Document, spans: list[tuple[int, int]]) -> Finding:
    start, end = spans[0]
    more = f" The file has {len(spans) - 1:,} more like them." if spans[1:] else ""
    return ENCODED_BLOB.at(
        document.place(start, end),
        f"These {end - start:,} encoded characters cannot be reviewed.{more}",
        key=digest("".join(document.text[a:b] for a, b in spans).encode()),
    )


def _base64_spans(document: Document) -> Iterator[tuple[int, int]]:
    """Three long lines of it, or one very long run."""
    text, runs, end = document.text, document.ascii.translate(_AS_RUNS) + b" ", 0
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        wrapped = _WRAPPED.match(text, start) if text.startswith("\n", end) else None
        end = wrapped.end() if wrapped else end
        if (wrapped or end - start >= _SHORTEST_UNWRAPPED) and (rest := _PADDING.match(text, end)):
            yield start, rest.end()


def _blobs(document: Document) -> Iterator[tuple[int, int]]:
    text = document.text
    escapes = spans_of(_ESCAPES, document.ascii) if document.shows(_MAY_HAVE_ESCAPES) else ()
    for start, end in sorted([*_base64_spans(document), *escapes]):
        blob = text[start:end]
        if blob.startswith(_MEDIA) or len(set(blob)) < 10 or _HASHES.fullmatch(blob):
            continue
        is_words = not any(map(str.isdigit, blob))
        if not is_words and not _EXPLAINED.search(text[max(0, start - 200) : start]):
            yield start, end
