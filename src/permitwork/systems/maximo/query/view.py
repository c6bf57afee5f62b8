"""What an agent asked to see of each record: its columns, and its child rows filtered, sorted and cut."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.evaluate import joined
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Kind, Value
from permitwork.core.tools.arguments import split_outside_braces
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.query.where import as_params

_ITEM = re.compile(
    r"(?:rel\.)?(?P<path>(?:\w++\.)*+)(?P<last>\w++|\*)(?:--(?P<alias>\w+))?\s*(?:\{(?P<inner>.*)\})?", re.S
)
_COUNT = "_dbcount"
_CHILD_ROWS_SHOWN = 10


@dataclass
class View:
    criteria: Criteria  # For a child: which of its rows, in what order.
    columns: dict[str, tuple[str, Kind]] = field(default_factory=dict)  # By heading: the field's path, and its kind.
    if_filled: set[str] = field(default_factory=set)  # Headings that came from `*`, shown only where they hold a value.
    tables: dict[str, "View"] = field(default_factory=dict)
    limit: int = _CHILD_ROWS_SHOWN
    offset: int = 0

    @property
    def selection(self) -> Selection:
        return self.criteria.selection

    async def select(self, items: Sequence[str]) -> None:
        for item in items:
            found = _ITEM.fullmatch(item.strip().lower()) if len(item) < 20_000 else None
            if found is None:
                remedy = "write names like wonum, asset.description or worklog{description,createdate}"
                raise Failure("bad_select", f"cannot select {quoted(item, 80)}", remedy)
            await self._select(
                list(filter(None, found["path"].split("."))), found["last"], found["alias"], found["inner"]
            )

    async def _select(self, path: list[str], last: str, alias: str | None, inner: str | None) -> None:
        shape = self.selection.shape
        is_bare_child = not path and last not in shape.fields and shape.child_name(last)
        if inner is not None or is_bare_child:
            await (await self.table([*path, last])).select(split_outside_braces(inner or "*"))
        elif last == _COUNT and path:
            keys, _ = await self.selection.descend(path)
            self.columns[alias or f"{'.'.join(path)}.{_COUNT}"] = ".".join((*keys, _COUNT)), Kind.INTEGER
        elif path and (last == "*" or shape.child_name(path[0])):
            await (await self.table(path[:1]))._select(path[1:], last, alias, None)
        elif last == "*":
            added = [name for name in shape.fields if name not in self.columns and name not in shape.inherited]
            self.columns |= {name: (name, self.selection.add(name).kind) for name in added}
            self.if_filled.update(added)
        else:
            name, known = await self.selection.add_path(".".join((*path, last)))
            self.columns[alias or name] = name, known.kind
            self.if_filled.discard(alias or name)

    async def table(self, path: Sequence[str]) -> "View":
        view = self
        for name in path:
            key, branch = await view.selection.branch(name)
            view = view.tables.setdefault(
                key, View(Criteria(branch, self.criteria.policy, takes_offsets=self.criteria.takes_offsets))
            )
        return view

    async def fill_in_defaults(self) -> None:
        shape = self.selection.shape
        for view in self.tables.values():
            if not view.columns and not view.tables:
                await view.select(["*"])
            if not view.criteria.ordering and "createdate" in view.selection.shape.fields:
                await view.criteria.order_by(["-createdate"])  # A log: the newest entries matter most.
            await view.fill_in_defaults()
        if not self.columns and not self.selection.relations:
            await self.select([name for name in (*shape.keys, *shape.summary_fields) if name in shape.fields])

    def child_filters(self) -> dict[str, str]:
        """Lets Maximo trim child rows, to save bytes. Nothing rests on it, since the filter is applied here too."""
        params: dict[str, str] = {}
        paths = {path.partition(".")[0] for path, _ in self.columns.values()}
        hops = Counter(self.selection.hops())  # A filter trims every use of its relationship.
        for key, view in self.tables.items():
            clauses, prefix = view.criteria.remote().clauses, self.selection.hop_to(view.selection)
            if len(clauses) == 1 and key not in paths and hops[prefix] == 1:
                own = tuple(term for term in clauses[0] if not term.is_internal and "." not in term.name)
                params |= as_params(own, prefix)
        return params

    def project(self, records: list[Record]) -> list[Record]:
        columns = {
            heading: source
            for heading, source in self.columns.items()
            if heading not in self.if_filled or any(record.values[heading] is not None for record in records)
        }
        return [self._project(record, columns) for record in records]

    def _project(self, record: Record, columns: dict[str, tuple[str, Kind]]) -> Record:
        values = {heading: _cell(record, path, kind) for heading, (path, kind) in columns.items()}
        shown = replace(record, values=values, children={}, child_totals={})
        for key, view in self.tables.items():
            rows = view.criteria.sorted(view.criteria.narrow(record.children[key]))
            shown.children[key] = view.project(rows[view.offset : view.offset + view.limit])
            shown.child_totals[key] = len(rows)
        return shown


def _cell(record: Record, path: str, kind: Kind) -> Value:
    if "." not in path:
        return displayed(kind, record.values[path])
    *keys, name = path.split(".")
    if name == _COUNT:
        rows = [record]
        for key in keys:
            rows = [child for row in rows for child in row.children[key]]
        return len(rows)
    found = [displayed(kind, row[path]) for row in joined(record, [path]) if row[path] is not None]
    return "; ".join(map(str, found)) if len(found) > 1 else next(iter(found), None)
