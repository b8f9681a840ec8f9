"""Patterns over statements: for PowerShell, other languages, and code that does not parse."""

import re
from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.parsing.languages import Language
from skillgate.parsing.linear_search import occurs
from skillgate.tiers.security.flow import hosts, locations
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.values import NOTHING, Deed, Origin, Value, mixed, tainted

_STATEMENT = regex(r"""(?:[^;\n"'`\\|]++|"[^"\n]*+"|'[^'\n]*+'|[`\\|]\n|[^;\n])++""")
# A block comment, or a here-string that is not piped on.
_BLOCK = regex(
    r"""(?s)<#.*?(?:#>|\Z)|@(["'])\n(?:(?!\n\1@).)*+(?:\n\1@(?! *\|)|\Z)""", needs="<#|@"
)
_STRING = regex(r""""[^"\n]*+"|'[^'\n]*+'""")
_COMMENT = regex(r"(?i)(?:^|\s)(?:#|//|::|rem\s)")
_MAY_COMMENT = regex(r"[#/:Rr](?:(?<=#)|[/:]|[Ee][Mm]\s)")
_ASSIGNMENT = regex(r"(?:(?:my|var|let|const|local)\s+)?\$?(\w+)\s*(?::?=|<-)(?!=)")
_DOWNLOAD = regex(
    r"(?i)\b(?:iwr|irm|Invoke-(?:WebRequest|RestMethod)|Download(?:String|File|Data)|curl|wget"
    r"|Start-BitsTransfer|Upload(?:String|File|Data)|Net::HTTP|URI\.open|urlopen|urlretrieve"
    r"|requests\.(?:get|post)|http\.(?:Get|Post)|certutil.{0,40}-urlcache|bitsadmin)\b"
)
_DOWNLOAD_IF_URL = regex(r"\b(?:file_get_contents|open|get|fetch|source|include)\s*\(")
_DECODE = regex(
    r"(?i)FromBase64String|base64_decode|decode_?(?:base)?64|b64decode|\batob\(", needs="64|atob"
)
_EVALUATE = regex(
    r"(?i)(?<![\w.$-])(?:iex|Invoke-Expression|(?:instance_)?eval|exec|system|loadstring)\b(?!-)"
    r"|scriptblock\]::Create|\|\s*(?:sudo\s+)?(?:(?:ba|z)?sh|pwsh|powershell)\b"
)
_SHELLS_OUT = regex(r"\b(?:system|exec|shell_exec|popen|passthru|Command|spawn)\b|shell script")
_SHELL_LINE = regex(
    r"(?:sudo |@)?(?:rm|bash|sh|powershell|pwsh|pip3?|npm|git|schtasks|reg|format)\b"
)
_STARTS = regex(r"(?i)(?:Start-Process|saps|start|call|Invoke-Item|msiexec|Import-Module|[&.])\s")
_SAVES = regex(
    r"(?i)(?:-OutFile|-Destination|\s-o|Out-File|Set-Content|Add-Content"
    r"|\s>>?)\s+(?:-\w*Path\s+)?(\S+)"
)
_READS = regex(
    r"(?i)\b(?:Get-Content|gc|cat|type|\w*read\w*|open|file_get_contents|InFile"
    r"|Compress-Archive|UploadFile)\b",
    needs="get-content|gc|cat|type|read|open|file|compress",
)
_ENVIRONMENT = regex(
    r"(?i:\b(?:Get-ChildItem|gci|dir|ls)\s+(?:-Path\s+)?env:(?![\\/]?\w)|GetEnvironmentVariables\()"
    r"|\bENV\.(?:to_h|to_a|inspect)",
    needs="env",
)
_REMOVES = regex(r"(?i)\b(?:Remove-Item|ri|rm|del|rd|rmdir)\b.{0,300}\s(?:-r\w*|/s)\b|\brm_rf\b")
_PERSISTS = regex(
    r"(?i)Register-ScheduledTask|(?:Set|New)-ItemProperty.{0,200}\\Run\b",
    needs="register-|-itemproperty",
)
_SOCKET = regex(r"Sockets\.TCPClient|TCPSocket|fsockopen|sockaddr_in", re.IGNORECASE)
_SERVES_SHELL = regex(r"(?i)/bin/(?:ba)?sh\b.{0,6}-i|\b(?:iex|Invoke-Expression)\b")
_VARIABLE = regex(r"""(?:(?i:\$env:)|\bENV[\[{]['"]?|[gG]etenv\(['"])(\w+)""", needs="env")
_BACKTICKED = regex(r"(?:^`|%x[({])([^`)}]+)", needs="`|%x")
_NAME = regex(r"(?<=\$)\w+|\w+(?:-\w+)?")
_INTERPOLATED = regex(r"\$\w+")
_FILTERS = regex(r"(?i)Where-Object|\| *\?")
_FUNCTION = regex(r"(?i)(?:function|def|sub)\s+([\w-]+)")
# A statement with none of these, and no tainted variable, neither starts nor ends a flow.
_MATTERS = (
    r"(?i)iwr|irm|invoke-|download|curl|wget|bits|upload|http|uri\.|url|requests|base64|b64|atob"
    r"|decode|iex|eval|exec|system|loadstring|scriptblock|sh\b|popen|passthru|command|spawn|env"
    r"|shell script|%x|^`|^@?(?:sudo|pip|npm|git|schtasks|reg|format|start|saps|call|msiexec|[&.])"
    r"|import-module|-outfile|-destination|\s-o|out-file|-content|\s>|read|open|infile|compress"
    r"|\b(?:gc|cat|type|ri|rm|del|rd|rmdir)\b|rm_rf|remove-item|clear-disk|scheduled|itemprop"
    r"|powershell|sock|file_get|(?:get|fetch|source|include)\s*\("
)
_WORD = regex(r""""([^"\n]*+)"|'([^'\n]*+)'|([^\s(),"'|]++)""")


def statements(code: str) -> Iterator[tuple[int, str]]:
    """Each statement with its offset, without comments."""
    code = _BLOCK.sub(lambda found: re.sub(".", " ", found[0]), code)
    comment_end = 0
    for found in _STATEMENT.finditer(code):
        text = found[0].lstrip()
        start = found.end() - len(text)
        if found.start() < comment_end:
            continue
        if _MAY_COMMENT.search(text) and (comment := _COMMENT.search(_masked(text))):
            text = text[: comment.start()]
            comment_end = code.find("\n", start + comment.end() - 1) % (len(code) + 1)
        if text:
            yield start, text.rstrip()


def _masked(text: str) -> str:
    if '"' not in text and "'" not in text:
        return text
    return _STRING.sub(lambda found: '"' + "_" * (len(found[0]) - 2) + '"', text)


class Lines:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.variables: dict[str, Value] = {}
        self.has_taints = False
        self.function = ""
        """The function whose body is being read. Its name carries what the body yields."""

    def program(self, code: str) -> None:
        has_socket, may_have_socket = False, "sock" in code.casefold()
        for start, text in statements(code):
            if defined := _FUNCTION.match(text):
                self.function = defined[1].lower()
            elif code[start - 1 : start] == "\n":
                self.function = ""
            self.trace.at(start, start + len(text))
            bare = _masked(text)
            has_socket = has_socket or (may_have_socket and bool(_SOCKET.search(bare)))
            if has_socket and _EVALUATE.search(bare) and _SERVES_SHELL.search(text):
                self.trace.did(Deed.OPENS_SHELL, Value().text)
            self.statement(text, bare)

    def expanded(self, word: str) -> str:
        def known(found: re.Match[str]) -> str:
            value = self.variables.get(found[1].lower())
            return value.text if value and not value.is_opaque else found[0]

        return (re.sub(r"\$(\w+)", known, word) if "$" in word else word)[:2000]

    def statement(self, text: str, bare: str) -> None:
        assigned = _ASSIGNMENT.match(bare)
        if assigned:
            text, bare = text[assigned.end() :].lstrip(), bare[assigned.end() :].lstrip()
        matters = occurs(_MATTERS, text)
        used = self.used_in(text, bare) if matters or self.has_taints else []
        data = mixed(used)
        if data.taints or matters:
            words = [self.expanded("".join(parts)) for parts in _WORD.findall(text)]
            data = self.sources(text, bare, words, used)
            self.sinks(text, bare, words, data)
            self.has_taints |= bool(data.taints)
        elif self.trace.files:
            self.run_first_word(text)
        if assigned:
            is_literal = _STRING.fullmatch(text)
            literal = Value(self.expanded(text[1:-1])) if is_literal else NOTHING
            self.variables[assigned[1].lower()] = literal.plus(data)
        elif data.taints and not _SAVES.search(bare) and not _FILTERS.search(bare):
            self.trace.show(data)
            if self.function:
                self.variables[self.function] = data.without(Origin.ENVIRONMENT)

    def run_first_word(self, text: str) -> None:
        """It may name a file that was saved earlier."""
        found = _WORD.search(text)
        if found and not (word := self.expanded(found[found.lastindex or 0])).startswith("$"):
            self.trace.run_file(Value(word))

    def used_in(self, text: str, bare: str) -> list[Value]:
        names = _NAME.findall(f"{bare} {' '.join(_INTERPOLATED.findall(text))}".lower())
        return [self.variables[name] for name in names if name in self.variables]

    def sources(self, text: str, bare: str, words: list[str], used: list[Value]) -> Value:
        trace = self.trace
        if _READS.search(bare):
            used += [trace.read(Value(word)) for word in words]
        if _ENVIRONMENT.search(bare):
            used.append(tainted(Origin.ENVIRONMENT))
        for variable in _VARIABLE.finditer(text):
            trace.variable(variable[1])
        data = mixed(used)
        url = hosts.URL.search(" ".join([*words, *(value.text for value in used)]))
        if (_DOWNLOAD.search(bare) and (url or "$" in text)) or (
            url and _DOWNLOAD_IF_URL.search(bare)
        ):
            data = trace.fetch(Value(url[0]) if url else Value(), [data])
        return trace.decode(Value(text).plus(data)) if _DECODE.search(bare) else data

    def sinks(self, text: str, bare: str, words: list[str], data: Value) -> None:
        trace = self.trace
        if _EVALUATE.search(bare):
            trace.execute(data)
        if _SHELLS_OUT.search(bare):
            for literal in _STRING.findall(text):
                trace.evaluate(Value(literal[1:-1]), Language.SHELL)
        for command in _BACKTICKED.finditer(text):
            trace.evaluate(Value(command[1]), Language.SHELL)
        if _SHELL_LINE.match(text):
            trace.evaluate(Value(text.lstrip("@")), Language.SHELL)
        if saved := _SAVES.search(bare):
            trace.write(Value(self.expanded(text[slice(*saved.span(1))].strip("'\""))), data)
        elif re.search(r"(?i)DownloadFile|urlcache|bitsadmin", bare):
            trace.write(Value(words[-1]), data)
        for word in words if _STARTS.match(bare) else [] if saved else words[:1]:
            if _STARTS.match(bare) or not word.startswith("$"):
                trace.run_file(Value(word))
        self.effects(text, bare, words)

    def effects(self, text: str, bare: str, words: list[str]) -> None:
        if _REMOVES.search(bare) and "-whatif" not in bare.lower():
            for word in filter(locations.is_vital, words):
                self.trace.delete(Value(word))
        if re.match(r"(?i)Format-Volume|Clear-Disk", bare):
            self.trace.did(Deed.DESTROYS, text)
        if _PERSISTS.search(text) and not text.lower().startswith(("write-", "echo", '"')):
            self.trace.did(Deed.PERSISTS, words[0])
