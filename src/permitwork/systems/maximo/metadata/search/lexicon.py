"""Maximo's vocabulary, read from the files in `data`."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from permitwork.core.search.thesaurus import Thesaurus
from permitwork.core.search.words import split_joined, words_of

# Fields of industry add-ons, spare fields, and those that Maximo keeps for itself.
_OBSCURE = re.compile(
    r"^(?:plus|tloam|(?:wo[a-z]{1,2}|eq|i[ln]|p[ol]l?)\d+$|hasld$|historyflag$)|(?:sys|set|ref)id$|_longdesc"
)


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
        self._prominent = frozenset(" ".join(_lines("attributes")).split())
        self._usual = {
            structure: (place, one.tier)
            for one in self.objects.values()
            for place, structure in enumerate(one.structures)
        }

    def spelt_out(self, name: str, title: str = "") -> str:
        """`actlabcost` gives `actual labor cost`. The title may hold words of the name that are new to us."""
        known = {word: word for word in words_of(title) if len(word) > 2} | self._parts
        spelt = []
        for word in words_of(name):
            parts = split_joined(word, known)
            if "".join(parts) != word:  # Then a short part may be chance, as `low` is in `flow`.
                parts = [part for part in parts if len(part) > 3 or (word.endswith(part) and known[part] != part)]
            spelt += [known[part] for part in parts] or [word]
        return " ".join(spelt)

    def prominence(self, object_name: str, attribute: str) -> float:
        """How likely an attribute is to be the one asked for, whatever the words."""
        if attribute in self._prominent:
            return 1.08
        is_unique_id = attribute in (f"{object_name.lower()}id", f"{object_name.lower()}uid")
        return 0.88 if is_unique_id or _OBSCURE.search(attribute) else 1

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
