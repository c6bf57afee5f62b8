"""A filter and a sort, checked against metadata and ready to send or to apply here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.filters.bind import bind
from permitwork.core.filters.evaluate import predicate, sort
from permitwork.core.filters.tree import EVERYTHING, Condition, Filter, Op, all_of, any_of, conditions, rewritten
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind
from permitwork.systems.maximo.query.selection import INTERNAL_VALUE, Selection
from permitwork.systems.maximo.query.where import Compiler, Remote

_DIRECTIONS = {"asc": False, "desc": True}


@dataclass
class Criteria:
    selection: Selection  # Holds every field that is named.
    policy: Policy
    tree: Filter = EVERYTHING
    ordering: list[tuple[str, bool]] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    takes_offsets: bool = True

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: known.kind for name, known in self.fields.items()}

    async def filter_by(self, tree: Filter, now: float) -> None:
        names = dict.fromkeys(condition.name for condition in conditions(tree))
        spelt = {name: (await self.resolve(name))[0] for name in names}
        tree = rewritten(tree, lambda condition: replace(condition, name=spelt[condition.name]))
        has_dates = any(self.fields[name].kind in (Kind.DATE, Kind.DATETIME) for name in spelt.values())
        zone = await self.selection.dictionary.zone() if has_dates else UTC
        tree = bind(tree, self.kinds, datetime.fromtimestamp(now, zone))
        for condition in conditions(tree):
            await self._check_values(condition)
        self.tree = all_of(self.tree, tree)

    def limit_to_allowed_sites(self) -> None:
        shape = self.selection.shape
        if self.policy.sites is None or (name := shape.site_field) is None:
            return
        self.fields[name] = site = shape.fields[name]
        allowed = Condition(name, Op.IN, tuple(sorted(self.policy.sites)))
        self.tree = all_of(allowed if site.required else any_of(allowed, Condition(name, Op.NULL)), self.tree)

    async def order_by(self, rules: Sequence[str]) -> None:
        for rule in rules:
            name, *direction = rule.lower().split() or [""]
            if direction and (len(direction) > 1 or direction[0] not in _DIRECTIONS):
                raise Failure("bad_order", f"cannot sort by {quoted(rule, 60)}", "write field, or -field to descend")
            descending = name.startswith("-") or any(map(_DIRECTIONS.get, direction))
            spelt, _ = await self.resolve(name.lstrip("+-"))
            self.ordering.append((spelt, descending))

    def remote(self, *, case_is_known: bool = False) -> Remote:
        compiler = Compiler(
            self.fields,
            self.selection.remote_name,
            case_is_known=case_is_known,
            related_rows_limited=self.policy.sites is not None,
            takes_offsets=self.takes_offsets,
        )
        return compiler.compile(self.tree)

    @property
    def sorts_remotely(self) -> bool:
        return all("." not in name and self.fields[name].searchable for name, _ in self.ordering)

    def narrow(self, records: list[Record]) -> list[Record]:
        return list(filter(predicate(self.tree, self.kinds), records))

    def sorted(self, records: list[Record]) -> list[Record]:
        return sort(records, self.ordering, self.kinds)

    async def resolve(self, name: str) -> tuple[str, Field]:
        """Selects a field, and gives its name as records will hold it."""
        spelt, known = await self.selection.add_path(name.removeprefix("rel."))
        self.fields[spelt] = known
        return spelt, known

    async def _check_values(self, condition: Condition) -> None:
        name = condition.name
        if condition.op is Op.IN and self.fields[name].names_site:
            for site in condition.values:
                self.policy.check_site(site)
        if name.endswith(INTERNAL_VALUE) and "." not in name and not self.selection.relations:
            base = name.removesuffix(INTERNAL_VALUE)
            choices = await self.selection.dictionary.choices(self.selection.structure, base)
            internal = list(dict.fromkeys(choice["maxvalue"] for choice in choices or () if "maxvalue" in choice))
            if not internal:
                raise Failure("bad_filter", f"{base} has no internal values", f"filter on {base} itself")
            for value in condition.values if condition.op in (Op.IN, Op.NOT_IN) else ():
                if value not in internal:
                    remedy = f"use one of {', '.join(internal)}"
                    raise UnknownName("bad_filter", f"{base} has no internal value", str(value), internal, remedy)
