"""How to reach a Maximo."""

from typing import Annotated

from pydantic import AfterValidator, SecretStr

from permitwork.core.addresses import web_address
from permitwork.core.settings import Flag, SettingsGroup, Trust, UserPath, setting

_ROUTES = ("/api", "/oslc")


def _header_value(secret: SecretStr) -> SecretStr:
    key = secret.get_secret_value().strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("holds characters that no API key has")
    return SecretStr(key)


class MaximoSettings(SettingsGroup):
    url: Annotated[
        str,
        web_address("https://host/maximo", "/maximo"),
        setting("MAXIMO_URL", "Such as https://host/maximo. End it in /oslc if this Maximo has no /api route"),
        Flag("--maximo-url"),
        Trust.WITH_SECRETS,
    ]
    api_key: Annotated[
        SecretStr,
        AfterValidator(_header_value),
        setting("MAXIMO_API_KEY", "Calls run with the rights of this key's user"),
        Flag("--maximo-api-key"),
        Trust.SECRET,
        Trust.PERSONAL,
    ]
    ca_file: Annotated[
        UserPath | None,
        setting("MAXIMO_CA_FILE", "PEM file of a company CA. Default: the system's trust store"),
        Trust.WITH_SECRETS,
    ] = None

    @property
    def address(self) -> str:
        """The same whichever route is used."""
        return self.url.rpartition("/")[0] if self.url.endswith(_ROUTES) else self.url

    @property
    def route(self) -> str:
        return self.url if self.url.endswith(_ROUTES) else f"{self.url}/api"
