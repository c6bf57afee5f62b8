"""The values in a write: checked, and turned into their stored form."""

import json
from datetime import UTC
from typing import Any

from ...common import Row
from ..call import Call, Json, objects_under
from ..errors import OpenPagesError
from ..schema.model import TEXT, Field, Kind, ObjectType
from ..storage import dates

TOP_LEVEL = {"name": "Name", "description": "Description", "title": "Title"}
LONGEST_BYTES = {Kind.STRING: 4000, Kind.MEDIUM_STRING: 32_000, Kind.LARGE_STRING: 256_000}
LARGEST_NUMBER = 10**15


def written_values(call: Call, object_type: ObjectType, body: Json) -> Row:
    given = {name: body[key] for key, name in TOP_LEVEL.items() if key in body}
    for entry in objects_under(body, "fields"):
        field = object_type.by_name.get(str(entry.get("name")))
        if field is None:
            raise OpenPagesError(f"The field {entry.get('name')} does not exist on {object_type.name}.")
        if not field.read_only:
            is_amount = field.kind is Kind.CURRENCY and "local_amount" in entry
            given[field.name] = entry if is_amount else entry.get("value")
        elif call.switches.read_only_fields_refused:
            raise OpenPagesError(f"The field {field.name} is read-only.")
    dropped = {fault.field for fault in call.faults if fault.kind == "ignore_field"}
    return {
        name: None if value is None else _stored(call, object_type.by_name[name], value)
        for name, value in given.items()
        if name not in dropped and (value is not None or call.switches.null_clears)
    }


def check_required(object_type: ObjectType, values: Row) -> None:
    for field in object_type.fields:
        is_writable = field.name == "Name" or not field.read_only
        if field.required and is_writable and values.get(field.name) is None:
            raise OpenPagesError(f"A value is missing for the required field {field.id}.", number=3374)


def _stored(call: Call, field: Field, value: Any) -> Any:
    if field.kind in TEXT:
        return _text(call, field, value)
    match field.kind, value:
        case Kind.ENUM, dict():
            return _choice_name(call, field, value)
        case Kind.MULTI_ENUM, list() if all(isinstance(each, dict) for each in value):
            names = sorted({_choice_name(call, field, each) for each in value})
            return json.dumps(names) if names else None
        case Kind.BOOLEAN, bool():
            return value
        case Kind.DATE, str():
            try:
                return dates.read(value, UTC)
            except ValueError as error:
                raise _invalid(field) from error
        case _, bool():
            raise _invalid(field)
        case (Kind.INTEGER, int()) | (Kind.FLOAT, int() | float()):
            return _within_bounds(field, value)
        case Kind.CURRENCY, {"local_amount": int() | float() as amount, "local_currency": {"iso_code": "USD"}}:
            return round(_within_bounds(field, amount), 2)
        case Kind.CURRENCY, int() | float() if call.switches.currency_takes_number:
            return round(_within_bounds(field, value), 2)
    raise _invalid(field)


def _invalid(field: Field) -> OpenPagesError:
    return OpenPagesError(f"The value of {field.name} is not a valid {field.kind}.")


def _text(call: Call, field: Field, value: Any) -> str | None:
    if isinstance(value, list):
        raise OpenPagesError("Cannot deserialize String from Array")
    if not isinstance(value, str) or (field.name == "Name" and "/" in value):
        raise _invalid(field)
    if len(value.encode()) > LONGEST_BYTES[field.kind]:
        raise OpenPagesError(f"The value of {field.name} is longer than {LONGEST_BYTES[field.kind]} bytes.")
    if value and field.holds_users and call.switches.unknown_users_refused:
        logins = call.store.column("select login from account")
        for login in value.split(","):
            if login.strip() not in logins:
                raise OpenPagesError(f"The user or group {login.strip()} does not exist.")
    return value or None


def _within_bounds(field: Field, number: float) -> float:
    lowest = -LARGEST_NUMBER if field.minimum is None else field.minimum
    highest = LARGEST_NUMBER if field.maximum is None else field.maximum
    if not lowest <= number <= highest:
        raise OpenPagesError(f"The value of {field.name} is out of range.")
    return number


def _choice_name(call: Call, field: Field, value: Json) -> str:
    name = value.get("name")
    choice = field.choice_with_id(value.get("id")) if name is None else field.choice(name)
    if choice is None and name and isinstance(name, str) and call.flag("append_enum_vals"):
        call.store.add_choice(field.name, name)
        return name
    if choice is None or (choice.hidden and call.switches.hidden_choices_refused):
        raise OpenPagesError(f"{name or value.get('id')} is not a value of {field.name}.")
    return choice.name
