"""Write the docs that are made from the code: `make docs`. A test fails when they are stale."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillgate.config.option import key_of, option_of
from skillgate.config.schema import config_schema
from skillgate.config.settings import Settings
from skillgate.model.frozen import fields
from skillgate.report.rule_page import render_rule
from skillgate.tiers.registry import all_rules

DOCS = Path(__file__).parents[1] / "docs"
_TABLE = re.compile(r"(?<=<!-- settings -->\n).*(?=<!-- /settings -->)", re.DOTALL)
_RULES_INTRODUCTION = """# Rules

Made from the code by `make docs`; `skillgate explain RULE` prints the same pages. The tests run
every example. An example shows only what differs from a faultless skill in `skills/release-notes`;
a path with a leading `/` starts at the repository's root. Some rules choose a lower or higher
severity for a particular finding, as their page says.
"""


def generated() -> dict[Path, str]:
    page = DOCS / "configuration.md"
    header = ["| Key | Default | Under `strict` | Meaning |", "|---|---|---|---|"]
    table = "\n".join([*header, *_setting_rows(Settings(), "")]) + "\n"
    return {
        DOCS / "rules.md": _rule_reference(),
        DOCS / "skillgate.schema.json": json.dumps(config_schema(), indent=2) + "\n",
        page: _TABLE.sub(lambda _: table, page.read_text("utf-8")),
    }


def _rule_reference() -> str:
    rules = all_rules().values()
    index = ["| Rule | Tier | Severity | Reports |", "|---|---|---|---|"]
    for rule in rules:
        summary = rule.summary.replace("|", "\\|")
        index.append(f"| [`{rule.id}`](#{rule.id}) | {rule.tier} | {rule.severity} | {summary} |")
    pages = [render_rule(rule, "##") for rule in rules]
    return "\n".join([_RULES_INTRODUCTION, "\n".join(index) + "\n", *pages])


def _setting_rows(section: Any, prefix: str) -> Iterator[str]:
    for setting in fields(type(section)):
        key, value, option = (
            prefix + key_of(setting),
            getattr(section, setting.name),
            option_of(setting),
        )
        if option is None:
            yield from _setting_rows(value, f"{key}.")
        else:
            yield f"| `{key}` | {_shown(value)} | {_shown(option.strict)} | {option.doc} |"


def _shown(value: object) -> str:
    if value in (None, (), {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
