from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.sheets.cells import Grid
from permitwork.core.sheets.dates import date_readings
from permitwork.core.sheets.formulas import as_it_was, inert
from permitwork.core.sheets.numbers import duration_readings, number_readings


def moments(text):
    return set(date_readings(text, Grid.epoch).values())


def numbers(readings):
    return {mark: float(number) for mark, number in readings.items()}


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.24", "31 Jan 2024", "31-JAN-24", "20240131"),
        *("January 31st, 2024", "Wed, 31 Jan 2024", "45322", "2024年1月31日", "1/31/24 12:00 AM"),
    ],
)
def test_a_day_in_any_spelling(text):
    assert moments(text) == {"2024-01-31T00:00:00"}


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("2024-01-31T14:05:09.250Z", "14:05:09+00:00"),
        ("2024-01-31 14:05 -0500", "14:05:00-05:00"),
        ("1/31/2024 2:05 p.m.", "14:05:00"),
        ("31 Jan 2024, 2 PM", "14:00:00"),
        ("45322.5", "12:00:00"),
    ],
)
def test_a_time_in_any_spelling(text, clock):
    assert moments(text) == {f"2024-01-31T{clock}"}


@pytest.mark.parametrize(
    "text", ["2023-13-45", "2023-02-29", "2024", "Jan 2024", "3/4", "14:00", "1/31/2024 25:00", "2024-01-31 9:00 EST"]
)
def test_nothing_is_filled_in_or_repaired(text):
    assert not moments(text)


@given(st.dates(date(1930, 1, 1), date(2099, 1, 1)))
def test_each_order_reads_back_what_it_wrote(day):
    for order, spelt in (("dmy", f"{day:%d/%m/%Y}"), ("mdy", f"{day.month}/{day.day}/{day.year}")):
        assert datetime.fromisoformat(date_readings(spelt, Grid.epoch)[order]).date() == day


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1,234.5", {".": 1234.5}),
        ("1.234,5", {",": 1234.5}),
        ("1\u202f234,5 €", {",": 1234.5}),
        ("1'234.50", {".": 1234.5}),
        ("12,34,567", {".": 1234567}),
        ("($12.50)", {".": -12.5}),
        ("0,125", {",": 0.125}),
        ("1.2E+03", {".": 1200}),
        ("1,234", {".": 1234, ",": 1.234}),
        *((text, {}) for text in ("1,2,3", "12 kg", "50%", "1 2", "inf", "$", ".")),
    ],
)
def test_a_number_has_a_reading_for_each_mark_that_fits(text, readings):
    assert numbers(number_readings(text)) == readings


@pytest.mark.parametrize(("text", "hours"), [("3:00", 3), ("37:30:00", 37.5), ("90 min", 1.5), ("2 Days", 48)])
def test_durations_become_the_fields_unit(text, hours):
    assert set(numbers(duration_readings(text, 3600)).values()) == {hours}


@given(st.text(alphabet="0123456789.,:/- eEtTzZapm+()$²", max_size=24))
def test_no_text_crashes_a_reader(text):
    for moment in moments(text):
        datetime.fromisoformat(moment)
    numbers(duration_readings(text, 3600))


@given(st.text(alphabet="=+-@;\t\r\n \"'a"))
def test_the_formula_guard_can_be_taken_back(text):
    assert as_it_was(inert(text)) == text
