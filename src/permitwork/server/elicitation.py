"""Asks the person through the agent's host, on either kind of protocol revision."""

from collections.abc import Sequence
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from permitwork.core.call import CannotAsk, Decision, Interruption, Person
from permitwork.core.errors import quoted
from permitwork.core.plans.steps import Question
from permitwork.core.results import given

_KEY = "approval"
# Some hosts accept a form that has no fields without showing it, so this one has a field.
_APPROVAL_FORM = {
    "type": "object",
    "properties": {"note": {"type": "string", "title": "Note for the audit trail (optional)"}},
}


class InputRequired(Interruption):
    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


def person_behind(ctx: ServerRequestContext[Any, Any], params: types.CallToolRequestParams) -> Person | None:
    capabilities = ctx.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    if offered is None or (offered.url is not None and offered.form is None):
        return None
    if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
        return _ByRepeatedCall(params)
    return _ByRequest(ctx) if ctx.session.can_send_request else None


class _ByRequest:
    answered_topic = None

    def __init__(self, ctx: ServerRequestContext[Any, Any]) -> None:
        self._ctx = ctx

    async def decide(self, topic: str, message: str, questions: Sequence[Question] = ()) -> Decision | None:
        session, request_id = self._ctx.session, self._ctx.request_id
        try:
            answer = await session.elicit_form(message, _form(questions), related_request_id=request_id)
        except (MCPError, ValueError) as error:
            raise CannotAsk(str(error)) from None
        return _decision(answer, questions)


class _ByRepeatedCall:
    """The call ends with the question, and the host repeats it with the answer and our sealed state."""

    def __init__(self, params: types.CallToolRequestParams) -> None:
        self.answered_topic = params.request_state
        self._answer = (params.input_responses or {}).get(_KEY)

    async def decide(self, topic: str, message: str, questions: Sequence[Question] = ()) -> Decision | None:
        if self.answered_topic == topic and isinstance(self._answer, types.ElicitResult):
            return _decision(self._answer, questions)
        form = types.ElicitRequestFormParams(message=message, requested_schema=_form(questions))
        raise InputRequired(
            types.InputRequiredResult(input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=topic)
        )


def _form(questions: Sequence[Question]) -> dict[str, Any]:
    if not questions:
        return _APPROVAL_FORM
    fields = {
        f"answer{number}": {"type": "string", "title": quoted(question.text, 200)} | given(enum=question.choices)
        for number, question in enumerate(questions, 1)
    }
    return {"type": "object", "properties": fields, "required": list(fields)}


def _decision(answer: types.ElicitResult, questions: Sequence[Question]) -> Decision | None:
    if answer.action == "cancel":
        return None
    typed = {name: str(value)[:1000] for name, value in (answer.content or {}).items() if value}
    answers = {question.id: typed.get(f"answer{number}", "") for number, question in enumerate(questions, 1)}
    return Decision(answer.action == "accept", typed.get("note"), answers)
