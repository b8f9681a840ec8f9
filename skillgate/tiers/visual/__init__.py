"""Tier 4: whether what a skill renders meets the request, to a critic who sees only pixels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillgate.model.run import Evidence
from skillgate.model.vocabulary import Tier
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.check import Scope, SkillCheck
from skillgate.tiers.visual.rules import RULES

if TYPE_CHECKING:
    from skillgate.tiers.session import Session

__all__ = ["CHECKS", "RULES", "run"]


def _check_cases(skill: SkillFolder) -> Iterator[Evidence]:
    if skill.eval_folders:
        from skillgate.tiers.visual.cases import check_cases

        yield from check_cases(skill)


CHECKS = (SkillCheck("visual-cases", Tier.STRUCTURE, _check_cases),)


def run(scope: Scope, session: Session) -> Iterator[Evidence]:
    # Free runs import this package for its rules and its check of the case files alone.
    from skillgate.tiers.visual.runner import run_cases

    return run_cases(scope, session)
