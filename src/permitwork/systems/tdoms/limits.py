"""What the operator's policy means in TD/OMS: a structure is a family of operations, and a site an application."""

from collections.abc import Iterator, Mapping
from typing import Any

from permitwork.core.policy import Policy, forbidden
from permitwork.systems.tdoms.catalogue.inputs import OUR_NAMES

_APPLICATION_INPUTS = (
    *("applicationCode", "toApplicationCode", "relatedApplicationCode", "relatedReqApplication"),
    *("applicationCodeFix", "applicationCodeTask", "applicationCodeRequest"),
)
# Naming an application does not keep these within it: they go by library, object name or job.
_NOT_CONFINED = ("object", "override", "option", "source.get", "log.messages")


def check_call(policy: Policy, name: str, values: Mapping[str, Any]) -> None:
    """For an operation such as task.add, or a read that is named after its family."""
    family = name.partition(".")[0]
    policy.check_structure(family)
    if policy.sites is not None and family != "info":
        if family in _NOT_CONFINED or name in _NOT_CONFINED or not values.get("applicationCode"):
            raise forbidden(f"{name} without an application that confines it", policy.sites)
        for application in (values[key] for key in _APPLICATION_INPUTS if values.get(key) not in (None, "*APPL")):
            policy.check_site(application)
    if name == "program.call":
        program = f"{values['programLibrary']}/{values['program']}".upper()
        if program not in policy.programs:
            raise forbidden(f"running {program}, which `programs` does not name", policy.programs)
    if name == "database.query":
        _check_query(policy, values)
    if name == "dashboard.run" and policy.hidden_fields:
        raise forbidden("a dashboard, which could show a hidden field under another name")


def _check_query(policy: Policy, query: Mapping[str, Any]) -> None:
    if query.get("whereClause") and not policy.raw_where:
        raise forbidden("a raw whereClause without `raw_where`")
    if (schema := query.get("schemaOverride")) and schema.upper() not in policy.schema_overrides:
        raise forbidden("that schemaOverride, which `schema_overrides` does not name", policy.schema_overrides)
    fields = [
        *query.get("returnFields", ()),
        *(selection["field"] for selection in query.get("fieldSelections", ()) if selection.get("field")),
        *(sort["fieldName"] for sort in query.get("sortFields", ())),
    ]
    # TD/OMS builds SQL from these, so anything but a plain name would be a raw clause or another schema.
    if not all(name.isidentifier() for name in (query["table"], *fields)):
        raise forbidden("a table or field that is not a plain name")
    if any(sort["sortBy"].lower() not in ("asc", "desc") for sort in query.get("sortFields", ())):
        raise forbidden("a sortBy other than asc or desc")
    for field in fields:
        check_visible(policy, field)


def check_writing(policy: Policy, values: Mapping[str, Any]) -> None:
    for name in _names_in(values):
        if _lists(policy.read_only_fields | policy.hidden_fields, name):
            raise forbidden(f"writing {name}")


def check_visible(policy: Policy, field: str) -> None:
    if _lists(policy.hidden_fields, field):
        raise forbidden(f"the field {field}")


def visible(policy: Policy, data: Any) -> Any:
    """Without hidden fields at any depth, and without list entries of other applications."""
    if not policy.hidden_fields and policy.sites is None:
        return data
    if isinstance(data, list):
        kept = (item for item in data if not isinstance(item, dict) or policy.allows_site(item.get("applicationCode")))
        return [visible(policy, item) for item in kept]
    if isinstance(data, dict):
        return {name: visible(policy, value) for name, value in data.items() if not _lists(policy.hidden_fields, name)}
    return data


def _lists(names: frozenset[str], field: str) -> bool:
    """One field shows in many tables and replies, so `task.programmer` holds in all of them."""
    spellings = {field.lower(), OUR_NAMES.get(field, field).lower()}
    return any(name.rpartition(".")[2] in spellings for name in names)


def _names_in(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        yield name
        for entry in value if isinstance(value, list) else ():
            yield from entry if isinstance(entry, dict) else ()
