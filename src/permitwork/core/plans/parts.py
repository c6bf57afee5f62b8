"""A large import stays in the store, and is reviewed, shown and run a part at a time. Any other plan is one part."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import Step
from permitwork.store.rows import Json, Plan, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

STEPS_IN_A_PART = 1000
MAY_BE_PARTED = {"parts": True}  # The cursor of an import's working set, which has no query to need one.
_KEPT_IN_MEMORY = 4_000_000


def spans_of(steps: int, size: int) -> list[range]:
    return [range(start, min(start + size, steps)) for start in range(0, steps, size)] or [range(0)]


def staged_spans(tx: "Transaction", working_set: WorkingSet) -> list[range]:
    """Only steps that each have a record to themselves can be parted."""
    steps = tx.working_sets.count_staged(working_set.id)
    is_whole = (
        steps <= STEPS_IN_A_PART or working_set.cursor != MAY_BE_PARTED or tx.working_sets.has_lines(working_set.id)
    )
    return [range(steps)] if is_whole else spans_of(steps, STEPS_IN_A_PART)


def plan_spans(plan: Plan) -> Sequence[range | None]:
    """None stands for the whole plan."""
    return spans_of(plan.review["records"], size) if (size := plan.review.get("part_size")) else [None]


class Digest:
    """Of a connection and steps, however these are parted."""

    def __init__(self, connection_key: str) -> None:
        self._hash = hashlib.sha256(json.dumps(connection_key).encode())

    def add(self, documents: Sequence[Json]) -> None:
        for document in documents:
            self._hash.update(json.dumps(document, sort_keys=True).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()


class ReviewedSteps:
    """Steps as the guards left them, on their way into a plan."""

    def __init__(self, connection_key: str) -> None:
        self.digest = Digest(connection_key)
        self._spool = SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+")  # noqa: SIM115

    def add(self, steps: Sequence[Step]) -> None:
        documents = [step.as_json() for step in steps]
        self.digest.add(documents)
        self._spool.write(json.dumps(documents) + "\n")

    def parts(self) -> Iterator[list[Json]]:
        self._spool.seek(0)
        return map(json.loads, self._spool)

    def close(self) -> None:
        self._spool.close()
