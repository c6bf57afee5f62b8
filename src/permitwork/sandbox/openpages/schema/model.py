"""What a site's configuration consists of."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

RESOURCE_ID = "Resource ID"
UNLIMITED = 2**31 - 1


class Kind(StrEnum):
    ID = "ID_TYPE"
    STRING = "STRING_TYPE"
    MEDIUM_STRING = "MEDIUM_STRING_TYPE"
    LARGE_STRING = "LARGE_STRING_TYPE"
    INTEGER = "INTEGER_TYPE"
    FLOAT = "FLOAT_TYPE"
    BOOLEAN = "BOOLEAN_TYPE"
    DATE = "DATE_TYPE"
    CURRENCY = "CURRENCY_TYPE"
    ENUM = "ENUM_TYPE"
    MULTI_ENUM = "MULTI_VALUE_ENUM"


LONG_TEXT = {Kind.MEDIUM_STRING, Kind.LARGE_STRING}
TEXT = {Kind.STRING, *LONG_TEXT}
ENUMS = {Kind.ENUM, Kind.MULTI_ENUM}


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    hidden: bool = False
    id: int = 0
    index: int = 0


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind
    choices: tuple[Choice, ...] = ()
    required: bool = False
    read_only: bool = False
    computed: bool = False
    holds_users: bool = False
    """The API does not tell these from other strings."""
    minimum: int | None = None
    maximum: int | None = None
    shown_when: tuple[str, tuple[str, ...]] | None = None
    """A controlling enum field, and its values that make this field visible."""
    id: int = 0

    def choice(self, name: object) -> Choice | None:
        return next((choice for choice in self.choices if choice.name == name), None)

    def choice_with_id(self, choice_id: object) -> Choice | None:
        return next((choice for choice in self.choices if str(choice.id) == str(choice_id)), None)


@dataclass(frozen=True)
class ObjectType:
    name: str
    label: str
    plural: str
    folder: str
    fields: tuple[Field, ...] = ()
    id: int = 0

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}


@dataclass(frozen=True)
class Association:
    parent: str
    child: str
    min_parents: int = 0
    max_parents: int = UNLIMITED
    enabled: bool = True
    id: int = 0


@dataclass(frozen=True)
class Schema:
    types: dict[str, ObjectType]
    associations: tuple[Association, ...]

    def find_type(self, id_or_name: object) -> ObjectType | None:
        return next((each for each in self.types.values() if str(id_or_name) in (each.name, str(each.id))), None)

    def association(self, parent: str, child: str) -> Association | None:
        """The association between two types, if it exists and is enabled."""
        enabled = (each for each in self.associations if each.enabled)
        return next((each for each in enabled if (each.parent, each.child) == (parent, child)), None)

    def types_below(self, name: str) -> set[str]:
        found: set[str] = set()
        parents = {name}
        while parents:
            parents = {each.child for each in self.associations if each.enabled and each.parent in parents} - found
            found |= parents
        return found
