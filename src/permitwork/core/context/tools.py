"""The six `ctx_*` tools."""

import time
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from permitwork.core.call import Call
from permitwork.core.callers.grants import Scope
from permitwork.core.context import paths, sessions
from permitwork.core.errors import Failure
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.store.rows import ContextSession, Json

CONTEXT = Toolset("context", profile="full", scope=Scope.READ)  # Notes change no system.


class _SnakeCase(Arguments):
    model_config = ConfigDict(alias_generator=str)


class NewSession(_SnakeCase):
    initial_context: dict[str, Any] = Field(default_factory=dict)
    ttl_hours: float = Field(24, gt=0, le=24 * 365)


class Session(_SnakeCase):
    session_id: str


class Lookup(Session):
    key_path: str | None = None


class Updates(Session):
    updates: dict[str, Any]
    mode: Literal["merge", "replace"] = "merge"


class Keys(Session):
    keys: list[str]


class Listing(_SnakeCase):
    limit: int = Field(20, ge=1)
    include_expired: bool = False


@CONTEXT.tool(Effect.STAGE)
async def ctx_create(call: Call, args: NewSession) -> Result:
    """Start a session of notes that last between calls. It expires when unused for ttl_hours."""
    session = await sessions.create(call, args.initial_context, args.ttl_hours * 3600)
    return Result({"session_id": session.id, "expires": _expiry(session)})


@CONTEXT.tool(Effect.READ)
async def ctx_get(call: Call, args: Lookup) -> Result:
    """Read a session's notes, or the one at a dotted key_path."""
    path, limit = args.key_path, call.settings.max_result_chars
    value = await sessions.use(call, args.session_id, lambda notes: paths.value_at(notes, path) if path else notes)
    result = Result({"session_id": args.session_id, "value": value})
    if len(result.as_text()) > limit:
        keys = f" ({shortened(', '.join(value), 500)})" if isinstance(value, dict) else ""
        remedy = f"read one key at a time{keys}, or raise MCP_MAX_RESULT_CHARS"
        raise Failure("too_large", f"the value is over {limit:,} characters", remedy)
    return result


@CONTEXT.tool(Effect.STAGE)
async def ctx_set(call: Call, args: Updates) -> Result:
    """Store notes. Dotted keys nest. replace first drops all of the session's notes."""

    def store(notes: Json) -> None:
        if args.mode == "replace":
            notes.clear()
        paths.merge(notes, args.updates)

    await sessions.use(call, args.session_id, store)
    return Result({"session_id": args.session_id, "stored": len(args.updates)})


@CONTEXT.tool(Effect.STAGE)
async def ctx_remove(call: Call, args: Keys) -> Result:
    """Remove notes by their dotted keys."""
    absent = await sessions.use(
        call, args.session_id, lambda notes: [key for key in args.keys if not paths.remove(notes, key)]
    )
    removed = len(args.keys) - len(absent)
    return Result({"session_id": args.session_id, "removed": removed} | given(absent=shortened(",".join(absent), 500)))


@CONTEXT.tool(Effect.STAGE)
async def ctx_delete(call: Call, args: Session) -> Result:
    """Delete a session and its notes."""
    await sessions.delete(call, args.session_id)
    return Result({"session_id": args.session_id, "deleted": True})


@CONTEXT.tool(Effect.READ)
async def ctx_list(call: Call, args: Listing) -> Result:
    """List your sessions of notes, the last used first."""
    now = time.time()
    rows = [
        (session.id, _expiry(session), expired, shortened(" ".join(session.data), 120))
        for session in await call.store.read(lambda tx: tx.contexts.of(call.caller))
        if not (expired := sessions.expires_at(session) <= now) or args.include_expired
    ]

    def build(shown: int) -> Result:
        facts = {"total": len(rows), "shown": shown, "more": shown < len(rows) and "raise limit, or delete some"}
        return Result(facts, [Table(("session_id", "expires", "expired", "keys"), rows[:shown])])

    return build(largest_that_fits(min(len(rows), args.limit), build, call.settings.max_result_chars))


def _expiry(session: ContextSession) -> str:
    return datetime.fromtimestamp(sessions.expires_at(session), UTC).strftime("%Y-%m-%dT%H:%MZ")


CONTEXT_TOOLS = (ctx_create, ctx_get, ctx_set, ctx_remove, ctx_delete, ctx_list)
