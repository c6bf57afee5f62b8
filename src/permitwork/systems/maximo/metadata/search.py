"""Finds object structures by the words of their names and descriptions."""

import re

from rapidfuzz import fuzz

from permitwork.systems.maximo.metadata.dictionary import Structure

_LEAST_LIKENESS = 80


def search_structures(structures: list[Structure], query: str, limit: int = 10) -> list[Structure]:
    words = _words(query)[:12]

    def score(structure: Structure) -> float:
        own = [*_words(structure.description), structure.name.lower()]
        likeness = [max(100 if word in other else fuzz.ratio(word, other) for other in own) for word in words]
        matched = sum(value for value in likeness if value >= _LEAST_LIKENESS)
        # MXAPI structures are the ones that IBM keeps for this API.
        return matched and matched + 5 * structure.name.startswith("MXAPI") - len(own) / 2

    ranked = sorted(((score(structure), structure) for structure in structures), key=lambda hit: -hit[0])
    return [structure for points, structure in ranked[:limit] if points > 0]


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"\w{2,}", text.lower())]
