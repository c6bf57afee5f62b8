"""Finds past work that reads like a new problem, however the shop floor spelt either."""

import heapq
import threading
from collections.abc import Sequence
from importlib.resources import files

from permitwork.core.search.index import WordIndex
from permitwork.core.search.thesaurus import Thesaurus
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import Test, Where, equal

WEIGHTS = {"title": 1.0, "description": 0.9, "component": 0.8, "failure_code": 0.8, "cause": 0.7, "resolution": 0.6}
_WEAKEST_MATCH = 0.3


class _Index:
    """Work orders with the same words share a document."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.revision = 0
        self.size = 0
        self._words = WordIndex(Thesaurus(files(__package__).joinpath("shop_words.txt").read_text(encoding="utf-8")))
        self._documents: dict[int, int] = {}  # By the hash of their texts.
        self._members: list[list[str]] = []
        self._document_of: dict[str, int] = {}

    def add_newest(self, plant: Plant, where: Where, limit: int) -> None:
        rows = plant.rows("work_orders", where, ["-revision"], limit, names=["id", "revision", *self.names])
        for row in reversed(rows):
            texts = tuple((row[name], WEIGHTS[name]) for name in self.names if row[name])
            if hash(texts) not in self._documents:
                self._documents[hash(texts)] = self._words.add(texts)
                self._members.append([])
            self._document_of[row["id"]] = document = self._documents[hash(texts)]
            self._members[document].append(row["id"])
            self.revision = row["revision"]
        self.size = len(self._document_of)

    def search(self, text: str, limit: int) -> list[tuple[str, float, int]]:
        """For each wording: its latest work order, its score and how many have it."""
        hits = [(score, document) for document, score in self._words.query(text).scores().items()]
        found = []
        for score, document in heapq.nlargest(2 * limit, hits):
            ids = [one for one in self._members[document] if self._document_of[one] == document]  # Some were edited.
            if ids and score >= _WEAKEST_MATCH:
                found.append((ids[-1], score, len(set(ids))))
        return found


class PastWork:
    def __init__(self) -> None:
        self._whole_plants: dict[str, _Index] = {}
        self._lock = threading.Lock()

    def find(
        self, plant: Plant, names: Sequence[str], text: str, asset_id: str | None, limit: int, most_read: int
    ) -> tuple[list[Row], int]:
        """The best matches, and the number of work orders searched. The plant's index is kept, and caught up."""
        with self._lock:
            index = None if asset_id else self._whole_plants.get(plant.name)
            index = index or _Index(names)
            index.add_newest(plant, [*equal(asset_id=asset_id), Test("revision", ">", [index.revision])], most_read)
            if not asset_id:
                self._whole_plants[plant.name] = index
            hits = index.search(text, limit)
        rows = plant.get_many("work_orders", (row_id for row_id, _, _ in hits))
        found = [rows[one] | {"match": round(score, 2), "times": times} for one, score, times in hits if one in rows]
        return found[:limit], index.size
