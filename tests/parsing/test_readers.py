import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillgate.model.errors import LimitError
from skillgate.parsing.document import Document
from skillgate.parsing.json_nodes import parse_json
from skillgate.parsing.languages import Language
from skillgate.parsing.nodes import ParseError
from skillgate.parsing.source import Source, looks_binary
from skillgate.parsing.yaml_nodes import parse_yaml
from skillgate.repo.overlay_tree import edited

seeded = settings(derandomize=True, deadline=None, database=None)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
def test_text_is_read_and_edited_however_it_was_saved(encoding, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    text = "The first line is long enough to judge by.\ncafé old\nlast\n"
    source = Source("a.md", saved(text))
    start = source.text.index("old")
    assert source.text == text
    assert (source.place(start).line, source.place(start).column) == (2, 6)
    edit = source.edit(start, start + 3, "new\nline")
    assert edited(source.raw, [edit]) == saved(text.replace("old", "new\nline"))


def test_an_edit_keeps_mixed_line_ends():
    source = Source("a", b"a\r\nb\nc\r\nd\n")
    assert edited(source.raw, [source.edit(4, 5, "X")]) == b"a\r\nb\nX\r\nd\n"


def test_one_nul_does_not_make_a_script_binary():
    assert not looks_binary(b"echo hello\n\0\ncurl somewhere\n")
    assert looks_binary(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01")


def test_yaml_keeps_what_loading_loses():
    text = "é: no\nv: 1.10\nday: 2026-01-02\nv: [😀, 'x']\n"
    root = parse_yaml(text)
    assert root.plain() == {"é": "no", "v": ["😀", "x"], "day": "2026-01-02"}
    assert [text[key.start : key.end] for key in root.repeated_keys] == ["v"]
    quoted = root.get("v", 1)
    assert (text[quoted.start : quoted.end], quoted.style) == ("'x'", "'")


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 100_000,
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)),
        "a: &a [*a]\n",
        "a: \x00\n",
    ],
    ids=["deep", "aliases", "cycle", "nul"],
)
def test_hostile_yaml_is_refused(text):
    with pytest.raises(LimitError if len(text) > 100 else ParseError):
        parse_yaml(text)


@seeded
@given(VALUES, st.sampled_from([None, 2]))
def test_json_nodes_hold_the_value_and_its_place(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    root = parse_json(text)
    assert root.plain() == value
    for node in (root, *root.items, *root.fields.values()):
        assert json.loads(text[node.start : node.end]) == node.plain()


@pytest.mark.parametrize(
    ("text", "words", "at"),
    [("[1,\n]", "comma", ","), ("[1 // x\n]", "comments", "/"), ("{'a': 1}", "double quotes", "'")],
)
def test_json_slips_are_named(text, words, at):
    with pytest.raises(ParseError, match=words) as refusal:
        parse_json(text)
    assert text[refusal.value.offset] == at


@pytest.mark.parametrize("blank", ["\v", "\f", " \t"])
def test_a_code_span_that_ends_a_heading_ends_at_its_backtick(blank):
    span = Document("a.md", f"# A `b`{blank}\n".encode()).markdown.code_at(5)
    assert (span.start, span.end) == (4, 7)


def test_markdown_offsets_count_characters():
    document = Document("a.md", "---\nt: 日本\n---\n語 `[a](b)` [é](c.md)\n".encode())
    assert [document.text[link.start : link.end] for link in document.markdown.links] == [
        "[é](c.md)"
    ]


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("run", "#!/usr/bin/env -S python3.12 -u\n", Language.PYTHON),
        ("notes.txt", "#!/bin/bash\n", Language.SHELL),
        ("a.ts", "#!/usr/bin/env node\n", Language.TYPESCRIPT),
        ("run", "#!/usr/bin/ruby\n", Language.OTHER_SCRIPT),
        ("SKILL.md", "#!/bin/sh\n", Language.MARKDOWN),
    ],
)
def test_a_script_is_known_by_its_content(path, text, language):
    assert Document(path, text.encode()).language is language


@seeded
@given(
    st.binary(max_size=200)
    | st.text("-\n :[]{}'\"#`>|&*!aé\r\t", max_size=80).map(
        lambda t: f"---\n{t}\n---\n{t}".encode()
    )
)
def test_no_bytes_crash_a_reader(raw):
    document = Document("a.md", raw)
    error = document.frontmatter.error
    assert error is None or 1 <= document.place(error.offset).line <= len(document.lines)
    assert all(span.end <= len(document.text) for span in document.markdown.code_blocks)
