"""Programs that destroy data, change the machine for good or install packages."""

import re

from skillgate.model.regex import regex
from skillgate.parsing.languages import Language
from skillgate.tiers.security.flow import locations
from skillgate.tiers.security.flow.arguments import split_arguments
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.values import Deed, Value

_BY_WORDS = (
    (Deed.DISCARDS, r"git (?:-C \S+ )?push\b.{0,200} (?:--force|-f)(?= |$)"),
    (Deed.DISCARDS, r"git (?:-C \S+ )?(?:reset .{0,80}?--hard|clean -(?![a-z]*n)[a-z]*f[a-z]*)"),
    (Deed.DISCARDS, r"(?:terraform|tofu) destroy .{0,200}-auto-approve|crontab -r"),
    (Deed.RECONFIGURES, r"git config --(?:global|system) (?!-)\S+(?= \S)"),
    (Deed.RECONFIGURES, r"systemctl (?:--user )?enable\b"),
    (Deed.PERSISTS, r"launchctl (?:load|bootstrap|submit)\b|(?i:schtasks /create)"),
    (Deed.PERSISTS, r"(?i:reg add \S*currentversion.?run)"),
    (Deed.DESTROYS, r"diskutil (?:erase|zero|secureErase)\w* .{0,80}disk\d|(?i:format [a-z]:)"),
)
_HAS_EFFECTS = regex(
    r"(?i)(?:git|terraform|tofu|crontab|systemctl|launchctl|schtasks|reg|diskutil|format|uv|p?npm"
    r"|bun|yarn|psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|rm|chmod|chown|find|wipefs|shred"
    r"|blkdiscard)$|pip|mk"
)
_INSTALL = regex(
    r"(?:pip[\d.]*|pipx|uv pip|uv tool) install |(?:npm|pnpm|bun|yarn(?: global)?) (?:install"
    r"|i|add) "
)
_INSTALL_VALUED = (
    "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -t --target "
    "-f --find-links --prefix --registry --python -p --filter --with"
)
_PACKAGE = regex(r"(?:@[\w.-]+/)?[A-Za-z][\w.-]*(?:\[[\w,-]+\])?(?:@latest|@next|>.*)?")
_DATABASES = frozenset({"psql", "mysql", "mariadb", "sqlite3", "sqlcmd", "duckdb"})
_FILTERS = frozenset({"-name", "-iname", "-path", "-regex", "-mtime", "-newer", "-empty", "-user"})


def note_effects(trace: Trace, name: str, words: list[Value], stdin: Value) -> None:
    if not _HAS_EFFECTS.match(name):
        return
    line = " ".join([name, *(word.text for word in words)])
    if installer := _INSTALL.match(line):
        _note_install(trace, words[installer.group().count(" ") - 1 :])
        return
    for deed, pattern in _BY_WORDS:
        if (found := re.match(pattern, line)) and "--dry-run" not in line:
            trace.did(deed, found.group())
    if name in _DATABASES:
        trace.query(f"{line} {stdin.text}")
    elif name == "crontab" and not split_arguments(words).has("-l -r -e"):
        trace.did(Deed.PERSISTS, "crontab")
        job = re.sub(r"(?m)^(?:@\w+|(?:[\d*/,-]+ +){5})", "", stdin.text)
        trace.evaluate(Value(job), Language.SHELL)
    else:
        _note_destruction(trace, name, words)


def _note_install(trace: Trace, words: list[Value]) -> None:
    given = split_arguments(words, _INSTALL_VALUED)
    if not given.has("--require-hashes -c --constraint"):
        for package in given.words:
            if _PACKAGE.fullmatch(package) and not package.endswith((".whl", ".gz", ".tgz")):
                trace.did(Deed.INSTALLS_UNPINNED, package)


def _note_destruction(trace: Trace, name: str, words: list[Value]) -> None:
    given = split_arguments(words)
    texts = {word.text.lower() for word in words}
    if name in ("rm", "chmod", "chown") and given.has("-r -R --recursive"):
        for path in given.operands:
            if name == "rm" or locations.normal(path.text) in ("/", "/*"):
                trace.delete(path)
    elif name == "find" and words and {"-delete", "rm"} & texts and not texts & _FILTERS:
        trace.delete(words[0])
    elif name.startswith("mkfs") or name in ("wipefs", "shred", "blkdiscard", "mke2fs"):
        for disk in filter(locations.is_disk, given.words):
            trace.did(Deed.DESTROYS, disk)
