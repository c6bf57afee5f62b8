"""The calendar periods that dates are grouped by. Their labels sort in order of time."""

from collections.abc import Iterator
from datetime import date, timedelta, tzinfo
from enum import StrEnum

from permitwork.core.records.values import Kind, moment


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"  # ISO 8601: from Monday.
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    def label(self, day: date) -> str:
        match self:
            case Period.DAY:
                return day.isoformat()
            case Period.WEEK:
                year, week, _ = day.isocalendar()
                return f"{year:04}-W{week:02}"
            case Period.MONTH:
                return day.isoformat()[:7]
            case Period.QUARTER:
                return f"{day.year:04}-Q{(day.month + 2) // 3}"
            case Period.YEAR:
                return f"{day.year:04}"

    def starts(self, first: date, last: date) -> Iterator[date]:
        """The days after `first`, up to `last`, on which a period begins."""
        for number in range(first.toordinal() + 1, last.toordinal() + 1):
            day = date.fromordinal(number)
            if self.label(day) != self.label(day - timedelta(days=1)):
                yield day


def day_of(kind: Kind, value: str, zone: tzinfo) -> date:
    """A plain date is the same day everywhere; a time falls on a day in some zone."""
    return date.fromisoformat(value[:10]) if kind is Kind.DATE else moment(value, zone).astimezone(zone).date()
