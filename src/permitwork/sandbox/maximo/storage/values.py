"""Values on the wire and in the database. Instants are stored as UTC text with milliseconds, so they sort as text."""

import math
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any
from zoneinfo import ZoneInfo

from .. import errors
from ..dictionary.model import AUTOKEY, DATE_TYPES, DECIMAL_TYPES, INTEGER_TYPES, NUMBER_TYPES, USER_MARKER, Attribute

SERVER_ZONE = ZoneInfo("America/New_York")
USER = "WILSON"
USER_SITE = "BEDFORD"

BOOLEANS = {"true": 1, "1": 1, "y": 1, "false": 0, "0": 0, "n": 0}


def stored_instant(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def now() -> str:
    return stored_instant(datetime.now(UTC))


def parse_instant(text: str) -> datetime:
    """A time without an offset is the server's local time."""
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=SERVER_ZONE)


def shown_instant(stored: str) -> str:
    return parse_instant(stored).astimezone(SERVER_ZONE).isoformat(timespec="seconds")


def shown(attribute: Attribute, stored: Any) -> Any:
    if stored is None:
        return None
    if attribute.maxtype == "YORN":
        return bool(stored)
    if attribute.maxtype in DATE_TYPES:
        return shown_instant(stored)
    return stored


def default_value(attribute: Attribute, user: str = USER) -> Any:
    """The default of anything but an autonumber, which only the database can give."""
    if attribute.default in (None, AUTOKEY):
        return None
    markers = {"&SYSDATE&": now(), USER_MARKER: user}
    return stored(attribute, markers.get(attribute.default, attribute.default))


def stored(attribute: Attribute, value: Any) -> Any:
    """A value from a request as Maximo would keep it."""
    try:
        if isinstance(value, dict | list):
            raise ValueError("not a single value")
        return _convert(attribute, str(value).lower() if isinstance(value, bool) else str(value))
    except (ValueError, LookupError, ArithmeticError) as error:
        text = f"The value {value!r} is not valid for {attribute.title}, whose type is {attribute.maxtype}."
        raise errors.refused(text, attribute.name) from error


def _convert(attribute: Attribute, text: str) -> Any:
    text.encode()  # Refuses lone surrogates, which JSON can spell but a database cannot hold.
    if attribute.maxtype == "YORN":
        return BOOLEANS[text.lower()]
    if attribute.maxtype in NUMBER_TYPES:
        return _number(attribute, Decimal(text))
    if attribute.maxtype in DATE_TYPES:
        moment = parse_instant(text).astimezone(SERVER_ZONE)
        if attribute.maxtype == "DATE":
            moment = moment.replace(hour=0, minute=0, second=0, microsecond=0)
        return stored_instant(moment)
    if len(text) > attribute.length:
        raise errors.too_long(attribute.title, attribute.length, attribute.name)
    return text.upper() if attribute.maxtype == "UPPER" else text


def _number(attribute: Attribute, number: Decimal) -> int | float:
    if not math.isfinite(number):
        raise ValueError("not finite")
    if attribute.maxtype in INTEGER_TYPES:
        if abs(number) >= 2**31 or number != int(number):
            raise ValueError("not an integer in range")
        return int(number)
    if attribute.maxtype in DECIMAL_TYPES - {"DURATION", "FLOAT"}:
        if abs(number) >= 10 ** (attribute.length - attribute.scale):
            raise errors.too_long(attribute.title, attribute.length, attribute.name)
        number = number.quantize(Decimal(10) ** -attribute.scale, ROUND_HALF_UP)
    return float(number)


def sql_literal(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "'||char(0)||'") + "'"
    return repr(value)
