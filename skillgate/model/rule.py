"""A rule's page: what `explain` prints, the reference lists and the tests run."""

from collections.abc import Mapping

from skillgate.model.edit import Repair
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import KW_ONLY, field, frozen
from skillgate.model.vocabulary import Gate, Severity, Target, Tier

EXAMPLE_FOLDER = "skills/release-notes"


@frozen
class Example:
    """A small repository, given as its differences from one with a single faultless skill."""

    name: str = "release-notes"
    description: str = (
        "Drafts release notes from merged commits. Use when the user asks for a changelog "
        "or release notes. Do not use for commit messages."
    )
    front: str = ""
    """More frontmatter lines."""
    body: str = ""
    """More lines of the body."""
    files: Mapping[str, str | bytes | None] = field(default_factory=dict)
    """Paths inside the skill, or from the root after a leading slash. None removes a file."""
    symlinks: Mapping[str, str] = field(default_factory=dict)
    executable: tuple[str, ...] = ()
    config: str = ""
    """The text of `.skillgate.yml`."""
    before: "Example | None" = None
    """The base commit, for a rule about a change."""

    def skill_text(self) -> str:
        return (
            f"---\nname: {self.name}\ndescription: {self.description}\n{self.front}---\n"
            f"# Release notes\n\nGroup the commits by theme and write a line for each.\n\n"
            f"{self.body}"
        )

    def contents(self) -> dict[str, str | bytes]:
        """Every regular file, by its path from the root."""
        files = {
            "SKILL.md": self.skill_text(),
            "/.skillgate.yml": self.config or None,
            **self.files,
        }
        return {self.locate(name): text for name, text in files.items() if text is not None}

    @staticmethod
    def locate(name: str) -> str:
        return name[1:] if name.startswith("/") else f"{EXAMPLE_FOLDER}/{name}"


@frozen
class Rule:
    _: KW_ONLY
    id: str
    tier: Tier
    gate: Gate
    severity: Severity
    strict: Severity | None = None
    """The least severity under the `strict` profile."""
    summary: str
    why: str
    remedy: str
    source: str = ""
    """The address of the published rule that it rests on. Empty for our own judgement."""
    bad: Example
    good: Example
    repairable: bool = False
    adjustable: bool = True
    """False for a rule that guards the gate itself: it cannot be suppressed or turned down."""

    def at(
        self,
        place: Place,
        message: str,
        *,
        remedy: str = "",
        severity: Severity | None = None,
        key: str | None = None,
        skill: str | None = None,
        detail: str = "",
        targets: tuple[Target, ...] = (),
        source: str = "",
        repair: Repair | None = None,
    ) -> Finding:
        """A finding of this rule.

        Against a base it is old if the same file had one with the same `key`. The default, the
        message with the line's text, makes any edit to that line a new finding; pass a narrower
        key (a link's target, or "" for once per file) when such an edit is not the cause.
        """
        return Finding(
            rule=self.id,
            tier=self.tier,
            gate=self.gate,
            severity=severity or self.severity,
            place=place,
            message=message,
            remedy=remedy or self.remedy,
            key=f"{message}\n{place.text.strip()}" if key is None else key,
            skill=skill,
            detail=detail,
            targets=targets,
            source=source or self.source,
            repair=repair,
        )
