"""Rank a catalogue's skills for a prompt, and say on which words."""

from __future__ import annotations

import math
from heapq import nsmallest
from typing import TYPE_CHECKING

from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.repo.catalogue import Catalogue
from skillgate.tiers.routing.listing import read_listings
from skillgate.tiers.routing.words import terms

if TYPE_CHECKING:
    from skillgate.tiers.routing.embedding import Encoder
    from skillgate.tiers.routing.index import Index

_NEAREST_MEANINGS = 32
# The best lexical match is worth this much cosine, less when it rests on very little.
_LEXICAL_SHARE = 0.35
_WEAK_MATCH = 2.0


def encoder_of(catalogue: Catalogue) -> Encoder | None:
    routing = catalogue.settings.routing
    if routing.ranker != "semantic":
        return None
    from skillgate.tiers.routing.embedding import Encoder

    return Encoder(routing.model, catalogue.tree)


def analyse_listings(catalogue: Catalogue) -> Index:
    """Clauses and terms are cached by their text, which the base shares with the head."""
    return Router(catalogue, None).index


class Router:
    def __init__(self, catalogue: Catalogue, encoder: Encoder | None) -> None:
        self.catalogue = catalogue
        self.listings = read_listings(catalogue)
        distinct = {item: n for n, item in enumerate(dict.fromkeys(self.listings.values()))}
        self._distinct = list(distinct)
        self.numbers = {path: distinct[listing] for path, listing in self.listings.items()}
        """Each listed skill's position in the index."""
        self.folders: list[list[str]] = [[] for _ in distinct]
        for path, number in self.numbers.items():
            self.folders[number].append(path)
        self.names = [listing.name for listing in distinct]
        self.meanings = None
        if encoder and distinct:
            from skillgate.tiers.routing.embedding import Meanings

            self.meanings = Meanings(encoder, self._distinct)

    @cached_property
    def index(self) -> Index:
        from skillgate.tiers.routing.index import Index

        return Index(self._distinct)

    def route(self, prompt: str, skill: str | None = None) -> Route:
        """`skill` is a folder whose score is wanted however far down it ranks."""
        words: dict[str, str] = {}
        for term, word in terms(prompt):
            words.setdefault(term, word)
        query = dict.fromkeys(words, 1.0)
        also = [self.numbers[skill]] if skill in self.numbers else []
        scores = self.index.relevance.search(query, also)
        if self.meanings:
            cosines = self.meanings.cosines(prompt, _NEAREST_MEANINGS, list(scores))
            scale = _LEXICAL_SHARE / (max(scores.values(), default=0) + _WEAK_MATCH)
            scores = {
                number: cosine + scale * scores.get(number, 0) for number, cosine in cosines.items()
            }
        rounded = {number: round(score, 6) for number, score in scores.items() if score > 0}
        return Route(self, words, rounded)


@frozen
class Route:
    """One prompt's scores. Skills are named by their folders."""

    router: Router
    words: dict[str, str]
    """The prompt's terms, each with the word that it came from."""
    scores: dict[int, float]

    def score(self, skill: str | None) -> float:
        return self.scores.get(self.router.numbers.get(skill or "", -1), 0)

    def strength(self, skill: str) -> float:
        """The score, made comparable between long prompts and short ones."""
        length = 1 if self.router.meanings else math.sqrt(len(self.words) or 1)
        return self.score(skill) / length

    def rank(self, skill: str) -> int | None:
        """A tie is no win. Skills of one name are versions of one skill, and do not compete."""
        own, names = self.score(skill), self.router.names
        if not own:
            return None
        level = {names[number] for number, score in self.scores.items() if score >= own}
        return len(level)

    def best(self, count: int, but: str = "") -> list[str]:
        """The first skills, leaving out those of the name `but`."""
        names, folders = self.router.names, self.router.folders
        order = ((-score, names[n], n) for n, score in self.scores.items() if names[n] != but)
        return [folders[number][0] for _, _, number in nsmallest(count, order)]

    def weights(self, skill: str | None) -> dict[str, float]:
        """What each of the prompt's words gives to a skill, the most first."""
        number = self.router.numbers.get(skill or "")
        vector = {} if number is None else self.router.index.relevance.vectors[number]
        found: dict[str, float] = {}
        for term, word in self.words.items():
            if term in vector:
                found[word] = found.get(word, 0) + vector[term]
        return dict(sorted(found.items(), key=lambda pair: -pair[1]))

    def lacking(self, skill: str) -> list[str]:
        """The prompt's words that the skill's listing does not have, the rarest first."""
        matched, frequency = self.weights(skill), self.router.index.frequency
        absent = [term for term, word in self.words.items() if word not in matched]
        # A word that no skill has is more often a detail of the prompt than a subject.
        absent.sort(key=lambda term: frequency[term] or math.inf)
        return list(dict.fromkeys(self.words[term] for term in absent))

    def is_refused_by(self, skill: str) -> bool:
        """Whether the skill's "do not use for" clauses fit the prompt as well as its claims."""
        refused = {term for term, _ in terms(self.router.listings[skill].refusals)}
        matched = self.weights(skill)
        hits = [self.words[term] for term in refused & self.words.keys()]
        return len(hits) >= len(matched) and any(word not in matched for word in hits)
