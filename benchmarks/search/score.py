"""Scores metadata search on phrase files: python benchmarks/search/score.py FILE... [--misses]

A file has a JSON object a line: {"q": ..., "object": ..., "attribute": ... or null}. A phrase counts if one of the
first five hits has its object and attribute; where that is null, the hit must be the object itself.
"""

import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import click

from permitwork.core.call import Call
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.sandbox.maximo import MaximoSandbox
from permitwork.systems.maximo.metadata.outlines import FIELDS
from permitwork.systems.maximo.metadata.sync import sync

FIRST = 5


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--misses", is_flag=True, help="List them. Do not, for a set that is to stay held out.")
@click.option("--real", type=click.Path(exists=True, path_type=Path), help="A folder of captures: see the docs.")
def main(files, misses, real):
    with MaximoSandbox() as sandbox, tempfile.TemporaryDirectory() as folder:
        embeddings = {name: value for name, value in os.environ.items() if name.startswith("MCP_EMBEDDINGS_")}
        settings = {"MAXIMO_URL": sandbox.url, "MAXIMO_API_KEY": sandbox.api_key, "MCP_DATA_BASE_DIR": folder}
        asyncio.run(score_all(Runtime(Sources(settings | embeddings), installed_systems()), files, misses, real))


async def score_all(runtime, files, misses, real):
    maximo = runtime.connector("maximo")
    try:
        await sync(maximo)
        if real:
            await use_real_attributes(maximo, real)
        for file in files:
            await score(runtime, file, misses)
    finally:
        await runtime.close()


async def score(runtime, file, misses):
    phrases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
    places, seconds, absent = [], [], 0
    held = await held_by(runtime.connector("maximo"))
    for phrase in phrases:
        began = time.perf_counter()
        uri = f"maximo://os/search/{phrase['q']}"
        result = await runtime.call(Call(runtime, "benchmark"), "maximo_get_metadata", {"uri": uri})
        seconds.append(time.perf_counter() - began)
        hits = [(row[1], row[2] or None) for row in result.tables[0].rows[:FIRST]]
        wanted = phrase["object"], phrase["attribute"]
        places.append(hits.index(wanted) if wanted in hits else None)
        absent += wanted not in held
        if misses and wanted in held and wanted not in hits:
            print(f"  {phrase['q']!r} wants {wanted}, got {' '.join(f'{one}.{name}' for one, name in hits)}")
    found = len(places) - places.count(None)
    print(
        f"{file.name}: {found} of {len(phrases)} ({found / len(phrases):.0%}) in the first {FIRST}, "
        f"{places.count(0)} first; median {statistics.median(seconds) * 1000:.0f} ms. "
        f"{absent} of the misses want something that is in no structure here"
    )


async def held_by(maximo):
    fields = {key.split()[1]: set() for key in await maximo.cache.times(FIELDS)}
    for key, rows in (await maximo.cache.under(FIELDS)).items():
        fields[key.split()[1]].update(row[0] for row in rows)
    return {(name, attribute) for name, attributes in fields.items() for attribute in (None, *attributes)}


async def use_real_attributes(maximo, folder):
    """Gives the sandbox's objects a real Maximo's attributes, titles and remarks, wherever the captures have them."""
    real = {}
    for name, entry in json.loads((folder / "dictionary.core-objects.json").read_bytes()).items():
        real[name] = {
            column["attributeName"].lower(): (column["title"], column["remarks"], column["persistent"])
            for column in entry["columns"]
        }
    schemas = json.loads((folder / "oas3.manage-9.1.json").read_bytes())["components"]["schemas"]
    for name in ("ASSET", "SR"):
        for attribute, about in schemas[f"RESOURCE_MXAPI{name}"]["properties"].items():
            if "title" in about:
                stored = real[name].get(attribute, (True,))[-1]
                real[name][attribute] = about["title"], about.get("description"), stored
    for key, rows in (await maximo.cache.under(FIELDS)).items():
        if attributes := real.get(key.split()[1]):
            kinds = {row[0]: row[1] for row in rows}  # The captures give no types.
            replaced = [
                (name, kinds.get(name, "date" if name.endswith("date") else "text"), title or "", remarks or "", stored)
                for name, (title, remarks, stored) in attributes.items()
            ]
            await maximo.cache.put({key: replaced})
    # A poor answer would fetch the sandbox's own schemas again.
    maximo.finder._to_recheck = lambda hits, now: []


if __name__ == "__main__":
    main()
