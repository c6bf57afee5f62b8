"""Where old audit entries go, and when."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from permitwork.core.settings import Flag, Settings, SettingsGroup, Trust, UserPath, setting


class AuditSettings(SettingsGroup):
    archive_dir: Annotated[
        UserPath | None,
        setting("AUDIT_DB_DIR", "Folder for monthly audit files. Default: audit in the data folder"),
        Flag("--audit-dir"),
        Trust.WITH_SECRETS,
    ] = None
    retention_months: Annotated[
        int,
        Field(ge=1, le=1200),
        setting("AUDIT_RETENTION_MONTHS", "Whole months of audit kept in the store. Older ones move to monthly files"),
        Flag("--audit-retention"),
        Trust.WITH_SECRETS,
    ] = 12

    def folder(self, settings: Settings) -> Path:
        return self.archive_dir or settings.data_dir / "audit"
