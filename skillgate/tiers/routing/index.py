"""BM25 over an inverted index. A search costs the same however large the catalogue grows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import chain
from operator import itemgetter

from skillgate.model.cached import cached_property
from skillgate.tiers.routing.listing import Listing
from skillgate.tiers.routing.words import terms

# BM25's textbook constants.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_NAME_WEIGHT = 2
# A term that more listings than this have nominates only those in which it weighs most.
_COMMON = 128
_CHAMPIONS = 24


_listed_terms = lru_cache(maxsize=20_000)(terms)  # The base has nearly all of the head's listings.


class Postings:
    """For each term, its weight in each listing that has it."""

    def __init__(self, vectors: Sequence[Mapping[str, float]]) -> None:
        self.vectors = vectors
        self._lists: dict[str, dict[int, float]] = defaultdict(dict)
        for number, vector in enumerate(vectors):
            for term, weight in vector.items():
                self._lists[term][number] = weight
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
        self.claimed = [_listed_terms(item.claims) for item in listings]
        self._terms = [
            list(map(itemgetter(0), claimed + _NAME_WEIGHT * _listed_terms(item.name)))
            for item, claimed in zip(listings, self.claimed, strict=True)
        ]
        self.frequency = Counter(chain.from_iterable(map(set, self._terms)))

    @cached_property
    def relevance(self) -> Postings:
        mean_length = sum(map(len, self._terms)) / (len(self._terms) or 1) or 1
        return Postings([self._bm25(Counter(each), mean_length) for each in self._terms])

    @cached_property
    def likeness(self) -> Postings:
        """Unit vectors of the descriptions without the names: a dot product is a cosine."""
        # Smoothed, or in a catalogue of two every shared word would count as a common one.
        size = len(self.listings) + 20
        rarity = {term: math.log(1 + size / (times + 5)) for term, times in self.frequency.items()}
        return Postings([_unit({term: rarity[term] for term, _ in each}) for each in self.claimed])

    def _bm25(self, count: Counter[str], mean_length: float) -> dict[str, float]:
        size = len(self.listings)
        damping = _SATURATION * (1 + _LENGTH_PENALTY * (count.total() / mean_length - 1))
        return {
            term: math.log((size + 1) / (self.frequency[term] + 0.5))
            * (times * (_SATURATION + 1) / (times + damping))
            for term, times in count.items()
        }


def _unit(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}
