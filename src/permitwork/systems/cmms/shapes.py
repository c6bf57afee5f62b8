"""The CMMS's tables as the core sees them."""

from dataclasses import dataclass, field
from typing import get_args

from permitwork.core.errors import UnknownName
from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Kind
from permitwork.store.cmms.tables import KINDS
from permitwork.systems.cmms import vocabulary

_INTERNAL = ("sort_key", "active_due_date", "adds_to_totals")
_SOURCE_OF = {"stage": "status", "limit_state": "value"}  # Hiding the one hides the other.
LONGEST_CODE = 200


@dataclass(frozen=True)
class Traits:
    noun: str
    summary: tuple[str, ...]
    id_prefix: str | None = None  # Of generated ids. Without one, a new row must bring its id.
    required: tuple[str, ...] = ()
    derived: tuple[str, ...] = ()
    references: dict[str, str] = field(default_factory=dict)  # From a field to the table that its value is an id of.
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Imports keep other words, except in a code.


_ON_ASSET = {"asset_id": "assets"}
_KINDS_OF_WORK = {"wo_type": get_args(vocabulary.WorkType), "priority": vocabulary.PRIORITIES}
TRAITS = {
    "assets": Traits(
        "asset",
        ("name", "type", "location"),
        "AST-",
        choices={"criticality": vocabulary.CRITICALITIES, "status": get_args(vocabulary.AssetStatus)},
    ),
    "locations": Traits("location", ("name",), required=("id",)),
    "users": Traits("user", ("display_name", "role"), required=("id", "role"), choices={"role": vocabulary.ROLES}),
    "work_orders": Traits(
        "work order",
        ("title", "asset_id", "status"),
        "WO-{year}-",
        derived=("stage", "updated_at"),
        references=_ON_ASSET | {"source_alarm_id": "alarms"},
        choices=_KINDS_OF_WORK,
    ),
    "alarms": Traits(
        "alarm",
        ("asset_id", "code", "raised_at"),
        "ALM-",
        derived=("duration_hours",),
        references=_ON_ASSET,
        choices={"severity": vocabulary.SEVERITIES, "state": get_args(vocabulary.AlarmState)},
    ),
    "meters": Traits("meter", ("asset_id", "name"), "MTR-", required=("asset_id",), references=_ON_ASSET),
    "readings": Traits(
        "reading",
        ("meter_id", "read_at", "value"),
        "RDG-",
        required=("value",),
        derived=("limit_state",),
        references=_ON_ASSET | {"meter_id": "meters"},
    ),
    "pm_schedules": Traits(
        "PM schedule",
        ("title", "asset_id"),
        "PM-",
        required=("asset_id", "title"),
        references=_ON_ASSET | {"meter_id": "meters"},
        choices=_KINDS_OF_WORK,
    ),
    "labour": Traits(
        "labour entry",
        ("work_order_id", "username", "hours"),
        "LAB-",
        required=("work_order_id", "hours"),
        references={"work_order_id": "work_orders"},
    ),
    "failure_codes": Traits("failure code", ("description",), required=("id",)),
}


def table_name(name: str) -> str:
    spelt = name.strip().lower().replace("-", "_").replace(" ", "_")
    if spelt not in TRAITS:
        raise UnknownName("unknown_table", "the CMMS has no table", name, TRAITS, f"use one of {', '.join(TRAITS)}")
    return spelt


def is_code(table: str, name: str) -> bool:
    """Ids and names from a fixed list are compared exactly. Other text is compared without regard to case."""
    return name == "id" or KINDS[table][name] == "code"


def shape_of(table: str, policy: Policy) -> Shape:
    policy.check_structure(table)
    traits = TRAITS[table]
    fields = {
        name: Field(
            name,
            Kind.TEXT if kind == "code" else Kind(kind),
            title=name.replace("_", " ").capitalize(),
            length=LONGEST_CODE if kind == "code" else None,
            required=name in traits.required,
            read_only=name in traits.derived,
            has_list=kind == "code" and name in traits.choices,
        )
        for name, kind in ({"id": "code"} | KINDS[table]).items()
        if name == "id"
        or not (name in _INTERNAL or policy.hides(table, name) or policy.hides(table, _SOURCE_OF.get(name, name)))
    }
    summary = tuple(name for name in traits.summary if name in fields)
    return Shape(table, traits.noun, fields, keys=("id",), summary_fields=summary)
