"""Tool arguments: read leniently where the meaning is certain, and described by plain schemas."""

import json
import re
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, WithJsonSchema, field_validator
from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema, PydanticUseDefault, from_json
from pydantic_core.core_schema import NullableSchema

from permitwork.core.records.values import Value
from permitwork.core.results import given

Scalar = Annotated[Value, WithJsonSchema({"type": "string"})]
FilterText = Annotated[str, BeforeValidator(lambda value: json.dumps(value) if isinstance(value, dict) else value)]


class Arguments(BaseModel):
    model_config = ConfigDict(
        extra="forbid", alias_generator=to_camel, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        if value in (None, "") and not field.is_required():
            raise PydanticUseDefault
        expected = _container(field.annotation)
        if expected and isinstance(value, str):
            if value.lstrip().startswith(("[", "{")):
                value = _decoded(value)
            elif expected is list:
                return split_outside_braces(value)
        return [value] if expected is list and isinstance(value, dict) else value


def _container(annotation: Any) -> type | None:
    if isinstance(annotation, UnionType):
        annotation = next(option for option in get_args(annotation) if option is not NoneType)
    origin = get_origin(annotation)
    return origin if origin in (list, dict) else None


def _decoded(text: str) -> Any:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None


def split_outside_braces(text: str) -> list[str]:
    """`a,b{c,d}` gives `a` and `b{c,d}`."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[{},]", text):
        depth += {"{": 1, "}": -1, ",": 0}[mark[0]]
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


@lru_cache(512)
def input_schema(arguments: type[Arguments]) -> dict[str, Any]:
    """Shared, so not to be changed."""
    schema = arguments.model_json_schema(schema_generator=_WithoutUnions)
    return _plain(schema, schema.pop("$defs", {}))


def output_schema(output: type[BaseModel]) -> dict[str, Any]:
    schema = output.model_json_schema(mode="serialization")
    return _plain(schema, schema.pop("$defs", {}))


def as_strings(schema: dict[str, Any]) -> dict[str, Any]:
    """For hosts that take only flat text parameters. Reading them back needs nothing more than the usual leniency."""
    properties = {}
    for name, inner in schema.get("properties", {}).items():
        default = [f"default {json.dumps(inner['default'])}"] if "default" in inner else []
        notes = [] if inner["type"] == "string" else [f"JSON text: {_sketch(inner)}"]
        notes += [*default, *([inner["description"]] if "description" in inner else [])]
        properties[name] = {"type": "string"} | given(description=". ".join(notes), enum=inner.get("enum"))
    return schema | {"properties": properties}


def _sketch(schema: dict[str, Any]) -> str:
    if "items" in schema:
        return f"[{_sketch(schema['items'])}]"
    if "properties" in schema:
        return "{" + ",".join(f'"{name}":{_sketch(inner)}' for name, inner in schema["properties"].items()) + "}"
    return str(schema["type"])


class _WithoutUnions(GenerateJsonSchema):
    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: CoreSchema) -> bool:
        return False


_KEPT = ("type", "description", "enum", "default", "required")


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Inlines references and drops what would cost tokens without helping a model."""
    if "anyOf" in schema:  # Only in output, for a value that may be null.
        inner = _plain(schema["anyOf"][0], definitions)
        return inner | {"type": [inner["type"], "null"]} | given(enum="enum" in inner and [*inner["enum"], None])
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {key: schema[key] for key in _KEPT if schema.get(key)}
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {name: _plain(inner, definitions) for name, inner in schema["properties"].items()}
    return plain
