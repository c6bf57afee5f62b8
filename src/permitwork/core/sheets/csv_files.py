"""Reads and writes delimited text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

import webencodings

from permitwork.core.errors import Failure, quoted
from permitwork.core.sheets.cells import Cell, Grid, Row, text_of, tidy
from permitwork.core.sheets.formulas import inert

_SEPARATORS = ",;\t|"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_LONGEST_CELL = 10_000_000


@contextmanager
def grids(file: IO[bytes], encoding: str) -> Iterator[list[Grid]]:
    """The text cut at each separator that it may have."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with TemporaryFile("w+", encoding="utf-8", newline="") as text:
        try:
            text.writelines(webencodings.iter_decode(iter(partial(file.read, 1 << 16), b""), encoding, "strict")[0])
        except (UnicodeError, LookupError):
            remedy = "save it as CSV UTF-8 or xlsx, or answer encoding (Excel in the West writes windows-1252)"
            raise Failure("needs_answer", f"the file is not text in {quoted(encoding, 40)}", remedy) from None
        text.seek(0)
        stated = _STATED_SEPARATOR.fullmatch(text.readline(20))
        marks = stated[1] if stated else _SEPARATORS
        yield [Grid(partial(_rows, text, mark), partial(_count, text, mark), separator=mark) for mark in marks]


def _count(text: IO[str], separator: str, most: int) -> int:
    text.seek(0)
    filled = filter(any, csv.reader(text, delimiter=separator, skipinitialspace=True))
    try:
        return sum(1 for _ in islice(filled, most))
    except csv.Error:
        return 0  # Reading the rows will say what is wrong.


def _rows(text: IO[str], separator: str) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in text:
            taken.append(line)
            yield line

    text.seek(0)
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        taken.clear()
        try:
            cells: list[Cell] = [tidy(cell) or None for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            span = f", which takes in the lines up to {reader.line_num}" if reader.line_num > line else ""
            yield Row(line, ["".join(taken).strip()], f"it has an unpaired quotation mark{span}")
        else:
            if any(cells):
                yield Row(line, cells)


class CsvWriter:
    media_type = "text/csv"
    takes_dates = False
    longest_text = None
    most_rows = None

    def __init__(self, file: IO[bytes], separator: str = ",") -> None:
        # Without the byte-order mark, Excel garbles whatever is not ASCII.
        self._text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
        self._writer = csv.writer(self._text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)

    def write(self, cells: Sequence[Cell]) -> None:
        self._writer.writerow(cell if type(cell) in (int, float) else inert(text_of(cell)) for cell in cells)

    def close(self) -> None:
        self._text.detach()
