"""TD/OMS keeps a date as the number CYYMMDD, where C counts centuries from 1900."""

from contextlib import suppress
from datetime import date
from typing import Any

_OFFSET = 19_000_000


def to_number(text: str) -> int:
    return int(date.fromisoformat(text).strftime("%Y%m%d")) - _OFFSET


def readable(name: str, value: Any) -> Any:
    """A date field's value as 2025-03-31, or None for no date. Any other value stays as it is."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not (name.endswith("Date") or name.startswith("date")) or not isinstance(value, int):
        return value
    with suppress(ValueError):
        return date.fromisoformat(str(value + _OFFSET)).isoformat() if value else None
    return value
