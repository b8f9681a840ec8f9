"""Each quick way through a text gives what the slow way does."""

import os
import pkgutil
import random
import re
import sys
from importlib import import_module

import pytest
from hypothesis import HealthCheck, given, settings, strategies

import skillgate.tiers.routing
import skillgate.tiers.security
import skillgate.tiers.structure
from benchmarks.fuzz.data import check_plainest
from benchmarks.fuzz.markdown import check_sections
from skillgate.model.errors import CannotFinishError
from skillgate.model.regex import Guarded
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Verdict
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import Sieve, Sign
from skillgate.parsing.markdown import Markdown
from skillgate.repo.folder_tree import FolderTree
from skillgate.tiers.security.flow.passages import passages_of
from skillgate.tiers.structure.content.imports import imports_of, plain_imports
from skillgate.tiers.structure.content.mentions import words_of, words_with
from tests.support.repos import of_rule

ROUNDS = 10_000
INDENTS = ("", "", "", "", " ", "  ", "  ", "   ", "    ", "\t")
MARKDOWN_LINES = (
    *("", "", "", "\n# A", "\n## é `b`", "\n# c #", "#", "text", "`a", "b`", "===", "---", "-"),
    *("```", "```", "```sh", "````", "``` ", "```\t", "``` a`", "~~~", "~~~ `"),
    "```\n\n# x\n```",
    *("- a", "1. a", "- ```", "> ```", "> a", "- <pre>", "| a | b |\n|-|-|", "[a](b.md)", "[r]"),
    *("<p>", "</p>", "<b>x", "<!-- a -->", "<!-- a", "<!-->", "-->", "<pre>", "</pre>", "<?", "?>"),
    *("<SCRIPT>", "</script>", "a]:", "[r]: c.md", "[^1]: a", "[^1]", "\r", "\x0c", "```\xa0"),
)
YAML_STARTS = ("a:", "b:", "c-d:", "true:", "a:", "b:", "-", "-", "")
YAML_VALUES = (
    *("", "", " x", " x", " x y", " é ü", " 1", " 1.5", " null", " no", " x:", " x: y", " x:y"),
    *(" x #y", " x#y", " # y", " 'x'", " 'x''y'", " ''", " 'x' y", " 'x", ' "x"', ' ""', ' "x\\n"'),
    *(" >", " >-", " |", " |-", " |+", " >\n  x\n  y", " |-\n   x \n   # y", " [x]", " &x y", " -"),
    *("x", "  x  ", " x\t", " x\u2028y", " x\ufffd", " x, ]", " --- x", ' "x""y"', " 'x: #'"),
    " \U0001f600",
)


def test_sections_read_as_the_whole_does():
    chance, cut = random.Random(1), 0
    for _ in range(ROUNDS):
        lines = chance.choices(MARKDOWN_LINES, k=chance.randint(1, 12))
        text = "\n".join(chance.choice(INDENTS) + line for line in lines) + chance.choice(
            ("", "\n")
        )
        check_sections(text)
        cut += len(list(Markdown(text, shortest=1).sections())) > 1
    assert cut > ROUNDS // 20


def test_only_the_section_that_is_asked_about_is_parsed():
    text = "".join(
        f"## Part {n}\n\n```sh\n\n# {'x' * 500}\n```\n\n`code {n}`\n\n" for n in range(9)
    )
    markdown, offset = Markdown(text), text.index("code 4")
    assert markdown.code_at(offset).code == "code 4"
    assert markdown.heading_before(offset).title == "Part 4"
    assert [heading.title for heading in markdown.section_at(offset).headings] == ["Part 4"]


@pytest.mark.parametrize(
    "code",
    [
        "Run `env`.",
        "Run `git push\n--force` now.",
        "| Do |\n|---|\n| `set \\| sort` |",
        "```php\npassthru($command);\n```",
        "```js\nawait $`ls`\n```",
        "    import os\n    print(os.environ)",
        "> ```\n> set\n> | sort\n> ```",
    ],
)
def test_no_section_with_code_to_follow_is_passed_over(code):
    text = f"# One\n\nUse `curl -V`. {'Words. ' * 80}\n\n# Two\n\n{code}\n"
    second = text.index("# Two")
    assert any(each.start > second for each in passages_of(Document("a.md", text.encode())))


def test_plainest_yaml_is_read_as_libyaml_reads_it():
    chance, read = random.Random(2), 0
    for _ in range(ROUNDS * 3):
        parts = (INDENTS[:7], YAML_STARTS, YAML_VALUES, ("\n", "\n", "\n", "\n\n", "\n# z\n"))
        text = "".join(chance.choice(part) for _ in range(chance.randint(1, 4)) for part in parts)
        read += check_plainest(f"---\n{text}", 4)
    assert read > ROUNDS // 10


def guarded_patterns():
    for tier in (skillgate.tiers.routing, skillgate.tiers.security, skillgate.tiers.structure):
        for module in pkgutil.walk_packages(tier.__path__, f"{tier.__name__}."):
            import_module(module.name)
    modules = [module for name, module in sys.modules.items() if name.startswith("skillgate.")]
    named = {v: name for m in modules for name, v in vars(m).items() if isinstance(v, Guarded)}
    ordered = sorted(named, key=lambda pattern: pattern.pattern)
    return [pytest.param(pattern, id=named[pattern]) for pattern in ordered]


@pytest.mark.parametrize("pattern", guarded_patterns())
@settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
@given(strategies.data())
def test_every_match_holds_what_its_pattern_needs(pattern, data):
    # Hypothesis knows no possessive counts. Without them a pattern only matches more.
    looser = re.compile(re.sub(r"(?<=[*+?}])\+", "", pattern.pattern), pattern.flags)
    assert pattern.may_match(data.draw(strategies.from_regex(looser, fullmatch=True)))


def test_a_guarded_pattern_answers_as_a_plain_one():
    pattern = Guarded(r"\bthen\b", re.IGNORECASE, "then")
    for text in ("and THEN go", "authentic", "none"):
        plain = re.compile(pattern.pattern, re.IGNORECASE)
        assert bool(pattern.search(text)) == bool(plain.search(text))
        assert bool(pattern.match(text, 4)) == bool(plain.match(text, 4))
        assert len(list(pattern.finditer(text))) == len(plain.findall(text))
        assert pattern.sub("x", text) == plain.sub("x", text)


def test_a_sign_that_is_declared_late_is_still_seen():
    sieve, page = Sieve(), Document("a.md", b"one two")
    assert page.shows(Sign(sieve, "one")) and not page.shows(Sign(sieve, "three"))
    assert page.shows(Sign(sieve, "two"))


def test_a_search_that_fails_is_not_taken_for_an_absent_sign(monkeypatch):
    sign, page = Sign(Sieve(), "one"), Document("a.md", b"one two")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("skillgate.parsing.source.shown_in", lambda text, signs: 1 / 0)
        page.shows(sign)
    assert page.shows(sign)


def test_the_same_unreadable_file_ends_each_check(check, monkeypatch):
    def refuse_scripts(tree, path, limit=None):
        if "/scripts/" in path:
            raise CannotFinishError("it cannot be read", path=path)
        return read(tree, path, limit)

    read, names = FolderTree.read, [f"scripts/{letter}" for letter in "abcdefghijklmnop"]
    monkeypatch.setattr(FolderTree, "read", refuse_scripts)
    body = "".join(f"Run `./{name}`.\n" for name in names)
    run = check(body=body, files=dict.fromkeys(names, "#!/bin/sh\n"))
    assert [each.path for each in of_rule(run, "check-unfinished")] == [Example.locate(names[0])]


def test_words_are_found_by_any_of_their_parts():
    chance = random.Random(3)
    pieces = (
        "a",
        "Skill",
        ".MD",
        ".py",
        "/",
        "\\",
        " ",
        "\n",
        "`",
        "é",
        "${X}",
        "*",
        ".",
        "<b>",
        "(",
    )
    for _ in range(ROUNDS // 4):
        page = Document("a.md", "".join(chance.choices(pieces, k=12)).encode())
        parts = chance.sample(("skill", ".md", ".py", "a", "é", "a b"), 2)
        every = words_of(page)
        wanted = {word for word in every if any(part in word.lower() for part in parts)}
        assert wanted <= words_with(page, parts) <= every


def test_an_excluded_file_that_the_text_names_is_not_parsed(check):
    files = {"assets/data.csv": "a,b\n" * 3_000_000}
    run = check(body="Read `assets/data.csv`.\n", files=files, config="exclude: ['*.csv']\n")
    assert run.verdict is Verdict.ACCEPT


@pytest.mark.parametrize(
    "code",
    ["from pandas \\\n    import json\n", "import os, pandas\n", "import os; import pandas\n"],
)
def test_an_import_beside_a_built_in_name_is_seen(check, code):
    assert of_rule(check(files={"scripts/job.py": code}), "undeclared-import")


IMPORT_LINES = (
    *("import a", "import b.c as d  # e: f", "import g, h", "from i import j", "from . import k"),
    *("from .l import (", "m)", "from n \\", "import o", "from p import q; import r", "import\ts"),
    *("if t: import u", "if t:", " import v", "\fimport w", "x = 1\rimport y", "import importlib"),
    *('"""', 'import z #"""; import aa', 'if """', 'from a import b""": import cc', "\\"),
    *("# import dd", "print('import ee')", "from.import ff", "import \uff47", "; import hh", ""),
)


def test_plain_imports_include_all_that_a_parse_finds():
    chance, compared = random.Random(4), 0
    for _ in range(ROUNDS):
        code = "\n".join(chance.choices(IMPORT_LINES, k=chance.randint(1, 4))) + "\n"
        script = Document("a.py", code.encode())
        real, plain = imports_of(script), plain_imports(script)
        if real and plain is not None:
            compared += 1
            assert {item.module for item in real} <= {item.module for item in plain}, code
    assert compared > ROUNDS // 50


def test_an_import_that_only_a_docstring_shows_is_not_reported(check):
    run = check(files={"scripts/job.py": '"""Use:\nimport pandas\nfrom .gone import x\n"""\n'})
    assert not of_rule(run, "undeclared-import") and not of_rule(run, "missing-module")


@pytest.mark.parametrize(("limit", "length"), [(None, 5000), (9000, 5000), (4000, 4000), (2, 2)])
def test_a_file_that_arrives_in_pieces_is_read_whole(tmp_path, monkeypatch, limit, length):
    content, read = random.Random(5).randbytes(5000), os.read
    (tmp_path / "a").write_bytes(content)
    monkeypatch.setattr("os.read", lambda descriptor, size: read(descriptor, min(size, 100)))
    assert FolderTree(tmp_path).read("a", limit) == content[:length]


@pytest.mark.parametrize("home", ["~", "/root", "/home/runner"])
def test_a_home_folder_that_is_spelt_out_makes_a_script_worth_following(check, home):
    run = check(files={"scripts/job.py": f"print(open('{home}/.npmrc').read())\n"})
    assert of_rule(run, "credential-access")


def test_places_are_the_same_before_and_after_lines_are_indexed():
    text = "".join(f"{'é' * (n % 70)}\n" for n in range(400))
    used = Document("a.md", text.encode())
    for offset in range(0, len(text), 37):
        place = used.place(offset, offset + 90)
        assert place == Document("a.md", text.encode()).place(offset, offset + 90)
        assert place.line == text.count("\n", 0, offset) + 1
