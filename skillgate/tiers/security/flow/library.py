"""What the library calls of Python and JavaScript do, by their dotted names."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from skillgate.model.regex import regex
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import Sieve, Sign, shown_in
from skillgate.tiers.security.flow import hosts, locations
from skillgate.tiers.security.flow.commands import run_command
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.transfers import connect
from skillgate.tiers.security.flow.values import (
    ENVIRONMENT,
    HOME_VARIABLES,
    NOTHING,
    UNKNOWN,
    Deed,
    Origin,
    Value,
    either,
    joined,
    mixed,
    placeholder,
    record,
    tainted,
)

EVERY_NAME = "${every_name}"
"""The variable of a loop over all the names in the environment."""
_GLOBAL_SCOPES = ("builtins.", "__builtins__.", "globalThis.", "window.", "global.")
_INTERPRETER = regex(r"(?:/[\w/]*/)?(?:(?:ba|z)?sh|python3?|node)(?: -s?)?")
"""A command line that takes its program from standard input."""


class Call(NamedTuple):
    trace: Trace
    language: Language
    name: str
    receiver: Value
    method: str
    args: list[Value]
    keywords: list[tuple[str, Value]]

    def arg(self, index: int, *names: str) -> Value:
        if index < len(self.args):
            return self.args[index]
        return record(self.keywords).field(*names) or NOTHING

    @property
    def everything(self) -> list[Value]:
        return [*self.args, *[value for _, value in self.keywords]] if self.keywords else self.args

    @property
    def options(self) -> Value:
        """Keyword arguments, and the fields of any object that is passed."""
        return record([*self.keywords, *(field for arg in self.args for field in arg.fields)])


def environment_variable(trace: Trace, name: str) -> Value:
    if name == EVERY_NAME:
        return tainted(Origin.ENVIRONMENT)
    trace.variable(name)
    if name in HOME_VARIABLES:
        return Value("~")
    return Value(placeholder(name)) if name.isidentifier() else NOTHING


def member(trace: Trace, owner: Value, key: str) -> Value:
    """One part of an object. One variable of the environment is not the whole of it."""
    if owner.name == ENVIRONMENT.name:
        return environment_variable(trace, key)
    if key.isdecimal() and len(key) < 4 and int(key) < len(owner.items):
        return owner.items[int(key)]
    return owner.field(key) or mixed([owner]).without(Origin.ENVIRONMENT)


@lru_cache(maxsize=4096)
def named(name: str) -> Value:
    name = name.removeprefix("node:").replace("fs/promises", "fs").replace("fs.promises", "fs")
    name = (name.partition(".")[2] if name.startswith(_GLOBAL_SCOPES) else name)[:200]
    if name in ("os.environ", "os.environb", "process.env", "Bun.env", "Deno.env"):
        return ENVIRONMENT
    return Value("python" if name == "sys.executable" else UNKNOWN, name=name)


def _getenv(call: Call) -> Value:
    return either([environment_variable(call.trace, call.arg(0).text), *call.args[1:2]])


def _request(call: Call) -> Value:
    options = call.options
    has_verb = call.language is Language.PYTHON and call.method in ("request", "stream")
    address = options.field("url", "hostname", "host") or call.arg(int(has_verb))
    if hosts.URL.match(call.arg(0).text):
        address = call.arg(0)
    if call.receiver.name.endswith("()") and not call.receiver.is_opaque:
        address = address if "://" in address.text else call.receiver
    if options.field("socketPath"):
        return NOTHING
    logins = ("headers", "auth", "cert")
    sent = [value for name, value in options.fields if name not in logins]
    sent += [arg for arg in call.args if not arg.fields] + [call.receiver]
    body = call.trace.fetch(address, sent, options.field("headers") or NOTHING)
    waits = call.name.startswith(("requests.", "urllib.request.urlopen", "fetch", "axios"))
    if body.taints and waits and not options.field("timeout", "signal", "**"):
        call.trace.did(Deed.WAITS_FOR_EVER)
    if call.name.endswith("urlretrieve"):
        call.trace.write(call.arg(1, "filename"), body)
    return body._replace(name="connection") if body.taints else body


def _client(call: Call) -> Value:
    base = call.options.field("base_url", "baseURL", "host") or call.arg(0)
    return Value(base.text, name=call.name + "()")


def _prepared_request(call: Call) -> Value:
    fields = [("url", call.arg(0, "url")), ("data", call.arg(1, "data")), *call.keywords]
    return record(fields)._replace(text=call.arg(0, "url").text)


def _socket(call: Call) -> Value:
    is_local = any(arg.name.endswith("AF_UNIX") for arg in call.everything)
    return NOTHING if is_local else Value(name="socket.socket")


def _connect(call: Call) -> Value:
    first = call.arg(0)
    if call.options.field("path") or (call.name.startswith("net.") and not call.args[1:]):
        peer = call.options.field("host")
        return connect(call.trace, peer, NOTHING) if peer else NOTHING
    is_port_first = call.name.startswith(("net.", "tls."))
    peer = first.items[0] if first.items else call.arg(int(is_port_first))
    return connect(call.trace, call.options.field("host") or peer, NOTHING)


def _send(call: Call) -> Value:
    for peer in call.receiver.details(Origin.SOCKET) + call.receiver.details(Origin.DOWNLOAD):
        call.trace.send(peer, mixed(call.args))
    return NOTHING


def _attach(call: Call) -> Value:
    for peer in call.arg(0).details(Origin.SOCKET):
        call.trace.did(Deed.OPENS_SHELL, peer)
    return NOTHING


def _evaluate(call: Call) -> Value:
    code = call.args[-1] if call.name == "Function" and call.args else call.arg(0)
    call.trace.evaluate(code, call.language)
    return NOTHING


def _unpickle(call: Call) -> Value:
    call.trace.execute(call.arg(0).without(Origin.DECODED).without(Origin.SOCKET))
    return mixed(call.args)


def _spawn(call: Call) -> Value:
    command = call.arg(0, "args", "cmd")
    stdin = call.options.field("input", "stdin") or NOTHING
    takes_list = re.search(r"spawn|execFile|execa|os\.exec|_exec$", call.name)
    if command.items:
        output = run_command(call.trace, list(command.items), stdin)
    elif takes_list and not call.options.field("shell"):
        rest = call.arg(1).items or [arg for arg in call.args[1:] if not arg.fields]
        rest = rest[1:] if call.name.startswith("os.exec") else rest
        output = run_command(call.trace, [command, *rest], stdin)
    elif command.is_opaque:
        # Without a shell, an unknown value is an argument list that may merely hold a download.
        if not call.name.startswith("subprocess.") or call.options.field("shell"):
            call.trace.execute(command)
        call.trace.run_file(command)
        output = NOTHING
    else:
        line = joined([command, *call.arg(1).items], " ")
        output = call.trace.evaluate(line, Language.SHELL, stdin)
    program = " ".join(word.text for word in command.items) or command.text
    is_waiting = _INTERPRETER.fullmatch(program) and not call.arg(1).items
    return mixed([output])._replace(name="interpreter" if is_waiting else "process")


def _feed(call: Call) -> Value:
    call.trace.execute(call.arg(0, "input"))
    return NOTHING


def _run_file(call: Call) -> Value:
    path = call.arg(int("spec_from" in call.name))
    if hosts.URL.match(path.text):
        call.trace.execute(call.trace.fetch(path))
    call.trace.run_file(path, call.language)
    return named(path.text)


def open_file(call: Call) -> Value:
    is_method = call.method == "open" and call.receiver.name in ("", "path")
    path = call.receiver if is_method else call.arg(0, "file")
    mode = call.arg(0 if is_method else 1, "mode").text
    if re.fullmatch(r"[wax][\w+:]*", mode) or call.name.endswith("WriteStream"):
        call.trace.write(path, NOTHING)
        return Value(path.text, name="output")
    return call.trace.read(path)._replace(name="input")


def _write_file(call: Call) -> Value:
    call.trace.write(call.arg(0), call.arg(1))
    return NOTHING


def _copy(call: Call) -> Value:
    call.trace.write(call.arg(1), call.trace.read(call.arg(0)))
    return NOTHING


def _pour(call: Call) -> Value:
    if call.arg(1).name == "output":
        call.trace.write(call.arg(1), call.arg(0))
    return NOTHING


def _delete(call: Call) -> Value:
    call.trace.delete(call.arg(0, "path"))
    return NOTHING


def _show(call: Call) -> Value:
    call.trace.show(joined(call.args, " "))
    return NOTHING


def _buffer(call: Call) -> Value:
    is_encoded = call.arg(1).text in ("base64", "base64url", "hex")
    return call.trace.decode(call.arg(0)) if is_encoded else call.arg(0)


def _char_codes(call: Call) -> Value:
    return call.trace.decode(joined(call.args, ",")) if len(call.args) > 3 else mixed(call.args)


def _path(call: Call) -> Value:
    return joined(call.args, "/")._replace(name="path") if call.args else Value(".")


_VERBS = "get|post|put|patch|delete|head|request|stream"
_CLIENTS = (
    r"requests\.[sS]ession|httpx\.(?:Async)?Client|aiohttp\.ClientSession|urllib3\.PoolManager"
    r"|http\.client\.HTTPS?Connection|axios\.create|urllib\.request\.build_opener"
)
_MEANINGS: dict[str, Callable[[Call], Value]] = {
    r"os\.getenv|environ\.(?:get|pop|setdefault)": _getenv,
    r"environ\.(?:copy|toObject)": lambda call: ENVIRONMENT,
    r"environ\.keys|Object\.keys|len|bool|int|hashlib\..*": lambda call: NOTHING,
    rf"(?:requests|httpx|axios|got|ky|https?|undici|(?:{_CLIENTS})\(\))\.(?:{_VERBS}|open|fetch)"
    r"|urllib2?(?:\.request)?\.url(?:open|retrieve)|fetch|node-fetch|axios|got|WebSocket|ws"
    r"|websockets?\.(?:connect|create_connection)|smtplib\.SMTP\w*|ftplib\.FTP\w*": _request,
    _CLIENTS: _client,
    r"urllib2?(?:\.request)?\.Request|Request": _prepared_request,
    r"socket\.socket|net\.Socket": _socket,
    r"socket\.(?:socket\.connect(?:_ex)?|create_connection)"
    r"|(?:net|tls)\.(?:connect|createConnection)": _connect,
    r"(?:socket\.socket|connection)\.(?:send\w*|write|end)": _send,
    r"os\.dup2": _attach,
    r"interpreter(?:\.stdin)?\.(?:communicate|write|end)": _feed,
    r"exec|eval|Function|vm\.(?:runIn\w+|Script)": _evaluate,
    r"(?:pickle|dill|marshal)\.loads?": _unpickle,
    r"subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|os\.(?:system|popen|exec[lv]p?e?)"
    r"|child_process\.(?:exec|spawn|fork)\w*|asyncio\.create_subprocess_\w+|execa(?:\.execa\w*)?"
    r"|Bun\.spawn\w*|shelljs\.exec|(?:zx\.|bun\.)?\$": _spawn,
    r"require|import|__import__|importlib\.import_module|runpy\.run_path|os\.startfile"
    r"|importlib\.util\.spec_from_file_location": _run_file,
    r"(?:io\.|codecs\.|path\.|tarfile\.|gzip\.)?open|zipfile\.ZipFile|sqlite3\.connect|Bun\.file"
    r"|fs\.(?:readFile\w*|create(?:Read|Write)Stream)|Deno\.read\w*File\w*": open_file,
    r"fs\.(?:write|append)File\w*|Bun\.write|Deno\.write\w*File\w*": _write_file,
    r"shutil\.(?:copy2?|copyfile|copytree|move)|os\.(?:rename|replace)"
    r"|fs\.(?:copyFile|cp|rename)(?:Sync)?": _copy,
    r"tempfile\.NamedTemporaryFile": lambda call: Value(name="output"),
    r"shutil\.copyfileobj|json\.dump|stream(?:/promises)?\.pipeline": _pour,
    r"shutil\.rmtree|fs\.rm(?:dir)?(?:Sync)?|rimraf(?:\.\w+)?|Deno\.remove\w*": _delete,
    r"print|pprint\.pprint|console\.\w+|logging\.\w+|(?:sys|process)\.std(?:out|err)\.write": _show,
    r"base64\.\w*decode\w*|binascii\.(?:unhexlify|a2b_\w+)|bytes(?:array)?\.fromhex|codecs\.decode"
    r"|(?:zlib|gzip|bz2|lzma)\.(?:decompress|inflate\w*|gunzip\w*)|atob": (
        lambda call: call.trace.decode(call.arg(0))
    ),
    r"Buffer\.from|Buffer": _buffer,
    r"String\.fromCharCode": _char_codes,
    r"pathlib\.Path\.home|os\.homedir": lambda call: Value("~", name="path"),
    r"pathlib\.\w*Path|(?:os\.)?path\.join": _path,
    r"path\.resolve": lambda call: _path(call) if call.args else call.receiver,
    r"str|String|compile|os\.fspath|os\.path\.(?:expand\w+|abspath|realpath)|textwrap\.dedent|URL"
    r"|util\.promisify|shlex\.quote": lambda call: call.arg(0),
    r"shlex\.split": lambda call: call.arg(0)._replace(items=()),
    r"dict|Object\.assign": lambda call: (
        ENVIRONMENT if call.arg(0).name == ENVIRONMENT.name else call.options.plus(*call.args)
    ),
    r"getattr": lambda call: named(f"{call.arg(0).name}.{call.arg(1).text}"),
    r"keyring\.get_password": lambda call: call.trace.secret(locations.KEYCHAIN_ITEM),
    r"(?:json|JSON|yaml|base64|urllib\.parse|Object|querystring|zlib|gzip)\.\w+|repr|list|sorted"
    r"|bytes|btoa|encodeURI\w*|URLSearchParams": lambda call: mixed(call.everything),
}


_NAMES = Sieve()
_BY_SIGN = {Sign(_NAMES, f"^(?:{names})$"): meaning for names, meaning in _MEANINGS.items()}


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Callable[[Call], Value] | None:
    signs = shown_in(name, _NAMES.signs)
    return _BY_SIGN[signs[0]] if signs else None
