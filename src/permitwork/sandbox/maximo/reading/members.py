"""Turns rows into JSON, as a selection asks."""

from typing import Any

from ...common import Row
from ..call import Call, Json
from ..dictionary.model import Attribute, BusinessObject, Relation
from ..records import Record
from ..storage import values
from ..writing.offers import allowed_actions
from ..writing.statuses import allowed_states
from .documents import attachment_list
from .filters import row_condition, row_order
from .selection import Selection

AGGREGATES = {"_dbsum": "sum", "_dbavg": "avg", "_dbmin": "min", "_dbmax": "max"}


def selected_attributes(business_object: BusinessObject, selection: Selection) -> dict[str, Attribute]:
    attributes = business_object.attributes
    named = {key: attributes[name] for key, name in selection.fields.items() if name in attributes}
    return attributes | named if selection.everything else named


def _parent_key(parent: Record, relation: str) -> set[str]:
    """The parts of the parent's key that a child repeats, and that its row leaves out."""
    equalities = parent.relation(relation).equalities
    return {name for name in parent.object.key if equalities.get(name) == f":{name}"}


class Renderer:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.prefix = call.spell("", "spi:")
        self.href = call.spell("href", "rdf:about")
        self.keep_nulls = call.query.get("_dropnulls") == "0"
        self.internal_values = call.flag("internalvalues")
        self.collection_links = not call.flag("ignorecollectionref")
        self._child_statements: dict[tuple[str, str], str] = {}

    def record(self, record: Record, selection: Selection, *, saved: bool = True) -> Json:
        """A record of a structure, with its links and children."""
        member = self.plain(record.object, record.row, selection)
        if record.parent and selection.everything:
            for name in _parent_key(record.parent, record.node.relation) - selection.fields.keys():
                member.pop(self.prefix + name, None)
        if "allowedstates" in selection.fields and "status" in record.row:
            member["allowedstates"] = allowed_states(record)
        if "allowedactions" in selection.fields:
            member["allowedactions"] = allowed_actions(record)
        if saved:
            self._add_children(member, record, selection)
            member["_rowstamp"] = str(record.row["rowstamp"])
            member |= self.links(record)
        return member

    def links(self, record: Record) -> Json:
        if record.parent:
            return {"localref": self.call.link(record.path), self.href: record.href}
        return {self.href: record.href}

    def plain(self, business_object: BusinessObject, row: Row, selection: Selection) -> Json:
        """A row's attributes, and whatever is reached from it by relations."""
        member: Json = {}
        for key, attribute in selected_attributes(business_object, selection).items():
            self._add_attribute(member, self.prefix + key, attribute, row)
        for key, path in selection.flattened.items():
            value = self._flattened(business_object, row, path)
            if value is not None:
                member[self.prefix + key] = value
        for name, inner in selection.nested.items():
            if relation := business_object.relations.get(name.upper()):
                if self.prefix + name in member:
                    member[f"$alias_this_attr${name}"] = member[self.prefix + name]
                rows = self.call.store.related(relation, row)
                member[self.prefix + name] = self.plain(self._object(relation), rows[0], inner) if rows else {}
        for name, inner in selection.related.items():
            self._add_related(member, business_object, row, name, inner)
        return member

    def _object(self, relation: Relation) -> BusinessObject:
        return self.call.dictionary.objects[relation.child]

    def _add_attribute(self, member: Json, key: str, attribute: Attribute, row: Row) -> None:
        value = row[attribute.name]
        if value is None and not self.keep_nulls:
            return
        member[key] = values.shown(attribute, value)
        if attribute.domain:
            entry = self.call.store.domain_values(attribute.domain, None).get(value, {})
            member[f"{key}_description"] = entry.get("description")
            if self.internal_values and "maxvalue" in entry:
                member[f"{key}_maxvalue"] = entry["maxvalue"]

    def _flattened(self, business_object: BusinessObject, row: Row, path: list[str]) -> Any:
        name, *rest = path
        if not rest:
            attribute = business_object.attributes.get(name)
            return values.shown(attribute, row[name]) if attribute else None
        relation = business_object.relations.get(name.upper())
        if relation is None:
            return None
        child, source = self._object(relation), f"from {relation.child} where {relation.clause}"
        if rest == ["_dbcount"]:
            return self.call.store.scalar(f"select count(*) {source}", row)
        if len(rest) == 2 and rest[1] in AGGREGATES and rest[0] in child.attributes:
            total = self.call.store.scalar(f'select {AGGREGATES[rest[1]]}("{rest[0]}") {source}', row)
            return values.shown(child.attributes[rest[0]], total)
        rows = self.call.store.related(relation, row)
        return self._flattened(child, rows[0], rest) if rows else None

    def _add_related(self, member: Json, owner: BusinessObject, row: Row, name: str, selection: Selection) -> None:
        relation_name, _, structure_name = name.partition(".")
        relation = owner.relations.get(relation_name.upper())
        if relation is None or not (rows := self._child_rows(owner, relation, row)):
            return
        structure = self.call.structure(structure_name) if structure_name else None
        if structure and structure.root.object_name == relation.child:
            items = [self.record(Record(self.call, structure, structure.root, each), selection) for each in rows]
        else:
            items = [self.plain(self._object(relation), each, selection) for each in rows]
        member[self.prefix + relation_name] = items

    def _add_children(self, member: Json, record: Record, selection: Selection) -> None:
        path = record.path if record.node.children else ""
        for key, node in record.node.children.items():
            inner = selection.children.get(key, Selection(everything=True) if selection.everything else None)
            if key == "doclinks":
                if key in selection.children:
                    member[self.prefix + key] = attachment_list(record)
                elif inner or key in selection.fields:
                    member[self.prefix + key] = {self.href: self.call.link(f"{path}/doclinks")}
                continue
            if self.collection_links:
                member[f"{key}_collectionref"] = self.call.link(f"{path}/{node.relation.lower()}")
            if inner and (rows := self._child_rows(record.object, record.relation(node.relation), record.row)):
                children = [record.child(node, row, position) for position, row in enumerate(rows)]
                member[self.prefix + key] = [self.record(child, inner) for child in children]

    def _child_rows(self, owner: BusinessObject, relation: Relation, row: Row) -> list[Row]:
        """Related rows, trimmed by the parameters whose prefix is spelt exactly right."""
        cache_key = owner.name, relation.name
        if cache_key not in self._child_statements:
            prefix, child = f"{owner.name}.{relation.name}.".lower(), self._object(relation)
            self._child_statements[cache_key] = (
                f"select * from {child.name} t0 where {relation.clause} and {row_condition(self.call, child, prefix)} "
                f"order by {row_order(self.call, child, prefix)} limit {self.call.whole_number(f'{prefix}limit') or -1}"
            )
        return self.call.store.sql(self._child_statements[cache_key], row)
