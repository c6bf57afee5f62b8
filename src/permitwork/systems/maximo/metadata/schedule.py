"""Starts the sync as the settings say. This is imported to list the tools, so it imports the sync lazily."""

import asyncio
import logging
import subprocess
import sys
import time
from datetime import datetime
from typing import TYPE_CHECKING, cast

from cronsim import CronSim

from permitwork.core.errors import Failure
from permitwork.systems.maximo.metadata.settings import SyncSettings

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.maximo.connector import Maximo

log = logging.getLogger(__name__)

_RETRY_SECONDS = (30, 120, 600, 3600)
_NOT_RETRIED = ("auth_failed", "auth_redirect", "policy_denied")  # A bad key, tried again, can lock its user out.
_CLOCK_SECONDS = 30  # A long sleep would overshoot on a laptop that was shut meanwhile.


async def sync_before_serving(runtime: "Runtime") -> None:
    settings = runtime.load(SyncSettings)
    if settings.blocking:
        await _sync(runtime, _since_at_start(settings))


async def keep_synced(runtime: "Runtime") -> None:
    settings = runtime.load(SyncSettings)
    if not settings.blocking and (settings.on_startup or settings.force):
        await _sync_in_background(runtime, _since_at_start(settings))
        await cast("Maximo", runtime.connector("maximo")).finder.warm_up()
    while settings.weekly:
        due = next(CronSim(settings.cron, datetime.now().astimezone())).timestamp()
        while (left := due - time.time()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(min(left, _CLOCK_SECONDS))
        await _sync_in_background(runtime, due)


def _since_at_start(settings: SyncSettings) -> float:
    """A scheduled sync that fell while no server was running is made up for."""
    if settings.force:
        return time.time()
    return next(CronSim(settings.cron, datetime.now().astimezone(), reverse=True)).timestamp() if settings.weekly else 0


async def _sync_in_background(runtime: "Runtime", since: float) -> None:
    # A built-in sandbox ends with this process, so nothing can outlive it.
    if runtime.load(SyncSettings).detached and runtime.connections["maximo"].name != "sandbox":
        _detach(runtime, since)
        return
    for delay in _RETRY_SECONDS:
        failure = await _sync(runtime, since)
        if failure is None or failure.code in _NOT_RETRIED:
            return
        await asyncio.sleep(delay)


async def _sync(runtime: "Runtime", since: float) -> Failure | None:
    from permitwork.systems.maximo.metadata.sync import sync

    try:
        await sync(cast("Maximo", runtime.connector("maximo")), since)
    except Failure as failure:
        log.error("the metadata sync stopped: %s", failure)
        return failure
    return None


def _detach(runtime: "Runtime", since: float) -> None:
    """Settings travel in the environment, since other users can read a command line."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", "permitwork", "sync", f"--since={since}"],
        env={**runtime.sources.environment, "MCP_CONNECTION": runtime.connections["maximo"].name},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
