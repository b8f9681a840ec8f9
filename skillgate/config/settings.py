"""Everything that `.skillgate.yml` can say."""

from collections.abc import Mapping
from typing import Any

from skillgate.config.option import TEXT, TEXTS, Looser, option
from skillgate.config.sections.behaviour import BehaviourSettings
from skillgate.config.sections.models import ModelsSettings
from skillgate.config.sections.routing import RoutingSettings
from skillgate.config.sections.scripts import ScriptsSettings
from skillgate.config.sections.security import SecuritySettings
from skillgate.config.sections.structure import StructureSettings
from skillgate.config.sections.visual import VisualSettings
from skillgate.model.frozen import field, frozen
from skillgate.model.vocabulary import Profile, Severity, Target

CONFIG_FILES = (".skillgate.yml", ".skillgate.yaml")
CONFIG_VERSION = 1
OFF = "off"


@frozen
class Allowance:
    """A suppression for files that cannot hold a comment, or for many at once."""

    rule: str
    path: str
    reason: str


def _allowances(entries: list[dict[str, str]]) -> tuple[Allowance, ...]:
    return tuple(Allowance(**entry) for entry in entries)


def _rule_levels(levels: dict[str, Any]) -> Mapping[str, Severity | None]:
    return {rule: None if level == OFF else Severity(level) for rule, level in levels.items()}


@frozen
class Settings:
    version: int = option(
        CONFIG_VERSION, "The version of this file's format.", {"const": CONFIG_VERSION}
    )
    profile: Profile = option(
        Profile.DEFAULT,
        "`default` blocks only what is broken or dangerous; `strict` adds a house style.",
        {"enum": [profile.value for profile in Profile]},
        convert=Profile,
    )
    targets: tuple[Target, ...] | None = option(
        None,
        "The harnesses whose rules apply. Inferred from manifests and folders when absent.",
        {"type": "array", "items": {"enum": [target.value for target in Target]}},
        convert=lambda names: tuple(dict.fromkeys(Target(name) for name in names)),
    )
    exclude: tuple[str, ...] = option(
        (), "Skills and files to leave out, as `.gitignore` patterns.", TEXTS, looser=Looser.ADDED
    )
    rules: Mapping[str, Severity | None] = option(
        {},
        "A severity for each named rule: `error`, `warning`, `note` or `off`.",
        {
            "type": "object",
            "additionalProperties": {"enum": [*(level.value for level in Severity), OFF]},
        },
        convert=_rule_levels,
    )
    suppress: tuple[Allowance, ...] = option(
        (),
        "Findings that do not count: each entry has a `rule`, a `path` pattern and a `reason`.",
        {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"rule": TEXT, "path": TEXT, "reason": TEXT},
                "required": ["rule", "path", "reason"],
                "additionalProperties": False,
            },
        },
        convert=_allowances,
    )
    min_score: int = option(
        0,
        "The `quality` gate fails a skill that scores less.",
        {"type": "integer", "minimum": 0, "maximum": 100},
        looser=Looser.LOWER,
        strict=95,
    )
    structure: StructureSettings = field(default_factory=StructureSettings)
    security: SecuritySettings = field(default_factory=SecuritySettings)
    routing: RoutingSettings = field(default_factory=RoutingSettings)
    scripts: ScriptsSettings = field(default_factory=ScriptsSettings)
    behaviour: BehaviourSettings = field(default_factory=BehaviourSettings)
    models: ModelsSettings = field(default_factory=ModelsSettings)
    visual: VisualSettings = field(default_factory=VisualSettings)

    @property
    def strict(self) -> bool:
        return self.profile is Profile.STRICT
