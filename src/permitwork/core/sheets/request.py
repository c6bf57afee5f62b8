"""What an import is told besides the file."""

from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from permitwork.core.tools.arguments import Arguments


class Answers(Arguments):
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


class Reading(Arguments):
    map: dict[str, str | None] = Field(default_factory=dict, description="{column: field}")
    set: dict[str, str] = Field(default_factory=dict, description="{field: value} for all rows")
    # The question names its answer, so the definition need not.
    answers: Annotated[Answers, WithJsonSchema({"type": "object"})] = Field(default_factory=Answers)
