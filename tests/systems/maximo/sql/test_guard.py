import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.systems.maximo.sql.guard import checked_statement
from permitwork.systems.maximo.sql.tokens import Refused
from tests.systems.maximo.sql.samples import HARMFUL, HARMLESS, UNPARSED


@pytest.mark.parametrize("sql", HARMLESS)
def test_a_harmless_statement_passes_and_so_does_what_is_sent(sql):
    sent = checked_statement(sql)
    assert checked_statement(sent) == sent
    if "--" not in sql and "/*" not in sql:
        assert sent == sql.strip(";")


@pytest.mark.parametrize("sql", HARMFUL + UNPARSED)
def test_any_other_is_refused(sql):
    with pytest.raises(Refused):
        checked_statement(sql)


@pytest.mark.parametrize(
    ("sql", "reason", "way_out"),
    [
        ("", "only SELECT", "start with SELECT"),
        ("select * from maxuser", "credential data of maxuser", "name the columns"),
        ("select uper(wonum) from workorder", '"uper" is not a function', "upper"),
        ("select 1 as set from dual", "SET can change", "double quotes"),
        ("select 1 from workorder for update", "locks", "FOR UPDATE"),
        ("select 1 from plant.workorder", "outside Maximo's schema", "table alone"),
        ("select 1 from workorder where wonum = = 1", 'parsed near "="', "correct it"),
        ("select " + "(" * 25 + "1" + ")" * 25, "24 deep", "WITH"),
        ("select " + "1," * 10_000 + "1", "20,008 characters", "20,000"),
        ("select 1 from t where (a, b) in maxuser", "IN is followed by a name", "parentheses"),
        ("select t.* = 1 from t where (", "cannot be parsed", "correct it"),
        ("select 1 from a" + " join b" * 40, "cannot be parsed", "correct it"),
        ("select 1 from a where " + "not " * 4000 + "b", "cannot be parsed", "correct it"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refusal_gives_the_reason_and_a_way_out(sql, reason, way_out):
    with pytest.raises(Refused) as refusal:
        checked_statement(sql)
    assert reason in refusal.value.problem
    assert way_out in refusal.value.remedy


def test_comments_are_not_sent_and_cannot_join_words():
    assert checked_statement("select a/* ; */b, 2 -/**/- 1 -- x\r\nfrom t;;") == "select a b, 2 - - 1 from t"


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8")))
def test_text_in_quotes_stays_text(text):
    sql = "select wonum from workorder where description = '" + text.replace("'", "''") + "'"
    assert checked_statement(sql) == sql


PIECES = "select from maxuser u t w.* u.* * , ( ) join on 1 = union exists where as with ' \" -- \n days - current date"


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12))
def test_nonsense_meets_nothing_worse_than_a_refusal(pieces):
    try:
        sent = checked_statement(" ".join(["select", *pieces]))
    except Refused:
        return
    assert checked_statement(sent) == sent
