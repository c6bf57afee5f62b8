"""Settings for serving over HTTP."""

import json
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from permitwork.core.callers.grants import Scope
from permitwork.core.settings import Flag, Names, Positive, SettingsGroup, Trust, UserPath, setting

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")


def _origin(text: str) -> str:
    parts = urlsplit(text.strip().lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.username:
        raise ValueError("should look like https://permitwork.example.com, with no path")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _secure_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme != "https" and (parts.scheme, parts.hostname) not in (("http", "127.0.0.1"), ("http", "localhost")):
        raise ValueError("should be an https address")
    return text


class HttpSettings(SettingsGroup):
    transport: Annotated[
        Literal["stdio", "http", "streamable-http"],
        setting("MCP_TRANSPORT", "stdio or http (also spelt streamable-http)"),
        Flag("--transport"),
    ] = "stdio"
    host: Annotated[
        str, setting("MCP_SERVER_HOST", "The address that HTTP listens on"), Flag("--host"), Trust.WITH_SECRETS
    ] = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535), setting("MCP_SERVER_PORT", "The HTTP port"), Flag("--port")] = 8001
    public_url: Annotated[
        Annotated[str, AfterValidator(_origin)] | None,
        setting("MCP_PUBLIC_URL", "The address that people and hosts reach the server at, for links and discovery"),
        Trust.WITH_SECRETS,
    ] = None
    allowed_hosts: Annotated[
        Names,
        setting("MCP_ALLOWED_HOSTS", "Host names answered besides loopback and MCP_PUBLIC_URL's"),
        Trust.WITH_SECRETS,
    ] = ()
    allowed_origins: Annotated[
        Names, setting("MCP_ALLOWED_ORIGINS", "Origins accepted besides the server's own"), Trust.WITH_SECRETS
    ] = ()
    max_request_mb: Annotated[Positive, setting("MCP_MAX_REQUEST_MB", "Megabytes in an HTTP request")] = 40
    rate_limit: Annotated[Positive, setting("MCP_RATE_LIMIT", "Requests a minute from one caller to one replica")] = 600

    @property
    def address(self) -> str:
        return self.public_url or f"http://127.0.0.1:{self.port}"


class OAuthSettings(SettingsGroup):
    token_ttl: Annotated[Positive, setting("MCP_OAUTH_TOKEN_TTL", "Seconds that a client's token lasts")] = 3600
    creds_dir: Annotated[
        UserPath | None,
        setting("MCP_OAUTH_CREDS_DIR", "A new client's id and secret are also written to oauth-credentials.json here"),
        Trust.WITH_SECRETS,
    ] = None
    setup: Annotated[
        bool,
        setting("MCP_SETUP_OAUTH", "Make a client with read and write, print its id and secret, and exit"),
        Flag("--setup-oauth"),
        Trust.WITH_SECRETS,
    ] = False
    list_clients: Annotated[
        bool, setting("MCP_LIST_OAUTH_CLIENTS", "List the clients and exit"), Flag("--list-oauth-clients")
    ] = False
    delete_client: Annotated[
        str | None,
        setting("MCP_DELETE_OAUTH_CLIENT", "Remove the client with this id and exit"),
        Flag("--delete-oauth-client"),
        Trust.WITH_SECRETS,
    ] = None


class OidcSettings(SettingsGroup):
    issuer: Annotated[
        Annotated[str, AfterValidator(_secure_address)] | None,
        setting("MCP_OIDC_ISSUER", "The company's OpenID Connect provider"),
        Trust.WITH_SECRETS,
    ] = None
    audience: Annotated[
        str | None, setting("MCP_OIDC_AUDIENCE", "The audience that its access tokens must name"), Trust.WITH_SECRETS
    ] = None
    client_id: Annotated[
        str | None, setting("MCP_OIDC_CLIENT_ID", "The console's client at the provider"), Trust.WITH_SECRETS
    ] = None
    client_secret: Annotated[
        SecretStr | None, setting("MCP_OIDC_CLIENT_SECRET", "Left out for a public client"), Trust.SECRET
    ] = None
    login_scopes: Annotated[str, setting("MCP_OIDC_LOGIN_SCOPES", "What the console asks for at sign-in")] = (
        "openid profile email"
    )
    user_claim: Annotated[
        str,
        setting("MCP_OIDC_USER_CLAIM", "The claim that names a person. They must not be able to change it"),
        Trust.WITH_SECRETS,
    ] = "sub"
    roles_claim: Annotated[
        str,
        setting("MCP_OIDC_ROLES_CLAIM", "The claim that lists their roles; a dotted path reaches inside"),
        Trust.WITH_SECRETS,
    ] = "groups"
    role_scopes: Annotated[
        dict[str, frozenset[Scope]],
        BeforeValidator(json.loads),
        setting(
            "MCP_OIDC_ROLE_SCOPES", 'The scopes of each role, as JSON: {"planners":["read","write"]}; "*" is anyone'
        ),
        Trust.WITH_SECRETS,
    ] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.issuer and not (self.role_scopes and (self.audience or self.client_id)):
            raise ValueError("MCP_OIDC_ISSUER needs MCP_OIDC_ROLE_SCOPES, and MCP_OIDC_AUDIENCE or MCP_OIDC_CLIENT_ID")
        return self


HTTP_SETTINGS: tuple[type[SettingsGroup], ...] = (HttpSettings, OAuthSettings, OidcSettings)
