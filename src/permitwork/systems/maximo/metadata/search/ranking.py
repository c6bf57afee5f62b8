"""Ranks a catalogue's entries. Each word of a phrase may describe the attribute or the object that has it."""

import heapq
import re
from collections import Counter
from collections.abc import Container, Mapping
from typing import NamedTuple

from permitwork.core.records.values import Kind
from permitwork.core.search.index import Query
from permitwork.core.search.words import stems_of
from permitwork.systems.maximo.metadata.outlines import Attribute, Outline
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue, Entry, question_answered_by
from permitwork.systems.maximo.metadata.search.lexicon import lexicon

_SHORTLIST = 400
_BY_TIER = {1: 1.0, 2: 0.94, 3: 0.86, 4: 0.78}
_THROUGH_PARENT = 0.6  # "Work order" also says something of a work order's children.
_LABEL = 0.3  # For an entry whose whole label is said.
_NAMED_OBJECT = 0.2  # For an attribute whose object's whole name is said.
_MEANING = 0.25  # For the entry that is nearest by embedding.
_REPEATED_OBJECT = 0.95
_REPEATED_ATTRIBUTE = 0.92
_WORTH_SHOWING = 0.5  # Of the best score.
_ALWAYS_SHOWN = 5
_WORTH_MORE = 0.75
_CONVINCING = 0.8
_HALF_NAMED = 0.6  # "Work" alone says little of a work log.
_QUESTION = re.compile(r"(?:how )?\w*")
_KINDS_ASKED_FOR = {
    **dict.fromkeys(("is", "are", "does", "has", "can", "was", "whether"), (Kind.BOOLEAN.value,)),
    **dict.fromkeys(("how many", "how much", "how long"), (Kind.INTEGER.value, Kind.DECIMAL.value)),
}


class Hit(NamedTuple):
    home: Outline
    attribute: Attribute | None
    score: float
    number: int  # Of its entry.


class Ranking:
    def __init__(self, catalogue: Catalogue, phrase: str, cosines: Mapping[int, float]) -> None:
        self.query: Query = catalogue.index.query(phrase)
        self._catalogue = catalogue
        self._question = _QUESTION.findall(phrase[:100].strip().lower())[0]
        self._contexts: dict[str, list[float]] = {}
        low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
        self._nearness = {number: (cosine - low) / (high - low or 1) for number, cosine in cosines.items()}

    def best(self, limit: int, refused: Container[str] = ()) -> list[Hit]:
        """Outside the `refused` structures."""
        matched = {number for term in self.query.terms for number in term.matches} | self._nearness.keys()
        shortlist = heapq.nlargest(_SHORTLIST, sorted(matched), key=self._rough_score)
        hits = [
            Hit(home, self._catalogue.entries[number].attribute, self._score(number), number)
            for number in shortlist
            if (home := self._catalogue.home_of(number, refused))
        ]
        return _varied(hits, limit)

    def is_convincing(self, hits: list[Hit]) -> bool:
        """Whether some hit accounts for nearly all that the phrase says, a question word aside."""
        said = sum(term.weight for term in self.query.terms if term.word != self._question)
        return not self.query.unknown and any(self._coverage(hit.number) >= _CONVINCING * said for hit in hits)

    def _context(self, object_name: str) -> list[float]:
        """How well each term describes the object, or failing that the object that it belongs to."""
        if object_name not in self._contexts:
            parents = {home.objects[0]: _THROUGH_PARENT for home in self._catalogue.homes.get(object_name, [])[:2]}
            strengths = {
                self._catalogue.of_object.get(name, -1): strength
                * (_HALF_NAMED + (1 - _HALF_NAMED) * self._named(name))
                for name, strength in (parents | {object_name: 1}).items()
            }
            self._contexts[object_name] = [
                max(term.matches.get(number, 0) * strength for number, strength in strengths.items())
                for term in self.query.terms
            ]
        return self._contexts[object_name]

    def _named(self, object_name: str) -> float:
        number = self._catalogue.of_object.get(object_name)
        return 0 if number is None else self._said(self._catalogue.entries[number])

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
        if entry.structure:
            is_named = self.query.share_of(stems_of(entry.structure)) == 1
            return 2 * score if is_named else 0.8 * score * _BY_TIER[tier]
        score += _NAMED_OBJECT * self._named(entry.object)
        if entry.attribute:
            score *= self._fitness(number, entry.object, entry.attribute)
        return score * self._answers_question(entry.attribute) * _BY_TIER[tier]

    def _said(self, entry: Entry) -> float:
        return max(self.query.share_of(stems_of(label)) for label in entry.labels)

    def _fitness(self, number: int, object_name: str, attribute: Attribute) -> float:
        """An attribute must add something to what its object already accounts for."""
        context = zip(self.query.terms, self._context(object_name), strict=True)
        adds = any(term.matches.get(number, 0) > of_object + 0.15 for term, of_object in context)
        return (
            (1 if adds else 0.8) * (1 if attribute.stored else 0.88) * lexicon().prominence(object_name, attribute.name)
        )

    def _answers_question(self, attribute: Attribute | None) -> float:
        """A question's first words say which type of value would answer it."""
        if self._question in ("who", "when", "where"):
            return 1.15 if attribute and question_answered_by(attribute) == self._question else 1
        return 1.12 if attribute and attribute.kind in _KINDS_ASKED_FOR.get(self._question, ()) else 1


def _varied(hits: list[Hit], limit: int) -> list[Hit]:
    """The best hits, with each one counting against others of its object or of its attribute's name."""
    chosen: list[Hit] = []
    objects: Counter[str] = Counter()
    names: Counter[str] = Counter()
    top = max((hit.score for hit in hits), default=0)
    hits = [hit for hit in hits if hit.score >= _WORTH_SHOWING * top]

    def worth(hit: Hit) -> float:
        repeats = names[hit.attribute.name] if hit.attribute else 0
        return hit.score * _REPEATED_OBJECT ** objects[hit.home.object] * _REPEATED_ATTRIBUTE**repeats

    while hits and len(chosen) < limit:
        chosen.append(best := max(hits, key=worth))
        objects[best.home.object] += 1
        names[_name(best)] += 1
        hits = [hit for hit in hits if (hit.home.object, _name(hit)) != (best.home.object, _name(best))]
    return chosen[:_ALWAYS_SHOWN] + [hit for hit in chosen[_ALWAYS_SHOWN:] if worth(hit) >= _WORTH_MORE * top]


def _name(hit: Hit) -> str:
    return hit.attribute.name if hit.attribute else ""
