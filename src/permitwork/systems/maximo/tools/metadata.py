from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.results import Result, paged
from permitwork.core.tools.arguments import Arguments, Scalar
from permitwork.core.tools.definition import Effect, Resource
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.tools.common import MAXIMO, maximo_of

_VALUES_SHOWN = 50


class MetadataUri(Arguments):
    uri: str
    offset: int = Field(0, ge=0)


class ValueLookup(Arguments):
    os_name: str
    attribute: str
    search: str = ""
    rest_id: str | None = None
    ws_id: str | None = None
    setupdata: dict[str, Scalar] = Field(default_factory=dict)
    offset: int = Field(0, ge=0)


@MAXIMO.tool(Effect.READ)
async def maximo_get_metadata(call: Call, args: MetadataUri) -> Result:
    """Find Maximo structures and fields. uri is maximo://os/search/{your words}, maximo://me, or maximo://os/{osName}/
    then schema, relatedObjects, subschemas/{child} or attributes/{names}."""
    from permitwork.systems.maximo.metadata.describe import describe

    facts, table = await describe(maximo_of(call), args.uri)
    return paged(facts, table, args.offset, call.settings.max_result_chars, "maximo_get_metadata")


@MAXIMO.tool(Effect.READ)
async def maximo_lookup_values(call: Call, args: ValueLookup) -> Result:
    """Valid values of a field, optionally for a record (restId) or given other fields (setupdata)."""
    from permitwork.systems.maximo.metadata.lookups import Lookup

    structure = structure_name(args.os_name)
    ref = await _record_meant(call, structure, args)
    facts, table = await Lookup(maximo_of(call), structure, args.attribute, ref, args.search, args.setupdata).answer()
    return paged(facts, table, args.offset, call.settings.max_result_chars, "maximo_lookup_values", _VALUES_SHOWN)


async def _record_meant(call: Call, structure: str, args: ValueLookup) -> str | None:
    from permitwork.systems.maximo.actions.staging import target_of

    if args.rest_id is None:
        return None
    return (await target_of(call, maximo_of(call), args.ws_id, structure, args.rest_id)).record.ref


async def _read(call: Call, uri: str) -> str:
    return (await maximo_get_metadata.handler(call, MetadataUri(uri=uri))).as_text()


RESOURCES = tuple(
    Resource(f"maximo://{path}", name, description, _read)
    for path, name, description in (
        ("me", "me", "The Maximo user, with site and time zone"),
        ("os/search/{query}", "search", "Structures and fields that match some words"),
        ("os/{osName}/schema", "schema", "The fields of a structure's main object"),
        ("os/{osName}/relatedObjects", "relatedObjects", "A structure's children and other relationships"),
        ("os/{osName}/subschemas/{childObject}", "subschema", "The fields of a child or related object"),
        ("os/{osName}/attributes/{names}", "attributes", "Remarks, domain, values and same-as link of some fields"),
        ("object/{object}/relationships", "relationships", "An object's relationships, with their where clauses"),
    )
)
