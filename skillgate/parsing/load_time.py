"""Commands that Claude Code runs while it loads a skill, before the model sees the text."""

import re

from skillgate.model.errors import LimitError
from skillgate.model.frozen import frozen
from skillgate.model.limits import MAX_PASSAGES
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.linear_search import IN_PAGES, Sign

# The harness matches text, not Markdown, so an ordinary fence around either form protects nothing.
_COMMAND = regex(
    r"^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(?P<fence>`{3,})![ \t\r]*\n"
    r"|(?<!\S)!`(?P<inline>[^`]+)`",
    re.MULTILINE,
)
_MAY_HAVE_ONE = Sign(IN_PAGES, "!`|```!")
_SIGN = regex(r"!(?:(?<!\S!)`|(?<=```!))")


@frozen
class LoadTimeCommand:
    """Offsets are into the file's text, where `code` stands unchanged at `code_start`."""

    start: int
    end: int
    code_start: int
    code: str


def load_time_commands(document: Document) -> list[LoadTimeCommand]:
    """Each backticked command after a free-standing `!`, and each `!` fence, in the body."""
    if not document.shows(_MAY_HAVE_ONE):
        return []
    text = document.text
    commands = []
    position = document.body_start
    while sign := _SIGN.search(text, position):
        line_start = text.rfind("\n", position, sign.start()) + 1
        if not (found := _COMMAND.search(text, max(position, line_start))):
            break
        if found["fence"]:
            closing = text.find("```", found.end())
            code_end = len(text) if closing < 0 else closing
            position = min(code_end + 3, len(text))
            start, code_start = found.start("fence"), found.end()
        else:
            start, position = found.span()
            code_start, code_end = found.span("inline")
        if (code := text[code_start:code_end]).strip():
            commands.append(LoadTimeCommand(start, position, code_start, code))
        if len(commands) > MAX_PASSAGES:
            raise LimitError(f"it has more than {MAX_PASSAGES:,} load-time commands", document.path)
    return commands
