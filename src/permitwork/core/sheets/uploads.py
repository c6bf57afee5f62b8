"""Files that a person hands over in the console, for an agent that shares no folder with the server."""

import asyncio
import base64
import secrets
import time
from typing import IO, TYPE_CHECKING

from permitwork.core.errors import Failure, quoted

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.database import Store, Transaction

PREFIX = "upload:"
KEPT_HOURS = 24
MOST_BYTES = 40_000_000

_SHELF = "uploads"  # They lie among the cached documents, where every process finds them.
_PIECE = 1 << 20


async def keep(store: "Store", file: IO[bytes]) -> str:
    """Gives the file's name, which nobody can guess: whoever is told it may import the file."""
    name = PREFIX + secrets.token_hex(12)

    def save(tx: "Transaction") -> None:
        for number, piece in enumerate(iter(lambda: file.read(_PIECE), b"")):
            tx.cache.put(_SHELF, {f"{name}/{number}": base64.b64encode(piece).decode()}, time.time())

    await _forget_old(store)
    await store.write(save)
    return name


async def fetch(store: "Store", name: str, into: IO[bytes]) -> None:
    def load(tx: "Transaction") -> int:
        pieces = 0
        while found := tx.cache.get(_SHELF, f"{name.strip()}/{pieces}"):
            into.write(base64.b64decode(found[0]))
            pieces += 1
        return pieces

    await _forget_old(store)
    if not await store.read(load):
        remedy = f"an upload is kept for {KEPT_HOURS} hours: have the person upload the file again"
        raise Failure("file_not_found", f"there is no {quoted(name, 60)}", remedy)


async def keep_forgetting_uploads(runtime: "Runtime") -> None:
    while True:
        await asyncio.sleep(600)
        await _forget_old(runtime.store)


async def _forget_old(store: "Store") -> None:
    await store.note(lambda tx: tx.cache.forget(_SHELF, PREFIX, time.time() - KEPT_HOURS * 3600))
