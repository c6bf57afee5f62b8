"""The rows that a collection's address stands for, before any query parameter narrows them."""

from dataclasses import dataclass, field
from typing import Self

from ...common import Row
from .. import errors
from ..call import Call
from ..dictionary.model import BusinessObject, Node, Structure
from ..records import Record
from .filters import row_condition, saved_query_condition, search_condition


@dataclass
class Source:
    call: Call
    structure: Structure
    node: Node
    path: str
    condition: str
    binds: Row = field(default_factory=dict)
    parent: Record | None = None
    is_lookup: bool = False

    @classmethod
    def main(cls, call: Call, structure: Structure) -> Self:
        condition = f"({structure.restriction}) and {saved_query_condition(call, structure)}"
        return cls(call, structure, structure.root, f"os/{structure.name.lower()}", condition)

    @classmethod
    def related(cls, parent: Record, node: Node, structure_name: str | None) -> Self:
        """A record's related rows: as its children, or as the main records of another structure."""
        call, clause = parent.call, parent.relation(node.relation).clause
        path = f"os/{call.request.path.partition('/os/')[2]}"
        if not structure_name:
            return cls(call, parent.structure, node, path, clause, parent.row, parent)
        structure = call.structure(structure_name)
        if call.query.get("responseos", structure.name) != structure.name:
            raise errors.null_pointer()
        if structure.root.object_name != node.object_name:
            raise errors.refused(f"{structure.name} is not a structure of {node.object_name}.")
        return cls(call, structure, structure.root, path, f"{clause} and ({structure.restriction})", parent.row)

    @property
    def object(self) -> BusinessObject:
        return self.call.dictionary.objects[self.node.object_name]

    def select(self, columns: str, tail: str = "") -> list[Row]:
        """Run a query over the rows that pass the call's filters."""
        conditions = [self.condition, row_condition(self.call, self.object)]
        if not self.is_lookup:
            conditions.append(search_condition(self.call, self.object))
        statement = f"select {columns} from {self.object.name} t0 where {' and '.join(conditions)} {tail}"
        return self.call.store.sql(statement, self.binds)

    def count(self) -> int:
        return int(self.select("count(*) as total")[0]["total"])
