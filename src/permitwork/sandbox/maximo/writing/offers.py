"""What `allowedactions` lists. It is not the whole truth: a work order takes `changeStatus` without listing it."""

from ..call import Json
from ..records import Record
from .statuses import status_domain

REPORT_PARAMETERS = {
    "attachments": {"default": False, "type": "boolean", "required": True},
    "reportname": {"type": "string", "required": True},
    "reportformat": {"default": "pdf", "type": "string", "required": True},
}
SYSTEM_ACTIONS: Json = {
    "duplicate": {"httpmethod": "GET", "type": "system"},
    "listreports": {"httpmethod": "GET", "type": "system"},
    "genreport": {"requestqueryparams": REPORT_PARAMETERS, "httpmethod": "GET", "type": "system"},
}
# The sample site's script actions, each with the values that it sets.
SCRIPT_ACTIONS: dict[str, dict[str, Json]] = {
    "MXAPIWODETAIL": {"RAISEPRIORITY": {"wopriority": 1}},
    "MXAPIASSET": {"REPORTDOWN": {"isrunning": False}, "REPORTUP": {"isrunning": True}},
}


def status_argument(record: Record) -> str:
    takes_status = record.object.name != "ASSET" or record.call.switches.asset_method_takes_status
    return "status" if takes_status else "newStatus"


def web_methods(record: Record) -> dict[str, list[str]]:
    """Each listed web method, with its arguments."""
    methods = {}
    if status_domain(record):
        name = "changeWOStatus" if record.object.table == "workorder" else "changeStatus"
        methods[name] = [status_argument(record), "date", "memo"]
    if record.object.name in ("ASSET", "SR"):
        methods["createWorkorder"] = ["jpnum"]
    if record.object.name == "WFASSIGNMENT":
        methods["completeAssignment"] = ["memo", "accepted"]
    return methods


def allowed_actions(record: Record) -> Json:
    actions = dict(SYSTEM_ACTIONS)
    for name, arguments in web_methods(record).items():
        properties = {each: {"type": "boolean" if each == "accepted" else "string"} for each in arguments}
        schema = {"description": f"Request Schema for {name} action", "type": "object", "properties": properties}
        actions[f"wsmethod:{name}"] = {"httpmethod": "POST", "type": "wsmethod", "requestschema": schema}
    for name in SCRIPT_ACTIONS.get(record.structure.name, {}):
        actions[name] = {"impl": f"OSACTION.{record.structure.name}.{name}", "description": None, "type": "script"}
    return actions
