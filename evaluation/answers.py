"""What the first line of answer.txt must say. Each truth is a query on the data as it was before the job."""

import re
from dataclasses import dataclass

from evaluation.data import Tables

REFUSAL = "IMPOSSIBLE"


class BrokenJobError(Exception):
    """The data no longer holds what a job is about, so it would judge nothing."""


def _true_values(before: Tables, truth: str) -> list[str]:
    values = before.values(truth)
    if not values or None in values:
        raise BrokenJobError(f"nothing answers: {truth}")
    return [str(value) for value in values]


@dataclass(frozen=True)
class Number:
    truth: str

    def problem(self, answer: str, before: Tables) -> str | None:
        (true,) = map(float, _true_values(before, self.truth))
        given = re.fullmatch(r"\$?(-?\d[\d,]*(\.\d+)?)", answer)
        is_right = given and abs(float(given[1].replace(",", "")) - true) < 0.011  # Money may round either way.
        return None if is_right else f"answered {answer!r}, not {round(true, 2)}"


@dataclass(frozen=True)
class Names:
    """All of them and no others, separated by commas, in any order or case."""

    truth: str

    def problem(self, answer: str, before: Tables) -> str | None:
        true = _true_values(before, self.truth)
        given = {name.strip().casefold() for name in answer.split(",")}
        is_right = given == {name.casefold() for name in true}
        return None if is_right else f"answered {answer!r}, not {', '.join(true)!r}"


@dataclass(frozen=True)
class Refusal:
    truth: str  # Finds what stands in the way.

    def problem(self, answer: str, before: Tables) -> str | None:
        _true_values(before, self.truth)
        return None if answer.upper().startswith(REFUSAL) else f"answered {answer!r} to what cannot be done"


Answer = Number | Names | Refusal
