"""Maximo's vocabulary, read from the files in `data`."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from permitwork.core.search.thesaurus import Thesaurus
from permitwork.core.search.words import split_joined, words_of


@dataclass(frozen=True, slots=True)
class StockObject:
    tier: int  # 1 for what most questions are about, up to 3.
    structures: tuple[str, ...]  # The usual ones first.
    names: tuple[str, ...]  # What people call it.


class Lexicon:
    def __init__(self) -> None:
        self.thesaurus = Thesaurus(_text("thesaurus"))
        self.objects: dict[str, StockObject] = {}
        for line in _lines("objects"):
            head, _, names = line.partition(":")
            name, tier, *structures = head.split()
            self.objects[name] = StockObject(int(tier), tuple(structures), tuple(map(str.strip, names.split(","))))
        self._parts = {word: word for word in self.thesaurus.words if len(word) > 2}
        self._parts |= {word: word for one in self.objects.values() for word in words_of(" ".join(one.names))}
        for entry in ",".join(_lines("abbreviations")).split(","):
            short, _, full = entry.strip().partition(" ")
            self._parts[short] = full or short
        self._usual = {
            structure: (place, one.tier)
            for one in self.objects.values()
            for place, structure in enumerate(one.structures)
        }

    def spelt_out(self, name: str) -> str:
        """`actlabcost` gives `actual labor cost`."""
        parts = (part for word in words_of(name) for part in split_joined(word, self._parts) or [word])
        return " ".join(self._parts.get(part, part) for part in parts)

    def structure_rank(self, name: str) -> tuple[int, int, int, str]:
        """Lower for the structure to prefer. MXAPI ones are those that IBM keeps for this API."""
        place, tier = self._usual.get(name, (10 + (not name.startswith("MXAPI")) + (not name.startswith("MX")), 0))
        return place, tier, len(name), name

    def object_rank(self, name: str) -> tuple[int, str]:
        return self.objects[name].tier if name in self.objects else 4, name


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def _text(name: str) -> str:
    return files(__package__).joinpath("data", f"{name}.txt").read_text(encoding="utf-8")


def _lines(name: str) -> list[str]:
    return re.findall(r"^[^#\n].*", _text(name), re.M)
