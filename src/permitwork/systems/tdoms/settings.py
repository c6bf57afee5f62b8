"""How to reach a TD/OMS."""

from typing import Annotated, Literal

from pydantic import SecretStr

from permitwork.core.addresses import web_address
from permitwork.core.settings import Seconds, SettingsGroup, Trust, UserPath, setting

_EXAMPLE = "https://host:45011/OMS"


class TdomsSettings(SettingsGroup):
    url: Annotated[
        str,
        web_address(_EXAMPLE, "/OMS"),
        setting("TDOMS_URL", f"Such as {_EXAMPLE}, where OMS is the TD/OMS library"),
        Trust.WITH_SECRETS,
    ]
    user: Annotated[str, setting("TDOMS_USERNAME", "Calls run with the rights of this IBM i user"), Trust.PERSONAL]
    password: Annotated[SecretStr, setting("TDOMS_PASSWORD", "That user's password"), Trust.SECRET, Trust.PERSONAL]
    ca_file: Annotated[
        UserPath | None,
        setting("TDOMS_CA_FILE", "PEM file of a company CA. Default: the system's trust store", "TDOMS_MCP_CA_FILE"),
        Trust.WITH_SECRETS,
    ] = None
    plan_seconds: Annotated[
        Seconds, setting("TDOMS_PLAN_SECONDS", "How long a plan waits for approval"), Trust.WITH_SECRETS
    ] = 600
    check_only: Annotated[
        bool,
        setting("TDOMS_CHECK_ONLY", "Have TD/OMS check a plan first. Only where updateDb 0 is known to write nothing"),
        Trust.WITH_SECRETS,
    ] = False
    job_seconds: Annotated[
        Seconds, setting("TDOMS_JOB_SECONDS", "How long a plan follows a transfer or compile job")
    ] = 1800
    job_search_seconds: Annotated[
        Seconds, setting("TDOMS_JOB_SEARCH_SECONDS", "How long to look for a job whose submission got no reply")
    ] = 30
    source_encoding: Annotated[
        Literal["utf-8", "latin-1"] | None,
        setting("TDOMS_SOURCE_ENCODING", "How TD/OMS sends members: utf-8 or latin-1. Default: as each member shows"),
    ] = None
