"""OMRDBA/get: the one way to list anything."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...common import Row
from ..call import Call, operation
from ..fields import Fields
from ..messages import Answer, Message, NotModelled, Refusal, invalid, missing
from ..storage.tables import READABLE

PAGE_SIZE = 50
Test = Callable[[Row], bool]
COMPARISONS = {"EQ": operator.eq, "NE": operator.ne, "LT": operator.lt, "LE": operator.le}
COMPARISONS |= {"GT": operator.gt, "GE": operator.ge}
SEARCHES = {"STARTSWITH": "^{}", "ENDSWITH": r"{}\Z", "CONTAINS": "{}"}
NEGATABLE = ("IN", "BETWEEN", *SEARCHES)
OPERATORS = (*COMPARISONS, *NEGATABLE, *(f"NOT{name}" for name in NEGATABLE), "REGEX")


@operation("OMRDBA/get")
def get(call: Call) -> Row:
    query = call.body.part("listInput")
    if "table" not in query.values:
        raise Answer(422, call.envelope.render(Message("OMQF201", "The request could not be processed.")))
    if query.text("whereClause") or query.text("schemaOverride"):
        raise NotModelled("whereClause or schemaOverride")
    try:
        return _page(call, query)
    except Refusal as refusal:
        return _refused(call, refusal.message)


def _page(call: Call, query: Fields) -> Row:
    table = Table.open(call, query.text("table"))
    number, size = query.number("pageNumber", 1), query.number("recordsPerPage", PAGE_SIZE)
    if number < 1:
        raise invalid("pageNumber", number)
    if size < 1 or (size > PAGE_SIZE and not call.switches.large_page_is_cut):
        raise invalid("recordsPerPage", size, f"Ask for 1 to {PAGE_SIZE}.")
    size = min(size, PAGE_SIZE)
    shown = [table.field(name) for name in query.array("returnFields", str, 100)] or list(table.numeric)
    matches = table.group_test(query.parts("fieldSelections", 250))
    rows = table.sort([row for row in table.rows() if matches(row)], call.body.parts("sortFields", 50))
    records = [{name: row[name] for name in shown} for row in rows]
    if query.boolean("distinct"):
        records = list({tuple(record.values()): record for record in records}.values())
    page = records[(number - 1) * size : number * size]
    total = len(records) if query.boolean("returnTotalRecords") else 0
    status = "*WARN" if not page and call.switches.empty_page_warns else "*NORM"
    return {
        "returnStatus": {"status": status, "messages": [], "fieldMessages": []},
        "listStatus": {"totalRecords": total, "recordsReturned": len(page), "pageNumber": number},
        "records": page,
        "fileName": table.name.removeprefix("OMX"),
    }


def _refused(call: Call, message: Message) -> Row:
    rendered = call.envelope.render(message)
    if call.body.values.get("returnExtendedMessageText") is not True:
        rendered["messageTextExtended"] = ""
    if not call.switches.rule_failures_are_200:
        raise Answer(422, rendered)
    of_field = [{"fieldName": message.field, "message": rendered}] if message.field else []
    return {
        "returnStatus": {"status": "*TERM", "messages": [] if of_field else [rendered], "fieldMessages": of_field},
        "listStatus": {"totalRecords": 0, "recordsReturned": 0, "pageNumber": 0},
        "records": [],
        "fileName": "",
    }


@dataclass
class Table:
    call: Call
    name: str
    numeric: dict[str, bool]

    @classmethod
    def open(cls, call: Call, name: str) -> "Table":
        if name not in READABLE or name in call.switches.absent_tables:
            raise missing(f"table {name}")
        fields = call.store.fields(name).items()
        absent = call.switches.absent_fields
        return cls(call, name, {field: numeric for field, numeric in fields if f"{name}.{field}" not in absent})

    def field(self, name: str) -> str:
        if name not in self.numeric:
            raise missing(f"field {name} in {self.name}", name)
        return name

    def rows(self) -> list[Row]:
        rows = self.call.store.rows(self.name)
        if self.name == "OMXRequestTaskLink" and self.call.switches.link_table_holds_requests:
            blank = {name: 0 if numeric else "" for name, numeric in self.numeric.items()}
            rows += [blank | link | {"taskNumber": link["fixNumber"]} for link in self.call.store.rows("TaskRequest")]
        return rows[::-1] if self.call.switches.unsorted_newest_first else rows

    def sort(self, rows: list[Row], sorts: list[Fields]) -> list[Row]:
        for sort in reversed(sorts):
            direction = sort.text("sortBy", "ASC").upper()
            if direction not in ("ASC", "DESC"):
                raise invalid("sortBy", direction)
            rows.sort(key=partial(self._key_in, self.field(sort.text("fieldName"))), reverse=direction == "DESC")
        return rows

    def group_test(self, selections: list[Fields]) -> Test:
        plain = [selection for selection in selections if selection.text("field")]
        definitions = [selection for selection in selections if not selection.text("field")]
        if not self.call.switches.selection_groups_work:
            definitions = []
        groups = {definition.number("group"): definition for definition in definitions}
        members: dict[int, list[Test]] = {number: [] for number in (0, *groups)}
        for selection in plain:
            members.get(selection.number("group"), members[0]).append(self._test(selection))
        joins = {number: group.choice("operator", ("AND", "OR"), "IN") for number, group in groups.items()}

        def test_of(number: int) -> Test:
            join = any if joins.get(number) == "OR" else all
            return lambda row: join(test(row) for test in members[number])

        for number in filter(None, groups):
            members.get(groups[number].number("parentGroup"), members[0]).append(test_of(number))
        return test_of(0)

    def _test(self, selection: Fields) -> Test:
        name = selection.choice("operator", OPERATORS, "IN")
        test = self._positive_test(selection, name.removeprefix("NOT"))
        return (lambda row: not test(row)) if name.startswith("NOT") else test

    def _positive_test(self, selection: Fields, name: str) -> Test:
        field, text = self.field(selection.text("field")), selection.text("value")
        any_case = selection.boolean("ignoreCase")
        if name in SEARCHES or name == "REGEX":
            try:
                pattern = re.compile(
                    SEARCHES[name].format(re.escape(text)) if name in SEARCHES else text, re.I if any_case else 0
                )
            except re.error:
                raise invalid(field, text, "Correct the regular expression.") from None
            return lambda row: bool(pattern.search(str(row[field])))

        def key(value: Any) -> Any:
            return self._key(field, str(value).upper() if any_case else value)

        is_list = name == "BETWEEN" or (name == "IN" and self.call.switches.in_splits_at_commas)
        values = [key(value) for value in (text.split(",") if is_list else [text])]
        if name == "IN":
            return lambda row: key(row[field]) in values
        if name in COMPARISONS:
            return lambda row: bool(COMPARISONS[name](key(row[field]), values[0]))
        if len(values) != 2:
            raise invalid(field, text, "Give two values with a comma between them.")
        return lambda row: bool(values[0] <= key(row[field]) <= values[1])

    def _key_in(self, field: str, row: Row) -> Any:
        return self._key(field, row[field])

    def _key(self, field: str, value: Any) -> Any:
        if self.numeric[field]:
            try:
                return float(value)
            except ValueError:
                raise invalid(field, value, "Give a number.") from None
        text = value.rstrip(" ")
        return (text.encode("cp037", "replace"), text) if self.call.switches.text_sorts_as_ebcdic else text
