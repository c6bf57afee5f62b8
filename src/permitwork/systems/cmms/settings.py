from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, SecretStr

from permitwork.core.settings import Flag, Selects, Settings, SettingsGroup, Trust, setting


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class CmmsSettings(SettingsGroup):
    database: Annotated[
        SecretStr | None,  # An address may hold a password.
        setting("CMMS_DB", "A SQLite file or PostgreSQL address for the CMMS. Default: beside the store"),
        Flag("--db"),
        Selects,
        Trust.WITH_SECRETS,
    ] = None
    actor: Annotated[
        str | None,
        setting("CMMS_ACTOR", "The CMMS user that a local agent acts as. Default: your login name"),
        Flag("--actor"),
    ] = None
    time_zone: Annotated[
        ZoneInfo | None,
        setting("CMMS_TIME_ZONE", "Where the plant's days begin and end, such as America/Chicago. Default: UTC"),
    ] = None
    fixed_now: Annotated[
        Annotated[datetime, AfterValidator(_in_utc)] | None,
        setting("CMMS_FIXED_NOW", "Stops the CMMS's clock at this time"),
        Flag("--fixed-now"),
    ] = None

    @property
    def location(self) -> Path | str | None:
        if self.database is None:
            return None
        given = self.database.get_secret_value()
        return given if "://" in given else Path(given).expanduser().resolve()

    @property
    def address(self) -> str:
        """Without a user or password."""
        location = self.location
        return (
            location.rpartition("@")[2].partition("?")[0] if isinstance(location, str) else str(location or "built-in")
        )


def database_location(cmms: CmmsSettings, settings: Settings) -> Path | str:
    shared = settings.database_url.get_secret_value() if settings.database_url else None
    return cmms.location or shared or default_file(settings)


def default_file(settings: Settings) -> Path:
    return settings.data_dir / "data" / "cmms.db"
