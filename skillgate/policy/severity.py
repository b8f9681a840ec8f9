"""How much a finding weighs under the profile and the `rules` setting."""

from skillgate.config.settings import Settings
from skillgate.model.finding import Finding
from skillgate.model.frozen import replace
from skillgate.model.rule import Rule


def with_severity(finding: Finding, rule: Rule, settings: Settings) -> Finding | None:
    """None when the rule is off."""
    if rule.id in settings.rules:
        severity = settings.rules[rule.id]
        return None if severity is None else replace(finding, severity=severity)
    if settings.strict and rule.strict and rule.strict.rank < finding.severity.rank:
        return replace(finding, severity=rule.strict)
    return finding
