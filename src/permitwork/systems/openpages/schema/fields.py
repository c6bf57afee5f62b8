"""A field of an OpenPages type, and its values as people read them and as the API holds them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any, Literal, NamedTuple

from permitwork.core.errors import Failure, UnknownName, printable, quoted
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind, Value, moment, parse
from permitwork.store.rows import Json
from permitwork.systems.openpages.schema.ratings import rising_order

ID, NAME, MODIFIED = "Resource ID", "Name", "Last Modification Date"
SEPARATOR = "; "  # Between the choices of a multi-choice field.

_TIMES = ("Creation Date", MODIFIED)
_USER_IDS = ("Created By", "Last Modified By")
_MOST_PIECES = 200
_KINDS = {
    "id": Kind.INTEGER,
    "integer": Kind.INTEGER,
    "float": Kind.DECIMAL,
    "currency": Kind.DECIMAL,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "large_string": Kind.RICH_TEXT,
    "medium_string": Kind.RICH_TEXT,
}


class Choice(NamedTuple):
    id: str
    name: str
    labels: tuple[str, ...]  # In the language asked for, then in the default one.
    shown: str  # Its label, unless that could mean another choice.
    hidden: bool


@dataclass(slots=True)
class TypeField(Field):
    """Its `name` is the system name, and its `title` the label."""

    id: str = ""
    data_type: str = "string"
    labels: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()  # In the order of their list.
    ratings: tuple[Choice, ...] = ()  # From the lowest up, if the list is a rating.
    computed: bool = False
    bounds: tuple[float, float] = (-math.inf, math.inf)
    zone: tzinfo | None = None  # Without one, a time stays in the zone that OpenPages gave it in.
    _places: dict[str, int] = field(init=False)  # Of the choices, by name. Every cell read looks them up.
    _names: dict[str, str] = field(init=False)  # By how they are shown.

    def __post_init__(self) -> None:
        self._places = {choice.name: place for place, choice in enumerate(self.choices)}
        self._names = {choice.shown: choice.name for choice in self.choices}

    @property
    def group(self) -> str:
        return self.name.partition(":")[0] if ":" in self.name else ""

    @property
    def full_label(self) -> str:
        return f"{self.group}:{self.title}" if self.group else self.title

    @property
    def is_enum(self) -> bool:
        return self.data_type in ("enum", "multi_value_enum")

    @property
    def is_multi(self) -> bool:
        return self.data_type == "multi_value_enum"

    @property
    def is_amount(self) -> bool:
        return self.data_type == "currency"

    @property
    def is_user_id(self) -> bool:
        return self.name in _USER_IDS and self.kind is Kind.INTEGER

    def choice(self, given: object) -> Choice:
        """By name or label. A bare number is first taken for an id, as OpenPages does."""
        found = self._matching(given)
        if len(found) == 1:
            return found[0]
        if found:
            listed = ", ".join(f"{one.id} (name {quoted(one.name)}, label {quoted(one.labels[0])})" for one in found)
            raise Failure(
                "ambiguous_value", f"{quoted(given, 60)} fits several values of {self.name}", f"use an id: {listed}"
            )
        known = [choice.shown for choice in self.choices if not choice.hidden]
        remedy = printable(f"use one of: {SEPARATOR.join(known[:40])}")
        raise UnknownName("unknown_value", f"{self.name} has no value", str(given), known, remedy)

    def _matching(self, given: object) -> list[Choice]:
        if isinstance(given, int) and (by_id := [choice for choice in self.choices if choice.id == str(given)]):
            return by_id
        text = str(given).strip()
        exact = [choice for choice in self.choices if text in (choice.name, *choice.labels)]
        folded = text.casefold()
        return exact or [one for one in self.choices if folded in map(str.casefold, (one.name, *one.labels))]

    def choices_in(self, given: object) -> list[Choice]:
        """A choice may hold a comma, so the longest stretch that names one is taken before any splitting."""
        if not isinstance(given, str) or self._matching(given):
            return [self.choice(given)]
        pieces = re.split(r"([,;])", given, maxsplit=_MOST_PIECES)
        found = []
        while pieces:
            end = next((end for end in range(len(pieces), 0, -2) if self._matching("".join(pieces[:end]))), 1)
            if text := "".join(pieces[:end]).strip():
                found.append(self.choice(text))
            pieces = pieces[end + 1 :]
        return found

    def names_in(self, shown: Value) -> list[str]:
        """The system names behind a value as records hold it."""
        by_text, text = self._names, str(shown or "")
        if text in by_text or not self.is_multi:
            return [by_text.get(text, text)] if text else []
        pieces, names = text.split(SEPARATOR) if text else [], []
        while pieces:
            end = next((end for end in range(len(pieces), 0, -1) if SEPARATOR.join(pieces[:end]) in by_text), 1)
            names.append(by_text.get(SEPARATOR.join(pieces[:end]), pieces[0]))
            pieces = pieces[end:]
        return names

    def as_meant(self, given: object) -> object:
        items: list[Any] = given if isinstance(given, list) else [given]
        if given in (None, "", []):
            return None
        if self.is_multi:
            return self._shown(choice.name for item in items for choice in self.choices_in(item))
        if self.is_enum and len(items) == 1:
            return self.choice(items[0]).shown
        is_several_users = isinstance(given, list) and self.kind is Kind.TEXT and not self.is_enum
        return ", ".join(items) if is_several_users and all(isinstance(item, str) for item in items) else given

    def _shown(self, names: Iterable[str]) -> str | None:
        """In the order of the list, and then any that it lacks."""
        places = self._places
        ordered = sorted(dict.fromkeys(names), key=lambda name: places.get(name, len(places)))
        return SEPARATOR.join(self.choices[places[name]].shown if name in places else name for name in ordered) or None

    def read(self, cell: Json) -> Value:
        """From a cell of a query's row. An empty one may have no value at all."""
        value: Any = cell.get("value", cell.get("values"))
        if self.is_amount and not isinstance(value, int | float | str):
            value = (value or cell).get("base_amount")
        if value is None or value == "":
            return None
        if self.is_enum:
            members = value if isinstance(value, list) else [value]
            return self._shown(member["name"] if isinstance(member, dict) else str(member) for member in members)
        if self.kind in (Kind.DATE, Kind.DATETIME):
            instant = moment(value, self.zone or UTC)
            instant = instant.astimezone(self.zone) if self.zone else instant
            return instant.date().isoformat() if self.kind is Kind.DATE else instant.isoformat()
        return str(value) if self.kind.is_text else parse(self.kind, value, UTC)

    def written(self, value: Value) -> Any:
        if value is None:
            return None
        if self.is_enum:
            members = [{"name": name} for name in self.names_in(value)]
            return members if self.is_multi else members[0]
        if self.kind is Kind.DATE:
            # OpenPages keeps an instant. Noon in UTC falls on the right day in nearly every zone.
            instant = datetime.combine(date.fromisoformat(str(value)), time(0 if self.zone else 12), self.zone or UTC)
            return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return value


def currency_in(cell: Json, which: Literal["base", "local"]) -> str | None:
    """An amount is entered in a local currency, and also held in the site's base one."""
    amount = cell["value"] if isinstance(cell.get("value"), dict) else cell
    return (amount.get(f"{which}_currency") or {}).get("iso_code")


def field_from(definition: Json, default_language: Json, zone: tzinfo | None) -> TypeField:
    name = definition["name"]
    data_type = definition["data_type"].lower().removesuffix("_type")
    kind = Kind.DATETIME if name in _TIMES else _KINDS.get(data_type, Kind.TEXT)
    limits = definition if kind in (Kind.INTEGER, Kind.DECIMAL) else {}
    labels = labels_of(definition, default_language)
    choices = _choices(definition.get("enum_values") or [], default_language.get("enum_values") or [])
    rising = rising_order([(*one.labels, one.name) for one in choices]) if data_type == "enum" else []
    return TypeField(
        name,
        kind,
        title=labels[0],
        remarks=definition.get("localized_guidance") or "",
        scale=2 if data_type == "currency" else None,
        required=bool(definition.get("required")),
        read_only=bool(definition.get("read_only") or definition.get("computed")) and name != NAME,
        id=definition["id"],
        data_type=data_type,
        labels=labels,
        choices=choices,
        ratings=tuple(choices[place] for place in rising),
        computed=bool(definition.get("computed")),
        bounds=(float(limits.get("minimum") or -math.inf), float(limits.get("maximum") or math.inf)),
        zone=zone,
    )


def labels_of(*definitions: Json) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one.get("localized_label") or one["name"] for one in definitions if one))


def _choices(values: list[Json], default_language: list[Json]) -> tuple[Choice, ...]:
    others = {value["name"]: value for value in default_language}
    uses = Counter(text for value in values for text in {value["name"].lower(), labels_of(value)[0].lower()})
    choices = []
    for value in sorted(values, key=lambda value: value.get("index", 0)):
        labels = labels_of(value, others.get(value["name"], {}))
        shown = labels[0] if uses[labels[0].lower()] == 1 else value["name"]
        choices.append(Choice(value["id"], value["name"], labels, shown, bool(value.get("hidden"))))
    return tuple(choices)
