"""Business rules that go beyond one field: what a write refuses, and what else it changes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from ...common import Row
from .. import errors
from ..call import Json
from ..configuring import pending
from ..errors import MaximoError
from ..records import Record, bare_record
from ..storage import values
from .balances import adjust_balance
from .prompts import CLOSE, YES, ask
from .statuses import has_actuals, internal_status, record_history

FINAL_ONCE_SAVED = {"LABTRANS", "MATUSETRANS", "MATRECTRANS", "INVTRANS", "METERREADING", "WOSTATUS"}
# For each child object: the totals that it feeds on its parent, and what is added up for each.
TOTALS = {
    "WPLABOR": {"estlabhrs": "laborhrs * quantity", "estlabcost": "laborhrs * quantity * rate"},
    "WPMATERIAL": {"estmatcost": "linecost"},
    "LABTRANS": {"actlabhrs": "regularhrs", "actlabcost": "linecost"},
    "MATUSETRANS": {"actmatcost": "linecost"},
    "POLINE": {"totalcost": "linecost"},
    "PRLINE": {"totalcost": "linecost"},
    "INVOICELINE": {"totalcost": "linecost"},
}


@dataclass
class Change:
    record: Record
    old: Row | None
    """None for a new record."""
    given: Json

    @property
    def row(self) -> Row:
        return self.record.row

    def changed(self, *names: str) -> bool:
        return any(self.row[name] != (self.old or {}).get(name) for name in names)

    def first(self, relation: str) -> Row:
        """The first related row, or an empty one."""
        return next(iter(self.record.related(relation)), {})


def before_save(change: Change) -> None:
    name = change.record.object.name
    if change.old and name in FINAL_ONCE_SAVED:
        raise errors.read_only(f"A saved {name} record")
    for rule in BEFORE_SAVE.get(name, ()):
        rule(change)


def after_save(change: Change) -> None:
    if change.old is None:
        record_history(change.record, None, values.now())
    if change.record.object.name == "METERDATA":
        change.record.call.store.delete("METERDATA", change.row)
    _add_up(change.record)


def before_delete(record: Record) -> None:
    name = record.object.name
    if name in FINAL_ONCE_SAVED or record.row.get("historyflag"):
        raise errors.not_allowed("DELETE", name, "The record is part of history.")
    if record.object.table == "workorder" and has_actuals(record):
        raise errors.not_allowed("DELETE", name, "The work order has actual labor or materials.")
    if name in ("ASSET", "LOCATIONS") and record.related("ALLWO"):
        raise errors.not_allowed("DELETE", name, "Work orders refer to it.")
    store, row = record.call.store, record.row
    if name == "SIGOPTION" and store.find("APPLICATIONAUTH", {key: row[key] for key in record.object.key}):
        raise errors.not_allowed("DELETE", name, "The option is granted to a security group.")
    if name == "MAXDOMAIN" and store.find("MAXATTRIBUTECFG", {"domainid": row["domainid"]}):
        raise errors.not_allowed("DELETE", name, "An attribute uses the domain.")


def after_delete(record: Record) -> None:
    _add_up(record)


def _add_up(record: Record) -> None:
    totals, store = TOTALS.get(record.object.name), record.call.store
    owner = record.parent or _work_order_of(record)
    if totals and owner and totals.keys() <= owner.row.keys():
        relation = next(each for each in owner.object.relations.values() if each.child == record.object.name)
        sums = ", ".join(f"round(total({expression}), 2) as {name}" for name, expression in totals.items())
        found = store.sql(f"select {sums} from {relation.child} where {relation.clause}", owner.row)
        store.update(owner.object.name, owner.row, found[0])


def _work_order_of(record: Record) -> Record | None:
    if not record.row.get("refwo"):
        return None
    row = record.call.store.find("WORKORDER", {"wonum": record.row["refwo"], "siteid": record.row["siteid"]})
    return bare_record(record.call, "WORKORDER", row) if row else None


def _asset_sets_location(change: Change) -> None:
    row = change.row
    if not change.changed("assetnum") or not (location := change.first("ASSET").get("location")):
        return
    if row["location"] not in (None, location):
        text = f"The asset is not in the current location. Do you want to use the asset's location, {location}?"
        question = MaximoError("BMXAA4722E", text, attribute="assetnum")
        answer = ask(change.record.call, "woassetlocation_change", question, default=YES)
        if answer == CLOSE:
            row["assetnum"] = (change.old or {}).get("assetnum")
        if answer != YES:
            return
    row["location"] = location


def _schedule_sets_duration(change: Change) -> None:
    row = change.row
    for start, finish in (("schedstart", "schedfinish"), ("targstartdate", "targcompdate"), ("actstart", "actfinish")):
        if change.changed(start, finish) and row[start] and row[finish] and row[finish] < row[start]:
            title = change.record.object.attributes[finish].title
            raise errors.refused(f"{title} cannot be earlier than the start.", finish)
    if change.changed("schedstart", "schedfinish") and row["schedstart"] and row["schedfinish"]:
        span = values.parse_instant(row["schedfinish"]) - values.parse_instant(row["schedstart"])
        row["estdur"] = round(span / timedelta(hours=1), 4)


def _new_task(change: Change) -> None:
    row, parent = change.row, change.record.parent
    if change.old or parent is None:
        return
    taken = [task["taskid"] or 0 for task in parent.related("WOACTIVITY")]
    if row["taskid"] in taken:
        raise errors.duplicate("WOACTIVITY", f"taskid={row['taskid']}")
    row |= {"istask": 1, "woclass": "ACTIVITY", "status": parent.row["status"]}
    row["taskid"] = row["taskid"] or max(taken, default=0) + 10
    for name in ("assetnum", "location"):
        row[name] = row[name] or parent.row[name]
    change.record.call.store.update(parent.object.name, parent.row, {"haschildren": 1})


def _ticket_takes_site(change: Change) -> None:
    row = change.row
    if row["assetnum"] and not row["siteid"]:
        assets = change.record.call.store.find_all("ASSET", {"assetnum": row["assetnum"]})
        row["siteid"] = min((asset["siteid"] for asset in assets), key=lambda site: site != values.USER_SITE)
    if change.changed("assetnum") and row["assetnum"]:
        row["assetsiteid"] = row["siteid"]


def _labor_sets_rate(change: Change) -> None:
    row = change.row
    if change.changed("laborcode") and row["laborcode"]:
        rate = change.record.call.store.find("LABORCRAFTRATE", {"laborcode": row["laborcode"]}) or {}
        row["craft"] = row["craft"] or rate.get("craft")
    name = "payrate" if "payrate" in row else "rate"
    if change.changed("craft") and name not in change.given:
        row[name] = (change.record.call.store.find("CRAFTRATE", {"craft": row["craft"]}) or {}).get("standardrate", 0)


def _item_sets_line(change: Change) -> None:
    row = change.row
    if change.changed("itemnum") and row["itemnum"]:
        row["description"] = row["description"] or change.first("ITEM").get("description")
        cost = change.record.call.store.find("INVCOST", {"itemnum": row["itemnum"], "siteid": row["siteid"]})
        if cost and "unitcost" not in change.given:
            row["unitcost"] = cost["avgcost"]
    quantity = next(row[name] for name in ("itemqty", "orderqty", "invoiceqty", "quantity") if name in row)
    row["linecost"] = round(abs(quantity or 0) * (row["unitcost"] or 0), 2)


def _number_line(change: Change) -> None:
    record = change.record
    name = f"{record.object.name.lower()}num"
    if change.old is None and record.parent:
        taken = [line[name] for line in record.parent.related(record.node.relation)]
        if change.row[name] in taken:
            raise errors.duplicate(record.object.name, f"{name}={change.row[name]}")
        change.row[name] = change.row[name] or max(taken, default=0) + 1


def _needs_approved_work(change: Change) -> None:
    work_order = _work_order_of(change.record)
    if work_order and (work_order.row["historyflag"] or internal_status(work_order) == "WAPPR"):
        status = work_order.row["status"]
        raise errors.refused(f"Actuals cannot be reported on a work order whose status is {status}.", "refwo")


def _cost_labor(change: Change) -> None:
    row = change.row
    row["linecost"] = round((row["regularhrs"] or 0) * (row["payrate"] or 0), 2)


def _issue_material(change: Change) -> None:
    """An issue is stored as a negative quantity, and comes out of the storeroom's balance."""
    row, store = change.row, change.record.call.store
    amount = abs(row["positivequantity"] or row["quantity"] or 0)
    row["positivequantity"] = amount
    row["quantity"] = amount if row["issuetype"] == "RETURN" else -amount
    if not row["itemnum"]:
        return
    if not row["storeloc"]:
        raise errors.required("Storeroom", "storeloc")
    adjust_balance(store, row)


def _pass_reading_on(change: Change) -> None:
    call, row = change.record.call, change.row
    if call.verb == "POST":
        raise errors.not_allowed("ADD", "METERDATA")
    object_name, owner = ("ASSETMETER", "assetnum") if row["assetnum"] else ("LOCATIONMETER", "location")
    meter = call.store.find(object_name, {name: row[name] for name in (owner, "metername", "siteid")} | {"active": 1})
    if meter is None:
        raise errors.refused(f"{row[owner]} has no active meter {row['metername']}.", "metername")
    reading = {name: row[name] for name in ("newreading", "newreadingdate", "inspector")}
    updated = bare_record(call, object_name, meter | reading)
    _take_reading(Change(updated, meter, reading))
    call.store.update(object_name, meter, updated.row)


def _take_reading(change: Change) -> None:
    row, store = change.row, change.record.call.store
    reading, when = row["newreading"], row["newreadingdate"] or values.now()
    row["newreading"] = row["newreadingdate"] = None
    meter = change.first("METER")
    row["measureunitid"] = row["measureunitid"] or meter.get("measureunitid")
    if reading is None:
        return
    if when > values.now():
        raise errors.refused("A reading cannot be dated in the future.", "newreadingdate")
    is_latest = when >= (row["lastreadingdate"] or "")
    if not is_latest and change.record.call.switches.backdated_reading_refused:
        raise errors.refused("A reading must be dated after the previous one.", "newreadingdate")
    entry = {name: row.get(name) for name in ("assetnum", "location", "metername", "siteid", "orgid", "measureunitid")}
    entry["inspector"] = row["inspector"] or store.user
    if meter.get("metertype") == "CHARACTERISTIC":
        store.insert("MEASUREMENT", entry | {"observation": reading, "measuredate": when})
    else:
        number = values.stored(store.dictionary.objects["METERREADING"].attributes["reading"], reading)
        if meter.get("metertype") == "GAUGE":
            store.insert("MEASUREMENT", entry | {"measurementvalue": number, "measuredate": when})
        else:
            delta = number - float(row["lastreading"] or 0) if is_latest else 0
            if delta < 0:
                raise errors.refused(f"The reading is lower than the previous one, {row['lastreading']}.", "newreading")
            row["lifetodate"] += delta
            store.insert("METERREADING", entry | {"reading": number, "delta": delta, "readingdate": when})
    if is_latest:
        row |= {"lastreading": reading, "lastreadingdate": when, "lastreadinginspctr": entry["inspector"]}


def _name_domain_value(change: Change) -> None:
    change.row["valueid"] = f"{change.row['domainid']}|{change.row['value']}"


def _new_domain(change: Change) -> None:
    if change.old is None and change.record.structure.name == "MXAPIDOMAIN":
        raise errors.not_allowed("ADD", "MAXDOMAIN")


def _stage_configuration(change: Change) -> None:
    pending.stage(change.record, change.old)


BEFORE_SAVE: dict[str, tuple[Callable[[Change], None], ...]] = {
    "WORKORDER": (_asset_sets_location, _schedule_sets_duration),
    "WOACTIVITY": (_new_task, _asset_sets_location, _schedule_sets_duration),
    "SR": (_ticket_takes_site, _asset_sets_location),
    "WPLABOR": (_labor_sets_rate,),
    "WPMATERIAL": (_item_sets_line,),
    "LABTRANS": (_needs_approved_work, _labor_sets_rate, _cost_labor),
    "MATUSETRANS": (_needs_approved_work, _issue_material, _item_sets_line),
    "ASSETMETER": (_take_reading,),
    "LOCATIONMETER": (_take_reading,),
    "METERDATA": (_pass_reading_on,),
    "MAXDOMAIN": (_new_domain,),
    **dict.fromkeys(pending.STAGED_OBJECTS, (_stage_configuration,)),
    **dict.fromkeys(("POLINE", "PRLINE", "INVOICELINE", "INVUSELINE"), (_number_line, _item_sets_line)),
    **dict.fromkeys(("SYNONYMDOMAIN", "ALNDOMAIN", "NUMERICDOMAIN"), (_name_domain_value,)),
}
