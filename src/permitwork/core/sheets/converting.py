"""Turns cells into values of their fields' types. A cell that cannot be read for certain makes its row a bad one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import partial

from permitwork.core.errors import quoted
from permitwork.core.records.shapes import Field
from permitwork.core.records.text import was_shortened
from permitwork.core.records.values import EXPECTED, Kind, Value, parse
from permitwork.core.sheets.cells import Cell, Grid, Row, Unusable, plain, text_of
from permitwork.core.sheets.columns import Column
from permitwork.core.sheets.dates import date_readings, time_of_day
from permitwork.core.sheets.numbers import currency_of, duration_readings, number_readings
from permitwork.core.sheets.request import Answers
from permitwork.core.sheets.spellings import Convention, Evidence
from permitwork.core.sheets.table import BadRow, Table

_NO_VALUE = frozenset(("n/a", "n.a.", "na", "nan", "nat", "null", "none", "-", "--", "\u2013", "\u2014"))
_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)
_TRUTHS = dict.fromkeys(("t", "x", "wahr", "vrai", "1.0"), "true") | dict.fromkeys(
    ("f", "falsch", "faux", "0.0"), "false"
)
_SPELLINGS = {"dmy": "day first", "mdy": "month first", "ymd": "year first", ",": "decimal comma", ".": "decimal point"}


class FieldReader:
    def __init__(self, table: Table, column: Column, field: Field, zone: tzinfo, epoch: datetime) -> None:
        self.column = column
        self.field = field
        self.spelling: str | None = None
        self.readings: Callable[[str], dict[str, str]] | None = None
        self._zone = zone
        self._unit = table.durations.get(field.name)
        self._is_code = field.kind is Kind.UPPER or field.has_list or table.identifies(field.name)
        self._no_value = 0
        self._currencies: Counter[str] = Counter()
        if field.kind in (Kind.DATE, Kind.DATETIME):
            self.readings = partial(date_readings, epoch=epoch)
        elif field.kind in (Kind.INTEGER, Kind.DECIMAL):
            self.readings = partial(duration_readings, unit_seconds=self._unit) if self._unit else number_readings

    @property
    def remarks(self) -> list[str]:
        said = [_SPELLINGS[self.spelling]] if self.spelling else []
        return said + ([f"{self._no_value:,} such as n/a read as empty"] if self._no_value else [])

    def survey(self, line: int, text: str, evidence: Evidence) -> None:
        assert self.readings
        evidence.note(line, text, self.readings(text))
        if currency := currency_of(text):
            self._currencies[currency] += 1

    def read(self, cell: Cell) -> Value:
        if cell is None:
            return None
        text, kind = text_of(cell), self.field.kind
        if isinstance(cell, Unusable):
            raise self._bad(text, cell.why)
        if _ERROR.fullmatch(text):
            raise self._bad(text, "is a spreadsheet error")
        if kind.is_text:
            return parse(kind, plain(text) if self._is_code else text, self._zone)
        if text.lower() in _NO_VALUE:
            self._no_value += 1
            return None
        try:
            return parse(kind, self._plainly_spelt(cell, text), self._zone, self.field.scale)
        except (ValueError, ArithmeticError):
            read_as = f" ({_SPELLINGS[self.spelling]})" if self.spelling else ""
            raise self._bad(text, f"is not {EXPECTED[kind].partition(' such as')[0]}{read_as}") from None

    def check_writable(self, value: Value) -> None:
        """Only what is to be written must pass: an export may hold values that could not be."""
        if not isinstance(value, str):
            return
        if self.field.length and len(value) > self.field.length:
            raise self._bad(value, f"is longer than {self.field.length} characters")
        if was_shortened(value):
            raise self._bad(value, "was cut short to fit a cell")
        if self._is_code and _ROUNDED_ID.fullmatch(value):
            raise self._bad(value, "is an id that a spreadsheet has rounded")

    def _plainly_spelt(self, cell: Cell, text: str) -> str:
        kind = self.field.kind
        if kind is Kind.BOOLEAN:
            return _TRUTHS.get(text.lower(), plain(text))
        if kind is Kind.TIME:
            return time_of_day(str(cell)) or text
        if kind in (Kind.DATE, Kind.DATETIME) and isinstance(cell, date):
            return cell.isoformat()
        if kind in (Kind.INTEGER, Kind.DECIMAL) and type(cell) in (int, float):
            return text
        if self._unit and isinstance(cell, time | timedelta):
            text = text.partition(".")[0]
        assert self.readings
        readings = self.readings(text)
        if len(self._currencies) > 1 and currency_of(text) not in (None, self._currencies.most_common(1)[0][0]):
            raise self._bad(text, "is in another currency than the rest of its column")
        found = {readings.get(self.spelling)} if self.spelling else set(readings.values())
        if len(found) != 1 or not (spelt := found.pop()):
            raise ValueError(text)
        return spelt

    def _bad(self, text: str, why: str) -> BadRow:
        return BadRow(f"{self.column.heading} {quoted(text, 40)} {why}")


class RowReader:
    """Must survey every row before it reads any."""

    def __init__(self, table: Table, grid: Grid, columns: Sequence[Column], answers: Answers, zone: tzinfo) -> None:
        self.fields = {
            field.name: FieldReader(table, column, field, zone, grid.epoch)
            for column in columns
            for field in column.fields
        }
        dates = Convention("the order of day and month", "dateOrder dmy, mdy or ymd", answers.date_order)
        mark = {"point": ".", "comma": ",", None: None}[answers.decimal]
        # Where the comma is the decimal mark, spreadsheets separate cells by something else.
        numbers = Convention("the decimal mark", "decimal point or comma", mark, "." if grid.separator == "," else None)
        self._doubtful: list[tuple[FieldReader, Convention]] = []
        for name, reader in self.fields.items():
            if reader.readings:
                convention = dates if reader.field.kind in (Kind.DATE, Kind.DATETIME) else numbers
                convention.columns[name] = Evidence(reader.column.heading)
                self._doubtful.append((reader, convention))

    def survey(self, row: Row) -> None:
        for reader, convention in self._doubtful if not row.fault else ():
            if isinstance(cell := row.cells[reader.column.index], str):
                reader.survey(row.line, cell, convention.columns[reader.field.name])

    def settle(self) -> None:
        for reader, convention in self._doubtful:
            reader.spelling = convention.settled(reader.field.name)

    def read(self, row: Row) -> dict[str, Value]:
        if row.fault:
            raise BadRow(row.fault)
        values, problems = {}, []
        for name, reader in self.fields.items():
            try:
                values[name] = reader.read(row.cells[reader.column.index])
            except BadRow as bad:
                problems.append(str(bad))
        if problems:
            raise BadRow("; ".join(dict.fromkeys(problems)))
        return values

    def check_writable(self, values: dict[str, Value]) -> None:
        for name, value in values.items():
            if name in self.fields:
                self.fields[name].check_writable(value)
