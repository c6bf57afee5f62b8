"""The cases of the shared tools, Maximo, OpenPages and the CMMS. Those in one list run in its order."""

import base64
from functools import partial

from benchmarks.scale.cases import (
    AUDIT,
    FILE,
    RECORDS,
    ROWS,
    as_csv,
    committed,
    filter_of,
    history_csv,
    ids_of,
    one_record,
    queried,
    staged,
    times,
    tool,
    updates,
)
from benchmarks.scale.data import dice, words
from tests.support.agent import WORK_ORDERS

WORK = {"osName": WORK_ORDERS}
FIRST = WORK | {"restId": "id:1"}
ROW = {"wsId": one_record, "restId": "#1"}
CONFIRMED = {"confirm": True}


def earlier(tool_name, fact):
    return lambda site: site.kept[tool_name][fact]


def all_rows(site):
    return f"#1-{RECORDS * site.scale}"


async def loaded(site):
    page = await site.agent.query(filter_of(site), "wonum", pageSize=RECORDS * site.scale, connection="default")
    while page["more"]:
        page = await site.call("ws_load", wsId=page["wsId"], next=True)
    return page["wsId"]


def by_bare_number(site):
    """Each could be a work order's number as well as an id, so these are ids that no number equals."""
    statement = "select workorderid from workorder where status in ('APPR', 'INPRG', 'WAPPR') and workorderid < 1000"
    return [
        {"restId": str(one), "fields": {"wopriority": 6}} for one in site.sql("maximo", statement)[: 10 * site.scale]
    ]


def logs(site):
    return [{"description": words(), "logtype": "WORK"} for _ in range(50 * site.scale)]


def notes(site):
    return {f"step.n{number}": words(1) for number in range(20 * site.scale)}


def attachment(site):
    return base64.b64encode(words(25_000 * site.scale).encode()).decode()


def work_csv(site):
    rows = site.sql("maximo", f"select wonum || '|' || siteid from workorder where workorderid in {(*ids_of(site),)}")
    return as_csv(("wonum", "siteid", "description"), *((*row.split("|"), words()) for row in rows))


def assignments(site):
    statement = "select wfassignmentid from wfassignment where assignstatus = 'ACTIVE' and processname = 'WOAPPROVE'"
    return [str(one) for one in site.sql("maximo", f"{statement} and assigncode = 'WILSON' limit 1")]


SESSION = earlier("ctx_create", "session_id")
SHARED = [
    tool("ws_load", ROWS, wsId=loaded),
    tool("ws_get_records", ROWS, wsId=loaded),
    tool("ws_update_field", ROWS, wsId=loaded, restId=all_rows, field="wopriority", value="7"),
    tool("ws_update_field, one more", ROWS, wsId=staged, restId="#1", field="wopriority", value="7"),
    tool("ws_multi_update", ROWS, wsId=queried, updates=updates),
    tool("ws_multi_update, rows loaded", ROWS, wsId=loaded, updates=updates),
    tool("ws_multi_update, bare numbers", ROWS, wsId=queried, updates=by_bare_number),
    tool("ws_batch_update", ROWS, wsId=queried, fields={"wopriority": 8, "lead": "JONES"}),
    tool("ws_add_child_record", ROWS, wsId=loaded, restId=all_rows, child="worklog", fields={"description": words()}),
    tool(
        "ws_remove_child_record",
        **ROW,
        child="wplabor",
        keyValues={
            "wplaborid": lambda site: site.sql(
                "maximo", "select wplaborid from wplabor where wonum = '1001' and siteid = 'BEDFORD'"
            )[0]
        },
    ),
    tool("ws_delete_record", ROWS, wsId=loaded, restId=all_rows),
    [
        tool("ws_init_new_record", ROWS, **WORK, fields={"siteid": "BEDFORD", "description": words(), "worklog": logs}),
        tool("ws_update_draft", ROWS, wsId=earlier("ws_init_new_record", "wsId"), fields={"worklog": logs}),
        tool("ws_commit, child rows", ROWS, wsId=earlier("ws_init_new_record", "wsId")),
    ],
    [
        tool("ws_preview_changes", ROWS, wsId=staged),
        tool("ws_commit", ROWS, wsId=earlier("ws_preview_changes", "wsId")),
        tool("ws_commit_status", ROWS, planId=earlier("ws_commit", "planId")),
        tool("ws_undo", ROWS, planId=earlier("ws_commit", "planId")),
        tool("ws_discard", ROWS, wsId=earlier("ws_undo", "wsId")),
    ],
    [
        tool("ws_set_active", ROWS, wsId=loaded, restId="#3"),
        tool("ws_get_active", ROWS, wsId=earlier("ws_set_active", "wsId")),
        tool("ws_remove", ROWS, wsId=earlier("ws_set_active", "wsId")),
    ],
    [
        tool("ctx_create", ROWS, initial_context=notes),
        tool("ctx_set", ROWS, session_id=SESSION, updates=notes),
        tool("ctx_get", ROWS, session_id=SESSION),
        tool("ctx_list", ROWS),
        tool("ctx_remove", ROWS, session_id=SESSION, keys=lambda site: [*notes(site)]),
        tool("ctx_delete", ROWS, session_id=SESSION),
    ],
    tool("mcp_server_status"),
    tool("mcp_read_logs", ROWS, lines=times(20)),
]

MAXIMO = [
    tool("maximo_get_metadata, search", uri="maximo://os/search/overdue pump inspections"),
    tool("maximo_get_metadata, schema", uri=f"maximo://os/{WORK_ORDERS}/schema"),
    tool("maximo_lookup_values", osName="MXAPIASSET", attribute="assettype"),
    tool("os_query_builder", ROWS, **WORK, orderBy="-reportdate", pageSize=times(20)),
    tool(
        "os_query_builder, children",
        ROWS,
        **WORK,
        select="wonum,asset.description,worklog{description}",
        pageSize=times(20),
    ),
    tool("os_query_builder, or", **WORK, where="(wopriority = 1 or lead is null) and not description like '%pump%'"),
    tool("os_query_builder, long list", ROWS, **WORK, where=lambda site: f"workorderid in {(*ids_of(site),)}"),
    tool("maximo_aggregate", **WORK, groupBy=["status", "siteid"], measures=["count", "sum(estdur)"]),
    tool("maximo_aggregate, by month", **WORK, groupBy=["month(reportdate)"], measures=["avg(estdur)"]),
    tool("maximo_kpis"),
    tool("maximo_plan_status_change", ROWS, wsId=queried, newStatus="INPRG"),
    tool("maximo_change_status", ROWS, wsId=partial(queried, status="COMP"), newStatus="CLOSE"),
    tool("maximo_get_workflow_assignments"),
    tool("maximo_send_workflow_response", assignmentIds=assignments, actionName="accept"),
    tool(
        "maximo_start_workflow", **WORK, restId=lambda site: f"id:{ids_of(site, 'WAPPR')[-1]}", processName="WOAPPROVE"
    ),
    tool("maximo_invoke_action", **FIRST, actionName="RAISEPRIORITY"),
    tool("maximo_get_allowed_actions", **FIRST),
    tool("maximo_add_meter_reading", assetnum="11400", siteid="BEDFORD", meter="RUNHOURS", reading="99999"),
    tool("maximo_invoke_automation_script", scriptName="SITESUMMARY", httpMethod="GET", params={"siteid": "BEDFORD"}),
    tool("script_sitesummary"),
    tool("ws_list_attachments", ROWS, **ROW),
    [
        tool("ws_add_attachment", FILE, **ROW, fileName="notes.txt", contentBase64=attachment),
        tool("ws_commit, attachment", FILE, wsId=earlier("ws_add_attachment", "wsId")),
        tool("ws_get_attachment", FILE, **ROW, attachmentRef="notes.txt"),
    ],
    tool("maximo_import", ROWS, **WORK, csv=work_csv),
    tool("maximo_export", ROWS, **WORK, where="status = 'APPR'", path="maximo.xlsx"),
    tool("maximo_list_reports", **WORK),
    tool(
        "maximo_run_report",
        ROWS,
        **WORK,
        reportName="woprint.rptdesign",
        where=lambda site: f"workorderid <= {10 * site.scale}",
    ),
    tool("maximo_integration_errors"),
    tool("maximo_get_audit_logs", AUDIT, osName=WORK_ORDERS),
    tool("maximo_get_audit_logs, of a plan", ROWS, planId=committed),
    tool(
        "maximo_sql_query",
        sql=lambda site: f"select wonum from workorder where workorderid in {(*ids_of(site)[: 20 * site.scale],)}",
        reason="A count",
        **CONFIRMED,
    ),
]


async def pending_attributes(site):
    found = await site.agent.query("objectname = 'HAZARD'", osName="DMMAXOBJECTCFG", connection="default")
    common = {"title": "Extra", "remarks": "An extra field.", "maxtype": "ALN", "length": 8}
    added = [common | {"attributename": f"X{dice.randrange(10**9)}"} for _ in range(3 * site.scale)]
    await site.call(
        "ws_multi_update", wsId=found["wsId"], updates=[{"restId": "#1", "fields": {"maxattributecfg": added}}]
    )
    await site.call("ws_commit", wsId=found["wsId"])
    return True


def screen_edits(site):
    return [{"op": "remove", "controlId": f"box{number}"} for number in range(3 * site.scale)]


COPILOT = [
    tool("maximo_copilot_setup", mode="status"),
    tool("maximo_system_property", action="list"),
    tool("maximo_reload_cache", type="script"),
    tool("maximo_appdesigner_edit, list", FILE, app="ASSET"),
    tool("maximo_appdesigner_edit", FILE, app="ASSET", ops=screen_edits),
    tool("maximo_compare_config", source="other", kind="domains"),
    tool("maximo_dbconfig_discard", ROWS, confirm=pending_attributes),
    [
        tool("maximo_admin_mode, on", action="on", confirm=pending_attributes),
        tool("maximo_dbconfig_status", ROWS),
        tool("maximo_dbconfig_apply", ROWS, confirmToken="APPLY", **CONFIRMED),
        tool("maximo_dbconfig_apply_status"),
        tool("maximo_admin_mode, off", action="off", **CONFIRMED),
    ],
]


def issues_csv(site):
    ids = site.sql("openpages", 'select "Resource ID" from SOXIssue limit ?', 30 * site.scale)
    return as_csv(("Resource ID", "Description"), *((one, words()) for one in ids))


UNCONTROLLED = "NOT EXISTS (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND [Operating Effectiveness] = 'Effective')"
OPENPAGES = [
    tool("wxo_op_echo", FILE, message=lambda site: words(8 * site.scale)),
    tool("wxo_op_discover_schema", search_term="risk rating"),
    tool("wxo_op_execute_query", localized_sql="SELECT [Name], [Due Date] FROM [Issue] ORDER BY [Due Date]"),
    tool("wxo_op_execute_query, totals", localized_sql="SELECT [Issue Owner], COUNT(*) FROM [Issue] GROUP BY 1"),
    tool("wxo_op_execute_query, has none", localized_sql=f"SELECT [Name] FROM [Risk] WHERE {UNCONTROLLED}"),
    tool("wxo_op_get_object", restId="Risk/RSK-0002"),
    tool("wxo_op_stage", action="create", type="Issue", parent="Risk/RSK-0002", fields={"Name": "ISS-NEW"}),
    [
        tool("wxo_op_import", ROWS, type="Issue", csv=issues_csv),
        tool("ws_commit, OpenPages", ROWS, wsId=earlier("wxo_op_import", "wsId")),
    ],
    tool("wxo_op_export", ROWS, sql="SELECT [Name], [Description] FROM [Issue]", path="issues.xlsx"),
]


async def due_schedules(site):
    rows = [(f"AST-{number + 1:04}", words(), 30, "2026-10-01") for number in range(20 * site.scale)]
    table = as_csv(("asset_id", "title", "interval_days", "next_due"), *rows)
    await site.call("ws_commit", wsId=(await site.call("cmms_import", table="pm_schedules", csv=table))["wsId"])


def created(site):
    return site.sql("data/cmms", "select id from cmms_work_orders where title = 'Check the coupling'")[0]


ALARM = {"asset_id": "AST-0007", "severity": "warning", "code": "HOT", "message": "Running hot"}
CMMS = [
    tool("get_plant_overview"),
    tool("list_assets", query="machine 1"),
    tool("get_asset", asset_id="AST-0042"),
    tool("list_work_orders", priority="medium", limit=100),
    [
        tool("cmms_save", table="alarms", fields=ALARM),
        tool("list_alarms"),
        tool("acknowledge_alarm", alarm_id="ALM-0001"),
    ],
    [
        tool("create_work_order", asset_id="AST-0042", title="Check the coupling"),
        tool("assign_work_order", work_order_id=created, assignee="sup.c"),
        tool("transition_work_order", work_order_id=created, to_status="in_progress"),
        tool("get_work_order", work_order_id=created),
    ],
    tool("generate_pm_work", ROWS, schedule_id=due_schedules),
    tool("cmms_query", table="work_orders", where="title like '%seal%' and asset.criticality = 'A'", orderBy="-cost"),
    tool("cmms_aggregate", table="work_orders", groupBy=["month(created_at)", "priority"], measures=["avg(cost)"]),
    tool("find_similar_work", text="geerbox runing hot"),
    tool("cmms_kpis"),
    [
        tool("cmms_import", ROWS, table="work_orders", csv=history_csv),
        tool("ws_commit, CMMS", ROWS, wsId=earlier("cmms_import", "wsId")),
    ],
    tool("cmms_export", ROWS, table="work_orders", where="priority = 'low'", path="cmms.csv"),
]

CASES = [*SHARED, *MAXIMO, *COPILOT, *OPENPAGES, *CMMS]
