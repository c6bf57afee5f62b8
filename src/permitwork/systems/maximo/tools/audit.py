from datetime import UTC
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from permitwork.core.audit.reading import search_result
from permitwork.core.audit.trail import Operation
from permitwork.core.call import Call
from permitwork.core.records.values import moment
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.store.rows import AuditSearch

AUDIT = Toolset("audit")


def _as_milliseconds(value: Any) -> Any:
    if not isinstance(value, str) or value.isdecimal():
        return value
    try:
        return int(moment(value, UTC).timestamp() * 1000)
    except ValueError:
        raise ValueError("should be an ISO date or time, in UTC unless it has an offset") from None


Milliseconds = Annotated[
    int, Field(ge=0, lt=2**53), BeforeValidator(_as_milliseconds), WithJsonSchema({"type": "string"})
]


class AuditQuery(Arguments):
    ws_id: str | None = None
    plan_id: str | None = None
    os_name: str | None = None
    operation: Operation | None = None
    from_ts: Milliseconds | None = Field(None, description="ISO time or Unix ms")
    to_ts: Milliseconds | None = None
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)


@AUDIT.tool(Effect.READ)
async def maximo_get_audit_logs(call: Call, args: AuditQuery) -> Result:
    """Changes made through this server, newest first: who approved, the diff and the outcome."""
    search = AuditSearch(
        system="maximo",
        subject=args.os_name and args.os_name.upper(),
        ws_id=args.ws_id,
        plan_id=args.plan_id,
        operation=args.operation,
        from_ms=args.from_ts,
        to_ms=args.to_ts,
    )
    return await search_result(call, search, args.limit, args.offset)
