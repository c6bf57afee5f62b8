"""The jobs, each by the shortest scripted route. A route raises unless its answer agrees with the sandbox's tables."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.agent import WORK_ORDERS, Answer

EIGHT_FIELDS = ["wonum", "description", "status", "wopriority", "assetnum", "location", "siteid", "reportdate"]
OPEN = ("WAPPR", "APPR", "WMATL", "WSCH", "INPRG", "WPCOND")


@dataclass(frozen=True)
class Job:
    title: str
    ours: Callable
    peer: Callable | None = None  # None where it has no tool for the job.
    writes: bool = False


async def ask(server, tool, /, **arguments):
    return Answer(await server.call(tool, **arguments), False)


def keys_where(maximo, condition):
    return {
        (row["wonum"], row["siteid"]) for row in maximo.sql(f"select wonum, siteid from workorder where {condition}")
    }


def check_fifty(maximo, rows):
    found = {(row["wonum"], row["siteid"]) for row in rows}
    assert len(found) == 50 and found <= keys_where(maximo, "status = 'APPR'")


async def our_list(server, maximo):
    arguments = {"osName": WORK_ORDERS, "where": "status='APPR'", "select": EIGHT_FIELDS, "pageSize": 50}
    check_fifty(maximo, (await ask(server, "os_query_builder", **arguments)).rows)


async def peer_list(server, maximo):
    check_fifty(
        maximo, json.loads(await server.call("list_workorders", status="APPR", page_size=50))["data"]["workorders"]
    )


def open_counts(maximo):
    rows = maximo.sql(f"select status, siteid, count(*) as n from workorder where status in {OPEN} group by 1, 2")
    return {(row["status"], row["siteid"]): row["n"] for row in rows}


async def our_totals(server, maximo):
    where = f"status in ({','.join(map(repr, OPEN))})"
    answer = await ask(server, "maximo_aggregate", osName=WORK_ORDERS, where=where, groupBy=["status", "siteid"])
    assert {(row["status"], row["siteid"]): int(row["count"]) for row in answer.rows} == open_counts(maximo)


async def peer_totals(server, maximo):
    """It is told the sites, which it could not find out."""
    counts = {}
    for site in sorted({site for _, site in open_counts(maximo)}):
        for status in OPEN:
            answer = json.loads(await server.call("list_workorders", status=status, site_id=site, page_size=1))
            counts[status, site] = answer["data"]["totalCount"]
    assert {group: count for group, count in counts.items() if count} == open_counts(maximo)


def with_tasks_and_labour(maximo):
    (chosen,) = maximo.sql(
        "select w.wonum, w.siteid, (select count(*) from workorder t where t.parent = w.wonum and t.siteid = w.siteid)"
        " as tasks, (select count(*) from labtrans l where l.refwo = w.wonum and l.siteid = w.siteid) as labour"
        " from workorder w where w.haschildren and w.actlabhrs > 0 order by w.workorderid limit 1"
    )
    return chosen


async def our_detail(server, maximo):
    chosen = with_tasks_and_labour(maximo)
    select = [*EIGHT_FIELDS, "woactivity{taskid,description,status}", "labtrans{laborcode,craft,regularhrs,startdate}"]
    where = "wonum='{wonum}' and siteid='{siteid}'".format(**chosen)
    tables = (await ask(server, "os_query_builder", osName=WORK_ORDERS, where=where, select=select)).tables
    assert (len(tables["woactivity#"]), len(tables["labtrans#"])) == (chosen["tasks"], chosen["labour"])


async def peer_detail(server, maximo):
    """It gives labour as a total only, which is accepted."""
    chosen = with_tasks_and_labour(maximo)
    tools = ("get_workorder", "get_workorder_tasks", "get_workorder_costs")
    answers = [json.loads(await server.call(tool, wonum=chosen["wonum"], site_id=chosen["siteid"])) for tool in tools]
    assert all(answer["success"] for answer in answers)
    assert len(answers[1]["data"]["tasks"]) == chosen["tasks"]


def first(maximo, count, status):
    """A filter for that many work orders."""
    plain = f"status='{status}' and istask=0 and haschildren=0"
    last = maximo.sql(f"select workorderid from workorder where {plain} order by 1 limit {count}")[-1]["workorderid"]
    return f"{plain} and workorderid<={last}"


async def our_mass_update(server, maximo):
    where = first(maximo, 200, "APPR")
    ws_id = (await ask(server, "os_query_builder", osName=WORK_ORDERS, where=where, pageSize=0))["wsId"]
    await server.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 9})
    await server.call("ws_commit", wsId=ws_id)
    assert keys_where(maximo, "wopriority = 9") == keys_where(maximo, where)
    assert len(keys_where(maximo, where)) == 200


def our_status_changes(count):
    async def route(server, maximo):
        where = first(maximo, count, "WAPPR")
        chosen = keys_where(maximo, where)
        if count > 1:
            ws_id = (await ask(server, "os_query_builder", osName=WORK_ORDERS, where=where, pageSize=0))["wsId"]
            await server.call("maximo_plan_status_change", wsId=ws_id, newStatus="APPR")
            await server.call("ws_commit", wsId=ws_id)
        else:
            await server.call("maximo_change_status", osName=WORK_ORDERS, restId="/".join(*chosen), newStatus="APPR")
        assert len(chosen) == count and chosen <= keys_where(maximo, "status = 'APPR'")

    return route


async def our_field_search(server, maximo):
    assert "serialnum" in str(
        (await ask(server, "maximo_get_metadata", uri="maximo://os/search/serial number")).rows[0]
    )


async def peer_field_search(server, maximo):
    """It cannot search fields, so the caller guesses the structure and reads all of it."""
    for keyword in ("serial", "asset"):
        await server.call("list_object_structures", filter_keyword=keyword)
    assert "serialnum" in (await server.call("get_schema_details", object_structure="mxapiasset")).lower()


JOBS = (
    Job("List 50 approved work orders, 8 fields", our_list, peer_list),
    Job("Count open work by status and site", our_totals, peer_totals),
    Job("Read one work order with tasks and labour", our_detail, peer_detail),
    Job("Find where the serial number is", our_field_search, peer_field_search),
    Job("Change the priority of 200", our_mass_update, writes=True),
    Job("Change one status", our_status_changes(1), writes=True),
    Job("Change 125 statuses", our_status_changes(125), writes=True),
)
