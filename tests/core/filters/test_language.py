import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.errors import Failure
from permitwork.core.filters.bind import bind
from permitwork.core.filters.evaluate import predicate
from permitwork.core.filters.parse import parse_filter
from permitwork.core.filters.patterns import containing, matcher
from permitwork.core.filters.tree import And, Condition, Op, Or
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind
from permitwork.core.settings import Settings
from permitwork.systems.maximo.query.where import Compiler

SETTINGS = Settings()
NOW = datetime(2025, 3, 31, 10, 30, tzinfo=ZoneInfo("America/New_York"))


def parsed(text):
    return parse_filter(text, SETTINGS)


def test_and_binds_tighter_than_or_and_not_is_pushed_down():
    a, b, c = (Condition(name, Op.IN, ("1",)) for name in "abc")
    assert parsed("a = 1 OR b = 1 And c = 1") == Or((a, And((b, c))))
    assert parsed("not (a != 1 and b <> 1)") == Or((a, b))


@pytest.mark.parametrize("name", ["notes", "orgid", "android", "inspector", "istask", "nullable", "likely", "now_due"])
def test_a_name_may_start_with_a_keyword(name):
    assert parsed(f"x = 1 and {name} is not null").parts[1] == Condition(name, Op.NOT_NULL)


@given(st.text(min_size=1))
def test_quoted_text_stays_one_value(text):
    assert parsed("a = '{}'".format(text.replace("'", "''"))) == Condition("a", Op.IN, (text,))


@given(st.text(alphabet="ab=<!,.()[]'\" \\%1-+{}", max_size=30) | st.text(max_size=30))
def test_any_text_parses_or_is_refused(text):
    with suppress(Failure):
        assert isinstance(parsed(text), Condition | And | Or)


@given(
    st.text(min_size=1), st.sampled_from([Op.IN, Op.NOT_IN, Op.LIKE, Op.GT]), st.sampled_from([Kind.TEXT, Kind.UPPER])
)
def test_no_value_can_change_a_maximo_clause(text, op, kind):
    remote = Compiler({"a": Field("a", kind)}, str).compile(Condition("a", op, (text,)))
    for term in (term for clause in remote.clauses for term in clause):
        assert re.fullmatch(r'a(=|!=|>)"(\*|%?[^"\\,_?*%=<>!~]+%?)"', term.text)


@given(st.text(alphabet="ab%_\\", max_size=8), st.text(alphabet="ab%_\\", max_size=4))
def test_contains_is_literal(text, part):
    assert matcher(containing(part))(text) == (part in text)


@given(st.text(alphabet="ab", max_size=8), st.text(alphabet="ab%_", max_size=6))
def test_like_agrees_with_a_plain_regular_expression(text, pattern):
    assert matcher(pattern)(text) == bool(re.fullmatch(pattern.replace("%", ".*").replace("_", "."), text))


def test_a_pattern_of_many_wildcards_ends():
    assert not matcher("%a" * 200 + "%b")("a" * 5000)


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("d >= today", "2025-03-31T00:00:00-04:00"),
        ("d >= today - 30d", "2025-03-01T00:00:00-05:00"),
        ("d >= now-1M", "2025-02-28T10:30:00-05:00"),
        ("d >= 'now-90min'", "2025-03-31T09:00:00-04:00"),
        ("d >= now() + 2weeks", "2025-04-14T10:30:00-04:00"),
        ("d > 2025-03-08", "2025-03-09T00:00:00-05:00"),
        ("d > today", "2025-04-01T00:00:00-04:00"),
    ],
)
def test_dates(text, bound):
    assert bind(parsed(text), {"d": Kind.DATETIME}, NOW) == Condition("d", Op.GE, (bound,))


@pytest.mark.parametrize(
    "text", ["(" * 33 + "a=1" + ")" * 33, "not " * 20_000 + "a=1", "a='" + "x" * 100_000 + "'"], ids=len
)
def test_limits(text):
    with pytest.raises(Failure, match="filter_too_large"):
        parsed(text)


def test_the_largest_filters_are_read():
    assert parsed("(" * 32 + "a=1" + ")" * 32) == Condition("a", Op.IN, ("1",))
    assert len(parsed(" or ".join(f"a={number}" for number in range(9000))).values) == 9000


@pytest.mark.parametrize(
    "text", ['{"conditions": 1}', '{"conditions":[{"field":"a","op":"~"}]}', '{"conditions":[],"or":1}', "{"]
)
def test_bad_condition_lists(text):
    with pytest.raises(Failure, match="bad_filter"):
        parsed(text)


def test_or_mode_may_be_text():
    listed = '{"conditions":[{"field":"a","value":"1"},{"field":"b","value":"1"}],"orMode":"true"}'
    assert parsed(listed) == parsed("a = 1 or b = 1")


@pytest.mark.parametrize(
    "text",
    [
        '{"conditions":null}',
        '{"conditions":[],"orMode":"or"}',
        '{"conditions":[{"field":"a","op":"like"}]}',
        "a not contains null",
    ],
)
def test_a_filter_whose_meaning_is_in_doubt_is_refused(text):
    with pytest.raises(Failure, match="bad_filter"):
        parsed(text)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a.n = 1 and b.n = 2 and c.n = 3 and d.n = 4", True),
        ("a.n = 1 and b.n = 2 and c.n = 3 and d.n = 4 and a.n = 2", False),
        ("a.n = -1 or b.n = -1 or c.n = -1 or d.n = -1", False),
        ("a.n = 1 and b.n = 1 and c.n = 1 and (a.n = 2 or b.n = 2)", False),
    ],
)
def test_relations_are_not_multiplied_by_each_other(text, holds):
    rows = [Record(str(n), values={"n": n}) for n in range(200)]
    kinds = {f"{relation}.n": Kind.INTEGER for relation in "abcd"}
    assert predicate(bind(parsed(text), kinds, NOW), kinds)(Record("", children=dict.fromkeys("abcd", rows))) is holds
