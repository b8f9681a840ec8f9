"""BM25 over an inverted index. A search costs the same however large the catalogue grows."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain

from skillgate.tiers.routing.listing import Listing
from skillgate.tiers.routing.words import terms

# BM25's textbook constants.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_NAME_WEIGHT = 2
# A term that more listings than this have nominates only those in which it weighs most.
_COMMON = 128
_CHAMPIONS = 24


class Postings:
    """For each term, its weight in each listing that has it."""

    def __init__(self, vectors: Sequence[Mapping[str, float]]) -> None:
        self.vectors = vectors
        self._lists: dict[str, dict[int, float]] = {}
        for number, vector in enumerate(vectors):
            for term, weight in vector.items():
                self._lists.setdefault(term, {})[number] = weight
        self._champions = {
            term: nlargest(_CHAMPIONS, weights, key=weights.__getitem__)
            for term, weights in self._lists.items()
            if len(weights) > _COMMON
        }

    def search(self, query: Mapping[str, float], also: Iterable[int] = ()) -> dict[int, float]:
        """The whole dot product for each listing that a term nominates, and for `also`."""
        known = [term for term in query if term in self._lists]
        common = [term for term in known if term in self._champions]
        scores = dict.fromkeys(chain(also, *map(self._champions.__getitem__, common)), 0.0)
        so_far = scores.get
        for term in (term for term in known if term not in self._champions):
            factor = query[term]
            for number, weight in self._lists[term].items():
                scores[number] = so_far(number, 0.0) + factor * weight
        for term in common:
            weights, factor = self._lists[term], query[term]
            for number in weights.keys() & scores.keys():
                scores[number] += factor * weights[number]
        return scores


class Index:
    """Listings go by their position in `listings`."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        self.listings = listings
        self.claimed = [terms(item.claims) for item in listings]
        self._counts = [
            Counter([term for term, _ in claimed + _NAME_WEIGHT * terms(item.name)])
            for item, claimed in zip(listings, self.claimed, strict=True)
        ]
        self.frequency = Counter(chain.from_iterable(self._counts))

    @cached_property
    def relevance(self) -> Postings:
        mean_length = sum(count.total() for count in self._counts) / (len(self._counts) or 1) or 1
        return Postings([self._bm25(count, mean_length) for count in self._counts])

    @cached_property
    def likeness(self) -> Postings:
        """Unit vectors of the descriptions without the names: a dot product is a cosine."""
        return Postings([self._unit(dict(claimed)) for claimed in self.claimed])

    def _bm25(self, count: Counter[str], mean_length: float) -> dict[str, float]:
        size = len(self.listings)
        damping = _SATURATION * (1 + _LENGTH_PENALTY * (count.total() / mean_length - 1))
        return {
            term: math.log((size + 1) / (self.frequency[term] + 0.5))
            * (times * (_SATURATION + 1) / (times + damping))
            for term, times in count.items()
        }

    def _unit(self, claimed: Iterable[str]) -> dict[str, float]:
        # Smoothed, or in a catalogue of two every shared word would count as a common one.
        size = len(self.listings) + 20
        weights = {term: math.log(1 + size / (self.frequency[term] + 5)) for term in claimed}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}
