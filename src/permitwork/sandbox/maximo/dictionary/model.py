"""The dictionary's parts, named as Maximo names them. Attribute names are lower case; all others are upper case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

TEXT_TYPES = {"ALN", "UPPER", "LOWER", "LONGALN", "CLOB", "GL", "CRYPTO", "CRYPTOX"}
INTEGER_TYPES = {"INTEGER", "SMALLINT", "BIGINT"}
DECIMAL_TYPES = {"DECIMAL", "AMOUNT", "DURATION", "FLOAT"}
NUMBER_TYPES = INTEGER_TYPES | DECIMAL_TYPES
DATE_TYPES = {"DATE", "DATETIME"}

AUTOKEY = "&AUTOKEY&"
USER_MARKER = "&USERNAME&"
BIND = re.compile(r":(\w+)")


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    maxtype: str
    length: int
    title: str
    remarks: str
    scale: int = 0
    required: bool = False
    persistent: bool = True
    read_only: bool = False
    default: str | None = None
    domain: str | None = None
    lookup: str | None = None
    """The relation in which a value must be found."""
    same_as: tuple[str, str] | None = None

    @property
    def search_type(self) -> str:
        if not self.persistent:
            return "NONE"
        if self.name == "description":
            return "TEXT"
        return "WILDCARD" if self.maxtype in TEXT_TYPES else "EXACT"


@dataclass(frozen=True)
class Relation:
    """`terms` are SQL conditions on the child, in which `:name` stands for a value of the parent."""

    name: str
    child: str
    terms: tuple[str, ...]
    single: bool = False

    @cached_property
    def clause(self) -> str:
        return " and ".join(self.terms)

    @cached_property
    def equalities(self) -> dict[str, str]:
        """Each child column that the relation fixes, with the bind or literal that it is fixed to."""
        matches = (re.fullmatch(r"(\w+)=(.+)", term) for term in self.terms)
        return {match[1]: match[2] for match in matches if match}

    def correlated(self, parent_alias: str) -> str:
        return BIND.sub(rf'{parent_alias}."\1"', self.clause)


@dataclass(frozen=True)
class BusinessObject:
    name: str
    description: str
    key: tuple[str, ...]
    unique_id: str
    attributes: dict[str, Attribute]
    relations: dict[str, Relation]
    extends: str | None = None
    """The object in whose table this one's rows lie."""
    view_filter: str | None = None
    history: str | None = None
    """The relation that records status changes."""

    @property
    def table(self) -> str:
        return (self.extends or self.name).lower()


@dataclass(frozen=True)
class Node:
    """One object's place in a structure. Children are keyed as in JSON, by lower-case object name."""

    object_name: str
    relation: str
    path: str
    children: dict[str, "Node"] = field(default_factory=dict)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def child_by_relation(self, relation: str) -> "Node | None":
        return next((child for child in self.children.values() if child.relation == relation.upper()), None)


@dataclass(frozen=True)
class SavedQuery:
    title: str
    clause: str


@dataclass(frozen=True)
class Structure:
    name: str
    description: str
    root: Node
    use_with: str = "INTEGRATION"
    auth_app: str | None = None
    query_only: bool = False
    restriction: str = "1"
    """An SQL condition that hides rows from this structure."""
    queries: dict[str, SavedQuery] = field(default_factory=dict)


@dataclass(frozen=True)
class DomainValue:
    value: str
    description: str
    maxvalue: str
    siteid: str | None


@dataclass(frozen=True)
class Domain:
    name: str
    kind: str
    description: str
    values: tuple[DomainValue, ...]
    """What a fresh database holds. Rules read the database, where a site may have added more."""
    transitions: dict[str, list[str]]


@dataclass(frozen=True)
class Dictionary:
    objects: dict[str, BusinessObject]
    structures: dict[str, Structure]
    domains: dict[str, Domain]

    def owned_relations(self, object_name: str) -> set[str]:
        """The relations whose rows are deleted along with their parent."""
        nodes = (node for structure in self.structures.values() for node in structure.root.walk())
        owned = {
            child.relation for node in nodes if node.object_name == object_name for child in node.children.values()
        }
        history = self.objects[object_name].history
        return owned | {history} if history else owned
