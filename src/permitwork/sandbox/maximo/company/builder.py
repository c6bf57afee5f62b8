"""Collects generated rows and stores them in bulk."""

import random
import sqlite3
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from ...common import Row
from ..dictionary.model import Dictionary
from ..outline import read_blocks
from ..storage import values
from ..storage.tables import quoted

ORGANIZATION = "EAGLENA"
SEED = 20
BATCH_ROWS = 5000


class Builder:
    """The same seed always gives the same company. Its dates lie before the start of the day it is built on."""

    def __init__(self, connection: sqlite3.Connection, dictionary: Dictionary) -> None:
        self.connection = connection
        self.dictionary = dictionary
        self.random = random.Random(SEED)
        self.today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        self.blocks = read_blocks(__package__)
        self.words = {
            block.words[1]: [line.cells for line in block.lines] for block in self.blocks if block.words[0] == "words"
        }
        self.rows_added = 0
        self._counts: Counter[str] = Counter()
        self._batches: dict[tuple[str, tuple[str, ...]], list[tuple[Any, ...]]] = defaultdict(list)

    def add(self, object_name: str, /, **row: Any) -> Row:
        """Queue a row, and return it with its unique id. Columns that are left out take their defaults."""
        business_object = self.dictionary.objects[object_name]
        self._counts[object_name] += 1
        self.rows_added += 1
        row[business_object.unique_id] = self._counts[object_name]
        row["rowstamp"] = 100_000 + self.rows_added
        organization = business_object.attributes.get("orgid")
        if organization and (organization.required or row.get("siteid")):
            row.setdefault("orgid", ORGANIZATION)
        self._batches[business_object.table, tuple(row)].append(tuple(row.values()))
        if self.rows_added % BATCH_ROWS == 0:
            self.flush()
        return row

    def flush(self) -> None:
        for (table, columns), rows in self._batches.items():
            marks = ", ".join("?" * len(columns))
            self.connection.executemany(f"insert into {table} ({quoted(columns)}) values ({marks})", rows)
        self._batches.clear()

    def add_fixed_rows(self) -> None:
        for block in self.blocks:
            kind, object_name, *columns = block.words
            for line in block.lines if kind == "table" else []:
                self.add(object_name, **{name: line.cell(index) or None for index, name in enumerate(columns)})

    def pick(self, words: str) -> list[str]:
        return self.random.choice(self.words[words])

    def text(self, words: str) -> str:
        return self.pick(words)[0].replace("\\n", "\n")

    def person(self) -> str:
        return self.pick("people")[0]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def instant(self, days_ago: float) -> str:
        return values.stored_instant(self.today - timedelta(days=days_ago))

    def hour(self, days_ago: float) -> str:
        """An instant on the hour, as a planner would enter it."""
        return values.stored_instant(self.today - timedelta(hours=round(days_ago * 24)))

    def date(self, days_ago: float) -> str:
        day = self.today - timedelta(days=int(days_ago) + 1)
        return values.stored_instant(day.replace(tzinfo=values.SERVER_ZONE))
