"""A word index in memory that forgives typos, word forms, run-together words and synonyms."""

import heapq
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from permitwork.core.search.thesaurus import Phrase, Thesaurus
from permitwork.core.search.words import FILLER, split_joined, stem, words_of

MOST_WORDS = 24  # Of a query. The rest are ignored.

_REPAIRED = 0.8
_APART = 0.75  # A word of a set phrase, found without the rest of it.
_SCALE = 100  # Weights are kept as bytes.


class _Reading(NamedTuple):
    """What some words of a query may mean."""

    positions: range
    stems: Phrase
    strength: float


@dataclass(slots=True)
class Term:
    """One word of a query."""

    word: str
    weight: float  # Higher for a word that few documents match.
    matches: dict[int, float]  # How well each document matches it, up to 1.


@dataclass(slots=True)
class Query:
    terms: list[Term]  # Their weights add up to 1.
    stems: dict[str, float]  # Every stem that may be meant, and how surely.
    unknown: list[str]  # Words that neither the documents nor the thesaurus hold in any spelling.

    def scores(self) -> dict[int, float]:
        totals: defaultdict[int, float] = defaultdict(float)
        for term in self.terms:
            for document, match in term.matches.items():
                totals[document] += term.weight * match
        return totals

    def share_of(self, stems: Phrase) -> float:
        """How much of a label the query says."""
        return sum(self.stems.get(one, 0) for one in stems) / len(stems) if stems else 0


class WordIndex:
    """Documents are numbered from 0 as they are added. One thread at a time may use it."""

    def __init__(self, thesaurus: Thesaurus | None = None) -> None:
        self._thesaurus = thesaurus or Thesaurus()
        self._postings: dict[str, tuple[array[int], bytearray]] = {}
        self._spellings: Counter[str] = Counter(dict.fromkeys(self._thesaurus.words, 3))
        self._size = 0

    def add(self, texts: Iterable[tuple[str, float]]) -> int:
        """Each text comes with a weight of at most 1: how much a match in it says about the document."""
        lightest_first = sorted(texts, key=lambda weighted: weighted[1])
        words = [(word, weight) for text, weight in lightest_first for word in words_of(text) if word not in FILLER]
        self._spellings.update(word for word, _ in words)
        for stemmed, weight in {stem(word): weight for word, weight in words}.items():
            if stemmed not in self._postings:
                self._postings[stemmed] = array("I"), bytearray()
            documents, document_weights = self._postings[stemmed]
            documents.append(self._size)
            document_weights.append(round(weight * _SCALE))
        self._size += 1
        return self._size - 1

    def saved(self) -> dict[str, Any]:
        """As JSON. Restoring that is many times quicker than adding the documents again."""
        postings = {one: (documents.tolist(), weights.hex()) for one, (documents, weights) in self._postings.items()}
        return {"postings": postings, "spellings": dict(self._spellings), "size": self._size}

    def restore(self, saved: dict[str, Any]) -> None:
        self._postings = {
            one: (array("I", documents), bytearray.fromhex(weights))
            for one, (documents, weights) in saved["postings"].items()
        }
        self._spellings, self._size = Counter(saved["spellings"]), saved["size"]

    def search(self, text: str, limit: int = 10) -> list[tuple[int, float]]:
        """The best documents, each with the share of the query that it matches."""
        return heapq.nlargest(limit, self.query(text).scores().items(), key=lambda hit: (hit[1], -hit[0]))

    def query(self, text: str) -> Query:
        """For a caller that ranks by more than words."""
        words = words_of(text[: MOST_WORDS * 50])[:MOST_WORDS]
        phrases = list(self._thesaurus_readings(words))
        span = {at: len(one.positions) for one in sorted(phrases, key=lambda one: len(one.positions)) for at in one[0]}
        matches: defaultdict[int, dict[int, float]] = defaultdict(dict)
        stems: dict[str, float] = {}
        for reading in (*phrases, *self._literal_readings(words)):
            is_apart = len(reading.positions) < span.get(reading.positions[0], 0)
            strength = reading.strength * (_APART if is_apart else 1)
            found = self._holding(reading.stems)
            stems.update({one: max(strength, stems.get(one, 0)) for one in reading.stems})
            counted = [at for at in reading.positions if words[at] not in FILLER] or reading.positions[:1]
            for best in (matches[at] for at in counted if found):
                for document, weight in found.items():
                    if weight * strength > best.get(document, 0):
                        best[document] = weight * strength
        rarity = {at: self._rarity(found) / math.sqrt(span.get(at, 1)) for at, found in matches.items()}
        total = sum(rarity.values())
        terms = [Term(words[at], rarity[at] / total, matches[at]) for at in sorted(matches)]
        return Query(terms, stems, [word for word in words if not self._knows(word) and not self._repairs(word)])

    def _rarity(self, matches: dict[int, float]) -> float:
        return math.sqrt(math.log(2 + self._size / (3 + sum(matches.values()))))

    def _knows(self, word: str) -> bool:
        return word in FILLER or word in self._spellings or stem(word) in self._postings

    def _holding(self, stems: Phrase) -> dict[int, float]:
        """The documents that hold every stem, each with the mean weight."""
        found: dict[int, float] = {}
        for position, one in enumerate(stems):
            postings = zip(*self._postings.get(one, ((), ())), strict=True)
            if position == 0:
                found = dict(postings)
            else:
                found = {document: found[document] + weight for document, weight in postings if document in found}
        return {document: weight / _SCALE / len(stems) for document, weight in found.items()}

    def _literal_readings(self, words: list[str]) -> Iterator[_Reading]:
        for at, word in enumerate(words):
            if at and stem(joined := words[at - 1] + word) in self._postings:
                yield _Reading(range(at - 1, at + 1), (stem(joined),), 0.95)
            if word in FILLER:
                continue
            here = range(at, at + 1)
            yield _Reading(here, (stem(word),), 1)
            for repaired in self._repairs(word):
                yield _Reading(here, (stem(repaired),), _REPAIRED)
            if not self._knows(word):
                parts = split_joined(word, self._spellings)
                if "".join(parts) == word and min(map(len, parts)) > 2:
                    yield _Reading(here, tuple(map(stem, parts)), _REPAIRED)

    def _thesaurus_readings(self, words: list[str]) -> Iterator[_Reading]:
        spelt = [word if self._knows(word) else next(iter(self._repairs(word)), word) for word in words]
        stems = tuple(map(stem, spelt))
        for start in range(len(words)):
            for end in range(start + 1, min(start + self._thesaurus.longest, len(words)) + 1):
                sureness = 1 if spelt[start:end] == words[start:end] else 0.9
                if meanings := self._thesaurus.meanings(stems[start:end]):
                    itself = tuple(stems[at] for at in range(start, end) if spelt[at] not in FILLER)
                    for meant, strength in (meanings | ({itself: 1} if len(itself) > 1 else {})).items():
                        yield _Reading(range(start, end), meant, strength * sureness)

    def _repairs(self, word: str) -> list[str]:
        """The likeliest words for a misspelt or unfinished one. Documents have typos too, so a rare word may be one."""
        uses = self._spellings[word]
        if len(word) < 4 or word.isdecimal() or uses > 2:
            return []
        edits = 1 if len(word) < 8 or self._knows(word) else 2
        near = process.extract(word, self._spellings.keys(), scorer=OSA.distance, score_cutoff=edits, limit=30)
        distances = {other: distance for other, distance, _ in near if other[0] == word[0] or len(word) > 5}
        if not self._knows(word):
            distances = {other: 2 for other in self._spellings if other.startswith(word)} | distances
        likely = [other for other in distances if self._spellings[other] > 5 * uses]
        return sorted(likely, key=lambda other: (distances[other], -self._spellings[other], other))[:2]
