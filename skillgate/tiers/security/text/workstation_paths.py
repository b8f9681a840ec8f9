"""Paths that exist only on the author's machine."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.model.wording import counted, quoted
from skillgate.parsing.linear_search import IN_FILES, Sign, spans_of
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import is_test_data

WORKSTATION_PATH = Rule(
    id="workstation-path",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.WARNING,
    strict=Severity.ERROR,
    summary="A path leads into one person's home folder.",
    why="It works on no other machine, and it publishes the person's user name. Placeholders and "
    "the accounts of CI runners and containers are not reported.",
    remedy="Use a path relative to the skill or the project, or start it with `~`.",
    bad=Example(body="The log is in /Users/mkq/notes/log.md.\n"),
    good=Example(body="The log is in ~/notes/log.md.\n"),
)
RULES = (WORKSTATION_PATH,)

_SLASH = r"(?:\\{1,2}|/)"
_HOME = Sign(
    IN_FILES,
    rf"(?:/Users/|/home/|\b[A-Za-z]:{_SLASH}(?:[Uu]sers|Documents and Settings"
    rf"|OneDrive(?: - [\w ]{{1,40}})?|Dropbox|Google ?Drive){_SLASH})[A-Za-z][\w.-]*",
)
_SAMPLE = regex(
    r"(?i)\b(?:e\.g\.|for example|for instance|such as|example:|instead of|never|avoid|bad:)"
    r"[^.\n]{0,40}$"
)
_PATH_START = regex(r"(?:^|[\s\"'`(\[=:,;|>*]|file://|/mnt/[a-z]|\s/[a-z])$")
_REQUEST = regex(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE)[\s`|*]+|(?:href|route|url)\W{1,4})$")
_NOBODY = regex(
    r"(?:your|my|some|example|test|dev|app|demo|the|other|current)?[-_]?(?:user)?[-_]?(?:name)?\d*"
    r"|your.*|x+|.|me|you|someone|foo|bar|alice|bob|carol|charlie|dave|eve|mallory"
    r"|(?:john|jane)(?:[._-]?(?:doe|smith))?|developer"
    r"|shared|public|default|all|guest|admin|administrator|root|runner|runneradmin|ubuntu|debian"
    r"|ec2-user|azureuser|opc|vscode|node|codespace|coder|gitpod|jovyan|circleci|travis|jenkins"
    r"|vsts|gitlab-runner|docker|container.*|nonroot|linuxbrew|vagrant|pi|git|www|site|deploy"
    r"|claude|agent|sandbox|oai|sagemaker-user|hadoop|airflow|spark|postgres|oracle|build|builder"
    r"|ci|work|worker|workspace|project|projects|data|cloudshell-user|ssm-user|frappe|bun|deno",
    re.IGNORECASE,
)


def check_workstation_paths(skill: SkillFolder) -> Iterator[Finding]:
    for document in skill.documents():
        if not document.shows(_HOME):
            continue
        homes: dict[str, list[tuple[int, int]]] = {}
        for start, end in spans_of(_HOME.pattern, document.ascii):
            home = document.text[start:end].rstrip(".")
            if _is_personal(document.text, start, home):
                homes.setdefault(home, []).append((start, start + len(home)))
        if homes and is_test_data(skill, document.path):
            continue
        for home, uses in homes.items():
            again = f" This file names it {counted(len(uses), 'time')}." if uses[1:] else ""
            message = f"{quoted(home)} is one person's home folder.{again}"
            yield WORKSTATION_PATH.at(document.place(*uses[0]), message, key=home)


def _is_personal(text: str, start: int, home: str) -> bool:
    end = start + len(home)
    lead, following = text[max(0, start - 20) : start], text[end : end + 1]
    if _SAMPLE.search(text[max(0, start - 60) : start]):
        return False
    user = re.split(r"[\\/]", home)[-1]
    if not _PATH_START.search(lead) or _REQUEST.search(lead) or _NOBODY.fullmatch(user):
        return False
    # `/home/settings` alone is as likely a page of a site.
    return following in ("/", "\\") or not (home.startswith("/home/") or "." in user)
