"""Settings come from flags, then the environment, then `.env` in the working folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast

import platformdirs
from dotenv import dotenv_values
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError
from pydantic.fields import FieldInfo

from permitwork.core.errors import Failure, list_problems


class Trust(Enum):
    """An agent may be able to write `.env`, so some settings are not taken from it."""

    SECRET = auto()
    PERSONAL = auto()  # Part of a credential, which a caller may replace with their own.
    WITH_SECRETS = auto()  # Could misuse a secret, so `.env` may set it only if every secret is there too.
    DESTROYS = auto()  # Decides when stored work is removed, so `.env` may not set it.
    LOOSENS = auto()  # A switch that loosens safety, so `.env` may only turn it off.


@dataclass(frozen=True)
class Flag:
    name: str


class Selects:
    """Marks an optional setting that, when given, switches its system on. Required settings always do."""


def setting(variable: str, description: str, *other_variables: str) -> FieldInfo:
    field: FieldInfo = Field(validation_alias=AliasChoices(variable, *other_variables), description=description)
    return field


def variables_of(field: FieldInfo) -> list[str]:
    assert isinstance(field.validation_alias, AliasChoices)
    return [str(choice) for choice in field.validation_alias.choices]


class SettingsGroup(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",") if name.strip()]


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Positive = Annotated[int, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
UserPath = Annotated[Path, BeforeValidator(lambda text: Path(text).expanduser())]


class Settings(SettingsGroup):
    data_dir: Annotated[
        UserPath,
        setting("MCP_DATA_BASE_DIR", "Folder for the store. Default: the user's data folder", "TDOMS_MCP_DATA_DIR"),
        Flag("--data-dir"),
        Trust.WITH_SECRETS,
    ] = Field(default_factory=lambda: platformdirs.user_data_path("permitwork", appauthor=False))
    database_url: Annotated[
        SecretStr | None,
        setting("MCP_DATABASE_URL", "A PostgreSQL database to use as the store, in place of SQLite"),
        Trust.SECRET,
        Trust.WITH_SECRETS,
    ] = None
    connections: Annotated[
        Names,
        setting("MCP_CONNECTION", "Serve only the connections of these names; `default` is the environment's"),
        Flag("--connection"),
    ] = ()
    profile: Annotated[
        Literal["core", "full"],
        setting("MCP_PROFILE", "`full` adds rarely needed toolsets", "TDOMS_MCP_PROFILE"),
        Flag("--profile"),
    ] = "core"
    toolsets: Annotated[
        Names,
        setting("MCP_TOOLSETS", "An exact choice of toolsets, separated by commas"),
        Flag("--toolsets"),
    ] = ()
    read_only: Annotated[
        bool,
        setting("MCP_READ_ONLY", "Tools that write are neither listed nor callable", "CMMS_READ_ONLY"),
        Flag("--read-only"),
    ] = False
    structured_output: Annotated[
        bool, setting("MCP_STRUCTURED_OUTPUT", "Send results as structured content too, with output schemas")
    ] = False
    strict_schemas: Annotated[
        bool, setting("MCP_STRICT_TOOL_SCHEMA", "Declare every parameter as a string, for watsonx Orchestrate")
    ] = False

    approval: Annotated[
        Literal["ask", "console", "client"] | None,
        setting("MCP_APPROVAL", "How a person approves: ask (the default on stdio), console (on HTTP) or client"),
        Flag("--approval"),
    ] = None
    approval_wait: Annotated[
        float, Field(ge=0), setting("MCP_APPROVAL_WAIT", "Seconds that a commit call waits before it answers")
    ] = 40
    policy_file: Annotated[
        UserPath | None, setting("MCP_POLICY_FILE", "Limits and approval rules, in TOML"), Flag("--policy")
    ] = None
    ui_port: Annotated[
        int, Field(ge=1, le=65535), setting("MCP_UI_PORT", "The local console's port", "TDOMS_MCP_UI_PORT")
    ] = 3737
    lease_seconds: Annotated[
        Seconds, setting("MCP_LEASE_SECONDS", "How long a silent process keeps its commit"), Trust.WITH_SECRETS
    ] = 15

    audit_enabled: Annotated[
        bool, setting("AUDIT_ENABLED", "Keep the audit trail"), Flag("--audit-enabled"), Trust.WITH_SECRETS
    ] = True

    read_timeout: Annotated[Seconds, setting("MCP_READ_TIMEOUT", "Seconds to wait for the answer to a read")] = 120
    write_timeout: Annotated[
        Seconds | None, setting("MCP_WRITE_TIMEOUT", "Seconds to wait for the answer to a write. Default: no limit")
    ] = None
    max_result_chars: Annotated[int, Field(ge=2000), setting("MCP_MAX_RESULT_CHARS", "Characters in a result")] = 24_000
    max_staged: Annotated[Positive, setting("MCP_MAX_STAGED", "Records staged in one working set")] = 10_000
    max_scan_rows: Annotated[Positive, setting("MCP_MAX_SCAN_ROWS", "Rows read to narrow a filter here")] = 100_000
    max_filter_chars: Annotated[Positive, setting("MCP_MAX_FILTER_CHARS", "Characters in a filter")] = 100_000
    max_filter_depth: Annotated[Positive, Field(le=100), setting("MCP_MAX_FILTER_DEPTH", "Levels in a filter")] = 32
    max_requests: Annotated[Positive, setting("MCP_MAX_REQUESTS", "Simultaneous requests to one system")] = 8
    working_set_hours: Annotated[
        Seconds, setting("MCP_WORKING_SET_HOURS", "Hours that an idle working set with nothing staged is kept")
    ] = 24
    plan_days: Annotated[
        Positive,
        setting(
            "MCP_PLAN_DAYS", "Days that a finished plan can be undone, and untouched staged work is kept. Not from .env"
        ),
        Trust.DESTROYS,
    ] = 90

    @property
    def max_writes(self) -> int:
        """Writes may hang without limit, so two of the simultaneous requests are kept for reads."""
        return max(1, self.max_requests - 2)


Group = TypeVar("Group", bound=SettingsGroup)


class Sources:
    """Setting values by variable name. `.env` never reaches `os.environ`, and `${...}` in it stays literal."""

    def __init__(self, trusted: Mapping[str, str], dotenv: Mapping[str, str | None] | None = None) -> None:
        self._trusted = {name: value for name, value in trusted.items() if value}
        self._loaded: dict[type[SettingsGroup], Any] = {}
        self._dotenv = {name: value for name, value in (dotenv or {}).items() if value and name not in self._trusted}

    @classmethod
    def of_process(cls, flags: Mapping[str, str]) -> "Sources":
        return cls({**os.environ, **flags}, dotenv_values(".env", interpolate=False, encoding="utf-8-sig"))

    def overridden(self, variables: Mapping[str, str]) -> "Sources":
        """An empty value removes the setting."""
        dotenv = {name: value for name, value in self._dotenv.items() if name not in variables}
        return Sources({**self._trusted, **variables}, dotenv)

    @property
    def environment(self) -> Mapping[str, str]:
        """What gives a process that starts in this folder the same settings, flags included."""
        return self._trusted

    def comes_from_dotenv(self, variable: str) -> bool:
        return variable in self._dotenv

    def mentions(self, group: type[SettingsGroup]) -> bool:
        """Whether any setting is given that shows the wish to use this group's system."""
        fields = (field for field in group.model_fields.values() if field.is_required() or Selects in field.metadata)
        return any(name in self._trusted or name in self._dotenv for field in fields for name in variables_of(field))

    def load(self, group: type[Group]) -> Group:
        try:
            if group not in self._loaded:
                self._loaded[group] = group.model_validate(self._values_for(group))
            return cast("Group", self._loaded[group])
        except ValidationError as error:
            raise Failure("bad_setting", list_problems(error), "correct it and try again") from None

    def _values_for(self, group: type[SettingsGroup]) -> dict[str, str]:
        """`.env` yields to the environment under any of a setting's names."""
        names = (variables_of(field) for field in group.model_fields.values())
        taken = {name for own in names if not self._trusted.keys().isdisjoint(own) for name in own}
        return {name: value for name, value in self._dotenv.items() if name not in taken} | self._trusted

    def check_dotenv(self, groups: list[type[SettingsGroup]], stored_secret: str | None = None) -> None:
        """Refuses a `.env` that would loosen approval, or steer a secret that is kept elsewhere."""
        remedy = "set it in the environment or with a flag, since an agent may be able to write .env"
        if self._dotenv.get("MCP_APPROVAL") == "client":
            raise Failure("untrusted_setting", ".env cannot set MCP_APPROVAL=client", remedy)
        for name in self._dotenv.keys() & variables_with(Trust.DESTROYS, groups):
            raise Failure("untrusted_setting", f".env cannot set {name}", remedy)
        for name in variables_with(Trust.LOOSENS, groups):
            if self._dotenv.get(name, "false").lower() not in ("false", "0", "no", "off"):
                raise Failure("untrusted_setting", f".env cannot switch on {name}", remedy)
        secrets = [name for name in variables_with(Trust.SECRET, groups) if name in self._trusted]
        secrets += [stored_secret] if stored_secret else []
        steering = [name for name in variables_with(Trust.WITH_SECRETS, groups) if name in self._dotenv]
        if secrets and steering:
            problem = f".env cannot set {', '.join(steering)} while {secrets[0]} is defined elsewhere"
            raise Failure("untrusted_setting", problem, remedy)


def variables_with(trust: Trust, groups: list[type[SettingsGroup]]) -> list[str]:
    fields = (field for group in groups for field in group.model_fields.values())
    return [name for field in fields if trust in field.metadata for name in variables_of(field)]
