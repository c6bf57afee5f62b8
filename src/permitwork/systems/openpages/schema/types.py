"""An OpenPages type, and how a name or label finds one of its fields."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import NamedTuple, TypeVar

from permitwork.core.errors import Failure, UnknownName, printable, quoted
from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind
from permitwork.store.rows import Json
from permitwork.systems.openpages.schema.fields import ID, NAME, TypeField, field_from, labels_of

T = TypeVar("T")

PRIMARY_PARENT = "Primary Parent"  # Staged like a field, but no query can read it.
LOOK_IT_UP = "look the name up with wxo_op_discover_schema"

_SYSTEM_GROUP = "systemfields"


class TypeEntry(NamedTuple):
    """What the list of types says of one."""

    id: str
    name: str
    labels: tuple[str, ...]
    plurals: tuple[str, ...]
    description: str

    @classmethod
    def of(cls, *definitions: Json) -> "TypeEntry":
        first = definitions[0]
        plurals = tuple(one["localized_plural_label"] for one in definitions if one.get("localized_plural_label"))
        return cls(first["id"], first["name"], labels_of(*definitions), plurals, first.get("description") or "")

    @property
    def label(self) -> str:
        return self.labels[0]


def squeezed(text: str) -> str:
    """Due Date, due_date and DueDate are one name."""
    return re.sub(r"[\s_]", "", text.casefold())


def best_matches(text: str, items: Sequence[T], *spellings: Callable[[T], Iterable[str]]) -> list[T]:
    """Those that fit by the first kind of spelling that fits any: exactly, or failing that loosely."""
    for normal in (str.strip, squeezed):
        wanted = normal(text)
        for spelt in spellings:
            if found := [item for item in items if wanted in map(normal, spelt(item))]:
                return found
    return []


def ambiguous(name: str, candidates: Iterable[str]) -> Failure:
    listed = printable(" or ".join(candidates))
    return Failure("ambiguous_name", f"{quoted(name, 80)} has more than one meaning", f"write {listed}")


@dataclass(slots=True)
class ObjectType(Shape):
    entry: TypeEntry = field(kw_only=True)
    columns: dict[str, TypeField] = field(default_factory=dict)  # The fields that a query can name.

    def fields_like(self, name: str) -> list[TypeField]:
        columns = list(self.columns.values())
        found = best_matches(name, columns, lambda one: [one.name], lambda one: one.labels, _bare_name)
        group, _, rest = name.partition(":")
        if found or not rest:
            return found or ([self.columns[ID]] if name.lower() == "id" else [])
        # OPSS-Risk also stands for OPSS-Risk-Qual, but the group itself comes first.
        wanted = squeezed(group)
        own = [one for one in columns if (squeezed(one.group) or _SYSTEM_GROUP) == wanted]
        akin = [one for one in columns if squeezed(one.group).startswith(f"{wanted}-")]
        spellings = (lambda one: one.labels, _bare_name)
        return best_matches(rest, own, *spellings) or best_matches(rest, akin, *spellings)

    def title_of(self, own: TypeField) -> str:
        """Its label, with as much more as it takes to mean no other field."""
        return next((text for text in (own.title, own.full_label) if self.fields_like(text) == [own]), own.name)

    def field_named(self, name: str) -> TypeField:
        if name == PRIMARY_PARENT:
            return _PARENT_FIELD
        found = self.fields_like(name)
        if len(found) > 1:
            raise ambiguous(name, (f"[{one.name}]" for one in found))
        if not found:
            raise unknown_field(name, [self])
        return found[0]


_PARENT_FIELD = TypeField(PRIMARY_PARENT, Kind.TEXT, title=PRIMARY_PARENT)


def _bare_name(one: TypeField) -> list[str]:
    return [one.name.partition(":")[2] or one.name]


def unknown_field(name: str, types: Sequence[ObjectType]) -> UnknownName:
    known = [one.name if ":" in name else one.title for kind in types for one in kind.columns.values()]
    owner = " and ".join(dict.fromkeys(kind.object for kind in types))
    return UnknownName("unknown_field", f"{owner} has no field", name, map(printable, known), LOOK_IT_UP)


def type_from(definition: Json, default_language: Json, policy: Policy, zone: tzinfo | None) -> ObjectType:
    entry = TypeEntry.of(definition, default_language)
    others = {one["name"]: one for one in default_language["field_definitions"]}
    fields = (field_from(one, others.get(one["name"], {}), zone) for one in definition["field_definitions"])
    columns = {one.name: one for one in fields if one.name == ID or not listed_by(policy.hides, entry, one)}
    return ObjectType(
        entry.name,
        entry.description,
        fields={**columns, PRIMARY_PARENT: _PARENT_FIELD},
        unique_id=ID,
        summary_fields=tuple(name for name in ("Description", NAME, "Title") if name in columns),
        entry=entry,
        columns=columns,
    )


def listed_by(lists: Callable[[str, str], bool], entry: TypeEntry, one: TypeField) -> bool:
    """A limit in the policy holds by whichever name or label it was written."""
    spellings = (one.name, *_bare_name(one), *one.labels, one.full_label)
    return any(lists(owner, spelt) for owner in (entry.name, *entry.labels) for spelt in spellings)
