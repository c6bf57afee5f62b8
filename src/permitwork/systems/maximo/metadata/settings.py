"""When metadata is synced."""

from datetime import datetime
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator

from permitwork.core.settings import Flag, SettingsGroup, setting


def _cron(text: str) -> str:
    try:
        CronSim(text, datetime.now().astimezone())
    except CronSimError as error:
        raise ValueError(f"should be a cron expression such as 0 3 * * 0 ({error})") from None
    return text


class SyncSettings(SettingsGroup):
    on_startup: Annotated[
        bool,
        setting("MCP_RECONCILE_ON_STARTUP", "At the start, sync whatever metadata is missing"),
        Flag("--reconcile-on-startup"),
    ] = True
    force: Annotated[
        bool, setting("MCP_RECONCILE_ON_RESTART", "Sync everything afresh at every start"), Flag("--force-reconcile")
    ] = False
    weekly: Annotated[
        bool, setting("MCP_RECONCILE_WEEKLY_ENABLED", "Sync afresh on a schedule"), Flag("--reconcile-weekly")
    ] = False
    cron: Annotated[
        str,
        AfterValidator(_cron),
        setting("MCP_RECONCILE_WEEKLY_CRON", "That schedule, in local time"),
        Flag("--reconcile-weekly-cron"),
    ] = "0 3 * * 0"
    blocking: Annotated[
        bool, setting("MCP_RECONCILE_SYNC", "Finish the sync before serving"), Flag("--reconcile-sync")
    ] = False
    detached: Annotated[
        bool,
        setting("MCP_BG_SYNC_WORKER", "Sync in a process of its own, which outlives the server"),
        Flag("--bg-sync-worker"),
    ] = False
