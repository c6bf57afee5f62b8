"""Time and memory of the search index for a large Maximo: python benchmarks/search/index_size.py CAPTURES

The attributes of the captured dictionary are repeated under new object names until there are 60,000.
"""

import itertools
import json
import resource
import statistics
import sys
import time
from pathlib import Path

from permitwork.core.policy import Policy
from permitwork.systems.maximo.metadata.outlines import Outline
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue
from permitwork.systems.maximo.metadata.search.ranking import Ranking

ATTRIBUTES = 60_000


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def build(objects):
    catalogue, outlines = Catalogue(Policy()), []
    for copy, (name, entry) in enumerate(itertools.cycle(objects.items())):
        if len(catalogue.entries) >= ATTRIBUTES:
            break
        name += str(copy) if copy >= len(objects) else ""
        rows = [
            (one["attributeName"].lower(), "text", one["title"] or "", one["remarks"] or "", one["persistent"])
            for one in entry["columns"]
        ]
        catalogue.add_fields({f"fields {name}": json.loads(json.dumps(rows))})  # New strings, as from the store.
        outlines.append(Outline(f"MX{name}", [], [name], entry["description"] or "", f"fields {name}"))
    catalogue.set_outlines(outlines)
    return catalogue


if __name__ == "__main__":
    objects = json.loads((Path(sys.argv[1]) / "dictionary.core-objects.json").read_bytes())
    before, began = peak_megabytes(), time.process_time()
    catalogue = build(objects)
    print(
        f"{len(catalogue.entries):,} entries: {time.process_time() - began:.1f} s, {peak_megabytes() - before:.0f} MB"
    )
    seconds = []
    for line in (Path(__file__).parent / "tuning.jsonl").read_text().splitlines():
        began = time.process_time()
        Ranking(catalogue, json.loads(line)["q"], {}).best(8)
        seconds.append(time.process_time() - began)
    print(f"a search: median {statistics.median(seconds) * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms")
