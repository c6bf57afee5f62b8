import csv
import json

from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.errors import quoted
from permitwork.core.results import Result, Table


@given(
    st.lists(
        st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]) | st.sampled_from('\n\r,"')),
        min_size=1,
        max_size=4,
    )
)
def test_text_cannot_forge_a_row_a_table_or_a_fact(cells):
    lines = Result({"same": cells}, [Table(("#", "text"), list(enumerate(cells)))]).as_text().splitlines()
    assert json.loads(lines[0]) == {"same": cells}
    assert lines[1] == ""
    rows = list(csv.reader(lines[3:]))
    assert [row[0] for row in rows] == [str(number) for number in range(len(cells))]
    assert all(row[1] == cell for row, cell in zip(rows, cells, strict=True) if cell.isprintable())


@given(st.text())
def test_quoted_text_is_one_printable_line_that_loses_nothing(text):
    assert quoted(text).isprintable()
    assert json.loads(quoted(text)) == text
