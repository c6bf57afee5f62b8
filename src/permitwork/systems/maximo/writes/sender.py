"""Sends steps, singly or by BULK, and says for each what the answer means."""

from collections.abc import Sequence
from typing import Any

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.system import Dispatch
from permitwork.core.upstream import Unreachable
from permitwork.systems.maximo.actions.questions import answer_headers, questions_in
from permitwork.systems.maximo.api.client import Client, NotMaximo
from permitwork.systems.maximo.api.links import id_in
from permitwork.systems.maximo.api.replies import MaximoError, bulk_rows
from permitwork.systems.maximo.query.members import stamp_of
from permitwork.systems.maximo.writes.payloads import body_of, echo_of, echo_selection

_ROWS_IN_A_BULK = 100
_BULK_ACTIONS = {"create": "Add", "update": "Update", "delete": "Delete"}
# Without these, Maximo skips signatures that the site demands, and gives its own answers to its prompts.
PARAMS = {"checkesig": "1", "interactive": "1"}


def batches(dispatches: Sequence[Dispatch]) -> list[list[Dispatch]]:
    """How BULK merges child rows is unverified, and a wrong guess would delete some. So they never go by it."""
    alone = [dispatch for dispatch in dispatches if not _may_go_by_bulk(dispatch)]
    flat = [dispatch for dispatch in dispatches if _may_go_by_bulk(dispatch)]
    bulks = [flat[start : start + _ROWS_IN_A_BULK] for start in range(0, len(flat), _ROWS_IN_A_BULK)]
    return bulks + [[dispatch] for dispatch in alone]


def _may_go_by_bulk(dispatch: Dispatch) -> bool:
    """Answers travel in headers, which would give them to every row."""
    return dispatch.step.op in _BULK_ACTIONS and not dispatch.step.children and not dispatch.answers


async def send(client: Client, batch: Sequence[Dispatch]) -> list[Reply]:
    try:
        return await _send_bulk(client, batch) if len(batch) > 1 else [await _send_one(client, batch[0])]
    except Failure as failure:
        reply = reply_to(failure, batch[0])
        if len(batch) > 1 and reply.verdict is Verdict.CONFLICT:
            reply.verdict = Verdict.ERRORED  # It cannot be true of every row.
        return [reply.model_copy() for _ in batch]


async def _send_one(client: Client, dispatch: Dispatch) -> Reply:
    override = {} if dispatch.current is None else {"x-method-override": "PATCH"}
    body = body_of(dispatch.step, dispatch.current)
    written = await client.post(path_of(dispatch), body, _headers([dispatch]) | override, PARAMS)
    return _accepted(dispatch.step, written.location, written.document)


async def _send_bulk(client: Client, batch: Sequence[Dispatch]) -> list[Reply]:
    rows = [
        body_of(dispatch.step, dispatch.current)
        | {"_action": _BULK_ACTIONS[dispatch.step.op]}
        | ({"href": f"{client.route}/{path_of(dispatch)}"} if dispatch.current else {})
        for dispatch in batch
    ]
    # An id of its own, since a row that meets a question is sent again by itself.
    headers = _headers(batch) | {"x-method-override": "BULK", "transactionid": f"{batch[0].token}-bulk"}
    written = await client.post(f"os/{batch[0].step.subject.lower()}", rows, headers, PARAMS)
    return [
        reply_to(row, dispatch) if isinstance(row, MaximoError) else _accepted(dispatch.step, *row)
        for dispatch, row in zip(batch, bulk_rows(written.document, len(batch)), strict=True)
    ]


def path_of(dispatch: Dispatch) -> str:
    collection = f"os/{dispatch.step.subject.lower()}"
    return f"{collection}/{dispatch.current.ref}" if dispatch.current else collection


def headers_for(dispatch: Dispatch) -> dict[str, str | bytes]:
    """What every write carries: the guard against a replay, and the person's answers."""
    return {"transactionid": dispatch.token, **answer_headers(dispatch.answers)}


def _headers(batch: Sequence[Dispatch]) -> dict[str, str | bytes]:
    written = echo_selection([dispatch.step for dispatch in batch])
    echo = {"properties": written} if written else {}
    return {"patchtype": "MERGE", "batcherror": "1", **headers_for(batch[0]), **echo}


def _accepted(step: Step, location: str | None, document: Any) -> Reply:
    reply = Reply(verdict=Verdict.ACCEPTED)
    echo = document if isinstance(document, dict) and step.op != "delete" else {}
    if step.op == "create" and (link := location or echo.get("href")):
        reply.ref = id_in(link)
    if echo:
        reply.echo, reply.stamp = echo_of(step, echo), stamp_of(echo)
    return reply


def reply_to(failure: Failure, dispatch: Dispatch) -> Reply:
    """Only Maximo's own answer shows that it has finished: a gateway can give up while the write goes on."""
    verdict = Verdict.UNANSWERED
    if isinstance(failure, MaximoError):
        is_refusal = 400 <= failure.status < 500 and failure.status != 409 and not failure.hidden_in_success
        questions = questions_in(failure, dispatch.answers)
        if questions and not failure.hidden_in_success:
            return Reply(verdict=Verdict.QUESTION, questions=questions)
        verdict = Verdict.CONFLICT if failure.status == 412 else Verdict.REFUSED if is_refusal else Verdict.ERRORED
        return Reply(verdict=verdict, message=failure.problem)
    if isinstance(failure, Unreachable):
        verdict = Verdict.REFUSED
    elif isinstance(failure, NotMaximo) and 400 <= failure.status < 500 and failure.status != 408:
        verdict = Verdict.ERRORED
    return Reply(verdict=verdict, message=f"{failure.code}: {failure.problem}")
