"""Settles from the whole file what one cell cannot: the order of day and month, and the decimal mark."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from permitwork.core.errors import Failure, quoted


@dataclass
class Evidence:
    """What the cells of one column allow."""

    heading: str
    possible: set[str] | None = None  # None until a cell has been read.
    doubt: tuple[int, str] | None = None  # The first line, and its text, that can be read in two ways.

    def note(self, line: int, text: str, readings: Mapping[str, str]) -> None:
        if readings:
            self.possible = set(readings) if self.possible is None else self.possible & readings.keys()
        if self.doubt is None and len(set(readings.values())) > 1:
            self.doubt = line, text


@dataclass
class Convention:
    question: str
    remedy: str
    answer: str | None
    usual: str | None = None  # Holds unless a cell speaks against it.
    columns: dict[str, Evidence] = field(default_factory=dict)  # By field.

    def settled(self, name: str) -> str | None:
        """None where no cell of the column depends on it."""
        own = self.columns[name]
        if self.answer or own.doubt is None:
            return self.answer
        whole_file = _common(self.columns.values())
        for possible in (own.possible or set(), whole_file):
            if len(possible) == 1:
                return next(iter(possible))
        line, text = own.doubt
        if self.usual in whole_file and self.usual in text:
            return self.usual
        problem = f"the file does not settle {self.question} in {quoted(text, 40)} (line {line}, {quoted(own.heading)})"
        raise Failure("needs_answer", problem, f"ask the person, then answer {self.remedy}")


def _common(columns: Iterable[Evidence]) -> set[str]:
    return set.intersection(*(column.possible for column in columns if column.possible is not None))
