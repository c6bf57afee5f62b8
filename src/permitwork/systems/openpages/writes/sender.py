"""Sends one step, and says how far it can have got."""

import re
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.sign_in import NotSignedIn
from permitwork.core.upstream import Unreachable
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import BadReply, path_of
from permitwork.systems.openpages.objects.reader import id_in
from permitwork.systems.openpages.schema.fields import MODIFIED, NAME
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT, ObjectType

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

_BESIDE_THE_FIELDS = {NAME: "name", "Title": "title", "Description": "description"}


async def send(openpages: "OpenPages", step: Step, kind: ObjectType) -> Reply:
    try:
        if step.op == "action":
            document = await openpages.action_for(step).send(step)
        elif step.op == "delete":
            document = await openpages.client.write("DELETE", path_of("contents", step.ref))
        else:
            document = await _save(openpages, step, kind)
    except Failure as failure:
        return Reply(verdict=_verdict(failure), message=_explained(failure, kind))
    reply, said = Reply(verdict=Verdict.ACCEPTED), document if isinstance(document, dict) else {}
    if step.op == "create" and said.get("id"):
        reply.ref = str(said["id"])
    if step.op == "action" and said.get("grc_object_id"):
        reply.output = str(said["grc_object_id"])
    if step.op in ("create", "update"):
        cells = {cell.get("name"): cell for cell in said.get("fields") or ()}
        echo = {
            name: kind.columns[name].read(cells[name])
            for name in (*step.fields, MODIFIED)
            if name in cells and name in kind.columns
        }
        if MODIFIED in echo:
            reply.stamp, reply.echo = str(echo.pop(MODIFIED)), echo
    return reply


async def _save(openpages: "OpenPages", step: Step, kind: ObjectType) -> Any:
    method, path = ("POST", "contents") if step.op == "create" else ("PUT", path_of("contents", step.ref))
    body = _body(step, kind)
    amounts = [
        cell
        for cell in body["fields"]
        if kind.columns[cell["name"]].data_type == "currency" and cell["value"] is not None
    ]
    try:
        return await openpages.client.write(method, path, body)
    except BadReply as refusal:
        if not (amounts and refusal.is_own and refusal.status == 400):
            raise
    # Nothing was written. IBM's client sends an amount as a number, and the older API as a local amount.
    for cell in amounts:
        cell["local_amount"] = cell.pop("value")
    return await openpages.client.write(method, path, body)


def _body(step: Step, kind: ObjectType) -> Json:
    body: Json = {"type_definition_id": kind.entry.id, "fields": []}
    for name, change in step.fields.items():
        if name == PRIMARY_PARENT:
            body["primary_parent_id"] = id_in(str(change.after))
        elif name in _BESIDE_THE_FIELDS and change.after is not None:
            body[_BESIDE_THE_FIELDS[name]] = change.after
        else:
            body["fields"].append({"name": name, "value": kind.columns[name].written(change.after)})
    return body


def _verdict(failure: Failure) -> Verdict:
    """Only OpenPages' own answer shows that it has finished: a gateway can give up while the write goes on."""
    if isinstance(failure, Unreachable | NotSignedIn):
        return Verdict.REFUSED
    if not isinstance(failure, BadReply):
        return Verdict.UNANSWERED
    is_refusal = 400 <= failure.status < 500 and failure.status != 408
    if failure.status in (401, 429) or (failure.is_own and is_refusal):
        return Verdict.REFUSED
    return Verdict.ERRORED if is_refusal or (failure.is_own and failure.status <= 500) else Verdict.UNANSWERED


def _explained(failure: Failure, kind: ObjectType) -> str:
    if not (isinstance(failure, BadReply) and failure.is_own):
        return f"{failure.code}: {failure.problem}"
    # This error names the missing field only by its id.
    ids = re.findall(r"\d+", failure.problem) if "OP-03374" in failure.problem else []
    names = [one.name for one in kind.columns.values() if one.id in ids and one.required]
    return failure.problem + (f" (fill in {', '.join(names)})" if names else "")
