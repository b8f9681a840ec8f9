"""YAML, JSON, frontmatter and the configuration."""

import json
from contextlib import suppress

from benchmarks.fuzz.bench import check_place, example_files
from skillgate.config.loader import Overrides, load_config
from skillgate.config.settings import Settings
from skillgate.model.errors import LimitError
from skillgate.model.limits import MAX_DATA_DEPTH
from skillgate.parsing.document import Document
from skillgate.parsing.json_nodes import parse_json
from skillgate.parsing.nodes import ParseError
from skillgate.parsing.patterns import matcher
from skillgate.parsing.yaml_events import read_events
from skillgate.parsing.yaml_nodes import read_plainest
from skillgate.tiers.registry import all_rules

_WRITTEN = (
    b"a: b c\n# d\n\ne:\n  f: 'g''h'\n  i:\n    - \"j\"\n    - 1.5\n"
    b"k: >-\n  l\n  m\nn: |\n o\na: no\n",
    b"a: &a [1, 2.5, ~]\nb: {<<: &m {x: *a}, y: !!str 3}\n? [k]\n: |+\n  text\nc: >-\n  x\n",
    b'{"a": [1, -2e3, true, null, "\\u00e9\\ud83d\\ude00"], "a": {"b": {}}}',
    b"version: 1\nprofile: strict\ntargets: [codex]\nexclude: ['**/a[0-9]/', '!b']\nmin-score: 5\n"
    b"rules:\n  broken-link: off\nsuppress:\n  - {rule: broken-link, path: a/*, reason: why}\n"
    b"scripts:\n  timeout: 1.5\nrouting:\n  eval-files: [a.json]\n",
)


def seeds():
    return [*_WRITTEN, *(raw for _, raw in example_files(".json", ".yml", ".yaml", "SKILL.md"))]


def check(data):
    document = Document(".skillgate.yml", data)
    text = document.text
    with suppress(LimitError):
        _check_document(document, text)


def _check_document(document, text):
    _check_reading(document.data, text)
    _check_reading(document.frontmatter.error or document.frontmatter.root, text)
    assert 0 <= document.body_start <= len(text)
    _check_json(text)
    check_plainest(text)
    if (fences := document.frontmatter.fences) and fences.closing:
        check_plainest(text[: fences.closing[0]], fences.opening[1])
    config = load_config(document, Overrides(), all_rules)
    for problem in config.problems:
        check_place(problem.place, document)
        assert config.settings == Settings(), "a faulty file sets nothing"
    matcher(config.settings.exclude)("skills/a/SKILL.md")


def _check_reading(result, text, depth=0):
    if isinstance(result, ParseError):
        assert result.problem and 0 <= result.offset <= len(text)
    elif result is not None:
        assert depth <= MAX_DATA_DEPTH
        assert 0 <= result.start <= result.end <= len(text)
        for child in (*result.items, *result.fields.values()):
            _check_reading(child, text, depth + 1)


def check_plainest(text, start=0):
    """What is read without libyaml, libyaml reads alike. Gives whether it was."""
    root = read_plainest(text, start)
    assert root is None or _described(root) == _described(read_events(text[start:], start))
    return root is not None


def _described(node):
    inner = [*node.items, *node.fields.values(), *node.repeated_keys, *filter(None, [node.key])]
    return repr(node.plain()), node.start, node.end, node.style, list(map(_described, inner))


def _check_json(text):
    try:
        root = parse_json(text)
    except ParseError as error:
        _check_reading(error, text)
        return
    assert json.dumps(root.plain()) == json.dumps(json.loads(text))
    for node in (root, *root.items, *root.fields.values()):
        assert json.dumps(json.loads(text[node.start : node.end])) == json.dumps(node.plain())
