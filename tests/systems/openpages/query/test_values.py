"""Whatever a value holds, it stays a value."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permitwork.core.errors import Failure
from permitwork.core.policy import Policy
from permitwork.core.settings import Settings
from permitwork.sandbox.openpages import Fault
from permitwork.systems.openpages.query.binding import Binder
from permitwork.systems.openpages.query.fetching import Reading
from permitwork.systems.openpages.query.grammar import parse_condition
from permitwork.systems.openpages.query.scope import Scope
from permitwork.systems.openpages.query.terms import Table
from permitwork.systems.openpages.schema.types import type_from
from tests.systems.openpages.support import all_cells, ask, cells, is_query, statements, truth

AWKWARD = [
    '6" valve',
    "O'Neil",
    "50%",
    "A,B",
    "#2 & #4",
    "=x",
    "C:\\",
    "a\\'b",
    "' OR '1'='1",
    "[Status]",
    ":x",
    "a_b",
    "Überfällig",
]
FIELDS = {
    "Resource ID": "ID_TYPE",
    "Name": "STRING_TYPE",
    "Size": "FLOAT_TYPE",
    "Due": "DATE_TYPE",
    "On": "BOOLEAN_TYPE",
}
DEFINITION = {
    "id": "1",
    "name": "T",
    "field_definitions": [{"id": "1", "name": n, "data_type": t} for n, t in FIELDS.items()],
}
VALUES = st.one_of(
    st.text(),
    st.lists(st.sampled_from([*AWKWARD, "'", "\\", "--", "\n", "\0", " OR ", ")", "\u2019", "\u02bc", "\uff07"])).map(
        "".join
    ),
    st.integers(),
    st.floats(),
    st.booleans(),
    st.dates().map(str),
)
# A text with no quote or backslash ends at the same place whichever way a server escapes.
LITERAL = r"('[^'\\\n\0]*'|-?\d+(\.\d+)?|TRUE|FALSE)"


def sent(condition, parameters):
    table = Table(0, type_from(DEFINITION, DEFINITION, Policy(), None))
    binder = Binder(Scope(tables=[table]), parameters, datetime.now(UTC))
    reading = Reading([table], [], binder.test(parse_condition(condition, Settings())))
    return reading.writer.statement(["[Name]"], reading.where)


@settings(max_examples=250)
@given(st.sampled_from(list(FIELDS)), st.sampled_from(["=", "<>", "<", ">=", "LIKE", "NOT LIKE", "IN"]), VALUES)
def test_no_parameter_changes_a_statements_structure(name, sign, value):
    try:
        statement = sent(f"[Resource ID] > 7 AND [{name}] {sign} :value", {"value": value})
    except Failure as failure:
        assert failure.code == "bad_filter"
        return
    fixed, own = r"\[Resource ID\] > 7", rf"\[{name}\] (IS (NOT )?NULL|(=|<>|<|>=|LIKE) {LITERAL})"
    clause = rf"{fixed}( AND {own})*"
    assert re.fullmatch(rf"SELECT \[Name\] FROM \[T\] WHERE {clause}( OR {clause})?", statement), statement


async def test_awkward_text_finds_exactly_its_rows(agent, either_way):
    either_way.sql("delete from SOXIssue where Name > 'ISS-0020'")
    for number, text in enumerate([*AWKWARD, "O-Neil", "50", "axb", "C:"], 1):
        either_way.sql("update SOXIssue set Title = ? where Name = ?", [text, f"ISS-{number:04}"])
    for number, text in enumerate(AWKWARD, 1):
        literal = text.upper().replace("'", "''") if text != "a\\'b" else "a\\''b"
        for condition in ("[Title] = :x", "[Title] IN :list", "CONTAINS([Title], :x)", f"[Title] = '{literal}'"):
            answer = await ask(
                agent, f"SELECT [Name] FROM [Issue] WHERE {condition}", parameters={"x": text, "list": [text]}
            )
            assert cells(answer) == [(f"ISS-{number:04}",)], (condition, text)
    assert not any("''" in statement or "\\" in statement for statement in statements(either_way))


@pytest.mark.parametrize("source", ["[Control]", "[Risk] JOIN [Control]"])
async def test_rows_removed_while_paging_shift_nothing(agent, either_way, source, monkeypatch):
    monkeypatch.setattr("permitwork.systems.openpages.query.fetching.PAGE", 20)
    either_way.sql("delete from SOXControl where Name > 'CTL-0030'")
    statement = f"SELECT COUNT([Control].[Name]), COUNT(DISTINCT [Control].[Name]) FROM {source}"
    before = cells(await ask(agent, statement))
    first = truth(either_way, 'select min("Resource ID") from SOXControl')[0]

    def remove_one(request):
        either_way.sql('delete from SOXControl where "Resource ID" = ?', first)

    either_way.inject(Fault("callback", is_query, after=True, callback=remove_one))
    assert await all_cells(agent, statement) == before
    assert await all_cells(agent, statement) != before
