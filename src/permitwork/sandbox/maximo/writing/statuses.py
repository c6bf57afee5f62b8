"""Status changes. Rules follow a status's internal value, whatever a site calls it."""

from ...common import Row
from .. import errors
from ..call import Json
from ..dictionary.model import Attribute
from ..errors import MaximoError
from ..records import Record, bare_record
from ..storage import values
from .balances import adjust_balance
from .prompts import NO, YES, ask, require_signature

MEMO = Attribute("memo", "ALN", 50, "Memo", "")
STATUS_DATE = Attribute("date", "DATETIME", 10, "Status Date", "")
HISTORY_STATUSES = {"CLOSE", "CLOSED", "CAN", "CANCELLED", "CANCEL"}
# The date that a status fills in, if the object has it and it is empty.
STATUS_DATES = {"INPRG": "actstart", "COMP": "actfinish", "INPROG": "actualstart", "RESOLVED": "actualfinish"}


def status_domain(record: Record) -> str | None:
    attribute = record.object.attributes.get("status")
    return attribute.domain if attribute and attribute.read_only else None


def internal_status(record: Record) -> str | None:
    domain = status_domain(record)
    known = record.call.store.domain_values(domain, None) if domain else {}
    return known.get(record.row.get("status"), {}).get("maxvalue")


def site_status(record: Record, maxvalue: str) -> str:
    """What this record's site calls an internal status."""
    rows = record.call.store.domain_values(status_domain(record) or "", record.row.get("siteid")).values()
    return str(max((row for row in rows if row["maxvalue"] == maxvalue), key=lambda row: row["defaults"])["value"])


def next_statuses(record: Record) -> list[Row]:
    domain = status_domain(record)
    if domain is None:
        return []
    transitions = record.call.dictionary.domains[domain].transitions
    reachable = transitions.get(internal_status(record) or "", [])
    # A synonym goes where its internal status goes, unless the transitions name it themselves.
    named = {status for statuses in transitions.values() for status in statuses}
    return [
        row
        for value, row in record.call.store.domain_values(domain, record.row.get("siteid")).items()
        if value != record.row["status"] and (value if value in named else row["maxvalue"]) in reachable
    ]


def allowed_states(record: Record) -> Json:
    states: Json = {}
    for row in next_statuses(record):
        state = {name: row[name] or "" for name in ("valueid", "maxvalue", "description", "siteid", "value", "orgid")}
        states.setdefault(row["maxvalue"], []).append(state | {"defaults": bool(row["defaults"])})
    return states


def has_actuals(record: Record) -> bool:
    return bool(record.related("UXSHOWACTUALLABOR") or record.related("UXSHOWACTUALMATERIAL"))


def change_status(record: Record, status: object, memo: object = None, date: object = None) -> None:
    domain = status_domain(record)
    if domain is None:
        raise errors.not_allowed("changeStatus", record.object.name)
    if not status:
        raise errors.required("New Status", "status")
    target = record.call.store.domain_values(domain, record.row.get("siteid")).get(str(status).upper())
    if target is None:
        raise errors.not_in_list("Status", status, "status")
    stored_memo = values.stored(MEMO, memo) if memo else None
    when = values.stored(STATUS_DATE, date) if date else values.now()
    if obstacle := _obstacle(record, target, when):
        name = record.row[next(iter(record.object.attributes))]
        text = f"Could not change the status of {record.object.name} {name} to {target['value']}.\n\t{obstacle}"
        raise MaximoError("BMXAA4590E", text)
    if target["maxvalue"] in record.call.switches.signed_statuses:
        require_signature(record.call)
    if (record.object.name, target["maxvalue"]) == ("INVUSE", "COMPLETE"):
        question = errors.refused("The items will be issued from the default bin. Do you want to continue?")
        if ask(record.call, "invuse_defaultbin", question, default=NO) != YES:
            return
        _issue_lines(record)
    _enter(record, target, stored_memo, when)


def _issue_lines(usage: Record) -> None:
    for line in usage.related("INVUSELINE"):
        issue = line | {"storeloc": usage.row["fromstoreloc"], "quantity": -line["quantity"]}
        adjust_balance(usage.call.store, issue)
        usage.call.store.insert("MATUSETRANS", issue | {"positivequantity": line["quantity"]})


def record_history(record: Record, memo: str | None, when: str) -> None:
    if record.object.history:
        store, relation = record.call.store, record.relation(record.object.history)
        entry = {name: record.row.get(name) for name in ("status", "siteid", "orgid")}
        store.insert(relation.child, entry | store.inherited(relation, record.row) | {"memo": memo, "changedate": when})


def _obstacle(record: Record, target: Row, when: str) -> MaximoError | None:
    current = record.row["status"]
    if target["value"] == current:
        return MaximoError("BMXAA0032E", f"The status is already {current}.")
    if target not in next_statuses(record):
        if record.object.table == "workorder" and target["maxvalue"] == "APPR":
            return MaximoError("BMXAA4679E", "Only a work order that is waiting on approval can be approved.")
        return errors.refused(f"The status cannot change from {current} to {target['value']}.")
    if when > values.now():
        return MaximoError("BMXAA4673E", "The status date cannot be later than the server's current time.")
    if record.object.table == "workorder" and target["maxvalue"] == "CAN" and has_actuals(record):
        return errors.refused("A work order with actual labor or materials cannot be canceled.")
    return None


def _enter(record: Record, target: Row, memo: str | None, when: str) -> None:
    changes = {"status": target["value"], "statusdate": when, "historyflag": target["maxvalue"] in HISTORY_STATUSES}
    if (date_name := STATUS_DATES.get(target["maxvalue"])) and not record.row.get(date_name):
        changes[date_name] = when
    record.call.store.update(record.object.name, record.row, changes)
    record_history(record, memo, when)
    if record.object.table == "workorder":
        for row in record.related("WOACTIVITY"):
            task = bare_record(record.call, "WORKORDER", row)
            if row["parentchgsstatus"] and _obstacle(task, target, when) is None:
                _enter(task, target, memo, when)
