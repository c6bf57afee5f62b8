"""Ranks a catalogue's entries. Each word of a phrase may describe the attribute or the object that has it."""

import heapq
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from permitwork.core.records.values import Kind
from permitwork.core.search.index import Query
from permitwork.core.search.words import stems_of
from permitwork.systems.maximo.metadata.outlines import Attribute, Outline
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue, Entry
from permitwork.systems.maximo.metadata.search.lexicon import lexicon

_SHORTLIST = 400
_BY_TIER = {1: 1.0, 2: 0.94, 3: 0.86, 4: 0.78}
_THROUGH_PARENT = 0.6  # "Work order" also says something of a work order's children.
_LABEL = 0.3  # For an entry whose whole label is said.
_NAMED_OBJECT = 0.2  # For an attribute whose object's whole name is said.
_MEANING = 0.6  # For the entry that is nearest by embedding.
_REPEATED_OBJECT = 0.95
_REPEATED_ATTRIBUTE = 0.92
_WORTH_SHOWING = 0.55  # Of the best score.
_YES_OR_NO = re.compile(r"\s*(?:is|are|does|has|can|was|whether)\b", re.I)


class Hit(NamedTuple):
    home: Outline
    attribute: Attribute | None
    score: float
    coverage: float  # The share of the phrase that it accounts for.


class Ranking:
    def __init__(self, catalogue: Catalogue, phrase: str, cosines: Mapping[int, float]) -> None:
        self.query: Query = catalogue.index.query(phrase)
        self._catalogue = catalogue
        self._wants_flag = bool(_YES_OR_NO.match(phrase))
        self._contexts: dict[str, list[float]] = {}
        low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
        self._nearness = {number: (cosine - low) / (high - low or 1) for number, cosine in cosines.items()}

    def best(self, limit: int) -> list[Hit]:
        matched = {number for term in self.query.terms for number in term.matches} | self._nearness.keys()
        shortlist = heapq.nlargest(_SHORTLIST, sorted(matched), key=self._rough_score)
        hits = [
            Hit(home, self._catalogue.entries[number].attribute, self._score(number), self._coverage(number))
            for number in shortlist
            if (home := self._catalogue.home_of(number))
        ]
        return _varied(hits, limit)

    def _context(self, object_name: str) -> list[float]:
        """How well each term describes the object."""
        if object_name not in self._contexts:
            numbers, homes = self._catalogue.of_object, self._catalogue.homes.get(object_name, [])
            own = numbers.get(object_name, -1)
            parents = {numbers.get(home.objects[0], -1) for home in homes[:2]} | {own}
            self._contexts[object_name] = [
                max(term.matches.get(one, 0) * (1 if one == own else _THROUGH_PARENT) for one in parents)
                for term in self.query.terms
            ]
        return self._contexts[object_name]

    def _coverage(self, number: int) -> float:
        context = self._context(self._catalogue.entries[number].object)
        return sum(
            term.weight * max(term.matches.get(number, 0), of_object)
            for term, of_object in zip(self.query.terms, context, strict=True)
        )

    def _rough_score(self, number: int) -> float:
        tier, _ = lexicon().object_rank(self._catalogue.entries[number].object)
        return (self._coverage(number) + _MEANING * self._nearness.get(number, 0)) * _BY_TIER[tier]

    def _score(self, number: int) -> float:
        entry = self._catalogue.entries[number]
        tier, _ = lexicon().object_rank(entry.object)
        score = self._coverage(number) + _LABEL * self._said(entry) + _MEANING * self._nearness.get(number, 0)
        if entry.attribute and entry.object in self._catalogue.of_object:
            score += _NAMED_OBJECT * self._said(self._catalogue.entries[self._catalogue.of_object[entry.object]])
            score *= self._fitness(number, entry.object, entry.attribute)
        elif entry.structure:
            score *= 1 if self.query.share_of(stems_of(entry.structure)) == 1 else 0.8
            score += self.query.share_of(stems_of(entry.structure)) == 1
        else:
            score += _NAMED_OBJECT * self._said(entry)
        return score * _BY_TIER[tier]

    def _said(self, entry: Entry) -> float:
        return max(self.query.share_of(stems_of(label)) for label in entry.labels)

    def _fitness(self, number: int, object_name: str, attribute: Attribute) -> float:
        """An attribute must add something to what its object already accounts for."""
        context = zip(self.query.terms, self._context(object_name), strict=True)
        adds = any(term.matches.get(number, 0) > of_object for term, of_object in context)
        is_wanted_flag = self._wants_flag and attribute.kind == Kind.BOOLEAN.value
        is_secondary = not attribute.stored or attribute.name.endswith("_longdescription")
        return (1 if adds else 0.85) * (1.12 if is_wanted_flag else 1) * (0.85 if is_secondary else 1)


def _varied(hits: list[Hit], limit: int) -> list[Hit]:
    """The best hits, with each one counting against others of its object or of its attribute's name."""
    chosen: list[Hit] = []
    objects: Counter[str] = Counter()
    names: Counter[str] = Counter()
    least = _WORTH_SHOWING * max((hit.score for hit in hits), default=0)
    hits = [hit for hit in hits if hit.score >= least]

    def worth(hit: Hit) -> float:
        repeats = names[hit.attribute.name] if hit.attribute else 0
        return hit.score * _REPEATED_OBJECT ** objects[hit.home.object] * _REPEATED_ATTRIBUTE**repeats

    while hits and len(chosen) < limit:
        chosen.append(best := max(hits, key=worth))
        objects[best.home.object] += 1
        names[_name(best)] += 1
        hits = [hit for hit in hits if (hit.home.object, _name(hit)) != (best.home.object, _name(best))]
    return chosen


def _name(hit: Hit) -> str:
    return hit.attribute.name if hit.attribute else ""
