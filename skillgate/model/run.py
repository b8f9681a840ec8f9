"""The one immutable record that every report is made from."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from skillgate.model.cached import cached_property
from skillgate.model.evidence import Measurement, Unfinished
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import Gate, Profile, Severity, Status, Target, Tier, Verdict

Evidence = Finding | Measurement
M = TypeVar("M", bound=Measurement)


@frozen
class Skill:
    name: str
    path: str
    """Its folder from the repository's root; "." for a skill at the root."""
    entry: str
    """The path of its `SKILL.md`."""
    base_path: str | None = None
    """Its folder at the base. None without a base, or when the change adds the skill."""


@frozen
class Baseline:
    """What the base says about the same skills, filed under their folders at the head."""

    commit: str
    findings: tuple[Finding, ...]
    """Every finding at the base that was not suppressed."""
    fixed: tuple[Finding, ...]
    """Those of them that the change removes."""
    measurements: tuple[Measurement, ...]
    removed: tuple[Skill, ...]


@frozen
class Facts:
    """Everything that was observed, before anything is decided."""

    tiers: tuple[Tier, ...]
    profile: Profile
    targets: tuple[Target, ...]
    min_score: int
    skills: tuple[Skill, ...]
    catalogue_size: int
    """How many skills the repository holds, checked or not."""
    findings: tuple[Finding, ...]
    """New before old, then the worst first. Suppressed ones are in `suppressed` instead."""
    suppressed: tuple[Finding, ...]
    measurements: tuple[Measurement, ...]
    base: Baseline | None = None
    rules_off: tuple[tuple[str, Tier], ...] = ()
    """The rules of these tiers that the configuration switches off, each with its tier."""
    shard: Shard | None = None
    """Set when these are only one shard's skills."""

    def measured(self, kind: type[M], skill: str | None = None) -> tuple[M, ...]:
        """The measurements of one kind, for one skill's folder or for all."""
        pool = self.measurements if skill is None else self._measurements_by_skill.get(skill, ())
        return tuple(item for item in pool if isinstance(item, kind))

    def measured_before(self, kind: type[M], skill: str) -> tuple[M, ...]:
        pool = self._base_measurements_by_skill.get(skill, ())
        return tuple(item for item in pool if isinstance(item, kind))

    def findings_of(self, skill: str | None) -> tuple[Finding, ...]:
        """One skill's findings, or with None those about the repository."""
        return self._findings_by_skill.get(skill, ())

    def count(self, severity: Severity, *, new: bool = True) -> int:
        return sum(item.severity is severity and item.new is new for item in self.findings)

    @cached_property
    def unfinished(self) -> tuple[Unfinished, ...]:
        return self.measured(Unfinished)

    @cached_property
    def unfinished_by_skill(self) -> dict[str | None, tuple[Unfinished, ...]]:
        return by_skill(self.unfinished)

    @cached_property
    def _findings_by_skill(self) -> dict[str | None, tuple[Finding, ...]]:
        return by_skill(self.findings)

    @cached_property
    def _measurements_by_skill(self) -> dict[str | None, tuple[Measurement, ...]]:
        return by_skill(self.measurements)

    @cached_property
    def _base_measurements_by_skill(self) -> dict[str | None, tuple[Measurement, ...]]:
        return by_skill(self.base.measurements if self.base else ())


E = TypeVar("E", bound=Evidence)


def in_skill_order(items: Iterable[E]) -> tuple[E, ...]:
    """One order, whichever worker or shard each item came from."""
    return tuple(sorted(items, key=lambda item: item.skill or ""))


def by_skill(items: tuple[E, ...]) -> dict[str | None, tuple[E, ...]]:
    groups: dict[str | None, list[E]] = {}
    for item in items:
        groups.setdefault(item.skill, []).append(item)
    return {skill: tuple(group) for skill, group in groups.items()}


@frozen
class Outcome:
    """How a gate, or one tier of one skill, came out. `reason` is never empty unless it passed."""

    status: Status
    reason: str = ""


@frozen
class SkillResult:
    skill: Skill
    verdict: Verdict
    score: int
    score_before: int | None
    tiers: Mapping[Tier, Outcome]


@frozen
class Run:
    facts: Facts
    verdict: Verdict
    gates: Mapping[Gate, Outcome]
    skills: tuple[SkillResult, ...]

    @property
    def score(self) -> int | None:
        """The lowest skill's score; None when no skill was checked."""
        return min((result.score for result in self.skills), default=None)
