"""Describes attributes and relationships, with what the data dictionary adds to a schema."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure
from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.results import Table, given
from permitwork.store.rows import Json
from permitwork.systems.maximo.metadata.objects import ObjectFacts, Relationship
from permitwork.systems.maximo.metadata.visibility import allows_related, is_secret, mentions_secret

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

Answer = tuple[dict[str, Any], Table]

_MOST_ATTRIBUTES = 20
_MOST_VALUES = 30
_MOST_RELATIONSHIPS = 25
_BY_NAME = "any other relationship of the object can be read by name: asset.description, rel.asset{assetnum}"


def field_type(field: Field) -> str:
    marks = {"list": field.has_list, "read-only": field.read_only, "not stored": not field.readable}
    return " ".join([field.kind, *([str(field.length)] if field.length else []), *given(**marks)])


async def attributes(maximo: "Maximo", structure: str, object_name: str | None, names: list[str]) -> Answer:
    if len(names) > _MOST_ATTRIBUTES:
        raise Failure("too_many", f"{len(names)} attributes were named", f"ask for {_MOST_ATTRIBUTES} at a time")
    root = await maximo.shape(structure)
    within = [object_name] if object_name and object_name.upper() != root.object else []
    details = [await _attribute(maximo, structure, [*within, *name.split(".")]) for name in names]
    columns = [name for name in next(iter(details), {}) if any(one[name] not in (None, "") for one in details)]
    return {"osName": structure}, Table(columns, [[one[name] for name in columns] for one in details])


async def _attribute(maximo: "Maximo", structure: str, dotted: list[str]) -> dict[str, Value]:
    *path, name = dotted
    _, shape = (await maximo.shape(structure, [tuple(path)])).descend(path)
    field, facts = shape.field_named(name), await _facts(maximo, shape.object)
    domain = facts and facts["domains"].get(field.name)
    same_as = facts and facts["same_as"].get(field.name)
    choices: list[Json] = []
    with suppress(Failure):
        if domain:
            choices = await maximo.dictionary.objects.domain_values(domain)
    with suppress(Failure):
        if not choices and not path and (field.has_list or domain) and maximo.policy.sites is None:
            choices = await maximo.dictionary.choices(structure, field.name) or []
    values = list(dict.fromkeys(str(row["value"]) for row in choices if maximo.policy.allows_site(row.get("siteid"))))
    has_more = len(values) > _MOST_VALUES or (field.has_list and not values)
    return {
        "object": shape.object,
        "attribute": field.name,
        "type": field_type(field) + " required" * field.required,
        "title": field.title,
        "default": field.default,
        "domain": domain,
        "values": "see maximo_lookup_values" if has_more else "|".join(values),
        "sameAs": same_as if same_as and not is_secret(maximo.policy, *same_as.split(".", 1)) else None,
        "remarks": field.remarks,
    }


async def related_objects(maximo: "Maximo", structure: str) -> Answer:
    """The children, then the relationships that a field of the same name leads along: a real object has hundreds."""
    shape = await maximo.shape(structure)
    rows = [(name, child.object, child.relation) for name, child in shape.children.items()]
    facts = await _facts(maximo, shape.object)
    if facts is None:
        return {"osName": structure, "total": len(rows), "also": _BY_NAME}, Table(("child", "object", "relation"), rows)
    inside = {child.relation.upper() for child in shape.children.values()}
    outside = {name: one for name, one in _shown(maximo.policy, shape.object, facts) if name not in inside}
    nearest = sorted(outside, key=lambda name: (not _follows_a_field(shape, name), len(name), name))
    rows += [("", outside[name]["target"], name) for name in sorted(nearest[:_MOST_RELATIONSHIPS])]
    also = "a relation that is no child can be read, not written: asset.description, rel.asset{assetnum}"
    rest = len(outside) > _MOST_RELATIONSHIPS and f"maximo://object/{shape.object}/relationships/search/{{word}}"
    return {"osName": structure, "also": also} | given(others=rest), Table(("child", "object", "relation"), rows)


def _follows_a_field(shape: Shape, relationship: str) -> bool:
    return any(relationship.lower() + ending in shape.fields for ending in ("", "num", "id", "code"))


async def relationships(maximo: "Maximo", object_name: str, word: str) -> Answer:
    policy = maximo.policy
    policy.check_reading()
    home = await maximo.finder.usual_structure(object_name)
    if home is None:
        policy.check_related_object(object_name)
    facts = await maximo.dictionary.objects.facts(object_name)
    if facts is None:
        problem = f"there is no object {object_name[:60]}, or this user can read neither MXOBJECTCFG nor MAXMCPMETADATA"
        raise Failure("unknown_object", problem, "check the name, or use maximo://os/{osName}/relatedObjects")
    rows = [
        (
            name,
            one["target"],
            "" if mentions_secret(policy, (object_name, one["target"]), one["where"]) else one["where"],
        )
        for name, one in _shown(policy, object_name, facts)
        if word.upper() in f"{name} {one['target']}"
    ]
    about = given(description=facts["description"], extends=facts["extends"], osName=home and home.structure)
    return {"object": object_name, **about, "total": len(rows)}, Table(("relation", "object", "where"), rows)


def _shown(policy: Policy, object_name: str, facts: ObjectFacts) -> Iterator[tuple[str, Relationship]]:
    for name, one in sorted(facts["relationships"].items()):
        if allows_related(policy, one["target"]) and not policy.hides(object_name, name.lower()):
            yield name, one


async def _facts(maximo: "Maximo", object_name: str) -> ObjectFacts | None:
    """An answer is still useful without them."""
    with suppress(Failure):
        return await maximo.dictionary.objects.facts(object_name)
    return None
