"""Sets a record's fields from a request body, checking each as Maximo does."""

from typing import Any

from .. import errors
from ..call import Json
from ..dictionary.model import NUMBER_TYPES, Attribute
from ..errors import MaximoError
from ..reading.lookups import known_terms
from ..records import Record
from ..storage import values
from .drafts import follow_site

# The server sets these itself, and says nothing when a request gives them.
SERVER_SET = {"changeby", "changedate", "modifyby", "modifydate"}
LOOKUP_ERRORS = {
    "SITE": ("BMXAA4153E", "site"),
    "LOCATIONS": ("BMXAA2661E", "location"),
    "ASSET": ("BMXAA0090E", "asset"),
}


def set_fields(record: Record, body: Json, *, is_new: bool) -> list[MaximoError]:
    """Returns what was wrong. A bad site is raised at once, since nothing else can be checked without it."""
    problems = []
    changed = []
    for name, given in body.items():
        attribute = record.object.attributes.get(name)
        if attribute is None or name in SERVER_SET or name == record.object.unique_id:
            continue
        try:
            if _set_field(record, attribute, given, is_new):
                changed.append(attribute)
        except MaximoError as problem:
            problems.append(problem)
    for attribute in sorted(changed, key=lambda attribute: attribute.name != "siteid"):
        if problem_found := _check_value(record, attribute):
            if attribute.name == "siteid":
                raise problem_found
            problems.append(problem_found)
        elif attribute.name == "siteid":
            follow_site(record)
    return problems


def missing_values(record: Record) -> list[MaximoError]:
    return [
        errors.required(attribute.title, name)
        for name, attribute in record.object.attributes.items()
        if attribute.required and record.row[name] is None and name != record.object.unique_id
    ]


def _set_field(record: Record, attribute: Attribute, given: Any, is_new: bool) -> bool:
    switches, current = record.call.switches, record.row[attribute.name]
    if given == "" and not switches.empty_string_clears:
        return False
    if given is None and attribute.maxtype in NUMBER_TYPES and not switches.null_clears_numbers:
        return False
    value = None if given is None or given == "" else values.stored(attribute, given)
    if value == current:
        return False
    is_identity = attribute.name in record.object.key or (attribute.name == "siteid" and attribute.required)
    if attribute.read_only or (not is_new and (is_identity or record.row.get("historyflag"))):
        raise errors.read_only(f"The field {attribute.title}", attribute.name)
    record.row[attribute.name] = value
    return True


def _check_value(record: Record, attribute: Attribute) -> MaximoError | None:
    store, value = record.call.store, record.row[attribute.name]
    if value is None:
        return None
    if attribute.domain and value not in store.domain_values(attribute.domain, record.row.get("siteid")):
        return errors.not_in_list(attribute.title, value, attribute.name)
    if attribute.lookup:
        relation = record.relation(attribute.lookup)
        condition = " and ".join(known_terms(relation, record.row))
        if store.sql(f"select 1 from {relation.child} where {condition} limit 1", record.row):
            return None
        if relation.child not in LOOKUP_ERRORS:
            return errors.not_in_list(attribute.title, value, attribute.name)
        code, noun = LOOKUP_ERRORS[relation.child]
        return MaximoError(code, f"{value} is not a valid {noun}.", attribute=attribute.name)
    return None
