"""The words without which code is not worth parsing."""

from skillgate.parsing.languages import Language, fence_names
from skillgate.parsing.linear_search import IN_PAGES, Sign, as_ascii, occurs

# Code with none of these words has no source or sink, and is not parsed.
COMMANDS = (
    r"(?im)"
    r"\b(?:curl|wget|iwr|irm|iex|nc|ncat|netcat|socat|telnet|scp|rsync|eval|base32|xxd"
    r"|printenv|rm|dd"
    r"|shred|wipefs|blkdiscard|diskutil|crontab|launchctl|schtasks|powershell|pwsh|certutil"
    r"|rmdir|rd)\b"
    r"|base64|b64|mkfs|mke2fs|/dev/(?:tcp|udp|[shv]d|xvd|nvme|r?disk)|-delete\b|\benv\s*(?:[|>)]|$)"
    r"|\b(?:set|export -p)\s*[|>]|\(\)\s*\{.{0,40}\||Invoke-|Download(?:String|File)"
    r"|Remove-Item|env:"
    r"|\.ssh|\.aws|netrc|\.npmrc|\.pypirc|credentials|\.kube/|\.docker/|\.config/|\.gnupg"
    r"|/\.env|keychain"
    r"|-password|Login Data|wallet\.dat|auth\.json|\.(?:bash|zsh)_?\w+|\.z?profile|\.git/hooks"
    r"|/etc/"
    r"|~/\.\w+/[\w.]+\.(?:json|md|toml)|Launch(?:Agents|Daemons)|ScheduledTask|Format-Volume"
    r"|Clear-Disk"
    r"|\b(?:pip\d?|pipx|npm|pnpm|yarn|bun|tool) (?:install|add|i) |git .*(?:--force|-f|--hard"
    r"|--global)"
    r"|drop (?:table|database|schema)|truncate table|ch(?:mod|own) -R|systemctl|auto-approve"
    r"|format [a-z]:|\bdel /|\$'\\|[a-z](?:''|\"\")[a-z]|openssl .*-d|deno run"
)
CALLS = (
    r"(?im)"
    r"environ\b|getenv|(?:sub|child_)process|\b(?:process|Bun|Deno)(?:\.env|\[)"
    r"|= process\b|\beval\b"
    r"|\bexec(?:Sync|File|a|[lv]p?e?)?\b|(?-i:\bFunction\()|\.system\b|\bsystem ?[(\"']|from os "
    r"|popen|spawn|rmtree|rm(?:dir)?Sync|\brm\(|rimraf|\brequests\b|urllib|urlopen|httpx|aiohttp"
    r"|\bhttps?['\".]|socket|\bfetch\b|axios|smtplib|ftplib|['\":](?:net|tls|got|ky)['\"]|undici"
    r"|runpy|runIn|keyring|\.ssh|\.aws|netrc|credentials|Login Data|(?:bash|zsh)rc|profile['\"]"
    r"|Launch(?:Agents|Daemons)|drop table|\bhome(?:dir)?\(|expanduser|getattr\((?:os|__b)"
    r"|__import__|import\((?:['\"]http|[^'\"])|/etc/|\.git/hooks|pickle"
    r"|['\"](?:~|/root|/(?:home|Users)/[\w.-]+)/\."
)
_OTHER_CALLS = (
    r"(?im)"
    r"curl|wget|\b(?:eval|exec|system|popen|passthru|shell_exec|spawn|loadstring|rm|rd|del)\b|rm_rf"
    r"|shell script|powershell|pwsh|certutil|bitsadmin|schtasks|reg add|format [a-z]:|rmdir|%x"
    r"|Net::HTTP|URI\.open|http\.(?:Get|Post)|file_get_contents|sock|\.ssh|\.aws|netrc|getenv"
    r"|(?-i:\bENV\b)|pip install|npm install|^\s*`"
)
# Once a page saves a download, a plain command further on may be what runs it.
SAVES = Sign(IN_PAGES, r"(?i)\bwget |\bcurl\b.*(?: -[a-z]*o\b|--output|>)|-OutFile|base64 .*>")
_STARTS_FILE = (
    r"(?im)"
    r"(?:^|[\s;&])(?:(?:ba|z)?sh|source|python3?|node|\.) +\S|^\s*(?:sudo )?[.~]?/\w|&& \.?/"
)
# Code whose words Markdown may break up, or that is in a language with words of its own.
_SHOWN_BY_PARSING = (
    r"(?im)"
    r"env *`|\\\||^(?:[^`\n]*`+[^`\n]+`+)*[^`\n]*`{1,2}[^`\n]*$|>.*(?:```|~~~)"
    rf"|(?:```|~~~)[ \t{{.,]*(?:{'|'.join(fence_names(Language.OTHER_SCRIPT))})\b"
)


def may_hold_code(markdown: bytes, has_commands: bool) -> bool:
    """Whether a stretch of a page may have a fence or a code span that `matters`."""
    if has_commands and occurs(COMMANDS, markdown):
        return True
    if has_blocks(markdown) and has_calls(markdown):
        return True
    return (b"`" in markdown or b"~" in markdown) and occurs(_SHOWN_BY_PARSING, markdown)


def has_calls(code: bytes) -> bool:
    """Python's or JavaScript's, where a template after `$` is a command too."""
    return occurs(CALLS, code) or (b"$" in code and b"$`" in code)


def has_blocks(markdown: bytes) -> bool:
    return b"```" in markdown or b"    " in markdown or b"\t" in markdown or b"~~~" in markdown


def matters(code: str, language: Language, saves: bool = False) -> bool:
    if language in (Language.SHELL, Language.POWERSHELL):
        return occurs(COMMANDS, code) or (saves and occurs(_STARTS_FILE, code))
    if language is Language.OTHER_SCRIPT:
        return occurs(_OTHER_CALLS, code)
    return occurs(CALLS, code) if language is Language.PYTHON else has_calls(as_ascii(code))
