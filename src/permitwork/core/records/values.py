"""Reads and compares values by their type."""

import math
import re
from datetime import date, datetime, time, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from enum import StrEnum

Value = str | int | float | bool | None


class Kind(StrEnum):
    TEXT = "text"
    UPPER = "upper"  # Stored in upper case.
    RICH_TEXT = "longtext"  # May hold HTML.
    INTEGER = "integer"
    DECIMAL = "decimal"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"
    TIME = "time"

    @property
    def is_text(self) -> bool:
        return self in (Kind.TEXT, Kind.UPPER, Kind.RICH_TEXT)


_NUMBER = re.compile(r"[+-]?(\d{1,19}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?", re.ASCII)
_TRUTHS = dict.fromkeys(("true", "1", "y", "yes"), True) | dict.fromkeys(("false", "0", "n", "no"), False)
EXPECTED = {
    Kind.INTEGER: "a whole number",
    Kind.DECIMAL: "a number such as 12.5",
    Kind.BOOLEAN: "true or false",
    Kind.DATE: "a date such as 2025-03-31",
    Kind.DATETIME: "a date or time such as 2025-03-31 or 2025-03-31T14:00",
    Kind.TIME: "a time such as 14:00",
}


def parse(kind: Kind, value: Value, zone: tzinfo, scale: int | None = None) -> Value:
    """The value as the system will store it. Raises ValueError if it is not of that kind."""
    if value is None or value == "":
        return None
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if kind.is_text:
        return text.upper() if kind is Kind.UPPER else text
    text = text.strip()
    match kind:
        case Kind.INTEGER if _NUMBER.fullmatch(text) and Decimal(text) == int(Decimal(text)):
            return int(Decimal(text))
        case Kind.DECIMAL if _NUMBER.fullmatch(text):
            return float(text) if scale is None else _rounded(Decimal(text), scale)
        case Kind.BOOLEAN if text.lower() in _TRUTHS:
            return _TRUTHS[text.lower()]
        case Kind.DATE:
            return datetime.fromisoformat(text).date().isoformat()
        case Kind.DATETIME:
            return moment(text, zone).isoformat()
        case Kind.TIME:
            return time.fromisoformat(text.rpartition("T")[2]).replace(tzinfo=None).isoformat("seconds")
    raise ValueError(text)


def _rounded(number: Decimal, scale: int) -> float:
    return float(number.scaleb(scale).to_integral_value(ROUND_HALF_UP).scaleb(-scale))


def moment(text: str, zone: tzinfo) -> datetime:
    """To the second. Without an offset, the time is read in `zone`."""
    parsed = datetime.fromisoformat(text).replace(microsecond=0)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def comparable(kind: Kind, value: Value) -> str | float | None:
    """A stored value in a form that sorts and compares rightly, ignoring case. None stands for empty."""
    if value is None or value == "":
        return None
    match kind:
        case Kind.INTEGER | Kind.DECIMAL | Kind.BOOLEAN:
            return float(value) if isinstance(value, str) else value
        case Kind.DATETIME:
            return math.floor(datetime.fromisoformat(str(value)).timestamp())
        case Kind.DATE:
            return date.fromisoformat(str(value)[:10]).isoformat()
        case Kind.TIME:
            return str(value).rpartition("T")[2][:8]
    return str(value).lower()


def same(kind: Kind, left: Value, right: Value) -> bool:
    """Whether two values are one stored value, however each is spelt."""
    if left == right:
        return True
    if kind in (Kind.TEXT, Kind.RICH_TEXT):
        return _lines(left) == _lines(right)
    if kind is Kind.UPPER:
        return _lines(left, upper=True) == _lines(right, upper=True)
    try:
        one, other = comparable(kind, left), comparable(kind, right)
    except ValueError:
        return False
    return bool(one) == bool(other) if kind is Kind.BOOLEAN else one == other


def _lines(value: Value, *, upper: bool = False) -> list[str]:
    text = "" if value is None else str(value).strip()
    return (text.upper() if upper else text).splitlines()
