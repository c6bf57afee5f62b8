"""Plays the example scripts that Permitwork ships, once they have been deployed."""

from collections.abc import Callable

from ..call import Call, Json
from .sql import refusal_without

MOST_WORK_ORDERS = 50

_WORK_OF_ASSET = (
    "select wonum, description, status, worktype, reportdate from workorder w "
    "where assetnum = :assetnum and siteid = :siteid and istask = 0 and {} order by reportdate desc"
)
_IS_OPEN = (
    "historyflag = 0 and status not in "
    "(select value from synonymdomain where domainid = 'WOSTATUS' and maxvalue in ('COMP', 'CLOSE', 'CAN'))"
)
_HAS_FAILURE = "exists (select 1 from failurereport where wonum = w.wonum and siteid = w.siteid)"
_FAILURE_CODES = "select type, failurecode as code from failurereport where wonum = ? and siteid = ?"
_ACTIVE_PLAN = (
    "select jobplanid from jobplan where jpnum = :jpnum and status = 'ACTIVE' "
    "and ifnull(siteid, :siteid) = :siteid order by siteid is null"
)
_IN_STOREROOM = "where itemnum = m.itemnum and location = :storeroom and siteid = :siteid"
_STOCK = (
    f"select itemnum, sum(itemqty) as needed, (select total(curbal) from invbalances {_IN_STOREROOM}) "
    f"- (select total(reservedqty) from invreserve {_IN_STOREROOM}) as available from jobmaterial m "
    "where jobplanid = :jobplanid and ifnull(siteid, :siteid) = :siteid group by itemnum order by itemnum"
)


def _asset_open_work(call: Call, inputs: Json) -> Json:
    if not call.store.find("ASSET", inputs):
        return _not_found(f"asset {inputs['assetnum']} at {inputs['siteid']}")
    open_work, failed = (call.store.sql(_WORK_OF_ASSET.format(term), inputs) for term in (_IS_OPEN, _HAS_FAILURE))
    failures = [
        order | {"codes": call.store.sql(_FAILURE_CODES, [order["wonum"], inputs["siteid"]])}
        for order in failed[:MOST_WORK_ORDERS]
    ]
    truncated = max(len(open_work), len(failed)) > MOST_WORK_ORDERS
    return {"openWork": open_work[:MOST_WORK_ORDERS], "failures": failures, "truncated": truncated}


def _job_plan_stock(call: Call, inputs: Json) -> Json:
    if not call.store.find("LOCATIONS", {"location": inputs["storeroom"], "siteid": inputs["siteid"]}):
        return _not_found(f"storeroom {inputs['storeroom']} at {inputs['siteid']}")
    plans = call.store.sql(_ACTIVE_PLAN, inputs)
    if not plans:
        return _not_found(f"active job plan {inputs['jpnum']} for {inputs['siteid']}")
    items = call.store.sql(_STOCK, inputs | plans[0])
    for item in items:
        item["short"] = round(max(0, item["needed"] - max(0, item["available"])), 2)
    return {"enough": not any(item["short"] for item in items), "items": items}


def _start_escalation(call: Call, inputs: Json) -> Json:
    escalation = call.store.find("ESCALATION", inputs)
    if escalation is None:
        return _not_found(f"escalation {inputs['escalation']}")
    started = not escalation["active"]
    call.store.update("ESCALATION", escalation, {"active": 1})
    return inputs | {"started": started, "schedule": escalation["schedule"]}


def _not_found(what: str) -> Json:
    return {"error": f"There is no {what}.", "code": "not_found"}


def _script(main: Callable[[Call, Json], Json], app: str, option: str, *names: str) -> Callable[[Call], Json]:
    def run(call: Call) -> Json:
        given = call.query | call.body_object()
        if refusal := refusal_without(call, app, option):
            return refusal
        if missing := [name for name in names if not given.get(name)]:
            return {"error": f"The input {missing[0]} is required.", "code": "bad_arguments"}
        return main(call, {name: str(given[name]).upper() for name in names})

    return run


EXAMPLES = {
    "ASSETOPENWORK": _script(_asset_open_work, "WOTRACK", "READ", "assetnum", "siteid"),
    "JOBPLANSTOCK": _script(_job_plan_stock, "INVENTOR", "READ", "jpnum", "storeroom", "siteid"),
    "STARTESCALATION": _script(_start_escalation, "ESCALATION", "SAVE", "escalation"),
}
