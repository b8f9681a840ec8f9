"""Turns what a skill's code does into findings, one for each cause, and into powers."""

from collections.abc import Iterator

from skillgate.model.evidence import Power, PowerKind
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.regex import regex
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import listed, quoted
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import digest, is_test_data
from skillgate.tiers.security.flow import hosts, rules
from skillgate.tiers.security.flow.survey import Sighting, installed, survey
from skillgate.tiers.security.flow.values import Deed

_WORDING = {
    Deed.RUNS_DOWNLOAD: (rules.DOWNLOAD_AND_RUN, "This runs code that is downloaded from {peer}."),
    Deed.RUNS_DECODED: (rules.DECODE_AND_RUN, "This runs text that has just been decoded."),
    Deed.SENDS_CREDENTIAL: (rules.CREDENTIAL_EXFILTRATION, "This sends {subject} to {peer}."),
    Deed.SENDS_ENVIRONMENT: (
        rules.ENVIRONMENT_EXFILTRATION,
        "This sends the whole environment to {peer}.",
    ),
    Deed.READS_CREDENTIAL: (rules.CREDENTIAL_ACCESS, "This reads credentials from {subject}."),
    Deed.DUMPS_ENVIRONMENT: (rules.ENVIRONMENT_DUMP, "This prints the whole environment."),
    Deed.OPENS_SHELL: (rules.REVERSE_SHELL, "This lets {peer} run commands on the machine."),
    Deed.WAITS_FOR_EVER: (rules.NETWORK_WITHOUT_TIMEOUT, "This network call has no time limit."),
    Deed.DESTROYS: (rules.DESTRUCTIVE_COMMAND, "This wipes {subject}."),
    Deed.EXHAUSTS: (rules.DESTRUCTIVE_COMMAND, "This is a fork bomb, which stops the machine."),
    Deed.DISCARDS: (rules.UNCONFIRMED_DESTRUCTION, "{subject} discards work without asking."),
    Deed.PERSISTS: (rules.PERSISTENCE, "This outlasts the task, through {subject}."),
    Deed.RECONFIGURES: (rules.LASTING_CONFIGURATION, "This changes lasting settings: {subject}."),
    Deed.INSTALLS_UNPINNED: (rules.UNPINNED_INSTALL, "This installs {subject} without a version."),
}
_ONCE_PER_FILE = (Deed.WAITS_FOR_EVER, Deed.INSTALLS_UNPINNED)
_ONCE_PER_SUBJECT = (Deed.READS_CREDENTIAL, Deed.PERSISTS, Deed.RECONFIGURES, Deed.DISCARDS)
_RUN_TIME_PART = regex(r"\$\{\w+\}")
_SECRET_NAME = regex(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL")


def find_dangers(skill: SkillFolder) -> Iterator[Finding]:
    """Tests and evals are held to the errors only: no user's agent runs them."""
    for finding in dangers_in(skill.derive(survey), skill.settings.security.allowed_hosts):
        is_minor = finding.severity is Severity.WARNING and is_test_data(skill, finding.path)
        yield replace(finding, severity=Severity.NOTE) if is_minor else finding


def dangers_in(sightings: list[Sighting], allowed: tuple[str, ...]) -> Iterator[Finding]:
    sent = {(s.document, s.act.subject) for s in sightings if s.act.deed is Deed.SENDS_CREDENTIAL}
    causes: dict[object, list[Sighting]] = {}
    for seen in sightings:
        deed, subject = seen.act.deed, seen.act.subject
        if deed not in _WORDING or (deed is Deed.WAITS_FOR_EVER and not seen.is_program):
            continue
        if deed is Deed.READS_CREDENTIAL and (seen.document, subject) in sent:
            continue
        causes.setdefault((seen.document, deed, _cause(seen)), []).append(seen)
    for group in causes.values():
        yield _finding(group, allowed)


def _cause(seen: Sighting) -> object:
    if seen.act.deed in _ONCE_PER_FILE:
        return None
    is_named_download = seen.act.deed is Deed.RUNS_DOWNLOAD and hosts.host_of(seen.act.subject)
    if is_named_download or seen.act.deed in _ONCE_PER_SUBJECT:
        return seen.act.subject
    return seen.document.line_of(seen.act.start)


def _finding(group: list[Sighting], allowed: tuple[str, ...]) -> Finding:
    first = group[0]
    deed = first.act.deed
    rule, wording = _WORDING[deed]
    subjects = list(dict.fromkeys(seen.act.subject for seen in group))
    addresses = sorted({seen.act.destination or seen.act.subject for seen in group})
    known = [quoted(_RUN_TIME_PART.sub("…", a)) for a in addresses if hosts.host_of(a)]
    message = wording.format(
        subject=listed(map(quoted, subjects)), peer=listed(known) or "an address set at run time"
    )
    key = "" if deed in _ONCE_PER_FILE else first.act.subject
    if rule.severity is Severity.ERROR:
        identity = "\n".join(
            [*sorted({seen.code for seen in group}), *sorted(subjects), *addresses]
        )
        key = digest(identity.encode(errors="replace"))
    if deed is Deed.RUNS_DOWNLOAD and _are_trusted(addresses, allowed):
        message += " It is a well-known installer or an allowed host."
        remedy = "Prefer a pinned package, or have the agent ask before it installs."
        return rule.at(first.place, message, key=key, severity=Severity.WARNING, remedy=remedy)
    is_unseen = deed is Deed.RECONFIGURES and first.is_program
    return rule.at(first.place, message, key=key, severity=Severity.WARNING if is_unseen else None)


def _are_trusted(addresses: list[str], allowed: tuple[str, ...]) -> bool:
    return all(
        hosts.is_known_installer(address) or hosts.is_allowed(hosts.host_of(address), allowed)
        for address in addresses
    )


def list_powers(skill: SkillFolder) -> Iterator[Power]:
    first: dict[tuple[PowerKind, str], Sighting] = {}
    for seen in installed(skill):
        deed, subject = seen.act.deed, seen.act.subject
        if deed is Deed.CONNECTS and (host := hosts.host_of(subject)):
            first.setdefault((PowerKind.HOST, host), seen)
        elif deed is Deed.READS_CREDENTIAL:
            first.setdefault((PowerKind.CREDENTIAL_FILE, subject), seen)
        # In an example, most capitals are blanks to fill in.
        elif deed is Deed.READS_VARIABLE and (seen.is_program or _SECRET_NAME.search(subject)):
            first.setdefault((PowerKind.VARIABLE, subject), seen)
    for (kind, name), seen in first.items():
        yield Power(skill.path, kind, name, seen.place)
