"""One trial is one commit: its records, its changes, the person's decision and its troubles, all drawn from a seed.

Every value that a trial stores is unique and holds the trial's tag, so the sandbox's data shows who wrote what.
"""

import base64
import re
from dataclasses import dataclass, field
from typing import NamedTuple

SITE = "BEDFORD"
TAG = re.compile(r"TRIAL\d{5}")
KINDS = (
    "create",
    "create with key",
    "create with rows",
    "update",
    "add row",
    "edit row",
    "remove row",
    "mixed",
    "delete",
)


class Effect(NamedTuple):
    """A value that is to change. None stands for a row that is not there."""

    table: str
    column: str
    before: str | None
    after: str | None


@dataclass
class Target:
    """One record of a trial."""

    kind: str
    name: str  # Its work order number, unless Maximo is to give it one.
    label: str = ""  # What the server calls it.

    @property
    def is_new(self):
        return self.kind.startswith("create")

    @property
    def rest_id(self):
        return "_" + base64.b64encode(f"{SITE}/{self.name}".encode()).decode().translate(str.maketrans("=+/", "-_~"))

    def value(self, what):
        return f"{self.name} {what}"

    @property
    def effects(self):
        value = self.value
        created = [
            Effect("workorder", "description", None, value("new description")),
            Effect("workorder", "justifypriority", None, value("new reason")),
        ]
        updated = [
            Effect("workorder", "description", value("old description"), value("new description")),
            Effect("workorder", "justifypriority", value("old reason"), value("new reason")),
        ]
        added = [Effect("worklog", "description", None, value("new note"))]
        edited = [Effect("worklog", "description", value("first note"), value("edited note"))]
        removed = [Effect("worklog", "description", value("second note"), None)]
        return {
            "create": created,
            "create with key": created,
            "create with rows": created + added,
            "update": updated,
            "add row": added,
            "edit row": edited,
            "remove row": removed,
            "mixed": updated + added + edited + removed,
            "delete": [effect._replace(after=None) for effect in updated],
        }[self.kind]

    def set_up(self, maximo):
        if self.is_new:
            return
        maximo.sql(
            "insert into workorder (wonum, siteid, orgid, description, justifypriority) values (?, ?, 'EAGLENA', ?, ?)",
            [self.name, SITE, self.value("old description"), self.value("old reason")],
        )
        for note in () if self.kind == "delete" else ("first note", "second note", "third note"):
            self.add_note(maximo, self.value(note))

    def add_note(self, maximo, text):
        statement = "insert into worklog (recordkey, class, siteid, description) values (?, 'WORKORDER', ?, ?)"
        maximo.sql(statement, [self.name, SITE, text])

    def fields(self, maximo):
        """As an agent would give them."""
        fields = {"siteid": SITE} if self.is_new else {}
        if self.kind == "create with key":
            fields["wonum"] = self.name
        for effect in self.effects:
            if effect.table == "workorder":
                fields[effect.column] = effect.after
                continue
            found = maximo.sql("select worklogid from worklog where description = ?", [effect.before])
            row = {"description": effect.after} if effect.after else {"_action": "Delete"}
            fields.setdefault("worklog", []).append(row | (found[0] if found else {}))
        return fields


@dataclass
class Trial:
    tag: str
    targets: list[Target]
    decision: str  # accept, decline or cancel
    troubles: list[str] = field(default_factory=list)
    server: int = 0
    ws_id: str | None = None
    approved_at: int | None = None  # How many requests the sandbox had received by then.
    struck: set[str] = field(default_factory=set)  # The troubles that came about.
    report: object = None
    reported_at: int = 0  # How long the sandbox's history was by then.

    @classmethod
    def draw(cls, random, number):
        tag = f"TRIAL{number:05}"
        # Several records of one kind make a BULK request; several kinds make simultaneous requests.
        kinds = [random.choice(KINDS)] * 3 if random.random() < 0.2 else random.choices(KINDS, k=random.randint(1, 4))
        targets = [Target(kind, f"{tag}{letter}") for kind, letter in zip(kinds, "ABCD", strict=False)]
        return cls(tag, targets, random.choices(("accept", "decline", "cancel"), (90, 5, 5))[0])

    def concerns(self, request):
        text = f"{request.path} {request.query} {request.body}"
        return self.tag in text or any(target.rest_id in text for target in self.targets)
