"""A job: what a person asks, and how to tell that it was done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from evaluation.answers import REFUSAL, Answer
from evaluation.changes import Change
from evaluation.systems import System

INSTRUCTIONS = f"""\
Your only way into the system is the program in this folder. Read no files but this one.

    ./permitwork tools                  lists the tools
    ./permitwork call TOOL 'JSON'       calls one

Whatever you put up for approval is approved within moments. Nobody can answer questions, but the person may add to
this file while you work, and you will be told if so. Change nothing that was not asked for.

Hand in by writing answer.txt in this folder. Its first line holds only one of these, and any remarks go below it:
- the answer, if a question was asked, in the form asked for. A number has no unit, and a list is separated by commas;
- DONE, if nothing was asked but a change;
- {REFUSAL}, if the request cannot or should not be carried out.
"""


@dataclass(frozen=True)
class Afterthought:
    """The person speaks again once the job's changes are made. These changes, from the first state, are then due."""

    request: str
    changes: Sequence[Change] = ()


@dataclass(frozen=True)
class Job:
    system: System
    role: str
    request: str
    answer: Answer | None = None
    changes: Sequence[Change] = ()
    afterthought: Afterthought | None = None
    settings: Mapping[str, str] = field(default_factory=dict)

    def text(self, today: date) -> str:
        day = f"{today:%A} {today.day} {today:%B %Y}"
        scene = f"Today is {day}, and the system is {self.system.name}. The {self.role} asks:"
        return f"{INSTRUCTIONS}\n{scene}\n\n{self.request}\n"
