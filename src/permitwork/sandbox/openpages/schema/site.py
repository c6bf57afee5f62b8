"""The configuration with its ids, which no two servers share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

from .model import Choice, Field, Schema
from .types import ASSOCIATIONS, SYSTEM_FIELDS, TYPES

ADDED_CHOICE_IDS = 9000


@lru_cache(maxsize=8)
def site_schema(id_base: int = 0, added_choices: tuple[tuple[str, str], ...] = ()) -> Schema:
    """`added_choices` are pairs of a field's name and a new enum value, oldest first."""
    field_ids, choice_ids = count(id_base + 130), count(id_base + 2100)
    added = [
        (field_name, Choice(name, name, id=choice_id))
        for choice_id, (field_name, name) in enumerate(added_choices, id_base + ADDED_CHOICE_IDS)
    ]

    def numbered(fields: tuple[Field, ...]) -> Iterator[Field]:
        for field in fields:
            choices = [replace(choice, id=next(choice_ids)) for choice in field.choices]
            choices += [choice for field_name, choice in added if field_name == field.name]
            indexed = tuple(replace(choice, index=index) for index, choice in enumerate(choices, 1))
            yield replace(field, id=next(field_ids), choices=indexed)

    system_fields = tuple(numbered(SYSTEM_FIELDS))
    types = {
        each.name: replace(each, id=type_id, fields=(*system_fields, *numbered(each.fields)))
        for type_id, each in enumerate(TYPES, id_base + 11)
    }
    associations = tuple(replace(each, id=number) for number, each in enumerate(ASSOCIATIONS, id_base + 301))
    return Schema(types, associations)
