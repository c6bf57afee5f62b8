"""A record as it was read from a system."""

from dataclasses import dataclass, field

from permitwork.core.records.values import Value


@dataclass(slots=True)
class Record:
    ref: str  # Identifies it to its system: among its kind or, for a child row, among its siblings.
    label: str = ""  # Identifies it to a person.
    stamp: str | None = None  # Changes with every write, where the system has such a thing.
    keys: dict[str, Value] = field(default_factory=dict)  # Without those that a child row shares with its parent.
    values: dict[str, Value] = field(default_factory=dict)
    children: dict[str, list["Record"]] = field(default_factory=dict)
    child_totals: dict[str, int] = field(default_factory=dict)  # For children of which only some are held.
    unique_id: str | None = None  # A second name for it, where the system has one.
    locked: str | None = None  # Why the system would refuse to change it.

    def child(self, name: str, ref: str) -> "Record | None":
        return next((row for row in self.children.get(name, ()) if row.ref == ref), None)
