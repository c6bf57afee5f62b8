"""Words and phrases that stand for one another."""

from collections import defaultdict

from permitwork.core.search.words import stem, stems_of, words_of

Phrase = tuple[str, ...]  # Of stems.

_SAME = 0.85
_NEAR = 0.7


class Thesaurus:
    def __init__(self, text: str = "") -> None:
        """In a line `a, b c, d` each stands for the others. In `a, b > c, d` the left ones may mean the right ones."""
        self.words: set[str] = set()
        self._meanings: defaultdict[Phrase, dict[Phrase, float]] = defaultdict(dict)
        for line in text.splitlines():
            said, one_way, meant = line.partition("#")[0].partition(">")
            self.words.update(words_of(f"{said} {meant}"))
            targets = [stems for phrase in (meant or said).split(",") if (stems := stems_of(phrase))]
            for phrase in said.split(","):
                meanings = self._meanings[tuple(map(stem, words_of(phrase)))]
                for target in targets:
                    meanings[target] = max(meanings.get(target, 0), _NEAR if one_way else _SAME)
        self.longest = max(map(len, self._meanings), default=0)

    def meanings(self, phrase: Phrase) -> dict[Phrase, float]:
        """Each with how surely it is meant. The phrase keeps its filler words, as in `on hand`."""
        return self._meanings.get(phrase, {})
