"""Sends one step, and says how far it can have got."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.records.values import Kind, Value, same
from permitwork.core.sign_in import NotSignedIn
from permitwork.core.system import Dispatch
from permitwork.core.upstream import Unreachable
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import BadReply, path_of
from permitwork.systems.openpages.objects.reader import id_in, stamp_of
from permitwork.systems.openpages.schema.fields import MODIFIED, NAME
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT, ObjectType

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

_BESIDE_THE_FIELDS = {NAME: "name", "Title": "title", "Description": "description"}


async def send(openpages: "OpenPages", dispatch: Dispatch) -> Reply:
    step, client = dispatch.step, openpages.client
    try:
        kind = await openpages.catalogue.type(step.subject)
        has_amount = any(own.is_amount for name, own in kind.columns.items() if name in step.fields)
        currency = await openpages.catalogue.currency(kind) if has_amount else None
        if step.op in ("update", "delete") and await _has_changed(openpages, dispatch, kind):
            return Reply(verdict=Verdict.CONFLICT, message="someone saved it after the stale check")
    except Failure as failure:
        return Reply(verdict=Verdict.REFUSED, message=f"not sent: {failure.code}: {failure.problem}")
    try:
        if step.op == "action":
            document = await openpages.action_for(step).send(step)
        elif step.op == "create":
            document = await client.write("POST", "contents", _body(step, kind, currency))
        else:
            body = _body(step, kind, currency) if step.op == "update" else None
            document = await client.write(
                "PUT" if body else "DELETE", path_of("contents", step.ref), body, is_paid=True
            )
    except Failure as failure:
        return Reply(verdict=_verdict(failure), message=_explained(failure, kind))
    return _accepted(step, kind, document if isinstance(document, dict) else {})


async def _has_changed(openpages: "OpenPages", dispatch: Dispatch, kind: ObjectType) -> bool:
    """OpenPages takes no version stamp, and a long plan's stale check may be minutes old.

    The time of the last save is known only to the second, and policy may hide it, so the values are compared too.
    Long text is not, since a query and an object may not spell it alike.
    """
    step = dispatch.step
    now = _values(kind, await openpages.client.last_look(path_of("contents", step.ref)), [*step.fields, MODIFIED])
    stamp = stamp_of(now.pop(MODIFIED, None))
    if dispatch.current is not None and stamp not in (None, dispatch.current.stamp):
        return True
    compared = ((step.fields[name], value) for name, value in now.items())
    return any(
        change.kind is not Kind.RICH_TEXT and not same(change.kind, change.before, value) for change, value in compared
    )


def _values(kind: ObjectType, content: Json, names: Collection[str]) -> dict[str, Value]:
    cells = (cell for cell in content.get("fields") or () if cell["name"] in names and cell["name"] in kind.columns)
    return {cell["name"]: kind.columns[cell["name"]].read(cell) for cell in cells}


def _accepted(step: Step, kind: ObjectType, said: Json) -> Reply:
    reply = Reply(verdict=Verdict.ACCEPTED)
    if step.op == "create" and said.get("id"):
        reply.ref = str(said["id"])
    if step.op == "action" and said.get("grc_object_id"):
        reply.output = str(said["grc_object_id"])
    if step.op in ("create", "update"):
        reply.echo = _values(kind, said, [*step.fields, MODIFIED])
        reply.stamp = stamp_of(reply.echo.pop(MODIFIED, None))
    return reply


def _body(step: Step, kind: ObjectType, currency: str | None) -> Json:
    body: Json = {"type_definition_id": kind.entry.id, "fields": []}
    for name, change in step.fields.items():
        if name == PRIMARY_PARENT:
            body["primary_parent_id"] = id_in(str(change.after))
        elif name in _BESIDE_THE_FIELDS and change.after is not None:
            body[_BESIDE_THE_FIELDS[name]] = change.after
        elif currency and kind.columns[name].is_amount and change.after is not None:
            # A bare number might be taken to be in the currency that the object has now.
            body["fields"].append(
                {"name": name, "local_amount": change.after, "local_currency": {"iso_code": currency}}
            )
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
    if "currency" in failure.problem.lower():
        return f"{failure.problem} (the operator may need to set OPENPAGES_CURRENCY)"
    # This error names the missing field only by its id.
    ids = re.findall(r"\d+", failure.problem) if "OP-03374" in failure.problem else []
    names = [one.name for one in kind.columns.values() if one.id in ids and one.required]
    return failure.problem + (f" (fill in {', '.join(names)})" if names else "")
