"""A change that waits for Configure Database: what Maximo's mark on it means, and how it reads to a person."""

from collections.abc import Mapping
from typing import NamedTuple

from permitwork.core.records.record import Record
from permitwork.store.rows import Json

# Each object has its own letters. D drops an index, but on an attribute it is a new type or length.
_MARKS = {
    "object": {"I": "add", "R": "delete", "M": "rebuild"},
    "attribute": {"I": "add", "R": "delete"},
    "index": {"Y": "build", "D": "delete"},
}
_TYPE = ("maxtype", "length", "scale")
_USUAL = {"required": "N", "persistent": "Y", "unique": "N"}


class Pending(NamedTuple):
    change: str
    kind: str
    name: str
    definition: str  # For a change, only what differs.

    @classmethod
    def of(cls, row: Json) -> "Pending":
        """From a row that MCPUTILS.DBCONFIG lists."""
        change = _MARKS[row["kind"]].get(row["changed"], "change")
        name = row["object"] if row["kind"] == "object" else f"{row['object']}.{row['name']}"
        live = row.get("live") if change in ("change", "rebuild") else None
        return cls(change, row["kind"], name, _differences(live, row["details"]) if live else _whole(row["details"]))

    @property
    def object(self) -> str:
        return self.name.partition(".")[0]


def _whole(details: Mapping[str, str]) -> str:
    size = ",".join(part for name in ("length", "scale") if (part := details.get(name)) and part != "0")
    data_type = [details["maxtype"] + (f"({size})" if size else "")] if details.get("maxtype") else []
    others = [name for name in sorted(details) if name not in _TYPE and details[name] not in ("", _USUAL.get(name))]
    return "; ".join(data_type + [f"{name} {details[name]}" for name in others])


def _differences(live: Mapping[str, str], details: Mapping[str, str]) -> str:
    changed = [name for name in sorted(details) if details[name] != live[name]]
    return "; ".join(f"{name} {live[name] or 'empty'} → {details[name] or 'empty'}" for name in changed)


def is_marked_for_deletion(object_name: str, record: Record) -> bool:
    kind = {"MAXOBJECTCFG": "object", "MAXATTRIBUTECFG": "attribute", "MAXSYSINDEXES": "index"}.get(object_name)
    return kind is not None and _MARKS[kind].get(str(record.values.get("changed"))) == "delete"
