"""Settings for logs and the diagnostic tools."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from permitwork.core.settings import Flag, Positive, Settings, SettingsGroup, Trust, UserPath, setting


class DiagnosticSettings(SettingsGroup):
    logs_dir: Annotated[
        UserPath | None,
        setting("MCP_LOGS_DIR", "Folder for log files. Default: logs in the data folder"),
        Flag("--logs-dir"),
        Trust.WITH_SECRETS,
    ] = None
    rotate_daily: Annotated[
        bool, setting("MCP_LOG_ROTATE_DAILY", "Start a new log file each day (UTC)"), Flag("--log-rotate-daily")
    ] = True
    max_mb: Annotated[
        float,
        Field(gt=0, allow_inf_nan=False),
        setting("MCP_LOG_MAX_MB", "Megabytes in a log file"),
        Flag("--log-max-mb"),
    ] = 20
    max_files: Annotated[Positive, setting("MCP_LOG_MAX_FILES", "Log files kept"), Flag("--log-max-files")] = 30
    to_console: Annotated[
        bool, setting("MCP_LOG_TO_CONSOLE", "Echo the log to standard error"), Flag("--log-to-console")
    ] = False
    debug: Annotated[bool, setting("MCP_SERVER_DEBUG", "Log each request to a system too"), Flag("--debug")] = False
    dev_mode: Annotated[
        bool,
        setting("MCP_ENABLE_DEV_MODE", "Offer mcp_server_status and mcp_read_logs"),
        Flag("--dev-mode"),
        Trust.WITH_SECRETS,
    ] = False

    def folder(self, settings: Settings) -> Path:
        return self.logs_dir or settings.data_dir / "logs"
