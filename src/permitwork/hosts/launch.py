"""How a host is to start the server: an absolute command, and the choices that are not secret."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from permitwork.core.errors import Failure
from permitwork.core.runtime import settings_groups
from permitwork.core.settings import Flag, Settings, SettingsGroup, Sources, Trust, variables_of
from permitwork.core.system import System

# -P keeps the working folder off the import path, since the agent can write there.
ARGUMENTS = ("-P", "-m", "permitwork", "mcp")

_DATA_FOLDER = variables_of(Settings.model_fields["data_dir"])
_STORE_IT = "store the connection with `permitwork connections add`"


@dataclass(frozen=True)
class Launch:
    python: str
    data_dir: Path
    choices: Mapping[str, str]  # By variable.
    open_flags: Mapping[str, bool]  # Those that override no choice, and whether each takes a value.
    plain_variables: Collection[str]  # Those that are no secret.
    sandbox: str | None
    left_out: Sequence[str]  # Set here, and not for the entry.

    @classmethod
    def of(cls, sources: Sources, systems: Sequence[System], sandbox: str | None = None) -> "Launch":
        """Nothing comes from `.env`: an agent may have written that, and an entry is trusted."""
        with_login = [system.settings for system in systems if _holds_a_login(system.settings)]
        choices: dict[str, str] = {}
        open_flags: dict[str, bool] = {}
        plain: list[str] = []
        left_out: list[str] = []
        for group in settings_groups(systems):
            for name, field in group.model_fields.items():
                variables = variables_of(field)
                if group not in with_login and not _is_secret(field):
                    plain += variables
                given = next((variable for variable in variables if variable in sources.environment), None)
                if given is None:
                    left_out += filter(sources.comes_from_dotenv, variables)
                elif given in plain and not may_hold_a_login(sources.environment[given]):
                    choices[variables[0]] = _spelt(getattr(sources.load(group), name), sources.environment[given])
                else:
                    left_out.append(given)
                if variables[0] not in choices:
                    open_flags |= _flags_of(field)
        data_dir = Sources(sources.environment).load(Settings).data_dir.absolute()
        return cls(sys.executable, data_dir, choices, open_flags, plain, sandbox, left_out)

    def variables_over(self, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """A host may withhold the variables that the data folder is found by, so an entry always names it."""
        data_folder = {} if earlier.keys() & _DATA_FOLDER else {_DATA_FOLDER[0]: str(self.data_dir)}
        return {**earlier, **data_folder, **self.choices}

    @property
    def warning(self) -> str | None:
        if not self.left_out:
            return None
        return (
            f"Not copied: {', '.join(self.left_out)}. An entry takes no secret, no system's address and nothing "
            f"from .env. For a system, {_STORE_IT}."
        )

    def refuse_flags(self, variables: Collection[str]) -> None:
        """A flag is a wish for this very entry, so it is not passed over."""
        if refused := [variable for variable in variables if variable not in self.choices]:
            raise Failure("not_for_an_entry", f"{', '.join(refused)} cannot go into a host's file", _STORE_IT)

    def check_lasts(self) -> None:
        environment = Path(self.python).parent.parent
        if any((folder / "CACHEDIR.TAG").is_file() for folder in environment.parents):
            problem = "this copy of Permitwork runs from a cache, as under uvx, and may vanish"
            raise Failure("temporary_copy", problem, "install it with `uv tool install` or pip, and run that")


def may_hold_a_login(value: str) -> bool:
    return "://" in value and ("@" in value or "?" in value)


def _flags_of(field: FieldInfo) -> dict[str, bool]:
    names = [mark.name for mark in field.metadata if isinstance(mark, Flag)]
    if field.annotation is bool:
        return {spelling: False for name in names for spelling in (name, f"--no-{name[2:]}")}
    return dict.fromkeys(names, True)


def _spelt(value: object, typed: str) -> str:
    if isinstance(value, Path):
        return str(value.absolute())
    return str(value).lower() if isinstance(value, bool) else typed


def _is_secret(field: FieldInfo) -> bool:
    is_marked = Trust.SECRET in field.metadata or Trust.PERSONAL in field.metadata
    return is_marked or SecretStr in (field.annotation, *get_args(field.annotation))


def _holds_a_login(group: type[SettingsGroup]) -> bool:
    """Part of such a group is of no use without the rest, and would stop the server."""
    return any(Trust.SECRET in field.metadata for field in group.model_fields.values())
