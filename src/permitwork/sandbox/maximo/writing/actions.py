"""`action=` on a collection or a record."""

from .. import errors
from ..call import Call, Json, Reply
from ..dictionary.model import Structure
from ..reading.members import Renderer
from ..reading.schemas import node_schema
from ..reading.selection import parse_selection
from ..records import Record, find_by_href
from .drafts import give_autonumbers, new_record
from .requests import each_row, echo
from .statuses import change_status


def collection_action(call: Call, structure: Structure) -> Reply:
    action = call.query.get("action", "new")
    if call.verb == "BULK":
        return each_row(call, lambda row: _invoke(find_by_href(call, structure, row.get("href")), action, row))
    if action == "system:new" or (action == "new" and call.switches.template_other_forms):
        return _template(call, structure)
    raise errors.refused(f"The action {action} was not found for {structure.name}.")


def record_action(record: Record) -> Reply:
    call = record.call
    if call.verb != "PATCH":
        raise errors.null_pointer()
    return _invoke(record, call.query["action"], call.body_object())


def _invoke(record: Record, action: str, body: Json) -> Reply:
    if action != "wsmethod:changeStatus" or record.call.switches.change_status_refused:
        raise errors.not_allowed(action, record.object.name)
    takes_status = record.object.name != "ASSET" or record.call.switches.asset_method_takes_status
    change_status(record, body.get("status" if takes_status else "newStatus"), body.get("memo"), body.get("date"))
    return echo(record)


def _template(call: Call, structure: Structure) -> Reply:
    record = new_record(call, structure, structure.root)
    if call.switches.template_uses_autonumber:
        give_autonumbers(record)
    selection = parse_selection(call.query.get("oslc.select", "*"))
    template = Renderer(call).record(record, selection, saved=False)
    if call.flag("addschema"):
        template["responseInfo"] = {"schema": node_schema(call, structure, structure.root, selection, inline=False)}
    return Reply(template)
