"""What stands in front of the API: the web server, sign-in, the rate limit, and the transaction around each call."""

import math
import time

from ...common import Database, Fault, LoggedRequest, Reply, html_page, login_page
from ..call import Call
from ..errors import OpenPagesError
from ..storage.store import Store
from ..switches import Switches
from .routes import route
from .signin import TOKEN_SERVICES, is_signed_in

USER_INTERFACE = ("openpages", "app")


def base_path(switches: Switches) -> str:
    return f"/openpages-{switches.cp4d_instance}" if switches.cp4d_instance else ""


def api_path(switches: Switches) -> str:
    return f"{base_path(switches)}-opgrc/api/v2" if switches.cp4d_instance else "/opgrc/api/v2"


def answer(database: Database, switches: Switches, request: LoggedRequest, faults: list[Fault]) -> Reply:
    with database.transaction(writes=True) as connection:
        call = Call(request, Store(connection, switches.metadata_id_base), switches, faults)
        try:
            return _serve(call)
        except OpenPagesError as error:
            return Reply(error.body(codes_are_numbers=switches.codes_are_numbers), error.status, error.headers)


def _serve(call: Call) -> Reply:
    path, root = call.request.raw_path, f"{api_path(call.switches)}/"
    if not path.startswith(root):
        return _outside_api(call, path.removeprefix(base_path(call.switches)))
    if not is_signed_in(call):
        if call.switches.single_sign_on:
            return login_page()
        raise OpenPagesError("The user is not authenticated.", 401)
    _spend_points(call)
    with call.store.savepoint():
        return route(call, path.removeprefix(root))


def _outside_api(call: Call, path: str) -> Reply:
    if path in TOKEN_SERVICES:
        return TOKEN_SERVICES[path](call) if call.request.method == "POST" else html_page("Method Not Allowed", 405)
    if path.strip("/").partition("/")[0] in USER_INTERFACE:
        return login_page()
    return html_page("Not Found", 404)


def _spend_points(call: Call) -> None:
    """The window slides, which is the stricter reading of "a minute". A refused request costs nothing."""
    switches = call.switches
    if switches.rate_limit_points is None:
        return
    now = time.time()
    cost = 1 if call.request.method == "GET" else 5
    call.store.sql("delete from spending where at <= ?", [now - switches.rate_window_seconds])
    (spent,) = call.store.sql("select total(points) as points, max(at) as latest from spending")
    if spent["points"] + cost > switches.rate_limit_points:
        error = OpenPagesError("Too many requests.", 429)
        if switches.sends_retry_after:
            error.headers["retry-after"] = str(math.ceil((spent["latest"] or now) + switches.rate_window_seconds - now))
        raise error
    call.store.sql("insert into spending values (?, ?)", [now, cost])
