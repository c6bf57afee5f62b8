"""Reads and writes Excel workbooks, a row at a time."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date, datetime
from functools import cache, partial
from typing import IO, Any

from permitwork.core.errors import Failure
from permitwork.core.files.text import check_unpacked_size
from permitwork.core.sheets.cells import Cell, Grid, Row, Unusable, text_of, tidy

_ZERO_PADDED = re.compile(r"00+")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, SyntaxError)


@contextmanager
def grids(file: IO[bytes], most_bytes: int) -> Iterator[list[Grid]]:
    """Each sheet that is not hidden."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # They tell of formatting that it would not save again.
    with ExitStack() as opened:

        @cache
        def workbook(values_of_formulas: bool) -> Any:
            book = openpyxl.load_workbook(file, read_only=True, data_only=values_of_formulas, keep_links=False)
            return opened.enter_context(closing(book))

        with _as_failure():
            check_unpacked_size(file, most_bytes, "MCP_MAX_SHEET_MB")
            book = workbook(False)
        shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield [Grid(partial(_rows, workbook, name), sheet=name, epoch=book.epoch) for name in shown]


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        problem = "the file is not an xlsx workbook, or is damaged"
        raise Failure("bad_file", problem, "open it in a spreadsheet and save it as xlsx or CSV") from None


def _rows(workbook: Callable[[bool], Any], name: str) -> Iterator[Row]:
    def numbered(values_of_formulas: bool) -> Iterator[tuple[int, Any]]:
        sheet = workbook(values_of_formulas)[name]
        sheet.reset_dimensions()  # Some programs state too few rows.
        yield from enumerate(sheet.iter_rows(), 1)

    computed = numbered(True)  # Read only as far as there are formulas.
    with _as_failure():
        for line, written in numbered(False):
            has_formula = any(cell.data_type == "f" for cell in written)
            results = next(row for number, row in computed if number == line) if has_formula else written
            cells = list(map(_cell, written, results))
            if any(cell is not None for cell in cells):
                yield Row(line, cells)


def _cell(written: Any, result: Any) -> Cell:
    value: Cell = result.value
    if value is None:
        was_never_computed = written.data_type == "f" and result.data_type == "n"
        return Unusable(str(written.value), "is a formula with no saved result") if was_never_computed else None
    if result.data_type == "e":
        return Unusable(str(value), "is a spreadsheet error")
    if isinstance(value, str):
        return tidy(_unescaped(value)) or None
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _as_shown(value, result.number_format)
    return value


def _unescaped(text: str) -> str:
    """A workbook spells a control character `_x000D_`."""
    return re.sub(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", lambda code: chr(int(code[1], 16)), text)


def _as_shown(number: float, number_format: str) -> Cell:
    """Where the format is part of the meaning."""
    if _ZERO_PADDED.fullmatch(number_format) and number == int(number):
        return str(int(number)).zfill(len(number_format))
    return f"{text_of(number * 100.0)}%" if number_format.endswith("%") else number


class XlsxWriter:
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    takes_dates = True
    longest_text = 32_700
    most_rows = 1_048_575

    def __init__(self, file: IO[bytes]) -> None:
        import xlsxwriter

        self._book = xlsxwriter.Workbook(file, {"constant_memory": True})
        self._sheet = self._book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._formats = {
            str: self._book.add_format({"num_format": "@"}),  # So that an edited id keeps its zeros.
            date: self._book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._line = 0

    def write(self, cells: Sequence[Cell]) -> None:
        if self._line == 0:
            self._sheet.set_column(0, len(cells) - 1, 20)
        for column, cell in enumerate(cells):
            if isinstance(cell, bool | int | float):
                self._sheet.write(self._line, column, cell)
            elif isinstance(cell, date):
                self._sheet.write_datetime(self._line, column, cell, self._formats[type(cell)])
            elif text := text_of(cell):
                # The library would take <r>...</r> for the workbook's own markup.
                padded = f"{text} " if text.endswith("</r>") else text
                self._sheet.write_string(self._line, column, padded, self._formats[str])
        self._line += 1

    def close(self) -> None:
        self._book.close()
