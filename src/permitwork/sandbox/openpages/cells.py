"""How a stored value is spelt in a query's row or an object's fields."""

import json
from typing import Any

from .call import Call, Json
from .schema.model import Choice, Field, Kind
from .storage import dates

DOLLARS = {"iso_code": "USD", "symbol": "$", "precision": 2, "is_base_currency": True}


def choice_json(call: Call, choice: Choice, *, labelled: bool = True) -> Json:
    label = {"localized_label": call.label(choice.label)} if labelled else {}
    return {"id": str(choice.id), "name": choice.name, **label, "index": choice.index, "hidden": choice.hidden}


def cell(call: Call, field: Field, stored: Any) -> Json:
    switches = call.switches
    if stored is None:
        return {"name": field.name, "value": None} if switches.empty_cells_are_null else {"name": field.name}
    if field.kind is Kind.CURRENCY and not switches.currency_has_value:
        amounts = {"base_amount": stored, "local_amount": stored, "exchange_rate": 1}
        return {"name": field.name, **amounts, "base_currency": DOLLARS, "local_currency": DOLLARS}
    key = "values" if field.kind is Kind.MULTI_ENUM and switches.multi_enum_under_values else "value"
    return {"name": field.name, key: _value(call, field, stored)}


def _value(call: Call, field: Field, stored: Any) -> Any:
    match field.kind:
        case Kind.ID:
            return str(stored)
        case Kind.BOOLEAN:
            return bool(stored)
        case Kind.DATE:
            return dates.shown(stored)
        case Kind.ENUM:
            return _chosen(call, field, stored)
        case Kind.MULTI_ENUM:
            return [_chosen(call, field, name) for name in json.loads(stored)]
    return stored


def _chosen(call: Call, field: Field, name: str) -> Json:
    choice = field.choice(name)
    if choice is None:
        raise LookupError(f"The database holds {name!r} in {field.name}, which is not the name of one of its values.")
    return choice_json(call, choice, labelled=call.switches.enum_cells_have_labels)
