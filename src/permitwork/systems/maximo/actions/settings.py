"""How actions differ from one site to the next."""

from typing import Annotated, Literal

from permitwork.core.settings import SettingsGroup, setting


class ActionSettings(SettingsGroup):
    status_change: Annotated[
        Literal["action", "update"],
        setting("MAXIMO_STATUS_CHANGE", "`update` writes the status field, where wsmethod:changeStatus is refused"),
    ] = "action"
