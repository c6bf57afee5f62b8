"""Rows as a file holds them, before any column has a meaning."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple


class Unusable(NamedTuple):
    """A cell that holds no value, although it is not empty."""

    text: str
    why: str


Cell = str | int | float | bool | datetime | date | time | timedelta | Unusable | None


class Row(NamedTuple):
    line: int
    cells: list[Cell]
    fault: str | None = None  # Why its cells cannot be told apart.


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: a sheet of a workbook, or a text cut at one separator."""

    rows: Callable[[], Iterator[Row]]  # From the top, without the empty ones.
    count: Callable[[int], int] | None = None  # Of those rows, up to a limit, where that is quicker than reading them.
    sheet: str | None = None
    separator: str | None = None
    epoch: datetime = datetime(1899, 12, 30)  # noqa: DTZ001  Day 0 of its serial dates.


def tidy(text: str) -> str:
    """Without the differences that nobody sees: padding, no-break spaces, and how accents are stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\ufeff", "")
    return text.replace("\0", "").strip()


def plain(text: str) -> str:
    """Also without full-width letters and digits."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def squeezed(text: str) -> str:
    """`Asset No.`, `asset_no` and `ASSETNO` are one name."""
    return "".join(filter(str.isalnum, plain(text).casefold()))


def text_of(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case str():
            return cell
        case Unusable():
            return cell.text
        case bool():
            return str(cell).lower()
        case float():
            return f"{cell:.15g}"  # As many digits as a spreadsheet shows.
        case datetime():
            return cell.isoformat(" ").removesuffix(" 00:00:00")
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
