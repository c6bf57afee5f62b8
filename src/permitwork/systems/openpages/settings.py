"""How to reach an OpenPages and sign in to it."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, StringConstraints, model_validator

from permitwork.core.addresses import web_address
from permitwork.core.settings import Seconds, SettingsGroup, Trust, UserPath, setting

Mode = Literal["basic", "iam", "mcsp", "cp4d", "oauth"]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})?$")]

_API = "opgrc/api/v2"
_SAAS_POINTS = 180
_NEEDED: dict[Mode, tuple[str, ...]] = {
    "basic": ("username", "password"),
    "iam": ("apikey",),
    "mcsp": ("apikey", "authentication_url"),
    "cp4d": ("username", "password"),
    "oauth": ("client_id", "client_secret"),
}


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}"


Address = Annotated[str, web_address("https://host")]
Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]


class OpenPagesSettings(SettingsGroup):
    base_url: Annotated[
        Address, setting("OPENPAGES_BASE_URL", "Such as https://your-org.op.ibmcloud.com"), Trust.WITH_SECRETS
    ]
    api_url: Annotated[
        Address | None,
        setting("OPENPAGES_API_URL", "The API's root, where it is not /opgrc/api/v2 below the base URL"),
        Trust.WITH_SECRETS,
    ] = None
    username: Annotated[
        str | None, setting("OPENPAGES_USERNAME", "The login name, for basic and cp4d"), Trust.PERSONAL
    ] = None
    password: Annotated[
        SecretStr | None, setting("OPENPAGES_PASSWORD", "For basic and cp4d"), Trust.SECRET, Trust.PERSONAL
    ] = None
    apikey: Annotated[
        SecretStr | None, setting("OPENPAGES_APIKEY", "For iam and mcsp"), Trust.SECRET, Trust.PERSONAL
    ] = None
    client_id: Annotated[str | None, setting("OPENPAGES_CLIENT_ID", "For oauth"), Trust.PERSONAL] = None
    client_secret: Annotated[
        SecretStr | None, setting("OPENPAGES_CLIENT_SECRET", "For oauth"), Trust.SECRET, Trust.PERSONAL
    ] = None
    authentication_type: Annotated[
        Literal[Mode, "bearer"] | None,
        setting("OPENPAGES_AUTHENTICATION_TYPE", "basic, iam, mcsp, cp4d or oauth. Default: what the credentials fit"),
        Trust.WITH_SECRETS,
    ] = None
    authentication_url: Annotated[
        Address | None,
        setting("OPENPAGES_AUTHENTICATION_URL", "Where tokens are issued. Only mcsp has no default"),
        Trust.WITH_SECRETS,
    ] = None
    instance_name: Annotated[
        Word | None, setting("OPENPAGES_INSTANCE_NAME", "The instance on Cloud Pak for Data"), Trust.WITH_SECRETS
    ] = None
    zen_instance_id: Annotated[
        Word | None,
        setting("OPENPAGES_ZEN_INSTANCE_ID", "Sent as ZEN-Service-Instance-Id, which some tenants need"),
        Trust.WITH_SECRETS,
    ] = None
    ca_file: Annotated[
        UserPath | None,
        setting("OPENPAGES_CA_FILE", "PEM file of a company CA. Default: the system's trust store"),
        Trust.WITH_SECRETS,
    ] = None
    rate_points: Annotated[
        Annotated[int, Field(ge=0)] | None,
        setting(
            "OPENPAGES_RATE_POINTS",
            "Points to spend in a window. Default: 180 with iam or mcsp, otherwise no limit (0)",
        ),
    ] = None
    rate_seconds: Annotated[Seconds, setting("OPENPAGES_RATE_SECONDS", "The length of that window")] = 60
    time_zone: Annotated[
        ZoneInfo | None, setting("OPENPAGES_TIME_ZONE", "The zone in which your users see dates, such as Europe/Madrid")
    ] = None
    currency: Annotated[
        Annotated[str, StringConstraints(pattern=r"^[A-Z]{3}$")] | None,
        setting("OPENPAGES_CURRENCY", "The base currency, such as USD, where OpenPages' replies do not name it"),
    ] = None
    language: Annotated[Language, setting("OPENPAGES_LANGUAGE", "The language to ask for labels in")] = "en"

    @model_validator(mode="after")
    def _has_credentials(self) -> Self:
        if lacking := [f"OPENPAGES_{name.upper()}" for name in _NEEDED[self.mode] if not getattr(self, name)]:
            raise ValueError(f"{self.mode} sign-in to OpenPages needs {' and '.join(lacking)}")
        return self

    @property
    def mode(self) -> Mode:
        if self.authentication_type is not None and self.authentication_type != "bearer":
            return self.authentication_type
        issuer = self.authentication_url or ""
        if self.client_id or self.client_secret:
            return "oauth"
        if self.apikey:
            return "mcsp" if issuer.endswith("/apikeys/token") else "iam"
        return "cp4d" if self.authentication_type or self.instance_name or "/icp4d-api/" in issuer else "basic"

    @property
    def api_root(self) -> str:
        base = self.base_url
        if self.api_url or base.endswith(_API):
            return self.api_url or base
        if re.search(r"/openpages-[^/]+$", urlsplit(base).path):
            return f"{base}-{_API}"  # On Cloud Pak for Data, with no slash.
        return f"{origin_of(base)}/openpages-{self.instance_name}-{_API}" if self.instance_name else f"{base}/{_API}"

    @property
    def token_url(self) -> str:
        defaults = {
            "iam": "https://iam.cloud.ibm.com/identity/token",
            "cp4d": f"{origin_of(self.base_url)}/icp4d-api/v1/authorize",
            "oauth": f"{self.base_url}/oauth2/endpoint/OPOauthProvider/token",
        }
        return self.authentication_url or defaults[self.mode]

    @property
    def points(self) -> int:
        usual = _SAAS_POINTS if self.mode in ("iam", "mcsp") else 0
        return usual if self.rate_points is None else self.rate_points

    @property
    def login(self) -> tuple[str, str]:
        """Who signs in, and their secret."""
        name, secret = {
            "oauth": (self.client_id, self.client_secret),
            "iam": ("", self.apikey),
            "mcsp": ("", self.apikey),
        }.get(self.mode, (self.username, self.password))
        return name or "", secret.get_secret_value() if secret else ""

    @property
    def credential_remedy(self) -> str:
        return f"check {' and '.join(f'OPENPAGES_{name.upper()}' for name in _NEEDED[self.mode])}"
