"""Asks the person through the agent's host, on either kind of protocol revision."""

from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from permitwork.core.call import CannotAsk, Decision, Interruption, Person

_KEY = "approval"
# Some hosts accept a form that has no fields without showing it, so this one has a field.
_FORM = {"type": "object", "properties": {"note": {"type": "string", "title": "Note for the audit trail (optional)"}}}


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
    def __init__(self, ctx: ServerRequestContext[Any, Any]) -> None:
        self._ctx = ctx

    async def decide(self, topic: str, question: str) -> Decision | None:
        try:
            answer = await self._ctx.session.elicit_form(question, _FORM, related_request_id=self._ctx.request_id)
        except (MCPError, ValueError) as error:
            raise CannotAsk(str(error)) from None
        return _decision(answer)


class _ByRepeatedCall:
    """The call ends with the question, and the host repeats it with the answer and our sealed state."""

    def __init__(self, params: types.CallToolRequestParams) -> None:
        self._params = params

    async def decide(self, topic: str, question: str) -> Decision | None:
        answer = (self._params.input_responses or {}).get(_KEY)
        if self._params.request_state == topic and isinstance(answer, types.ElicitResult):
            return _decision(answer)
        request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=_FORM))
        raise InputRequired(types.InputRequiredResult(input_requests={_KEY: request}, request_state=topic))


def _decision(answer: types.ElicitResult) -> Decision | None:
    if answer.action == "cancel":
        return None
    note = str((answer.content or {}).get("note") or "")[:1000]
    return Decision(approved=answer.action == "accept", reason=note or None)
