"""Dates are instants. They are stored as UTC text, which sorts, and shown in the server's zone."""

from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo

SERVER_ZONE = ZoneInfo("America/New_York")


def stored(instant: datetime) -> str:
    if not 1000 <= instant.year <= 9998:
        raise ValueError("The year is out of range.")
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def shown(text: str) -> str:
    return datetime.fromisoformat(text).astimezone(SERVER_ZONE).isoformat(timespec="milliseconds")


def now() -> str:
    return stored(datetime.now(UTC))


def today() -> date:
    return datetime.now(SERVER_ZONE).date()


def midnight(day: date) -> str:
    return stored(datetime.combine(day, time(), SERVER_ZONE))


def read(text: str, zone: tzinfo) -> str:
    """ISO 8601 text in its stored form. `zone` applies where the text has no offset."""
    instant = datetime.fromisoformat(text)
    return stored(instant if instant.tzinfo else instant.replace(tzinfo=zone))
