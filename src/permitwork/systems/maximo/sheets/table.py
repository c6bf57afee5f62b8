"""An object structure as a spreadsheet sees it."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from permitwork.core.filters.tree import Condition, Op, all_of
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind, Value
from permitwork.core.sheets.table import Table, Values
from permitwork.core.system import Wanted
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection

_SCOPES = frozenset(("siteid", "orgid", "itemsetid", "class"))  # Parts of a key that people leave out.
_HOURS = re.compile(r".*(dur|duration|hrs|hours|downtime)")
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Structure(Table):
    connector: Maximo

    def __init__(self, maximo: Maximo, structure: str, shape: Shape) -> None:
        super().__init__(maximo, structure, shape)
        numbers = (name for name, field in shape.fields.items() if field.kind is Kind.DECIMAL)
        self.durations = {name: 3600 for name in numbers if _HOURS.fullmatch(name)}
        connection = maximo.connection
        is_served_apart = urlsplit(connection.address).hostname in _LOOPBACK and connection.secret == "sandbox"
        self.may_load_unattended = connection.name == "sandbox" or is_served_apart

    def identity(self, values: Values) -> tuple[str, ...]:
        """A key without its site will do, if it fits just one record."""
        shape = self.shape
        given = tuple(name for name in shape.keys if values.get(name) is not None)
        lacking = (shape.fields.get(name) for name in shape.keys if name not in given and name not in _SCOPES)
        if set(given) - _SCOPES and all(
            field and (field.default is not None or not field.required) for field in lacking
        ):
            return given
        return (shape.unique_id,) if shape.unique_id and values.get(shape.unique_id) is not None else ()

    def complete(self, values: Values) -> Values:
        """An id from another Maximo means nothing in this one."""
        return {name: value for name, value in values.items() if not self.shape.fields[name].read_only}

    async def find(self, names: Sequence[str], keys: Collection[tuple[Value, ...]], wanted: Wanted) -> list[Record]:
        maximo = self.connector
        selection = await Selection.of(maximo.dictionary, self.subject, wanted)
        columns = zip(names, zip(*keys, strict=True), strict=True)
        tree = all_of(*(Condition(name, Op.IN, tuple(dict.fromkeys(values))) for name, values in columns))
        criteria = Criteria(selection, maximo.policy, tree, fields=selection.shape.fields)
        return await maximo.reader.scan(criteria, criteria.remote(), {})
