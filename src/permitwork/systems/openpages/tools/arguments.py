"""What OpenPages' tools take."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from permitwork.core.results import Format
from permitwork.core.tools.arguments import Arguments
from permitwork.systems.openpages.settings import Language

# For each action, the arguments that it needs and those that it may have.
_TAKES = {
    "create": ({"type"}, {"fields", "parent"}),
    "link": ({"rest_id", "parent"}, set()),
    "unlink": ({"rest_id", "parent"}, set()),
    "start_workflow": ({"rest_id"}, {"name"}),
    "workflow_action": ({"rest_id", "name"}, {"comment"}),
}


class _SnakeCase(Arguments):
    model_config = ConfigDict(alias_generator=str)


class Echo(_SnakeCase):
    message: str = Field(min_length=1, max_length=1000)


class Discovery(_SnakeCase):
    search_term: str | None = Field(None, max_length=200)
    object_name: str | None = Field(None, max_length=200)
    include_fields: bool = True
    include_enums: bool = True
    limit: int = Field(20, ge=1, le=100)
    language: Language | None = None
    response_format: Format | None = None


class Statement(_SnakeCase):
    localized_sql: str = Field(min_length=1)
    parameters: dict[str, Any] = Field(default_factory=dict, description="Values for :name")
    return_both_names: bool = True
    max_rows: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)
    language: Language | None = None
    response_format: Format | None = None


class OneObject(Arguments):
    rest_id: str = Field(max_length=1000, description='Resource ID, "Type/Name", or with wsId a row like "#3"')
    ws_id: str | None = None
    field: str | None = None
    offset: int = Field(0, ge=0)


class Staging(Arguments):
    action: Literal["create", "link", "unlink", "start_workflow", "workflow_action"]
    ws_id: str | None = None
    rest_id: str | None = Field(None, max_length=1000)
    parent: str | None = Field(None, max_length=1000)
    type: str | None = None
    fields: dict[str, Any] = Field(default_factory=dict)
    name: str | None = None
    comment: str | None = Field(None, max_length=4000)

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        needed, optional = _TAKES[self.action]
        given = {name for name, value in self if value} - {"action", "ws_id"}
        for verb, names in (("needs", needed - given), ("does not take", given - needed - optional)):
            if names:
                raise ValueError(f"{self.action} {verb} {' and '.join(map(to_camel, sorted(names)))}")
        return self
