from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.results import Result, paged
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Resource
from permitwork.systems.maximo.tools.common import MAXIMO, maximo_of


class Lookup(Arguments):
    uri: str
    offset: int = Field(0, ge=0)


@MAXIMO.tool(Effect.READ)
async def maximo_get_metadata(call: Call, args: Lookup) -> Result:
    """Find Maximo object structures and fields. uri is maximo://os/search/{words}, or maximo://os/{osName}/ then
    schema, relatedObjects or subschemas/{child}."""
    from permitwork.systems.maximo.metadata.describe import describe

    facts, table = await describe(maximo_of(call).dictionary, args.uri)
    return paged(facts, table, args.offset, call.settings.max_result_chars, "maximo_get_metadata")


async def _read(call: Call, uri: str) -> str:
    return (await maximo_get_metadata.handler(call, Lookup(uri=uri))).as_text()


RESOURCES = tuple(
    Resource(f"maximo://os/{path}", name, description, _read)
    for path, name, description in (
        ("search/{query}", "search", "Object structures that match some words"),
        ("{osName}/schema", "schema", "The fields of a structure's main object"),
        ("{osName}/relatedObjects", "relatedObjects", "A structure's children and their relationships"),
        ("{osName}/subschemas/{childObject}", "subschema", "The fields of a child or related object"),
    )
)
