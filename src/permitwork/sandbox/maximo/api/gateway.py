"""What stands in front of the API: the web server, login, and the transaction around each call."""

import base64
import re
import secrets
import sqlite3
import time
from urllib.parse import unquote

from starlette.requests import cookie_parser

from ...common import Database, Fault, LoggedRequest, Reply, html_page, login_page
from ..call import API_KEY, PASSWORD, Call
from ..configuring import admin_mode, applying
from ..errors import MaximoError
from ..storage.store import Store
from ..storage.values import USER
from ..switches import Switches
from .attachments import stored_object
from .routes import route

LOGIN_PATH = "/maximo/webclient/login/login.jsp"
ACTING_PARAMETERS = {"action", "addaction", "stablepaging", "stableId"}
NATIVE_LOGINS = {base64.b64encode(f"{user}:{PASSWORD}".encode()).decode() for user in (USER, USER.lower())}


def answer(database: Database, switches: Switches, request: LoggedRequest, faults: list[Fault]) -> Reply:
    path, query = request.raw_path, request.raw_query
    origin = f"http://{request.headers.get('host', '127.0.0.1')}/maximo"
    segments = [unquote(segment) for segment in path.strip("/").split("/")]
    if switches.max_url_length and len(path) + len(query) >= switches.max_url_length:
        return html_page("Request-URI Too Long", 414)
    if re.search(r"%(?![0-9A-Fa-f]{2})", query):
        return html_page("Bad Request", 400)
    if path == LOGIN_PATH:
        return login_page()
    if segments[0] == "storage" and len(segments) == 3:
        with database.transaction(writes=False) as connection:
            return stored_object(Store(connection), segments[1], segments[2])
    if segments[:2] not in ([["maximo", "oslc"], ["maximo", "api"]] if switches.api_route else [["maximo", "oslc"]]):
        return html_page("Not Found", 404)
    if segments[1] == "oslc" and switches.oslc_redirects_to_login:
        return Reply(None, 302, {"location": origin.removesuffix("/maximo") + LOGIN_PATH})

    _finish_configuring(database)
    writes = request.method != "GET" or "script" in segments or not ACTING_PARAMETERS.isdisjoint(request.query)
    with database.transaction(writes=writes) as connection:
        call = Call(request, Store(connection), switches, faults, origin, segments[1])
        return _serve(call, segments[2:])


def _finish_configuring(database: Database) -> None:
    """Nothing runs in the background, so the first request after a run's time is up completes it."""
    due = "select 1 from sandbox_state where name = ? and due <= ?", [applying.RUN, time.time()]
    if database.sql(*due):
        with database.transaction(writes=True) as connection:
            if (store := Store(connection)).sql(*due):
                applying.finish(store)


def _serve(call: Call, segments: list[str]) -> Reply:
    cookie = cookie_parser(call.header("cookie")).get("JSESSIONID")
    call.session = cookie or secrets.token_urlsafe(18)
    try:
        _authenticate(call, cookie)
        if admin_mode.state(call.store) == admin_mode.ON and not call.has_option("CONFIGUR", "ADMINMODE"):
            raise MaximoError("BMXAA7901E", "You cannot log in while Admin Mode is on.", 401)
        with call.store.savepoint():
            _refuse_replay(call)
            reply = route(call, segments)
    except MaximoError as error:
        reply = call.error_reply(error)
    except sqlite3.Error as error:
        reply = call.error_reply(MaximoError(None, f"A database error occurred: {error}", 500))
    except RecursionError:
        reply = call.error_reply(MaximoError(None, "java.lang.StackOverflowError", 500))
    if cookie is None:
        reply.headers["set-cookie"] = f"JSESSIONID={call.session}; Path=/; HttpOnly"
    return reply


def _authenticate(call: Call, cookie: str | None) -> None:
    bad_login = MaximoError("BMXAA0021E", "The user name and password are not valid.", 401)
    key = call.header("apikey") or call.query.get("apikey")
    if not key:
        if call.switches.dialect != "7.6" or call.header("maxauth") not in NATIVE_LOGINS:
            raise bad_login
        return
    token = {"userid": USER} if key == API_KEY else call.store.find("APIKEYTOKEN", {"apikey": key})
    if token is None:
        raise MaximoError("BMXAA9549E", "The API key is invalid, expired or revoked.", call.switches.bad_key_status)
    if cookie and call.switches.replayed_cookie_fails:
        raise bad_login
    call.store.user = token["userid"]


def _refuse_replay(call: Call) -> None:
    """The id is stored in the call's own transaction, so it is remembered only if the call commits."""
    transaction = call.header("transactionid")
    if not transaction or call.request.method == "GET":
        return
    forgotten = time.time() - call.switches.transaction_memory_seconds
    call.store.sql("delete from sandbox_transaction where committed <= ?", [forgotten])
    if call.store.find("sandbox_transaction", {"id": transaction}):
        raise MaximoError("BMXAA9524E", f"The transaction {transaction} has already been processed.", 409)
    call.store.sql("insert into sandbox_transaction values (?, ?)", [transaction, time.time()])
