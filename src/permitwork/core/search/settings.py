"""Whether search also compares meanings, and with which model."""

from typing import Annotated, Literal

from pydantic import AnyHttpUrl, SecretStr

from permitwork.core.settings import Flag, SettingsGroup, Trust, setting


class EmbeddingSettings(SettingsGroup):
    mode: Annotated[
        Literal["none", "local", "openai"],
        setting("MCP_EMBEDDINGS_MODE", "Search by meaning too: with a local model, or an OpenAI-compatible service"),
        Flag("--embeddings-mode"),
        Trust.WITH_SECRETS,
    ] = "none"
    model: Annotated[
        str | None,
        setting("MCP_EMBEDDINGS_MODEL", "Default: all-MiniLM-L6-v2 (local) or text-embedding-3-small (openai)"),
        Trust.WITH_SECRETS,
    ] = None
    url: Annotated[
        AnyHttpUrl,
        setting("MCP_EMBEDDINGS_URL", "The service's address, without /embeddings"),
        Trust.WITH_SECRETS,
    ] = AnyHttpUrl("https://api.openai.com/v1")
    api_key: Annotated[SecretStr | None, setting("MCP_EMBEDDINGS_API_KEY", "The service's key"), Trust.SECRET] = None
