"""Option sets that take more than one table, or another service."""

from typing import TYPE_CHECKING, Any

from permitwork.core.results import given
from permitwork.systems.tdoms.api.database import PAGE_SIZE, Row
from permitwork.systems.tdoms.api.replies import data_in
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads import logs
from permitwork.systems.tdoms.reads.dependants import related_objects
from permitwork.systems.tdoms.reads.reading import Found, Query, page_facts, page_of, searched
from permitwork.systems.tdoms.reads.source import find_object, locate, read_source
from permitwork.systems.tdoms.reads.targets import active_sub_environments, objections, refusals, targets
from permitwork.systems.tdoms.records import environments_of, matching

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


async def applications(tdoms: "Tdoms", query: Query) -> Found:
    return page_of(tdoms, list(map(outline, (await tdoms.applications()).values())), query)


def outline(application: Row) -> Row:
    roles = [role for role in ("User", "Programmer", "Manager") if application.get(f"is{role}")]
    return {
        **{name: application.get(name) for name in ("applicationCode", "applicationName", "release")},
        "role": roles[-1].lower() if roles else None,
        "environments": " ".join(environments_of(application)),
        **{name: application.get(f"{name}Environment") for name in ("development", "production")},
    }


async def environments(tdoms: "Tdoms", query: Query) -> Found:
    return page_of(tdoms, (await tdoms.application(query.context["applicationCode"])).get("environments") or [], query)


async def solution_types(tdoms: "Tdoms", query: Query) -> Found:
    types = [name for name in operations()["solution.change"].inputs["solutionType"].only if name != "*SAME"]
    return page_of(tdoms, [{"solutionType": name} for name in types], query)


async def transfer_targets(tdoms: "Tdoms", query: Query) -> Found:
    rows = [
        {name: target.get(name) for name in ("toEnvironment", "fromEnvironment", "isDefault")}
        | {"action": action, "refusals": "; ".join(refusals(target)), "objections": "; ".join(objections(target))}
        for action in _actions(query)
        for target in await targets(tdoms, action, query.context)
    ]
    return page_of(tdoms, rows, query)


async def sub_environments(tdoms: "Tdoms", query: Query) -> Found:
    rows = [
        one | {"toEnvironment": target["toEnvironment"]}
        for action in _actions(query)
        for target in await targets(tdoms, action, query.context)
        for one in active_sub_environments(target)
    ]
    return page_of(tdoms, rows, query)


def _actions(query: Query) -> list[str]:
    return [query.context["action"]] if "action" in query.context else ["Promote", "Checkout"]


async def object_locations(tdoms: "Tdoms", query: Query) -> Found:
    return page_of(tdoms, [data_in(await tdoms.client.read("new.location", query.context))], query)


async def compile_results(tdoms: "Tdoms", query: Query) -> Found:
    """A row for each object's last compile, followed by the compiler's messages."""
    rows = []
    for row in matching(logs.latest(await logs.compiles(tdoms, query.context)), query.context):
        about = {name: row[name] for name in ("objectCode", "objectType", "createStatus")}
        wants_messages = row["createStatus"] == logs.NOT_COMPILED or "objectCode" in query.context
        messages = await logs.compiler_messages(tdoms, row) if wants_messages else []
        rows += [about | message for message in messages] or [about]
    return page_of(tdoms, rows, query)


async def log(tdoms: "Tdoms", query: Query) -> Found:
    """A job's messages if one is named, or else the jobs."""
    context = query.context | {"pageNumber": query.number, "pageSize": query.size or PAGE_SIZE}
    if "jobNumber" in context:
        body = await tdoms.client.read("log.messages", {"userIDOrUserClass": tdoms.user} | context)
        columns = ("messageId", "severityCode", "messageText", "startTime")
        rows = [{name: row.get(name) for name in columns} for row in body.get("messageLists") or ()]
    else:
        wanted = {name: context[name] for name in ("taskNumber", "jobName", "userIDOrUserClass") if name in context}
        body = await tdoms.client.read("log.jobs", context | {"filterRecords": [wanted] if wanted else []})
        rows = body.get("jobLogsHistory") or []
    return _remote_page(tdoms, rows, body, query)


async def spool_files(tdoms: "Tdoms", query: Query) -> Found:
    body = await tdoms.client.read("spool.list", query.context | {"pageNumber": query.number})
    columns = ("spoolFileName", "spoolFileNumber", "qualifiedJobName", "status", "date", "pages", "userData")
    rows = [{name: row.get(name) for name in columns} for row in body.get("spoolfileList") or ()]
    return _remote_page(tdoms, rows, body, Query(query.context, query.search, query.number))


def _remote_page(tdoms: "Tdoms", rows: list[Row], body: Row, query: Query) -> Found:
    facts = page_facts(int(body.get("totalRecords") or 0), query) | given(searched=query.search and "this page only")
    return Found(searched(tdoms, rows, query.search), facts)


async def source(tdoms: "Tdoms", query: Query) -> Found:
    """Not paged, since a source is read whole: only a result's size limits it."""
    location = await locate(tdoms, query.context)
    found = await read_source(tdoms, location)
    rows = [{"line": number, "text": line.rstrip("\r\n")} for number, line in enumerate(found.lines, 1)]
    facts: dict[str, Any] = given(**{name: location.get(name) for name in ("objectLibrary", "path")})
    facts |= {name: found.about[name] for name in ("sourceType", "canEdit", "maximumLineLength") if name in found.about}
    return Found(searched(tdoms, rows, query.search), facts | {"lines": len(rows)})


async def dependencies(tdoms: "Tdoms", query: Query) -> Found:
    found = await find_object(tdoms, query.context) | given(memberCode=query.context.get("memberCode"))
    rows = await related_objects(tdoms, found, query.context.get("report"))
    return page_of(tdoms, rows, query, objectLibrary=found["objectLibrary"])


def reply_as_rows(tdoms: "Tdoms", body: Any, query: Query) -> Found:
    """Any reply: its longest list of objects is the table, and the rest are facts."""
    data = data_in(body)
    lists = [name for name, part in data.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
    rows = data.pop(max(lists, key=lambda name: len(data[name]))) if lists else []
    flat = [{cell["name"]: cell.get("value") for cell in row["columns"]} if "columns" in row else row for row in rows]
    return Found(searched(tdoms, flat, query.search), data)
