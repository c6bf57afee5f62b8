"""`service/system`: system properties. A value that cannot be refreshed live is stored, but not in force."""

from ...common import Reply, Row
from .. import errors
from ..call import Call
from ..storage.store import Store


def stored_value(store: Store, name: str) -> str | None:
    row = store.find("MAXPROPVALUE", {"propname": name}) or {}
    return row.get("propvalue") or row.get("encryptedvalue")


def serve(call: Call) -> Reply:
    match call.query.get("action"):
        case "wsmethod:getProperty":
            value = _value_in_force(call, call.query.get("propName", ""))
            return Reply({} if value is None else {"return": value})
        case "wsmethod:getProperties":
            return Reply({name: _value_in_force(call, name) for name in call.query.get("propNames", "").split(",")})
        case "wsmethod:setProperty" if call.request.method == "POST":
            _set(call, call.body_object())
            return Reply(None, 204)
    raise errors.refused(f"The service SYSTEM has no method {call.query.get('action')}.")


def _value_in_force(call: Call, name: str) -> str | None:
    described = call.store.find("MAXPROP", {"propname": name}) or {}
    if described.get("encrypted") and not call.switches.properties_reveal_secrets:
        return None
    before_restart = call.store.find("sandbox_state", {"name": f"property {name}"})
    return before_restart["value"] if before_restart else stored_value(call.store, name)


def _set(call: Call, body: Row) -> None:
    store, name = call.store, str(body.get("propName"))
    if call.switches.routes_check_options:
        call.require_option("PROPMAINT", "SAVE")
    described = store.find("MAXPROP", {"propname": name})
    row = store.find("MAXPROPVALUE", {"propname": name, "servername": str(body.get("serverName"))})
    if described is None or row is None:
        raise errors.refused(f"The property {name} does not exist for the server {body.get('serverName')}.")
    if not described["liverefresh"]:
        store.set_state(f"property {name}", _value_in_force(call, name))
    store.update(
        "MAXPROPVALUE", row, {"encryptedvalue" if described["encrypted"] else "propvalue": body.get("propValue")}
    )
