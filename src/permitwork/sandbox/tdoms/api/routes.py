"""From a request to its operation, and from the outcome to a reply."""

import json
from typing import Any

from starlette.routing import compile_path

from ...common import Fault, LoggedRequest, Reply
from ..call import OPERATIONS, Call, Handler
from ..fields import Fields
from ..messages import Answer, BrokenRule, Message, NotModelled, Refusal
from ..services import jobs, login
from ..storage.store import Store
from ..switches import Switches
from .envelopes import ENVELOPES

LIBRARY = "OMS"
OPEN_TO_ALL = ("OMGAUTH/login", "OMSINFO/license")
POLLS = ("OMRDBA/get", "OMQRTO/progress", "OMQRFO/jobStatus")
NOT_MODELLED = {
    "OMQRBR": "status stash restore purge",
    "OMQRCL": "add change delete process",
    "OMQRCN": "add change delete",
    "OMQRCO": "copy",
    "OMQRNO": "addIFSObject",
    "OMQROB": "add jobRelation objectRelation refill close",
    "OMQRRD": "retrieve",
    "OMQRRE": "rename",
    "OMQRUO": "add change copy delete",
    "OMQRUV": "add change delete",
    "OMRPGM": "callRequest",
}
ROUTES = {name: compile_path(f"/{LIBRARY}/{name}")[0] for name in OPERATIONS}
EXPIRED = Message("OMQF201", "The token is missing, unknown or expired. Log in again.", type="E")


def serve(store: Store, switches: Switches, request: LoggedRequest, faults: list[Fault]) -> Reply:
    found = next(((name, match) for name, route in ROUTES.items() if (match := route.match(request.path))), None)
    if found is None:
        return _not_modelled(request.path) if _is_documented(request.path) else Reply("Not found.", 404)
    name, match = found
    method, handler = OPERATIONS[name]
    if request.method != method:
        return Reply("Method not allowed.", 405, {"allow": method})

    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    call = Call(store, switches, "", name.partition("/")[0], Fields({}, switches))
    call.token = token if scheme == "Bearer" else ""
    call.user = login.user_of(call, call.token) or ""
    if not call.user and name not in OPEN_TO_ALL:
        return Reply(call.envelope.wrap(call.envelope.unauthorized, EXPIRED), 401)

    call.failing_rows = {fault.row for fault in faults if fault.kind == "fail_row"}
    jobs.advance(call, is_poll=name in POLLS)
    try:
        ignored = {fault.field for fault in faults if fault.kind == "ignore_field"}
        call.body.values = request.query | match.groupdict() if method == "GET" else _parse(request.body, ignored)
        return _perform(call, handler)
    except Refusal as refusal:
        return _refused(call, refusal)
    except Answer as answer:
        return Reply(answer.body, answer.status)
    except NotModelled as gap:
        return _not_modelled(str(gap))


def _perform(call: Call, handler: Handler) -> Reply:
    with call.store.attempt():
        body = handler(call)
        if call.check_only:
            call.store.undo_attempt()
    return Reply(body, call.status)


def _parse(body: bytes, ignored: set[str]) -> dict[str, Any]:
    try:
        values = json.loads(body, object_hook=lambda found: {key: found[key] for key in found if key not in ignored})
        # JSON can spell half a surrogate pair, which no database stores.
        json.dumps(values, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Refusal("SBX0000", "The body is not a JSON object.")
    return values


def _refused(call: Call, refusal: Refusal) -> Reply:
    envelope = call.envelope
    if isinstance(refusal, BrokenRule) and envelope.has_status and call.switches.rule_failures_are_200:
        return Reply(envelope.reply("*TERM", refusal.message))
    is_bare = envelope is ENVELOPES["OMQRCM"] and call.switches.examples_outrank_schemas
    status = 422 if call.service == "OMRDBA" else 400
    return Reply(envelope.wrap("bare" if is_bare else envelope.failure, refusal.message), status)


def _is_documented(path: str) -> bool:
    service, _, name = path.removeprefix(f"/{LIBRARY}/").partition("/")
    return service == "omkban" or path == "/generator/ExtendedPath" or name in NOT_MODELLED.get(service, "").split()


def _not_modelled(what: str) -> Reply:
    text = f"The TD/OMS sandbox does not model {what}. Nothing was changed."
    return Reply({"status": "*TERM", "messageId": "SBX9501", "messageText": text}, 501)
