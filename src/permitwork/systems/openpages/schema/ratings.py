"""Tells which lists are ratings, and which way they run.

A list's own order cannot tell: some run from Low up, and some of IBM's from Critical down to Not Determined.
"""

import re
from collections.abc import Sequence

_LEVELS = (
    ("very low", "negligible", "insignificant", "minimal", "rare", "remote", "very unlikely"),
    ("low", "minor", "unlikely", "green"),
    ("medium", "moderate", "possible", "yellow", "amber"),
    ("high", "major", "significant", "likely", "red"),
    ("very high", "urgent", "severe", "critical", "extreme", "catastrophic", "very likely", "almost certain"),
)
_LEVEL_OF = {word: level for level, words in enumerate(_LEVELS) for word in words}
_UNRATED = frozenset(("not determined", "not applicable", "not rated", "not assessed", "n/a", "unknown", "tbd"))
_NUMBERING = re.compile(r"^\d+\W+(?=[a-z])")  # As in "1 - Critical", where the word decides.


def rising_order(spellings: Sequence[Sequence[str]]) -> list[int]:
    """Takes each value's labels and then its name. Gives the places of the rated values, from the lowest up.

    A list with a value that is not understood is no rating, and gives nothing.
    """
    words = [[_NUMBERING.sub("", text.strip().lower()) for text in texts] for texts in spellings]
    rated = {place: own for place, own in enumerate(words) if _UNRATED.isdisjoint(own)}
    if all(own[0].isdecimal() for own in rated.values()):
        return sorted(rated, key=lambda place: int(rated[place][0]))
    levels = {}
    for place, own in rated.items():
        known = [_LEVEL_OF[word] for word in own if word in _LEVEL_OF]
        if not known:
            return []
        levels[place] = known[0]
    # Words of one level, such as Severe and Critical, follow the direction of the list.
    falls = levels[min(levels)] > levels[max(levels)]
    return sorted(sorted(levels, reverse=falls), key=levels.__getitem__)
