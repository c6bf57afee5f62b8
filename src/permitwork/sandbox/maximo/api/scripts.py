"""`script/<NAME>`. The sandbox runs no Jython: the sample site's scripts are written here in Python."""

import re
import time
from collections.abc import Callable

from ...common import Reply
from .. import errors
from ..call import METADATA_SCRIPT, Call, Json
from ..configuring.utilities import UTILITIES
from ..dictionary.model import BusinessObject
from ..errors import MaximoError
from ..storage.values import USER_SITE
from .examples import EXAMPLES
from .sql import run_sql_query, sql_utility

MAX_NAMES = 200


def run_script(call: Call, name: str) -> Reply:
    name = name.upper()
    installed = call.store.find("AUTOSCRIPT", {"autoscript": name, "active": 1})
    if not installed or (name == METADATA_SCRIPT and not call.switches.metadata_script):
        raise errors.unknown_object(name)
    _authorize(call, name)
    if name not in SCRIPTS:
        raise MaximoError(None, f"The sandbox stores the script {name} but cannot run it.", 500)
    return Reply(SCRIPTS[name](call))


def _authorize(call: Call, name: str) -> None:
    """Anyone may run a script, unless it names an option that exists and that the user is not granted."""
    rows = call.store.find_all("AUTOSCRIPTVARS", {"autoscript": name})
    variables = {row["varname"]: row["varbindingvalue"] for row in rows}
    option = {"app": variables.get("authapp"), "optionname": variables.get("authsigoption")}
    if call.store.find("SIGOPTION", option):
        call.require_option(variables["authapp"], variables["authsigoption"])


def _site_summary(call: Call) -> Json:
    site = call.query.get("siteid", USER_SITE)
    if not call.store.find("SITE", {"siteid": site}):
        return {"status": "error", "message": f"There is no site {site}."}
    count = "select count(*) from workorder where siteid = ? and historyflag = 0 and istask = 0"
    return {"status": "ok", "siteid": site, "openWorkOrders": call.store.scalar(count, [site])}


def _escalate(call: Call) -> Json:
    """Writes even on GET, and reports failure inside a 200."""
    given = call.query | call.body_object()
    key = {"wonum": str(given.get("wonum")), "siteid": str(given.get("siteid", USER_SITE)), "historyflag": 0}
    work_order = call.store.find("WORKORDER", key)
    if work_order is None:
        return {"status": "error", "message": f"There is no open work order {key['wonum']}."}
    call.store.update("WORKORDER", work_order, {"wopriority": 1})
    return {"status": "ok", "wonum": key["wonum"]}


def _metadata(call: Call) -> Json:
    mode = call.query.get("mode", "full")
    reply: Json = {"_meta": {"contract": 2, "mode": mode, "serverTime": str(int(time.time() * 1000))}}
    names = call.query.get("os" if mode == "os" else "objects", "").upper().split(",")
    if mode not in ("full", "catalog", "os", "object"):
        return reply | {"error": f"Unknown mode {mode}."}
    well_formed = len(names) <= MAX_NAMES and all(re.fullmatch(r"[A-Z0-9_]{1,30}", name) for name in names)
    if mode in ("os", "object") and not well_formed:
        return reply | {"error": f"Give 1 to {MAX_NAMES} names, each 1 to 30 letters, digits or underscores."}
    members = {
        name: sorted({node.object_name for node in structure.root.walk()})
        for name, structure in call.dictionary.structures.items()
        if call.may_serve(structure) and name not in call.switches.absent_structures
    }
    chosen = {name: each for name, each in members.items() if mode != "object" and (mode != "os" or name in names)}
    reply["object_structures"] = chosen
    if mode != "catalog":
        wanted = set(names) if mode == "object" else {name for each in chosen.values() for name in each}
        objects = call.dictionary.objects
        reply["objects"] = {name: _describe(call, objects[name], members) for name in sorted(wanted & objects.keys())}
    return reply


def _describe(call: Call, each: BusinessObject, members: dict[str, list[str]]) -> Json:
    attributes = [
        {
            "name": attribute.name.upper(),
            "title": attribute.title,
            "remarks": attribute.remarks,
            "domainId": attribute.domain,
            "domainType": call.dictionary.domains[attribute.domain].kind if attribute.domain else None,
            "length": attribute.length,
            "maxtype": attribute.maxtype,
            "required": attribute.required,
            "persistent": attribute.persistent,
            "attributeno": number,
        }
        for number, attribute in enumerate(each.attributes.values(), 1)
    ]
    keys = [attribute for attribute in each.attributes.values() if attribute.name in each.key and attribute.required]
    relations = call.store.find_all("MAXRELATIONSHIP", {"parent": each.name})
    return {
        "description": each.description,
        "persistent": True,
        "servicename": "CUSTAPP",
        "extendsObject": each.extends,
        "included_in_os": [name for name, objects in members.items() if each.name in objects],
        "primaryKeys": [{"name": key.name.upper(), "title": key.title} for key in keys],
        "attributes": sorted(attributes, key=lambda attribute: str(attribute["name"])),
        "relationships": [
            {"name": row["name"], "target": row["child"], "where": row["whereclause"], "remarks": row["remarks"]}
            for row in relations
        ],
    }


SCRIPTS: dict[str, Callable[[Call], Json]] = {
    "SITESUMMARY": _site_summary,
    "PAYROLLSUMMARY": _site_summary,
    "ESCALATEWO": _escalate,
    "RUNSQLQUERY": run_sql_query,
    "MCPUTILS.SQLQUERY": sql_utility,
    **EXAMPLES,
    METADATA_SCRIPT: _metadata,
    **UTILITIES,
}
