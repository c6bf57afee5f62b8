"""The objects and attributes that policy lets an agent find, as documents of a word index."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from permitwork.core.policy import Policy
from permitwork.core.records.values import Kind
from permitwork.core.search.index import WordIndex
from permitwork.store.rows import Json
from permitwork.systems.maximo.metadata.outlines import Attribute, Outline
from permitwork.systems.maximo.metadata.search.lexicon import lexicon
from permitwork.systems.maximo.metadata.visibility import is_hidden

_QUESTION_WORDS = re.compile(r"\b(?:who|when|where)\b", re.I)
_PERSON_NAME = re.compile(r"(?:by|person|personid|laborcode|supervisor|owner|lead|agent|contact|assigncode|inspector)$")
_PLACE_NAME = re.compile(r"(?:location|loc|binnum|shipto)$")
_STRUCTURE_WORDS = re.compile(r"\b(?:maximo|api|for|definition|object structure|oslc|resource|table)\b", re.I)
_DATES = (Kind.DATE.value, Kind.DATETIME.value)


class Entry(NamedTuple):
    """An attribute, an object, or a structure that is not the usual one for its object."""

    object: str
    labels: tuple[str, ...]  # Its short names.
    attribute: Attribute | None = None
    structure: str | None = None

    @property
    def sentence(self) -> str:
        """What is embedded."""
        if self.attribute is None:
            return ", ".join(self.labels)
        owner = names_of(self.object)[0]
        return f"{owner} {self.attribute.title or self.labels[-1]}. {self.attribute.remarks[:200]}"


def names_of(object_name: str) -> tuple[str, ...]:
    stock = lexicon().objects.get(object_name)
    return stock.names if stock else (lexicon().spelt_out(object_name),)


class Catalogue:
    """Entries are only ever added. One that no current outline holds has no home, and is not found."""

    def __init__(self, policy: Policy) -> None:
        self.index = WordIndex(lexicon().thesaurus)
        self.entries: list[Entry] = []
        self.of_object: dict[str, int] = {}
        self.homes: dict[str, list[Outline]] = {}  # By object, the usual one first.
        self.structures: set[str] = set()
        self._policy = policy
        self._numbers: dict[tuple[str, Attribute | str], int] = {}
        self._fields: dict[str, tuple[int, ...]] = {}

    def saved(self) -> Json:
        return {"index": self.index.saved(), "entries": list(self.entries), "fields": dict(self._fields)}

    def restore(self, saved: Json) -> None:
        """Into an empty catalogue, under the policy that it was saved under."""
        self.index.restore(saved["index"])
        self._fields = {key: tuple(numbers) for key, numbers in saved["fields"].items()}
        for number, (object_name, labels, row, structure) in enumerate(saved["entries"]):
            attribute = Attribute._make(row) if row else None
            self.entries.append(Entry(object_name, tuple(labels), attribute, structure))
            if attribute or structure:
                self._numbers[object_name, attribute or structure] = number
            else:
                self.of_object[object_name] = number

    def lacks(self, outlines: Iterable[Outline]) -> list[str]:
        return sorted({outline.fields for outline in outlines} - self._fields.keys())

    def add_fields(self, documents: Mapping[str, Sequence[Sequence[object]]]) -> None:
        for key, rows in documents.items():
            object_name = key.split()[1]
            shown = (one for one in map(Attribute._make, rows) if not is_hidden(self._policy, object_name, one.name))
            self._fields[key] = tuple(self._attribute(object_name, attribute) for attribute in shown)

    def set_outlines(self, outlines: Iterable[Outline]) -> None:
        homes: defaultdict[str, list[Outline]] = defaultdict(list)
        for outline in sorted((one for one in outlines if one.fields in self._fields), key=_preference):
            homes[outline.object].append(outline)
            self._object(outline)
            if not outline.path:
                self._structure(outline)
        self.homes = dict(homes)
        self.structures = {outline.structure for held in homes.values() for outline in held}

    def home_of(self, number: int, refused: Container[str]) -> Outline | None:
        entry = self.entries[number]
        homes = (home for home in self.homes.get(entry.object, ()) if home.structure not in refused)
        if entry.attribute:
            return next((home for home in homes if number in self._fields[home.fields]), None)
        return next((home for home in homes if entry.structure in (None, home.structure)), None)

    def _attribute(self, object_name: str, attribute: Attribute) -> int:
        if (object_name, attribute) not in self._numbers:
            spelt = lexicon().spelt_out(attribute.name, attribute.title)
            first, _, rest = _QUESTION_WORDS.sub("", attribute.remarks).partition(". ")
            asked = question_answered_by(attribute).replace("when", "when date")
            texts = [(attribute.name, 1), (attribute.title, 1), (spelt, 0.9), (first, 0.6), (rest, 0.35)]
            entry = Entry(object_name, (attribute.title, attribute.name, spelt), attribute)
            self._numbers[object_name, attribute] = self._add(entry, [*texts, (asked, 0.9)])
        return self._numbers[object_name, attribute]

    def _object(self, outline: Outline) -> None:
        if (name := outline.object) not in self.of_object:
            described = _STRUCTURE_WORDS.sub("", outline.description)
            labels = (*names_of(name), name)
            texts = [*((label, 1.0) for label in labels), (lexicon().spelt_out(name), 0.7), (described, 0.6)]
            self.of_object[name] = self._add(Entry(name, labels), texts)

    def _structure(self, outline: Outline) -> None:
        if (key := (outline.object, outline.structure)) not in self._numbers:
            labels = (_STRUCTURE_WORDS.sub("", outline.description).strip(), outline.structure)
            entry = Entry(outline.object, labels, structure=outline.structure)
            self._numbers[key] = self._add(entry, [(label, 1) for label in labels])

    def _add(self, entry: Entry, texts: Iterable[tuple[str, float]]) -> int:
        self.entries.append(entry)
        return self.index.add(texts)


def _preference(outline: Outline) -> tuple[object, ...]:
    """A child of a usual structure beats the main object of an obscure one."""
    place, tier, *rest = lexicon().structure_rank(outline.structure)
    return place >= 10, bool(outline.path), place, len(outline.path), tier, outline.objects[0] != "WORKORDER", *rest


def question_answered_by(attribute: Attribute) -> str:
    if attribute.kind in _DATES:
        return "when"
    if _PERSON_NAME.search(attribute.name) and Kind(attribute.kind).is_text:
        return "who"
    return "where" if _PLACE_NAME.search(attribute.name) else ""
