"""The second check: the statement's tree holds only known kinds of node, and reads only tables that it may."""

import re
from collections.abc import Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError

from permitwork.core.errors import quoted
from permitwork.systems.maximo.sql import words
from permitwork.systems.maximo.sql.outline import KNOWN_FUNCTION
from permitwork.systems.maximo.sql.tokens import Refused

_QUERIES = (
    *(exp.Select, exp.Union, exp.Except, exp.Intersect, exp.Subquery, exp.With, exp.CTE, exp.Values, exp.Lateral),
    *(exp.From, exp.Join, exp.Table, exp.TableAlias, exp.Where, exp.Group, exp.Having, exp.Connect, exp.Prior),
    *(exp.Rollup, exp.Cube, exp.GroupingSets, exp.Order, exp.Ordered, exp.Distinct, exp.WithTableHint),
    *(exp.Limit, exp.LimitOptions, exp.Offset, exp.Fetch, exp.ForClause, exp.QueryOption, exp.XMLKeyValueOption),
)
_VALUES = (
    *(exp.Column, exp.Pseudocolumn, exp.Identifier, exp.Star, exp.Alias, exp.Literal, exp.Null, exp.Boolean, exp.Var),
    *(exp.Paren, exp.Tuple, exp.Interval, exp.DataType, exp.DataTypeParam, exp.Collate, exp.AtTimeZone),
    *(exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.CurrentUser, exp.Systimestamp, exp.SessionUser),
)
_OPERATIONS = (
    *(exp.And, exp.Or, exp.Not, exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ),
    *(exp.Is, exp.In, exp.Between, exp.Like, exp.Escape, exp.Exists, exp.Any, exp.All, exp.Case, exp.If),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.DPipe, exp.Window, exp.WindowSpec, exp.WithinGroup),
    *(exp.Cast, exp.TryCast, exp.Extract, exp.Trim, exp.Substring, exp.StrPosition, exp.DateStrToDate, exp.StrToTime),
    *(exp.IgnoreNulls, exp.RespectNulls, exp.Filter, exp.ConnectByRoot, exp.Anonymous),
)
_ALLOWED = frozenset((*_QUERIES, *_VALUES, *_OPERATIONS))
_SOURCES = (exp.Table, exp.Subquery, exp.Lateral, exp.Values)
_HINTS = ("NOLOCK", "READUNCOMMITTED")
_PLAINER = "write it as one plain SELECT, with joins, subqueries, WITH, CASE and built-in functions"


def check_structure(outline: str) -> None:
    tree = _parsed(outline)
    if not isinstance(tree, exp.Query):
        raise Refused("the statement is not a query", _PLAINER)
    sources = {node.alias_or_name.lower() for node in tree.find_all(*_SOURCES)}
    for node in tree.walk():
        _check_kind(node)
        if isinstance(node, exp.Table):
            _check_table(node)
        elif isinstance(node, exp.Column):
            _check_column(node, sources)
        elif isinstance(node, exp.Select):
            _check_whole_rows(node)


def _parsed(outline: str) -> exp.Expr:
    """Oracle's grammar also reads Db2's outline."""
    near, most_nodes = "", 100 + 2 * len(outline)  # Without a bound, it backtracks for hours over joins that lack ON.
    for dialect in ("oracle", "tsql"):
        try:
            return sqlglot.parse_one(outline, read=dialect, max_nodes=most_nodes)
        except ParseError as error:
            near = near or next((str(one.get("highlight") or "") for one in error.errors), "")
        except Exception:
            continue
    place = f" near {quoted(near, 40)}" if near and near not in (KNOWN_FUNCTION, "text") else ""
    raise Refused(f"the statement cannot be parsed{place}", f"correct it, or {_PLAINER}")


def _check_kind(node: exp.Expr) -> None:
    is_other_function = isinstance(node, exp.Anonymous) and node.name != KNOWN_FUNCTION
    if type(node) not in _ALLOWED or is_other_function:
        what = node.name if is_other_function else node.key
        raise Refused(f"the statement uses {what.upper()}, which is not known to be harmless", _PLAINER)
    if isinstance(node, exp.In) and node.args.get("field"):  # It could name a table, and compare whole rows.
        raise Refused("IN is followed by a name", "put a list or a SELECT in parentheses after it")
    if isinstance(node, exp.WithTableHint) and any(hint.name.upper() not in _HINTS for hint in node.expressions):
        raise Refused("the statement has a table hint", "leave it out; only WITH (NOLOCK) is allowed")
    if isinstance(node, exp.QueryOption) and not isinstance(node.parent, exp.ForClause):
        raise Refused("the statement has a query option", "leave out OPTION")


def _full_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts).lower()


def _check_table(table: exp.Table) -> None:
    if not isinstance(table.this, exp.Identifier | exp.Table):
        raise Refused("the statement reads from a function or another server", "name one of Maximo's tables")
    name = _full_name(table)
    if name in words.CATALOGUES or name in words.CATALOGUES_WITH_SECRETS:
        return
    if any(re.fullmatch(words.SYSTEM_NAME, part) for part in name.split(".")):
        remedy = "read MAXOBJECT, MAXATTRIBUTE and MAXSYSINDEXES, which describe Maximo's tables"
        raise Refused(f"{quoted(name, 80)} is in the database's own catalogue, which can hold credentials", remedy)
    if table.catalog or (table.db and table.db.lower() not in words.SCHEMAS):
        raise Refused(f"{quoted(name, 80)} may lie outside Maximo's schema", "name the table alone")


def _check_column(column: exp.Column, sources: set[str]) -> None:
    """In Oracle, package.function needs no parentheses, and looks like a column."""
    is_elsewhere = column.catalog or (column.db and column.db.lower() not in words.SCHEMAS)
    if is_elsewhere or (column.table and column.table.lower() not in sources):
        problem = f"{quoted(column.sql(), 80)} is not a column of a table in the statement"
        raise Refused(problem, "qualify it with an alias from FROM; packages cannot be called")
    if re.fullmatch(words.SYSTEM_NAME, column.table.lower()):
        raise Refused(f"{quoted(column.table, 80)} could name a package", "give the table a short alias")


def _has_secrets(table: exp.Table) -> bool:
    name = table.name.lower()
    is_listed = any(one in name for one in words.TABLES_WITH_SECRETS) and name not in words.LOOKALIKES
    return is_listed or _full_name(table) in words.CATALOGUES_WITH_SECRETS


def _own_nodes(root: exp.Expr) -> Iterator[exp.Expr]:
    """Without those of the queries inside it, each of which is checked by itself."""
    return root.walk(prune=lambda node: node is not root and isinstance(node, exp.Select))


def _exposes_secrets(source: exp.Expr) -> bool:
    """A table does, and so do tables in parentheses that have one alias."""
    if isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier):
        return _has_secrets(source)
    return any(isinstance(node, exp.Table) and _has_secrets(node) for node in _own_nodes(source))


def _check_whole_rows(select: exp.Select) -> None:
    """The first check refuses credentials by name. These are the ways to reach a column without naming it."""
    nodes = list(_own_nodes(select))
    sources = [node for node in nodes if isinstance(node, _SOURCES)]
    guarded = [source for source in sources if _exposes_secrets(source)]
    table = next((source.name.lower() for source in guarded if isinstance(source, exp.Table)), "")
    if any(source.alias_column_names for source in guarded):
        raise Refused(f"renaming the columns of {table} could return credential data", "give aliases with AS")
    if guarded and any(isinstance(node, exp.Join) and node.method == "NATURAL" for node in nodes):
        raise Refused("NATURAL JOIN could compare credential data", "join with ON")
    if isinstance(select.parent, exp.Exists):
        return
    own_names = {source.alias_or_name.lower() for source in sources}
    harmless = own_names - {name.lower() for source in guarded for name in (source.name, source.alias)}
    for star in (node for node in nodes if isinstance(node, exp.Star)):
        owner = star.parent.table.lower() if isinstance(star.parent, exp.Column) else None
        is_count = isinstance(star.parent, exp.Anonymous)
        if owner and owner not in own_names:
            raise Refused(f"{quoted(owner, 40)}.* belongs to another part of the statement", "name the columns")
        if guarded and not is_count and owner not in harmless:
            raise Refused(f"* would return credential data of {table}", "name the columns")
