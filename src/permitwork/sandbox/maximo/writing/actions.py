"""`action=` on a collection or a record."""

from ...common import Reply
from .. import errors
from ..call import Call, Json
from ..dictionary.model import Structure
from ..reading.members import Renderer
from ..reading.reports import generate_report, list_reports
from ..reading.schemas import node_schema
from ..reading.selection import parse_selection
from ..reading.source import Source
from ..records import Record, find_by_href
from .drafts import give_autonumbers, new_record
from .offers import SCRIPT_ACTIONS, status_argument, web_methods
from .requests import each_row, echo
from .statuses import change_status
from .workflow import complete_assignment, start_workflow
from .writer import Writer


def collection_action(call: Call, structure: Structure) -> Reply:
    action = call.query.get("action", "new")
    if call.verb == "BULK":
        return each_row(call, lambda row: _invoke(find_by_href(call, structure, row.get("href")), action, row))
    if action == "system:new" or (action == "new" and call.switches.template_other_forms):
        return _template(call, structure)
    return _report_action(Source.main(call, structure), action)


def record_action(record: Record) -> Reply:
    call, action = record.call, record.call.query["action"]
    if call.verb == "GET" and _system_name(action) == "duplicate":
        return _duplicate(record)
    if call.verb == "GET":
        only_this = f"{record.object.unique_id} = {record.unique_id}"
        return _report_action(Source(call, record.structure, record.node, record.path, only_this), action)
    if call.verb != "PATCH":
        raise errors.null_pointer()
    return _invoke(record, action, call.body_object())


def _system_name(action: str) -> str:
    return action.lower().removeprefix("system:")


def _report_action(source: Source, action: str) -> Reply:
    match source.call.verb, _system_name(action):
        case "GET", "listreports":
            return list_reports(source)
        case "GET", "genreport":
            return generate_report(source)
    raise errors.not_allowed(action, source.object.name)


def _invoke(record: Record, action: str, body: Json) -> Reply:
    kind, _, name = action.partition(":")
    if kind == "workflow":
        return start_workflow(record, name)
    if kind == "wsmethod" and (name == "changeStatus" or name in web_methods(record)):
        return _web_method(record, name, body)
    fields = SCRIPT_ACTIONS.get(record.structure.name, {}).get(action.upper())
    if fields is None:
        raise errors.not_allowed(action, record.object.name)
    Writer(record.call, merge=True).update(record, fields)
    return echo(record)


def _web_method(record: Record, name: str, body: Json) -> Reply:
    if name == "completeAssignment":
        return complete_assignment(record, body)
    if name == "createWorkorder":
        return _create_work_order(record, body)
    if record.call.switches.change_status_refused:
        raise errors.not_allowed(name, record.object.name)
    change_status(record, body.get(status_argument(record)), body.get("memo"), body.get("date"))
    return echo(record)


def _create_work_order(origin: Record, body: Json) -> Reply:
    fields = {name: origin.row[name] for name in ("siteid", "assetnum", "location", "description") if origin.row[name]}
    fields |= {"jpnum": body.get("jpnum")}
    fields |= {"origrecordid": origin.row.get("ticketid"), "origrecordclass": origin.row.get("class")}
    structure = origin.call.dictionary.structures["MXAPIWO"]
    Writer(origin.call, merge=True).create(structure, structure.root, fields)
    return echo(origin)


def _duplicate(record: Record) -> Reply:
    """A GET that writes."""
    renewed = set(record.object.key) - {"siteid"}
    copied = (each for each in record.object.attributes.values() if not each.read_only and each.name not in renewed)
    fields = {each.name: record.row[each.name] for each in copied if record.row[each.name] is not None}
    copy = Writer(record.call, merge=True).create(record.structure, record.node, fields, record.parent)
    return Reply(Renderer(record.call).record(copy, parse_selection(record.call.query.get("oslc.select", "*"))))


def _template(call: Call, structure: Structure) -> Reply:
    record = new_record(call, structure, structure.root)
    if call.switches.template_uses_autonumber:
        give_autonumbers(record)
    selection = parse_selection(call.query.get("oslc.select", "*"))
    template = Renderer(call).record(record, selection, saved=False)
    if call.flag("addschema"):
        template["responseInfo"] = {"schema": node_schema(call, structure, structure.root, selection, inline=False)}
    return Reply(template)
