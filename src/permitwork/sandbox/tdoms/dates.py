"""IBM i dates: CYYMMDD and HHMMSS numbers, where C is 1 from the year 2000."""

from datetime import date, datetime, time

from .messages import invalid

TIMESTAMP = "%Y-%m-%d-%H.%M.%S.000000"


def day_number(day: date) -> int:
    return (day.year - 1900) * 10_000 + day.month * 100 + day.day


def time_number(moment: datetime) -> int:
    return int(f"{moment:%H%M%S}")


def checked_day(field: str, number: int) -> int:
    try:
        date(1900 + number // 10_000, number // 100 % 100, number % 100)
    except ValueError:
        raise invalid(field, number, "Write the date as CYYMMDD.") from None
    if not 0 < number < 2_000_000:
        raise invalid(field, number, "Write the date as CYYMMDD.")
    return number


def checked_time(field: str, number: int) -> int:
    try:
        time(number // 10_000, number // 100 % 100, number % 100)
    except ValueError:
        raise invalid(field, number, "Write the time as HHMMSS.") from None
    return number


def from_user_format(field: str, text: str, order: str) -> int:
    """Six digits in the user's own order, such as DMY."""
    if not (len(text) == 6 and text.isdecimal()):
        raise invalid(field, text, "Write six digits in your user profile's date format.")
    part = dict(zip(order, (text[:2], text[2:4], text[4:]), strict=True))
    return checked_day(field, int(f"1{part['Y']}{part['M']}{part['D']}"))
