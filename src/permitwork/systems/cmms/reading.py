"""Reads the CMMS's tables by the common filter language."""

from collections.abc import Iterable
from datetime import datetime

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.bind import bind
from permitwork.core.filters.parse import parse_filter
from permitwork.core.filters.patterns import escaped, segments
from permitwork.core.filters.tree import And, Condition, Filter, Op, conditions, rewritten
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Kind, Value
from permitwork.core.settings import Settings
from permitwork.store.cmms.plant import Row
from permitwork.store.cmms.where import AnyOf, Test, Where
from permitwork.systems.cmms.shapes import is_code, shape_of
from permitwork.systems.cmms.values import stored

_ASSET = "asset."
_MOST_CONDITIONS = 800  # SQLite nests one level for each, and stops at 1,000.


class Reader:
    """Checks names against one table, and those that start with `asset.` against the assets."""

    def __init__(self, table: str, policy: Policy, settings: Settings, now: datetime) -> None:
        self.table = table
        self.shape = shape_of(table, policy)
        self._policy = policy
        self._settings = settings
        self._now = now

    def resolve(self, name: str) -> tuple[str, Field]:
        name = name.strip()
        if name.lower().startswith(_ASSET) and "asset_id" in self.shape.fields:
            field = shape_of("assets", self._policy).field_named(name[len(_ASSET) :])
            return _ASSET + field.name, field
        field = self.shape.field_named(name)
        return field.name, field

    def ordering(self, rules: Iterable[str]) -> list[str]:
        """Ends with the id, so that the order is total."""
        named = [("-" if rule.startswith("-") else "") + self.resolve(rule.lstrip("+-"))[0] for rule in rules]
        return [*named, "id"]

    def kinds_in(self, text: str | None) -> dict[str, Kind]:
        named = (self.resolve(one.name) for one in conditions(parse_filter(text, self._settings)))
        return {name: field.kind for name, field in named}

    def where(self, text: str | None) -> Where:
        tree, kinds = parse_filter(text, self._settings), self.kinds_in(text)
        tree = rewritten(tree, lambda one: Condition(self.resolve(one.name)[0], one.op, one.values))
        tree = bind(tree, kinds, self._now)
        if _size(tree) > _MOST_CONDITIONS:
            raise Failure("bad_filter", f"it has more than {_MOST_CONDITIONS} conditions", "use in (...), or split it")
        return self._compiled(tree, kinds)

    def _compiled(self, node: Filter, kinds: dict[str, Kind]) -> Where:
        if not isinstance(node, Condition):
            # The largest goes first, where it takes the least of SQLite's small parser stack.
            parts = [self._compiled(part, kinds) for part in sorted(node.parts, key=_size, reverse=True)]
            return parts if isinstance(node, And) else AnyOf(parts)
        name, kind, values = node.name, kinds[node.name], list(node.values)
        if node.op in (Op.LIKE, Op.NOT_LIKE):
            pattern = str(stored(name, kind, values[0]) or "")
            return Test(name, node.op, [_sql_pattern(pattern.lower())], ignores_case=True)
        values = [stored(name, Kind.DECIMAL if kind is Kind.INTEGER else kind, value) for value in values]
        table = "assets" if name.startswith(_ASSET) else self.table
        if values and kind.is_text and not is_code(table, name.removeprefix(_ASSET)):
            return Test(name, node.op, [str(value).lower() for value in values], ignores_case=True)
        return Test(name, node.op, values)


def _size(tree: Filter) -> int:
    return sum(1 for _ in conditions(tree))


def _sql_pattern(pattern: str) -> str:
    """In our patterns a backslash before any other character is itself."""
    return "%".join("".join("_" if char is None else escaped(char) for char in part) for part in segments(pattern))


def record_of(row: Row, names: Iterable[str]) -> Record:
    values: dict[str, Value] = {name: row[name] for name in names}
    return Record(row["id"], row["id"], str(row["revision"]), {"id": row["id"]}, values)


def require_visible(shape: Shape, *names: str) -> None:
    for name in names:
        if name not in shape.fields:
            problem = f"policy hides {shape.object}.{name}, which this needs"
            raise Failure("policy_denied", problem, "leave it out, or ask the administrator")


def not_found(noun: str, row_id: str) -> Failure:
    return Failure("not_found", f"there is no {noun} {quoted(row_id, 60)}", "ids are case-sensitive: look it up first")
