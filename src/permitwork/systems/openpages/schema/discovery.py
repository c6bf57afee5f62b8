"""Finds types by name, label or words, and describes them."""

import asyncio
import re
import time
from typing import Any, NamedTuple

from permitwork.core.errors import UnknownName, nearest
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.search.index import WordIndex
from permitwork.systems.openpages.schema.catalogue import Catalogue, Relatives
from permitwork.systems.openpages.schema.fields import ID, SEPARATOR, Choice, TypeField
from permitwork.systems.openpages.schema.types import ObjectType, TypeEntry
from permitwork.systems.openpages.tools.arguments import Discovery

_FAIR_MATCH = 0.45
_FIELD_WEIGHT = 0.7  # A type that is called "risk" comes before one that has a field about it.
_USUAL_FIRST = ("SOXBusEntity", "SOXProcess", "SOXRisk", "SOXControl", "SOXIssue", "SOXTask")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


class _Match(NamedTuple):
    entry: TypeEntry
    fields: list[TypeField]
    relatives: Relatives


async def discover(catalogue: Catalogue, args: Discovery, limit: int) -> Result:
    started = time.perf_counter()
    entries = await catalogue.entries()
    found, read_as = await _found(catalogue, args, entries)
    matches = await asyncio.gather(*(_match(catalogue, args, entry, names) for entry, names in found[: args.limit]))
    facts = {"total_available": len(entries), "language_used": await catalogue.language_used()}
    facts |= given(read_as=read_as, hint=not found and "nothing matched: leave search_term out to list the types")

    def build(count: int, most_fields: int | None = None) -> Result:
        shown = [match._replace(fields=match.fields[:most_fields]) for match in matches[:count]]
        more = (
            count < len(found)
            and f"{len(found) - count} more types: give object_name, or include_fields=false and a higher limit"
        )
        cut = most_fields is not None and "more fields: add search_term to object_name"
        said = facts | given(more=more, cut=cut)
        if args.response_format != "json":
            return _tables(said, shown, args.include_enums)
        elapsed = {"execution_time_ms": round((time.perf_counter() - started) * 1000)}
        return Result({"matches": [_as_json(match, args) for match in shown]} | said | elapsed)

    count = largest_that_fits(len(matches), build, limit)
    if len(build(count).as_text()) <= limit:
        return build(count)
    return build(1, largest_that_fits(len(matches[0].fields), lambda most: build(1, most), limit))


Found = list[tuple[TypeEntry, list[str] | None]]  # Each type, with the fields that matched if it did not itself.


async def _found(catalogue: Catalogue, args: Discovery, entries: list[TypeEntry]) -> tuple[Found, str | None]:
    if args.object_name:
        kind, is_repaired = await _named(catalogue, args.object_name, entries)
        names = _fields_matching([kind], args.search_term).get(kind.object, (0, []))[1] if args.search_term else None
        return [(kind.entry, names)], kind.object if is_repaired else None
    if not args.search_term:
        rank = {name: place for place, name in enumerate(_USUAL_FIRST)}
        ordered = sorted(entries, key=lambda entry: (rank.get(entry.name, len(rank)), entry.label))
        return [(entry, None) for entry in ordered], None
    index = WordIndex()
    for entry in entries:
        spellings = (entry.name, _WORD_START.sub(" ", entry.name), *entry.labels, *entry.plurals)
        index.add([*((text, 1.0) for text in spellings), (entry.description, 0.5)])
    own = {entries[number].name: score for number, score in index.search(args.search_term, len(entries))}
    exact = {entry.name for entry in await catalogue.like(args.search_term)}
    kinds = await asyncio.gather(*(catalogue.type(entry.name) for entry in entries))
    by_fields = _fields_matching(kinds, args.search_term)
    ranked: list[tuple[float, TypeEntry, list[str] | None]] = []
    for entry in entries:
        score, (field_score, names) = own.get(entry.name, 0) + (entry.name in exact), by_fields.get(entry.name, (0, []))
        if score >= max(_FAIR_MATCH, field_score * _FIELD_WEIGHT):
            ranked.append((score, entry, None))
        elif names:
            ranked.append((field_score * _FIELD_WEIGHT, entry, names))
    ranked.sort(key=lambda hit: (-hit[0], len(hit[1].label)))
    return [(entry, names) for _, entry, names in ranked], None


async def _named(catalogue: Catalogue, name: str, entries: list[TypeEntry]) -> tuple[ObjectType, bool]:
    """Reading the schema harms nothing, so here a typo is repaired rather than refused."""
    try:
        return await catalogue.named(name), False
    except UnknownName:
        close = nearest(name, (text for entry in entries for text in (entry.name, entry.label)), limit=1)
        if not close:
            raise
        return await catalogue.named(close[0]), True


def _fields_matching(kinds: list[ObjectType], words: str) -> dict[str, tuple[float, list[str]]]:
    """By type: its best field's score, and the names of those that match about as well as any."""
    fields = [(kind, one) for kind in kinds for one in kind.columns.values()]
    index = WordIndex()
    for _, one in fields:
        choices = ((label, 0.6) for choice in one.choices for label in choice.labels)
        index.add([*((text, 1.0) for text in (one.name.rpartition(":")[2], *one.labels)), (one.group, 0.6), *choices])
    hits = index.search(words, len(fields))
    found: dict[str, tuple[float, list[str]]] = {}
    for number, score in hits:
        if score >= max(_FAIR_MATCH, hits[0][1] * 0.55):
            kind, one = fields[number]
            found.setdefault(kind.object, (score, []))[1].append(one.name)
    return found


async def _match(catalogue: Catalogue, args: Discovery, entry: TypeEntry, names: list[str] | None) -> _Match:
    columns = (await catalogue.type(entry.name)).columns if args.include_fields else {}
    fields = [one for name, one in columns.items() if names is None or name in names]
    return _Match(entry, fields, await catalogue.relatives(entry.name))


def _tables(facts: dict[str, Any], matches: list[_Match], with_choices: bool) -> Result:
    types = [
        (match.entry.name, match.entry.label, *(SEPARATOR.join(side) for side in match.relatives)) for match in matches
    ]
    is_one = len(matches) == 1
    owners = {one.name: "" if is_one else "any" for match in matches for one in match.fields if not one.group}
    rows: dict[tuple[str, str], tuple[Value, ...]] = {}
    for match in matches:
        for one in match.fields:
            owner = owners.get(one.name, "" if is_one else match.entry.name)
            rule = "read-only" if one.read_only else "required" if one.required else ""
            values = SEPARATOR.join(map(_spelt, one.choices)) if with_choices else ""
            label = "" if one.name.rpartition(":")[2] == one.title else one.title
            rows[owner, one.name] = (owner, one.name, label, one.data_type, rule, values)
    start = 1 if is_one else 0
    columns = ("of", "field", "label if it differs", "data_type", "rule", "values")
    fields = Table(columns[start:], [row[start:] for row in rows.values()], "fields")
    return Result(facts, [Table(("type", "label", "parents", "children"), types, "matches"), fields])


def _spelt(choice: Choice) -> str:
    """A retired value cannot be set, but records still hold it, so a filter may need it."""
    name = choice.shown if choice.shown == choice.name else f"{choice.shown} [{choice.name}]"
    return f"{name} (retired)" if choice.hidden else name


def _as_json(match: _Match, args: Discovery) -> dict[str, Any]:
    def field(one: TypeField) -> dict[str, Any]:
        values = [{"technical": c.name, "localized": c.labels[0]} | given(retired=c.hidden) for c in one.choices]
        return {
            "technical": one.name,
            "localized": one.full_label,
            "field_group": one.group or None,
            "data_type": one.data_type,
            "is_enum": one.is_enum,
        } | given(enum_values=args.include_enums and values)

    return {
        "object_technical": match.entry.name,
        "object_localized": match.entry.label,
        "description": match.entry.description,
        **({"fields": [field(one) for one in match.fields]} if args.include_fields else {}),
        "primary_key": ID,
        **match.relatives._asdict(),
    }
