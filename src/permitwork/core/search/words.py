"""Cuts text into words, and words into their stems and parts."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

from snowballstemmer import stemmer

_WORD = re.compile(r"[^\W\d_]+|\d+")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 40
_FILLER_TEXT = """
a about all also am an and any are as at be been being but by can could did do does each for from get give got had has
have he her here his how i if in into is it its just me might must my of on one or our please s shall she should show so
some such tell than that the their them then there these they this those to us was we were what whether which while
will with would you your
"""
FILLER = frozenset(_FILLER_TEXT.split())


def words_of(text: str) -> list[str]:
    """In lower case and without accents. Letters and digits are words apart: `P-101a` has three."""
    plain = text.casefold()
    if not plain.isascii():
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", plain))
    return [word[:_LONGEST_WORD] for word in _WORD.findall(_POSSESSIVE.sub("", plain))]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    stemmed: str = stemmer("english").stemWord(word)  # A stemmer has state, so threads cannot share one.
    return stemmed


@lru_cache(maxsize=10_000)
def stems_of(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words_of(text) if word not in FILLER)


def split_joined(word: str, known: Container[str]) -> list[str]:
    """The known words that were run together in `word`: as few as cover as much of it as can be."""
    best: list[tuple[float, list[str]]] = [(0, [])]
    for end in range(1, len(word) + 1):
        cost, parts = best[-1][0] + 1, best[-1][1]  # Leaving a letter out costs about as much as one more part.
        for start in range(end - 1):
            if word[start:end] in known and best[start][0] + 1.1 < cost:
                cost, parts = best[start][0] + 1.1, [*best[start][1], word[start:end]]
        best.append((cost, parts))
    return best[-1][1]
