"""What a tier hands to the engine."""

from collections.abc import Callable, Iterable, Mapping

from skillgate.config.loader import Config
from skillgate.model.frozen import field, frozen
from skillgate.model.run import Evidence
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import Tier
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.change import Change
from skillgate.repo.skill_folder import SkillFolder


@frozen
class Base:
    """The other side of a change. Both catalogues are read with the base's settings."""

    catalogue: Catalogue
    change: Change
    pairs: Mapping[str, str]
    """For each skill's folder at the head, its folder at the base. An added skill is absent."""
    config: Config
    head_config: Config
    """What the change proposes. It is validated, and judges nothing."""

    def counterpart(self, skill: SkillFolder) -> SkillFolder | None:
        path = self.pairs.get(skill.path)
        return None if path is None else self.catalogue.skills[path]


@frozen
class Scope:
    """What one pass of the checks looks at."""

    catalogue: Catalogue
    selected: tuple[SkillFolder, ...]
    """The skills that were asked for and, against a base, are affected."""
    base: Base | None = None
    """None without a base, and in the pass over the base itself."""
    unconfined: bool = False
    """The user, on their own machine, lets tests run without confinement."""
    shard: Shard | None = None
    shard_of: Mapping[str, int] = field(default_factory=dict)
    """Each selected skill's shard. A catalogue check still sees all of them as selected."""

    @property
    def own(self) -> tuple[SkillFolder, ...]:
        """The selected skills that fall to this shard."""
        return tuple(skill for skill in self.selected if self.owns(skill.path))

    def owns(self, skill: str | None) -> bool:
        """What concerns no selected skill falls to the first shard."""
        return self.shard is None or self.shard_of.get(skill or "", 1) == self.shard.index


@frozen
class SkillCheck:
    """Runs once per selected skill. Its findings are filed under that skill."""

    id: str
    tier: Tier
    run: Callable[[SkillFolder], Iterable[Evidence]]
    needs: tuple[str, ...] = ()
    """Checks of the same skill that must have finished first, or this one does not start."""


@frozen
class CodeCheck:
    """A skill's check that starts its code, and so keeps time limits of its own.

    It is repeated on the base only for a skill in which it found fault at the head.
    """

    id: str
    tier: Tier
    run: Callable[[SkillFolder, Scope], Iterable[Evidence]]
    needs: tuple[str, ...] = ()


@frozen
class CatalogueCheck:
    """Runs once, even when no skill is selected. It names the skill of each finding itself."""

    id: str
    tier: Tier
    run: Callable[[Scope], Iterable[Evidence]]
    needs: tuple[str, ...] = ()
    """Other catalogue checks."""
    prepare: Callable[[Catalogue], object] | None = None
    """Fills caches once for the head and the base. It runs with no time limit: keep it bounded."""


Check = SkillCheck | CodeCheck | CatalogueCheck
