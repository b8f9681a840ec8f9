"""Text as the terms that the lexical ranker compares, in any script."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from skillgate.model.regex import regex
from skillgate.parsing.linear_search import outside_ascii

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: pairs of characters stand in for words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
)
# `\w` leaves out the vowel signs of the Indic scripts.
_WORD = regex(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#)?)")
_ASCII_WORD = regex(r"[A-Za-z0-9]+(?:\+\+|#)?")
# The dashes, quotation marks and arrows of English prose are no part of any word.
_PUNCTUATION = frozenset(map(chr, (*range(0x2010, 0x2028), *range(0x2190, 0x2200))))
_CONTRACTION = regex(
    r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b|\b\w{1,6}n['’]t\b|\b(?:e\.g|i\.e)\b",
    re.IGNORECASE,
    needs="'|’|e.g|i.e",
)
_HUMP = regex(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACCENT = regex("[\u0300-\u036f]")
_LANGUAGES = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}
_FUNCTION_WORDS = """
    a about after again all also am an and any anything are as at be because been before being both
    but by can could did do does doing each either else etc eg ie for from had has have having he
    her here him his how i if in into is it its just let like may me might more most much must my
    no nor not now of on once only onto or other our out over own per please shall she should so
    some something such than that the their them then there these they this those though through to
    too under until up upon us very via was we were what when whenever where whether which while who
    whom whose will with within would yes you your
"""
# Every description and many prompts have these, whatever they are about.
_FRAMING_WORDS = "ask asked asking asks help helps need needs skill use used uses using want wants"
_STOP_WORDS = frozenset((_FUNCTION_WORDS + _FRAMING_WORDS).split())


def terms(text: str) -> list[tuple[str, str]]:
    """Each meaningful term in order, with the word that it came from."""
    text = _CONTRACTION.sub(" ", unicodedata.normalize("NFKC", text))
    if _PUNCTUATION.issuperset(outside_ascii(text)):
        return list(chain.from_iterable(map(_terms_of, _ASCII_WORD.findall(text))))
    found: list[tuple[str, str]] = []
    for run, word in _WORD.findall(text):
        if word:
            found += _terms_of(word)
        else:
            pairs = (run[index : index + 2] for index in range(max(len(run) - 1, 1)))
            found += ((pair, pair) for pair in pairs)
    return found


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[tuple[str, str], ...]:
    """`DataFrame` counts as itself, and as `data` and `frame`."""
    word = word[:60]
    lower = word.lower()
    if word[1:] == lower[1:]:
        return ((_stem(lower), lower),) if _is_meaningful(lower) else ()
    spellings = dict.fromkeys(map(str.lower, (word, *_HUMP.split(word))))
    return tuple((_stem(part), lower) for part in spellings if _is_meaningful(part))


def _is_meaningful(word: str) -> bool:
    return word not in _STOP_WORDS and not (len(word) == 1 and word.isdigit())


def _stem(word: str) -> str:
    script = "" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    if script == "LATIN" or (script and word[0].isascii()):
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    stem: str = _stemmer(_LANGUAGES.get(script, "english")).stemWord(word)
    # British and American spellings meet: `summarise` and `summarize`, `analyse` and `analyze`.
    if len(stem) > 5 and stem.endswith("is") and re.search("is(?:e[sdr]?|ing|ations?)$", word):
        return _stem(word.replace(stem, stem[:-1] + "z"))
    return stem[:-1] + "z" if stem.endswith("lys") else stem


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language, maxCacheSize=0)
