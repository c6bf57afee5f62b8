"""`adminmode/on`, `adminmode/off` and `adminmode/state`."""

import time

from ...common import Reply, html_page
from ..call import Call
from ..storage.store import Store

OFF, ON, PENDING = 0, 1, 2
STATE = "admin mode"


def state(store: Store) -> int:
    row = store.find("sandbox_state", {"name": STATE})
    return OFF if row is None else ON if row["due"] <= time.time() else PENDING


def turn(call: Call, *, on: bool) -> None:
    if not on:
        call.store.set_state(STATE, None)
    elif state(call.store) == OFF:
        call.store.set_state(STATE, "on", time.time() + call.switches.admin_mode_seconds)


def serve(call: Call, name: str) -> Reply:
    if call.switches.admin_mode_routes and name == "state":
        return Reply({"state" if call.switches.admin_state_key_is_state else "adminmode": state(call.store)})
    if not call.switches.admin_mode_routes or name not in ("on", "off") or call.request.method != "POST":
        return html_page("Not Found", 404)
    if call.switches.routes_check_options:
        call.require_option("CONFIGUR", "ADMINMODE")
    turn(call, on=name == "on")
    return Reply(None)
