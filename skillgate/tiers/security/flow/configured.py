"""Commands that stand in data: hooks, servers, build steps and notebooks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from skillgate.model.regex import regex
from skillgate.parsing.json_nodes import parse_json
from skillgate.parsing.nodes import Node, ParseError
from skillgate.parsing.yaml_nodes import parse_yaml

_COMMAND_KEY = regex(
    r"(?:\w*_)?(?:command|script)s?|run|cmds?|bash|powershell|pwsh|shell|entrypoint|\w+Command"
    r"|apiKeyHelper"
)
_RUNS_ITS_COMMANDS = regex(
    r"(?i).*(?:hooks?|servers?|command|helper)|tasks|steps|jobs|services|scripts|containers"
    r"|statusLine|monitors|mcp"
)
_ONLY_NAMES_COMMANDS = regex(
    r"(?i)(?:deny|denied|block(?:ed)?|forbidden|disallow(?:ed)?|banned|dangerous|expect(?:ed)?)"
    r"(?:[_-]?(?:list|commands?|patterns?|rules?))?|tool_?input|assert(?:ions)?"
)
_SHELL_CALL = regex(r"(?:/[\w/]*/)?(?:ba|z)?sh -\w*c")
_TOML_ENTRY = regex(
    r"^[ \t]*+(?:\[++([^\]\n]*+)|([\w-]++)[ \t]*+=[ \t]*+"
    r"""("{3}(?:(?!"{3})[\s\S])*+"{3}|'{3}(?:(?!'{3})[\s\S])*+'{3}|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
    r"""|\[(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[\s,])*+\]))""",
    re.MULTILINE,
)
_YAML_STEP = regex(
    r"(?m)^([ \t]*+(?:- )?)(?:run|command|script): [|>]?-?(.*(?:\n\1 .*"
    r"|\n[ ]{4,}+(?![\w-]+:).*)*)"
)
_BUILD_STEP = regex(r"(?m)^(RUN |\t[@-]?| {4})((?:.*\\\n)*.*)")


class Command(NamedTuple):
    code: str
    start: int
    end: int


def commands_in(root: Node, text: str) -> Iterator[Command]:
    """Every command of a manifest, at any depth and whatever the keys above it are called."""
    return _walk(root, text, is_run=True, heeds_denials=False)


def _walk(root: Node, text: str, is_run: bool, heeds_denials: bool = True) -> Iterator[Command]:
    """Unless `is_run`, a command counts only below a key that says so, as `hooks` does."""
    pending, seen = [(root, is_run)], set()
    while pending:
        node, is_run = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        pending += [(item, is_run) for item in node.items]
        for key, value in node.fields.items():
            if heeds_denials and _ONLY_NAMES_COMMANDS.fullmatch(key):
                continue
            is_step = is_run or (key != "command" and bool(_RUNS_ITS_COMMANDS.fullmatch(key)))
            pending.append((value, is_step))
            if key == "scripts":
                yield from (_line(script, text) for script in value.fields.values())
            if is_step and _COMMAND_KEY.fullmatch(key):
                yield from _command(key, value, node.fields.get("args"), text)


def _command(key: str, value: Node, arguments: Node | None, text: str) -> Iterator[Command]:
    is_argv = key in ("command", "entrypoint", "cmd")
    listed = value.items + (arguments.items if arguments else []) if is_argv else []
    if (
        len(listed) > 1
        and listed[-1].style == "|"
        and _SHELL_CALL.fullmatch(
            " ".join(item.string or "" for item in [value, *listed[:-1]]).strip()
        )
    ):
        yield _line(listed[-1], text)
    elif listed:
        import shlex

        words = shlex.join(item.string or "" for item in listed)
        end = max(value.end, *(item.end for item in listed))
        yield Command(f"{value.string or ''} {words}".strip(), value.start, end)
    else:
        yield from (_line(item, text) for item in value.items or [value] if item.string)


def _line(node: Node, text: str) -> Command:
    start = text.find("\n", node.start, node.end) + 1
    if node.style == "|" and start:
        # As written, so that each of its lines keeps its place.
        return Command(text[start : node.end], start, node.end)
    return Command(node.string or "", node.start, node.end)


def data_commands(code: str, kind: str) -> Iterator[Command]:
    """For JSON, YAML or TOML that may be only a fragment, with comments or template marks."""
    if kind == "toml":
        yield from _walk(_toml(code), code, is_run=False)
    elif kind == "yaml":
        try:
            yield from _walk(parse_yaml(code), code, is_run=True)
        except ParseError:
            yield from _steps(_YAML_STEP, code)
    else:
        code = re.sub(r'"(?:[^"\\\n]|\\.)*+"?|//.*|\.\.\.', _blank_unless_string, code)
        opening, closing = ("{", "}") if code.lstrip().startswith('"') else ("", "")
        for parse in (parse_json, parse_yaml):
            with suppress(ParseError):
                root, shift = parse(opening + code + closing), len(opening)
                # A fragment is often one server's entry, without the key above it.
                is_run = '"args"' in code or '"type": "command"' in code
                for found in _walk(root, opening + code, is_run):
                    yield Command(found.code, found.start - shift, found.end - shift)
                return


def _blank_unless_string(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else " " * len(found[0])


def _toml(code: str) -> Node:
    """Only strings and lists of them. `tomllib` gives no positions."""
    import tomllib

    table = Node({}, 0, 0)
    tables = [table]
    for found in _TOML_ENTRY.finditer(code):
        if found[1] is not None:
            table = outer = Node({}, *found.span())
            for name in found[1].split(".")[::-1]:
                outer = Node({name.strip(): outer}, *found.span())
            tables.append(outer)
            continue
        with suppress(tomllib.TOMLDecodeError):
            value, span = tomllib.loads(f"value = {found[3]}")["value"], found.span(3)
            items = value if isinstance(value, str) else [Node(item, *span) for item in value]
            table.fields[found[2]] = Node(items, *span)
    return Node(tables, 0, len(code))


def build_steps(code: str) -> Iterator[Command]:
    """The shell steps of a Dockerfile or a Makefile."""
    return _steps(_BUILD_STEP, code)


def _steps(pattern: re.Pattern[str], code: str) -> Iterator[Command]:
    return (Command(found[2], *found.span(2)) for found in pattern.finditer(code))


def notebook_cells(code: str) -> Iterator[tuple[Command, bool]]:
    """Each piece of a notebook's code, and whether it is shell rather than Python."""
    try:
        cells = parse_json(code).get("cells")
    except ParseError:
        return
    for cell in cells.items if cells else ():
        kind, source = cell.get("cell_type"), cell.get("source")
        if not (kind and source and kind.string == "code"):
            continue
        parts = source.items or [source]
        whole = "".join(part.string or "" for part in parts)
        is_shell = whole.startswith(("%%bash", "%%sh"))
        yield Command(re.sub(r"(?m)^[ \t]*+[!%].*", "", whole), source.start, source.end), is_shell
        for part in parts:
            for line in re.findall(r"(?m)^[ \t]*+!(.*)", part.string or ""):
                yield Command(line, part.start, part.end), True
