"""What to fetch of a record and its related rows. Every name is checked, since Maximo ignores wrong ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Kind
from permitwork.core.system import Wanted
from permitwork.systems.maximo.metadata.dictionary import Dictionary
from permitwork.systems.maximo.metadata.names import is_name

INTERNAL_VALUE = "_maxvalue"
NEXT_STATUSES = "allowedstates"  # No field, but it can be wanted like one. A record holds it as JSON text.
_DERIVED = {INTERNAL_VALUE: Kind.UPPER, "_description": Kind.TEXT}  # They come with the field they are named after.
_DEEPEST = 5
_LONGEST_SELECT = 2000


@dataclass
class Selection:
    dictionary: Dictionary
    structure: str
    shape: Shape
    relations: tuple[str, ...] = ()  # From the main object to here.
    child_path: ChildPath | None = ()  # None outside the structure.
    fields: dict[str, Field] = field(default_factory=dict)
    branches: dict[str, "Selection"] = field(default_factory=dict)
    with_next_statuses: bool = False

    def __post_init__(self) -> None:
        shape = self.shape
        always = (*shape.keys, shape.unique_id, shape.line_number, shape.site_field, shape.status_field, "historyflag")
        always += () if self.relations else shape.summary_fields[:1]
        self.add_all(name for name in always if name in shape.fields)

    @classmethod
    async def of(cls, dictionary: Dictionary, structure: str, wanted: Wanted | None = None) -> "Selection":
        wanted = wanted or Wanted()
        selection = cls(dictionary, structure, await dictionary.shape(structure, wanted.children))
        selection.add_all(sorted(wanted.fields - {NEXT_STATUSES}))
        selection.with_next_statuses = NEXT_STATUSES in wanted.fields
        for path in sorted(wanted.children):
            node = selection
            for name in path:
                _, node = await node.branch(name)
                node.add_all(node.shape.fields)
        return selection

    def add_all(self, names: Iterable[str]) -> None:
        for name in names:
            self.add(name)

    def add(self, name: str) -> Field:
        for ending, kind in _DERIVED.items():
            base = self.shape.fields.get(name.removesuffix(ending))
            if name not in self.shape.fields and base and base.has_list:
                self.fields[base.name] = base
                return self.fields.setdefault(name, Field(name, kind, searchable=False, required=base.required))
        found = self.shape.field_named(name)
        return self.fields.setdefault(found.name, found)

    async def add_path(self, dotted: str) -> tuple[str, Field]:
        """Adds `asset.location.description`. Gives the name as records will hold it, and its field."""
        *names, last = dotted.split(".")
        keys, node = await self.descend(names)
        found = node.add(last)
        return ".".join((*keys, found.name)), found

    async def descend(self, names: Sequence[str]) -> tuple[list[str], "Selection"]:
        node, keys = self, []
        for name in names:
            key, node = await node.branch(name)
            keys.append(key)
        return keys, node

    async def branch(self, name: str) -> tuple[str, "Selection"]:
        """A child of the structure, or else any relationship of the object."""
        key = self.shape.child_name(name) or name.lower()
        if key not in self.branches:
            if len(self.relations) >= _DEEPEST or not is_name(key):
                problem = f"{quoted(name, 60)} is not a name, or lies more than {_DEEPEST} relationships away"
                raise Failure("bad_select", problem, "write names like asset.description or worklog{description}")
            self.branches[key] = await (self._child(key) if key in self.shape.children else self._related(key))
        return key, self.branches[key]

    async def _child(self, key: str) -> "Selection":
        path = (*(self.child_path or ()), key)
        _, shape = (await self.dictionary.shape(self.structure, [path])).descend(path)
        return Selection(self.dictionary, self.structure, shape, (*self.relations, shape.relation.lower()), path)

    async def _related(self, name: str) -> "Selection":
        relations = (*self.relations, name)
        shape = await self.dictionary.related(self.structure, relations)
        if shape and not self.dictionary.hides_rows(self.shape, shape):
            return Selection(self.dictionary, self.structure, shape, relations, None)
        owner = f"{self.shape.object} has no child or relationship"
        remedy = f"see maximo://os/{self.structure}/relatedObjects"
        raise UnknownName("unknown_child", owner, name, self.shape.children, remedy)

    def remote_name(self, dotted: str) -> str:
        """A where clause goes by relationship names, which are not the JSON keys."""
        *keys, name = dotted.split(".")
        node = self
        for key in keys:
            node = node.branches[key]
        return ".".join((*node.relations[len(self.relations) :], name))

    def hops(self) -> Iterator[str]:
        """For each relationship that is followed from here, at any depth: the prefix of its child filter."""
        for node in self.branches.values():
            yield self.hop_to(node)
            yield from node.hops()

    def hop_to(self, branch: "Selection") -> str:
        return f"{self.shape.object}.{branch.relations[-1]}".lower()

    def key_of(self, name: str) -> str:
        """A field goes by an alias when a relationship of the same name is selected, as with `location`."""
        return f"own_{name}" if name in self.branches else name

    def as_params(self) -> dict[str, str]:
        internal = {"internalvalues": "1"} if self._needs_internal_values() else {}
        return {"oslc.select": self._as_select(), "ignorecollectionref": "1", **internal}

    def _as_select(self) -> str:
        own = ",".join(name for name in self.fields if name in self.shape.fields and name not in self.branches)
        parts = ["*" if len(own) > _LONGEST_SELECT or (self.relations and len(own) > 300) or not own else own]
        parts += [f"{name}--{self.key_of(name)}" for name in self.fields if name in self.branches]
        parts += [NEXT_STATUSES] if self.with_next_statuses else []
        for key, node in self.branches.items():
            parts.append(f"{'rel.' if node.child_path is None else ''}{key}{{{node._as_select()}}}")
        return ",".join(parts)

    def _needs_internal_values(self) -> bool:
        here = any(name.endswith(INTERNAL_VALUE) for name in self.fields)
        return here or any(node._needs_internal_values() for node in self.branches.values())
