"""Each skill's closest competitors, and those too close to be told apart."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest

from skillgate.model.evidence import Overlap
from skillgate.model.finding import Finding
from skillgate.model.run import Evidence
from skillgate.model.wording import listed, quoted
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.routing.listing import description_place
from skillgate.tiers.routing.misses import some_words
from skillgate.tiers.routing.regressions import History
from skillgate.tiers.routing.router import Router
from skillgate.tiers.routing.rules import DESCRIPTION_COLLISION

_CLOSEST = 3
_WORTH_SHOWING = 0.1


def check_overlaps(
    router: Router, selected: Sequence[SkillFolder], history: History | None
) -> Iterator[Evidence]:
    limit = router.catalogue.settings.routing.max_similarity
    changed = history.changed if history else set()
    # A pair is reported once: under a skill that the change edits, if that made them collide.
    reported: set[frozenset[str]] = set()
    pairs = []
    for skill in selected:
        overlaps = list(_closest(router, skill.path)) if skill.path in router.numbers else []
        yield from overlaps
        for overlap in overlaps:
            if overlap.similarity > limit and not _are_told_apart(router, skill.path, overlap):
                is_new = history is not None and not _collided(history, skill.path, overlap, limit)
                pairs.append((skill, overlap, is_new))
    groups: dict[tuple[SkillFolder, bool], list[Overlap]] = {}
    for skill, overlap, is_new in pairs:
        names = frozenset((skill.name, overlap.other_name))
        if names not in reported and (not is_new or skill.path in changed):
            reported.add(names)
            groups.setdefault((skill, is_new), []).append(overlap)
    yield from (_finding(skill, group, is_new) for (skill, is_new), group in groups.items())


def _closest(router: Router, path: str) -> Iterator[Overlap]:
    if len(router.names) < 2:
        return
    likeness, listing = router.index.likeness, router.listings[path]
    own = likeness.vectors[router.numbers[path]]
    order = [
        (-round(score, 3), router.names[number], number)
        for number, score in likeness.search(own).items()
        if score >= _WORTH_SHOWING and router.names[number] != listing.name
    ]
    words = dict(router.index.claimed[router.numbers[path]])
    for score, name, number in nsmallest(_CLOSEST, order):
        shared = sorted(
            filter(likeness.vectors[number].get, own), key=own.__getitem__, reverse=True
        )
        shown = tuple(map(words.__getitem__, shared[:8]))
        yield Overlap(path, router.folders[number][0], name, -score, shown)


def _are_told_apart(router: Router, path: str, overlap: Overlap) -> bool:
    """One of the two says when to use the other."""
    own, other = router.listings[path], router.listings[overlap.other]
    return own.refusals != other.refusals and (
        other.name in own.refusals or own.name in other.refusals
    )


def _collided(history: History, path: str, overlap: Overlap, limit: float) -> bool:
    earlier, pairs = history.earlier, history.base.pairs
    old_path = pairs.get(path, "")
    return old_path in earlier.numbers and any(
        old.other == pairs.get(overlap.other)
        and old.similarity > limit
        and not _are_told_apart(earlier, old_path, old)
        for old in _closest(earlier, old_path)
    )


def _finding(skill: SkillFolder, overlaps: Sequence[Overlap], is_new: bool) -> Finding:
    others = listed(f"{quoted(o.other_name)} ({o.similarity:.0%} alike)" for o in overlaps)
    message = (
        f"The description is nearly the same as that of {others}; they share "
        f"{some_words(overlaps[0].words)}."
    )
    key = "new" if is_new else ""
    return DESCRIPTION_COLLISION.at(description_place(skill), message, key=key, skill=skill.path)
