"""Tier 2: do the right prompts reach a skill, without taking a neighbour's?"""

from skillgate.model.vocabulary import Tier
from skillgate.tiers.check import CatalogueCheck, Check
from skillgate.tiers.routing.eval_files import check_eval_files
from skillgate.tiers.routing.prompts import check_routing
from skillgate.tiers.routing.router import analyse_listings
from skillgate.tiers.routing.rules import RULES

CHECKS: tuple[Check, ...] = (
    CatalogueCheck("eval-files", Tier.ROUTING, check_eval_files),
    CatalogueCheck("routing", Tier.ROUTING, check_routing, prepare=analyse_listings),
)

__all__ = ["CHECKS", "RULES"]
