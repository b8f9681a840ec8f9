"""Markdown, suppression comments, and the structure rules with the files that they read."""

from benchmarks.fuzz.bench import examine, example_files, named, seed
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Tier
from skillgate.parsing.document import Document
from skillgate.parsing.markdown import Markdown
from skillgate.parsing.markdown_parts import Section, Span
from skillgate.parsing.markers import find_markers

_MANIFESTS = ("/.claude-plugin/plugin.json", "/.claude-plugin/marketplace.json")
_NAMES = ("SKILL.md", "references/guide.md", "agents/openai.yaml", "scripts/run.py", *_MANIFESTS)
_BODY = (
    "Título\n===\n> - [a][r] ![b](<a b.png> 't') <https://a.example>\n>   ```sh\n>   ls é\n"
    ">   ```\n\n[r]: references/guide.md#top\n\n| a | `b` |\n|---|---|\n| [^1] | <b>c</b> |\n\n"
    "<!-- skillgate: allow broken-link -- made later -->\n~~~\n!`date` $1 @a.md\n~~~\n\n\tcode\n"
)
_SECTIONS = (
    "# A\n\n```sh\n\n# no\n```\n\n## B `c`\n\n1. d\n\n   ```\n   e\n   ```\n\n# F\n<p>\n\n"
    "# G\n\n<!-- h -->\n[i](j.md)\n\n# K\n\n- ~~~\n  l\n\n# M\n\n<pre>\n\n# no\n</pre>\n\n# N\n"
)


def seeds():
    found = [seed(_NAMES, name, Example(body=_BODY).skill_text()) for name in _NAMES[:2]]
    found.append(seed(_NAMES, _NAMES[1], _SECTIONS))
    for name in _NAMES:
        found += [seed(_NAMES, name, raw) for _, raw in example_files(name.lstrip("/"))]
    return found


def check_sections(text, start=0):
    """However finely a body is cut, its sections say what the whole does. Gives the whole."""
    whole = Section(text.replace("\r", " "), start, len(text))
    markdown = Markdown(text, start, shortest=1)
    for kind in ("links", "headings", "code_spans", "code_blocks", "html"):
        apart = [span for section in markdown.sections() for span in getattr(section, kind)]
        assert _described(apart) == _described(getattr(whole, kind))
    assert set(markdown.most_titles()) <= {heading.title for heading in whole.headings}
    return whole


def _described(value):
    if isinstance(value, Span):
        return [_described(getattr(value, name)) for name in (*Span.__slots__, *value.__slots__)]
    return list(map(_described, value)) if isinstance(value, list) else value


def check(data):
    name, raw = named(_NAMES, data)
    document = Document("SKILL.md", raw)
    text = document.text
    parts = check_sections(text, document.body_start)
    pieces = [piece for block in parts.code_blocks for piece in block.pieces]
    for spans in (parts.links, parts.headings, parts.code_spans, parts.code_blocks, pieces):
        assert all(document.body_start <= span.start <= span.end <= len(text) for span in spans)
    for span in parts.code_spans:
        assert text[span.start] == text[span.end - 1] == "`"
        assert document.markdown.in_code(span.start)
    for block in parts.code_blocks:
        start, code = block.content(text)
        assert code.replace(">", " ") == text[start : start + len(code)].replace(">", " ")
    for marker in find_markers(document):
        assert 1 <= marker.first_line <= marker.last_line <= len(document.lines)
    examine({name: raw}, [Tier.STRUCTURE])
