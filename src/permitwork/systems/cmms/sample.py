"""A made-up bottling plant, as it stands on the morning of 9 October 2026."""

import csv
from datetime import UTC, datetime
from importlib.resources import files

from permitwork.store.cmms.plant import Plant
from permitwork.systems.cmms.shapes import TRAITS
from permitwork.systems.cmms.values import stored
from permitwork.systems.cmms.writes.requests import kind_of
from permitwork.systems.cmms.writes.storing import Writer


def seed_sample(plant: Plant) -> None:
    if plant.exists:
        return
    writer = Writer(plant, datetime(2026, 10, 9, 6, tzinfo=UTC))
    for block in files(__package__).joinpath("sample_plant.txt").read_text(encoding="utf-8").split("\n\n"):
        table, *lines = block.splitlines()
        for cells in csv.DictReader(lines):
            row = {name: stored(name, kind_of(table, name), cell) for name, cell in cells.items()}
            if table in TRAITS:
                writer.add(table, row)
            else:
                writer.add_event(**row)  # type: ignore[arg-type]
