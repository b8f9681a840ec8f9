"""What a harness shows the model of each skill. Nothing else can route a prompt."""

from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Place
from skillgate.model.frozen import frozen
from skillgate.model.vocabulary import Target
from skillgate.parsing.nodes import Node
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.routing.clauses import split_claims

_CLAUDE_CODE_LIMIT = 1536
_SPECIFICATION_LIMIT = 1024


@frozen
class Listing:
    """Copies of a skill have equal listings, and are ranked as one."""

    name: str
    claims: str
    refusals: str


def read_listings(catalogue: Catalogue) -> dict[str, Listing]:
    """By folder, every skill that a model can choose."""
    names = frozenset(skill.name.lower() for skill in catalogue.skills.values())
    listings = {}
    for path, skill in catalogue.skills.items():
        try:
            if skill.description and not manual_switch(skill):
                claims, refusals = split_claims(_shown_text(skill), names, skill.name.lower())
                listings[path] = Listing(skill.name, claims, refusals)
        except CannotFinishError:
            continue  # No harness lists it either, and its own checks say why.
    return listings


def manual_switch(skill: SkillFolder) -> Place | None:
    """Where the skill says that only a person may start it."""
    switch = skill.frontmatter.fields.get("disable-model-invocation")
    if switch and skill.document and str(switch.value).lower() in ("true", "yes", "on", "1"):
        return skill.document.place(*switch.label_span)
    manifest = skill.bundled("agents/openai.yaml")
    if manifest and isinstance(manifest.data, Node):
        switch = manifest.data.get("policy", "allow_implicit_invocation")
        if switch and switch.value is False:
            return manifest.place(*switch.label_span)
    return None


def description_place(skill: SkillFolder) -> Place:
    node = skill.frontmatter.fields.get("description")
    return skill.document.place(*node.label_span) if node and skill.document else Place(skill.entry)


def _shown_text(skill: SkillFolder) -> str:
    text = " ".join(skill.description.split())
    extra = skill.frontmatter.fields.get("when_to_use")
    if extra is None and len(text) <= _SPECIFICATION_LIMIT:
        return text
    if skill.targets and Target.CLAUDE_CODE not in skill.targets:
        return text[:_SPECIFICATION_LIMIT]
    more = " ".join(item.string or "" for item in extra.items or [extra]) if extra else ""
    joint = " " if text.endswith((".", "!", "?", "。")) or not more else ". "
    return " ".join(f"{text}{joint}{more}".split())[:_CLAUDE_CODE_LIMIT]
