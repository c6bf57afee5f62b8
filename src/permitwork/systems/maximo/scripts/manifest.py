"""A script on disk: NAME.toml says what it is, and NAME.jy beside it holds its Jython."""

import keyword
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from permitwork.core.errors import Failure, UnknownName, list_problems
from permitwork.systems.maximo.sql import words

SHIPPED = Path(__file__).parent / "shipped"
_PARTS = Path(__file__).parent / "parts"
_LARGEST_SOURCE = 500_000

SCRIPT_NAME = r"^[A-Za-z][A-Za-z0-9_.-]{0,49}$"
INPUT_NAME = r"^[A-Za-z][A-Za-z0-9_]{0,39}$"
TOOL_MARK = "mcptool"  # The variable that marks a tool where Maximo has no `aitool` flag.
# Maximo's own variables and query parameters, and ours.
RESERVED_INPUTS = frozenset(
    (
        *("request", "requestbody", "responsebody", "responseheaders", "httpmethod", "userinfo", "service"),
        *("apikey", "lean", "checkesig", "interactive", "authapp", "authsigoption"),
        *("response_format", "connection", TOOL_MARK),
    )
)
LITERAL_TYPES = {"text": "ALN", "integer": "INTEGER", "number": "DECIMAL", "boolean": "YORN"}

_Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\r\n]*$")]
_Word = Annotated[str, StringConstraints(to_upper=True, pattern=r"^\w{1,40}$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Input(_Table):
    description: _Line
    type: Literal["text", "integer", "number", "boolean"] = "text"
    required: bool = True


class Permission(_Table):
    """The signature option that a caller must hold."""

    app: _Word
    option: _Word


class Manifest(_Table):
    name: Annotated[str, StringConstraints(to_upper=True, pattern=SCRIPT_NAME)]
    title: _Line
    description: _Line
    version: Annotated[str, StringConstraints(pattern=r"^[\w.+-]{1,20}$")] = "1.0"
    tool: bool = True
    read_only: bool = False  # A hint for Maximo's own MCP server. Permitwork goes by its policy.
    include: tuple[Literal["tool", "sql"], ...] = ()
    permission: Permission | None = None
    public: bool = False  # Every Maximo user may call it.
    inputs: dict[Annotated[str, StringConstraints(pattern=INPUT_NAME)], Input] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _inputs_can_be_variables(self) -> Self:
        if taken := [name for name in self.inputs if name.lower() in RESERVED_INPUTS or keyword.iskeyword(name)]:
            raise ValueError(f"an input cannot be named {', '.join(taken)}, which Maximo or Jython uses")
        if len({name.lower() for name in self.inputs}) < len(self.inputs):
            raise ValueError("two inputs differ only in case")
        return self

    @model_validator(mode="after")
    def _callers_are_named(self) -> Self:
        if self.public == (self.permission is not None):
            raise ValueError("give either permission, or public = true to let every Maximo user call the script")
        if "sql" in self.include and (self.public or "tool" not in self.include):
            raise ValueError('to include "sql", give a permission and include "tool" too')
        return self


Variable = Mapping[str, str | bool]


@dataclass(frozen=True)
class Script:
    manifest: Manifest
    own_source: str
    is_shipped: bool = False

    @property
    def source(self) -> str:
        """What Maximo stores: the included parts and then the script's own text, since it can import neither."""
        parts = []
        if "tool" in self.manifest.include:
            parts += [self._declarations(), _read(_PARTS / "tool.jy")]
        if "sql" in self.manifest.include:
            parts += [words.as_jython(), _read(_PARTS / "sql_checks.jy"), _read(_PARTS / "sql_running.jy")]
        return "\n\n\n".join(part.strip("\n") for part in (*parts, self.own_source)).rstrip()

    def _declarations(self) -> str:
        inputs = [(name, one.type, one.required) for name, one in self.manifest.inputs.items()]
        permission = self.manifest.permission
        return f"INPUTS = {inputs!r}\nPERMISSION = {permission and (permission.app, permission.option)!r}"

    def variables(self, *, has_aitool: bool) -> list[Variable]:
        """The AUTOSCRIPTVARS rows."""
        manifest, constants = self.manifest, {}
        # Maximo 9.2 offers variables as a tool's inputs, so a tool that checks its own permission goes without these.
        if manifest.permission and not (manifest.tool and "tool" in manifest.include):
            constants = {"authapp": manifest.permission.app, "authsigoption": manifest.permission.option}
        if manifest.tool and not has_aitool:
            constants[TOOL_MARK] = manifest.title
        return [
            *(_literal(name, one.type, description=one.description) for name, one in manifest.inputs.items()),
            *(_literal(name, "text", varbindingvalue=value) for name, value in constants.items()),
        ]


def _literal(name: str, kind: str, **more: str) -> Variable:
    binding = {"vartype": "IN", "varbindingtype": "LITERAL", "literaldatatype": LITERAL_TYPES[kind]}
    return {"varname": name, **binding, "allowoverride": "varbindingvalue" not in more, **more}


def load_script(path: Path) -> Script:
    """`path` is either of the two files."""
    manifest_path = path.with_suffix(".toml")
    try:
        manifest = Manifest.model_validate(tomllib.loads(_read(manifest_path)))
    except (ValidationError, tomllib.TOMLDecodeError) as error:
        problems = list_problems(error) if isinstance(error, ValidationError) else error
        raise Failure("bad_manifest", f"in {manifest_path}, {problems}", "see docs/maximo-scripts.md") from None
    source_path = path if path.suffix == ".py" else path.with_suffix(".jy")
    return Script(manifest, _read(source_path), is_shipped=path.resolve().is_relative_to(Path(__file__).parents[1]))


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def shipped_script(name: str) -> Script:
    if name.upper() not in (known := shipped_names()):
        remedy = f"give the path of a manifest, or one of {', '.join(known)}"
        raise UnknownName("unknown_script", "there is no file or shipped script", name, known, remedy)
    return load_script(SHIPPED / f"{name.upper()}.toml")


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_SOURCE:
            raise Failure("bad_script", f"{path} is larger than {_LARGEST_SOURCE:,} bytes", "split the script")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        remedy = "a script is two UTF-8 files, NAME.toml and NAME.jy; `permitwork script new` makes them"
        raise Failure("bad_script", f"{path} cannot be read ({error})", remedy) from None
