"""Limits on files."""

from typing import Annotated

from permitwork.core.settings import Flag, Positive, SettingsGroup, Trust, UserPath, setting

MEGABYTE = 1_000_000


class FileSettings(SettingsGroup):
    folder: Annotated[
        UserPath | None,
        setting("MCP_FILES_DIR", "The only folder that a tool's file path may lie in. Default: paths are refused"),
        Flag("--files-dir"),
        Trust.WITH_SECRETS,
    ] = None
    max_attachment_mb: Annotated[
        Positive, setting("MCP_MAX_ATTACHMENT_MB", "Megabytes in an attachment or a report")
    ] = 25

    @property
    def max_attachment_bytes(self) -> int:
        return self.max_attachment_mb * MEGABYTE
