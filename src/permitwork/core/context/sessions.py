"""Context sessions: their limits, their sliding expiry and their owner."""

import secrets
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

from permitwork.core.call import Call
from permitwork.core.context.paths import merge
from permitwork.core.errors import Failure, quoted
from permitwork.core.results import compact_json
from permitwork.core.settings import Positive, SettingsGroup, setting
from permitwork.store.rows import ContextSession, Json

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

T = TypeVar("T")

_LISTED_AFTER_EXPIRY = 7 * 24 * 3600


class ContextSettings(SettingsGroup):
    max_chars: Annotated[Positive, setting("MCP_MAX_CONTEXT_CHARS", "Characters of JSON in a context session")] = 20_000
    max_sessions: Annotated[Positive, setting("MCP_MAX_CONTEXT_SESSIONS", "Context sessions of one caller")] = 100


def expires_at(session: ContextSession) -> float:
    return session.touched_at + session.lifetime


async def create(call: Call, notes: Json, lifetime: float) -> ContextSession:
    now, most = time.time(), call.runtime.load(ContextSettings).max_sessions
    session = ContextSession(f"ctx_{secrets.token_hex(6)}", call.caller, {}, lifetime, now)
    merge(session.data, notes)
    _check_size(call, session)

    def add(tx: "Transaction") -> None:
        tx.contexts.delete_expired(before=now - _LISTED_AFTER_EXPIRY)
        held = tx.contexts.of(call.caller)
        if len(held) >= most:
            expired = [old for old in held if expires_at(old) <= now]
            if len(held) - len(expired) >= most:
                remedy = "remove one with ctx_delete, or raise MCP_MAX_CONTEXT_SESSIONS"
                raise Failure("too_many_sessions", f"a caller may have {most} context sessions", remedy)
            tx.contexts.delete(expired[-1].id)
        tx.contexts.add(session)

    await call.store.write(add)
    return session


async def use(call: Call, session_id: str, work: Callable[[Json], T]) -> T:
    """Runs `work` on the notes, which it may change, and starts the session's lifetime again."""

    def run(tx: "Transaction") -> T:
        session, now = _own(tx, call, session_id), time.time()
        if expires_at(session) <= now:
            raise Failure("session_expired", f"{session.id} has expired", "start another with ctx_create")
        size_before = len(compact_json(session.data))
        outcome = work(session.data)
        _check_size(call, session, size_before)
        session.touched_at = now
        tx.contexts.save(session)
        return outcome

    return await call.store.write(run)


async def delete(call: Call, session_id: str) -> None:
    await call.store.write(lambda tx: tx.contexts.delete(_own(tx, call, session_id).id))


def _own(tx: "Transaction", call: Call, session_id: str) -> ContextSession:
    if session := tx.contexts.get(call.caller, session_id):
        return session
    raise Failure("unknown_session", f"you have no context session {quoted(session_id, 40)}", "see ctx_list")


def _check_size(call: Call, session: ContextSession, size_before: int = 0) -> None:
    """A session that is over a limit since lowered can still be read and made smaller."""
    size, limit = len(compact_json(session.data)), call.runtime.load(ContextSettings).max_chars
    if size > max(limit, size_before):
        remedy = "store less, use another session, or raise MCP_MAX_CONTEXT_CHARS; nothing was changed"
        raise Failure("too_large", f"the session would hold {size:,} characters (limit {limit:,})", remedy)
