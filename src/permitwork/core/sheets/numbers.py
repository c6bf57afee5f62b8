"""Numbers and durations as people write them."""

import re
from functools import lru_cache

from permitwork.core.sheets.cells import plain

_CURRENCY = re.compile(r"[$€£¥₹]")
_GROUPED = r"\d+|[1-9]\d{0,2}(?P<gap>[%s '\u2019])(?:\d{2,3}(?P=gap))*\d{3}"
_NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[+-]?)(?P<whole>{_GROUPED % other})?(?:[{mark}](?P<part>\d*))?(?P<power>[eE][+-]?\d\d?)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?")
_WITH_UNIT = re.compile(r"(.*\d) ?([a-z]+)\.?", re.IGNORECASE)
_SPELLINGS = {
    1: "s sec secs second seconds",
    60: "min mins minute minutes",
    3600: "h hr hrs hour hours",
    86_400: "d day days",
    604_800: "w wk wks week weeks",
}
_SECONDS = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units.split()}


@lru_cache(4096)
def number_readings(text: str) -> dict[str, str]:
    """The number in its plain spelling, by each decimal mark under which the text is one."""
    text = _CURRENCY.sub("", plain(text)).replace("\u2212", "-").strip()
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1].strip()}"
    readings = {}
    for mark, pattern in _NUMBERS.items():
        found = pattern.fullmatch(text) if len(text) < 60 else None
        if found and (found["whole"] or found["part"]):
            whole = "".join(filter(str.isdigit, found["whole"] or "0"))
            readings[mark] = f"{found['sign']}{whole}.{found['part'] or 0}{found['power'] or ''}"
    return readings


def duration_readings(text: str, unit_seconds: int) -> dict[str, str]:
    """Also `3:30` and `90 min`, as a number of the field's own unit."""
    if clock := _CLOCK.fullmatch(plain(text)):
        seconds = int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)
        return dict.fromkeys(_NUMBERS, f"{seconds / unit_seconds:.8f}")
    found = _WITH_UNIT.fullmatch(text[:80])
    if found and (unit := _SECONDS.get(found[2].lower())):
        amounts = number_readings(found[1])
        return {mark: f"{float(amount) * unit / unit_seconds:.8f}" for mark, amount in amounts.items()}
    return number_readings(text)


def currency_of(text: str) -> str | None:
    found = _CURRENCY.search(text)
    return found[0] if found else None
