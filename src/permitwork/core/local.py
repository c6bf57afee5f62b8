"""This machine's user and store. Quick to import, for commands that need no system."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING

from permitwork.core.settings import Settings

if TYPE_CHECKING:
    from permitwork.store.database import Store


def local_user() -> str:
    return getpass.getuser()


def open_store(settings: Settings) -> "Store":
    from permitwork.store.database import Store  # Slow to import, and not needed to list tools.

    return Store(settings.database_url.get_secret_value() if settings.database_url else sqlite_file(settings))


def sqlite_file(settings: Settings) -> Path:
    return settings.data_dir / "data" / "permitwork.db"
