"""A run on disk. `NN/` is all that a model sees; `.harness/` holds the data, the calls and each job's own store."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self

from evaluation.data import ZONE, States, states_of
from evaluation.jobs import Job
from evaluation.sets import SETS
from evaluation.systems import System, create_data

PRIVATE = ".harness"


@dataclass
class Run:
    folder: Path
    set_name: str
    numbers: list[int]
    permitwork: str
    day: str

    @classmethod
    def prepare(cls, folder: Path, set_name: str, numbers: list[int], permitwork: Path) -> Self:
        facts: dict[str, Any] = {"set_name": set_name, "numbers": numbers, "permitwork": str(permitwork)}
        facts["day"] = datetime.now(ZONE).date().isoformat()
        run = cls(folder, **facts)
        for attempt in run.attempts:
            attempt.folder.mkdir(parents=True)
            attempt.private.mkdir(parents=True)
            attempt.request_file.write_text(attempt.job.text(attempt.today), encoding="utf-8")
        for system in {attempt.job.system for attempt in run.attempts}:
            create_data(system, run.first_data(system), permitwork)
        (folder / PRIVATE / "run.json").write_text(json.dumps(facts))
        return run

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / PRIVATE / "run.json").read_text()))

    @property
    def attempts(self) -> list["Attempt"]:
        return [Attempt(self, f"{number:02}", SETS[self.set_name][number - 1]) for number in self.numbers]

    def first_data(self, system: System) -> Path:
        return self.folder / PRIVATE / f"{system.name.replace('/', '').lower()}.db"


class Attempt:
    """One job of a run."""

    def __init__(self, run: Run, name: str, job: Job) -> None:
        self.name, self.job = name, job
        self.today = job.system.fixed_day or date.fromisoformat(run.day)
        self.folder = run.folder / name
        self.request_file = self.folder / "job.txt"
        self.answer_file = self.folder / "answer.txt"
        self.private = run.folder / PRIVATE / name
        self.first_data = run.first_data(job.system)
        self.data = self.private / "system.db"  # Copied at the first call, so that no job meets another's changes.
        self.call_log = self.private / "calls.jsonl"
        self.afterthought_mark = self.private / "afterthought-was-said"

    def states(self) -> AbstractContextManager[States]:
        return states_of(self.first_data, self.data if self.data.exists() else self.first_data, self.today)

    def answer(self) -> str:
        text = self.answer_file.read_text(encoding="utf-8-sig", errors="replace") if self.answer_file.exists() else ""
        return text.strip().partition("\n")[0].strip()

    def calls(self) -> list[dict[str, Any]]:
        lines = self.call_log.read_text().splitlines() if self.call_log.exists() else []
        return [json.loads(line) for line in lines]
