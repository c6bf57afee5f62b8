"""Waits for something that Maximo starts in a thread of its own."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

State = TypeVar("State")

_SECONDS_TO_START = 3  # Maximo answers before the thread has begun.
_LONGEST_SECONDS = 3600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0


async def settled(
    read: Callable[[], Awaitable[State]], is_done: Callable[[State], bool], is_busy: Callable[[State], bool]
) -> State:
    """The state once the work is done, has stopped, has failed to start, or has been busy for an hour."""
    started, pause, was_busy = time.monotonic(), _FIRST_PAUSE, False
    while not is_done(state := await read()):
        waited = time.monotonic() - started
        has_stopped = not is_busy(state) and (was_busy or waited > _SECONDS_TO_START)
        if has_stopped or waited > _LONGEST_SECONDS:
            break
        was_busy = is_busy(state)
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return state
