"""What a system's metadata says about one kind of record."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from permitwork.core.errors import UnknownName
from permitwork.core.records.values import Kind, Value

ChildPath = tuple[str, ...]

_CHILDREN_NAMED = 5


@dataclass(slots=True)
class Field:
    name: str
    kind: Kind
    title: str = ""
    remarks: str = ""
    length: int | None = None
    scale: int | None = None
    default: Value = None
    required: bool = False
    searchable: bool = True  # Whether the system can filter and sort by it.
    readable: bool = True  # False when a written value never comes back.
    read_only: bool = False
    any_sign: bool = False  # The system decides the sign of the number.
    has_list: bool = False
    names_site: bool = False
    affects: tuple[str, ...] = ()  # Fields that the system's own rules change along with this one.

    def as_meant(self, given: object) -> object:
        """What an agent gave, in the spelling that records hold. A system whose choices have labels overrides it."""
        return given


@dataclass(slots=True)
class Shape:
    object: str
    description: str = ""
    fields: dict[str, Field] = field(default_factory=dict)  # Without those that policy hides.
    keys: tuple[str, ...] = ()
    unique_id: str | None = None
    is_ledger: bool = False  # Its rows cannot be taken back once they are saved.
    line_number: str | None = None  # Identifies a child row within its parent, as people do, whatever its key is.
    inherited: frozenset[str] = frozenset()  # Fields that a child row takes from its parent.
    status_field: str | None = None
    site_field: str | None = None
    summary_fields: tuple[str, ...] = ()  # What tells a person which record this is.
    children: dict[str, "Shape"] = field(default_factory=dict)  # A child has no fields until it is asked for.
    relation: str = ""  # The system's name for the link from the parent.

    @property
    def own_keys(self) -> list[str]:
        return [name for name in self.keys if name not in self.inherited]

    @property
    def numbered_by(self) -> Field | None:
        """The unique id, if it is a whole number that the system can filter and sort by."""
        unique = self.fields.get(self.unique_id or "")
        return unique if unique and unique.kind is Kind.INTEGER and unique.searchable else None

    def field_named(self, name: str) -> Field:
        if found := self.fields.get(name.strip().lower()):
            return found
        titled = [known.name for known in self.fields.values() if known.title.lower() == name.lower()]
        known = titled or [*self.fields, *self.children]
        remedy = f"that is the title of {', '.join(titled)}" if titled else "look the name up in the schema"
        if not titled and 0 < len(self.children) <= _CHILDREN_NAMED:
            remedy += f", or in a child's: {', '.join(self.children)}"
        raise UnknownName("unknown_field", f"{self.object} has no field", name, known, remedy)

    def child_name(self, name: str) -> str | None:
        """A child answers to its own name and to its relation's."""
        wanted = name.strip().lower()
        if wanted in self.children:
            return wanted
        return next((key for key, child in self.children.items() if child.relation.lower() == wanted), None)

    def child_named(self, name: str) -> tuple[str, "Shape"]:
        if key := self.child_name(name):
            return key, self.children[key]
        remedy = f"use one of: {', '.join(self.children)}" if self.children else "it has no child rows"
        raise UnknownName("unknown_child", f"{self.object} has no child", name, self.children, remedy)

    def descend(self, path: Iterable[str]) -> tuple[ChildPath, "Shape"]:
        """The shape at the end of the path, and the path in its proper spelling."""
        shape, spelt = self, []
        for name in path:
            key, shape = shape.child_named(name)
            spelt.append(key)
        return tuple(spelt), shape
