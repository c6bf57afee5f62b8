"""Plays the copilot's utility scripts. Like them, it reports a refusal inside a 200."""

from collections.abc import Callable

from ...common import Row
from ..call import Call, Json
from ..storage.store import Store
from . import admin_mode, applying
from .pending import live_twin

Script = Callable[[Call], Json]

CACHES = ("ALL", "MAXPROP", "SCRIPT", "PRESENTATION")
OPTIONS_NEEDED = {"apply": "CONFIGURE", "discard": "REMOVE", "adminModeOn": "ADMINMODE", "adminModeOff": "ADMINMODE"}
OBJECT_DETAILS = ("description", "classname", "extendsobject", "persistent")
ATTRIBUTE_DETAILS = (
    *("maxtype", "length", "scale", "required", "persistent", "domainid", "defaultvalue", "title", "classname"),
    *("sameasobject", "sameasattribute"),
)


def _refusal(code: str, message: str) -> Json:
    return {"error": message, "code": code}


def _needing(app: str, option: str, script: Script) -> Script:
    def checked(call: Call) -> Json:
        if not call.has_option(app, option):
            return _refusal("not_granted", f"Not authorized: an administrator must grant the option {option} of {app}.")
        return script(call)

    return checked


def _database_configuration(call: Call) -> Json:
    if (call.query | call.body_object()).get("action") == "status":
        return _status(call)
    action = call.body_object().get("action")
    if action not in OPTIONS_NEEDED:
        return _refusal("bad_arguments", "the action is not known")
    return _needing("CONFIGUR", OPTIONS_NEEDED[action], lambda call: _act(call, action))(call)


def _act(call: Call, action: str) -> Json:
    store, status = call.store, _status(call)
    if status["running"]:
        return _refusal("already_running", "Configure Database is running")
    if action == "apply":
        if status["level"] == "NONE":
            return _refusal("nothing_to_apply", "no change is pending")
        if status["level"] == "STRUCT" and status["adminMode"] != "ON":
            return _refusal("admin_mode_required", "structural changes need Admin Mode")
        applying.start(store, call.switches.configure_seconds)
    elif action == "discard":
        applying.discard(store)
    else:
        admin_mode.turn(call, on=action == "adminModeOn")
    return {"done": action}


def _status(call: Call) -> Json:
    store = call.store
    return {
        "level": applying.level(store),
        "running": store.find("sandbox_state", {"name": applying.RUN}) is not None,
        "adminMode": ("OFF", "ON", "PENDING")[admin_mode.state(store)],
        "permissions": {name: call.has_option("CONFIGUR", name) for name in ("CONFIGURE", "REMOVE", "ADMINMODE")},
        "pending": _pending(store),
        "messages": (store.find("sandbox_state", {"name": applying.MESSAGES}) or {}).get("value", ""),
    }


def _pending(store: Store) -> list[Json]:
    listed = []
    for kind, object_name, details in (
        ("object", "MAXOBJECTCFG", OBJECT_DETAILS),
        ("attribute", "MAXATTRIBUTECFG", ATTRIBUTE_DETAILS),
    ):
        for row in applying.pending_rows(store, object_name):
            live = live_twin(store, object_name, row)
            named = {"kind": kind, "object": row["objectname"], "name": row[f"{kind}name"], "changed": row["changed"]}
            listed.append(named | {"details": _texts(row, details), "live": live and _texts(live, details)})
    return listed + [_pending_index(store, row) for row in applying.pending_rows(store, "MAXSYSINDEXES")]


def _pending_index(store: Store, row: Row) -> Json:
    keys = store.sql("select colname from maxsyskeys where ixname = :name order by colseq", row)
    details = {"on": ", ".join(key["colname"] for key in keys), "unique": "Y" if row["uniquerule"] == "U" else "N"}
    named = {"kind": "index", "object": row["tbname"], "name": row["name"], "changed": row["changed"]}
    return named | {"details": details, "live": None}


def _texts(row: Row, names: tuple[str, ...]) -> Json:
    return {name: _text(row, name) for name in names}


def _text(row: Row, name: str) -> str:
    """As a Maximo business object gives any value."""
    if name in ("required", "persistent"):
        return "Y" if row[name] else "N"
    return "" if row.get(name) is None else str(row[name])


def _reload_cache(call: Call) -> Json:
    cache = call.body_object().get("cache")
    if cache not in CACHES:
        return _refusal("bad_arguments", "POST the name of a cache")
    return {"reloaded": cache}


def _describe_properties(call: Call) -> Json:
    wanted = (call.query | call.body_object()).get("containing", "").lower()
    if not wanted:
        return _refusal("bad_arguments", "The input containing is required.")
    rows = call.store.sql("select * from maxprop left join maxpropvalue using (propname) order by propname")
    return {"properties": [_property(row) for row in rows if wanted == "*" or wanted in row["propname"].lower()]}


def _property(row: Row) -> Json:
    secret = bool(row["encrypted"] or row["masked"] or row["securelevel"] == "PRIVATE")
    described = {"name": row["propname"], "description": row["description"], "liveRefresh": bool(row["liverefresh"])}
    return described | {"secret": secret, "value": "" if secret else _text(row, "propvalue")}


UTILITIES: dict[str, Script] = {
    "MCPUTILS.DBCONFIG": _needing("CONFIGUR", "MCPDBCFGSTATUS", _database_configuration),
    "MCPUTILS.CACHE": _needing("CONFIGUR", "MCPRELOADCACHE", _reload_cache),
    "MCPUTILS.SYSPROP": _needing("PROPMAINT", "MCPSYSPROP", _describe_properties),
}
