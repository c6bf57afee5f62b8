"""Dates and times as people write them. Nothing that a text leaves out is filled in."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from permitwork.core.sheets.cells import plain

ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:^|,? (?:at )?|(?<=\d)t)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
)
_THREE_PARTS = re.compile(r"([0-9]+|[a-z]+)[-/.,年 ]+([0-9]+|[a-z]+)[-/.,月 ]+([0-9]+)[.日]?")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b( of)?")
_SERIAL = re.compile(r"[1-7][0-9]{4}([.,][0-9]+)?")  # 1927 to 2119. A smaller number is more likely a year.
_YEARS_AHEAD = 20  # A two-digit year further ahead than this is of the last century.


def date_readings(text: str, epoch: datetime) -> dict[str, str]:
    """The moment in ISO form, by each order of day, month and year under which the text is one."""
    text = " ".join(plain(text[:80]).lower().split())
    if _SERIAL.fullmatch(text):
        moment = epoch + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        return dict.fromkeys(ORDERS, moment.isoformat())
    found = _TIME.search(text)
    clock = _clock(found) if found else "00:00:00"
    days = _days(text[: found.start()] if found else text)
    return {order: f"{day}T{clock}" for order, day in days.items()} if clock else {}


def time_of_day(text: str) -> str | None:
    found = _TIME.search(plain(text[:80]).lower())
    return _clock(found) if found else None


def _clock(found: re.Match[str]) -> str | None:
    hour = int(found["hour"])
    if found["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone = "+00:00" if (found["zone"] or "").isalpha() else found["zone"] or ""
    try:
        return time.fromisoformat(f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}{zone}").isoformat()
    except ValueError:
        return None


@lru_cache(4096)
def _days(text: str) -> dict[str, str]:
    text = _ORDINAL.sub("", _WEEKDAY.sub("", text))
    found = _THREE_PARTS.fullmatch(text) or re.fullmatch(r"([12][0-9]{3})([0-9]{2})([0-9]{2})", text)
    if found is None:
        return {}
    first, second, third = parts = found.groups()
    if first.isalpha() or second.isalpha() or len(first) == 4:
        day = _day(parts, "mdy" if first.isalpha() else "ymd" if len(first) == 4 else "dmy")
        return dict.fromkeys(ORDERS, day) if day else {}
    may_start_with_year = len(first) == len(second) == len(third) == 2 and "." not in text
    return {order: day for order in ORDERS if (order != "ymd" or may_start_with_year) and (day := _day(parts, order))}


def _day(parts: tuple[str, ...], order: str) -> str | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    named = (number for number, name in enumerate(_MONTHS, 1) if len(month) > 2 and name.startswith(month))
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4):
            return date(_full_year(year), next(named, None) or int(month), int(day)).isoformat()
    return None


def _full_year(year: str) -> int:
    if len(year) == 4:
        return int(year)
    return int(year) + (2000 if 2000 + int(year) <= datetime.now(UTC).year + _YEARS_AHEAD else 1900)
