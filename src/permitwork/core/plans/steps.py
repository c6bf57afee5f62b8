"""A plan as data: what is to change, what the system answered, and what was seen afterwards."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from permitwork.core.records.shapes import ChildPath
from permitwork.core.records.values import Kind, Value, same

Operation = Literal["create", "update", "delete", "action"]

DRAFT_PREFIX = "new:"
ROW_WITHOUT_ID = f"{DRAFT_PREFIX}row-"  # Begins the ref of such a row of a file, by which it is known again.


class Document(BaseModel):
    """Kept in the store as JSON."""

    model_config = ConfigDict(defer_build=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class FieldChange(Document):
    kind: Kind
    before: Value = None
    after: Value = None
    readable: bool = True
    any_sign: bool = False

    def is_met_by(self, stored: Value) -> bool:
        negated = -stored if self.any_sign and isinstance(stored, int | float) else stored
        return same(self.kind, self.after, stored) or same(self.kind, self.after, negated)


class Change(Document):
    """To one record or child row. A delete holds what will be lost; an action holds the effects that prove it."""

    op: Operation
    ref: str = ""
    label: str = ""
    keys: dict[str, Value] = Field(default_factory=dict)
    stamp: str | None = None  # For a delete, which destroys every field: the version that was previewed.
    keys_are_whole: bool = False  # For a create: the keys given are enough to identify the row.
    fields: dict[str, FieldChange] = Field(default_factory=dict)
    children: dict[str, list["Change"]] = Field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return self.op == "update" and not self.fields and not self.children

    def walk(self, path: ChildPath = ()) -> Iterator[tuple[ChildPath, "Change"]]:
        """This change and all beneath it, each with the names of the children that lead to it."""
        yield path, self
        for name, rows in self.children.items():
            for row in rows:
                yield from row.walk((*path, name))


class StepKey(NamedTuple):
    subject: str
    ref: str
    action: str | None = None
    slot: str = ""


class Step(Change):
    """An action with no `ref` concerns no record, and nothing is read for it."""

    subject: str
    about: str = ""  # The record in its own words, to help the approver know it.
    action: str | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)  # An action's input, all of which the approver sees.
    content: str | None = None  # Too bulky to show, such as a file. The arguments describe it.
    amounts_to: Operation | None = None  # For an action that creates, updates or deletes: policy counts it as both.
    slot: str = ""  # Tells apart actions of one name on one record.
    sequence: str | None = None  # Steps that share one run in order, and stop at the first that fails.
    only_reads: bool = False  # An action that changes nothing, and is in a plan because it needs approval.
    needs_person: bool = False  # Neither a rule nor the host's own prompt can approve it.
    expects: dict[str, Value] = Field(default_factory=dict)  # Status and site at the preview.
    watched: dict[str, Kind] = Field(default_factory=dict)  # What the system's rules may change as well.
    irreversible: str | None = None  # Why it cannot be undone.
    undoes: str = ""  # The plan whose inverse it is. Editing the step clears this.
    skipped: str | None = None  # Why it is left out of the plan.
    notes: list[str] = Field(default_factory=list)

    @property
    def record_key(self) -> tuple[str, str]:
        return self.subject, self.ref

    @property
    def key(self) -> "StepKey":
        """A working set holds one change for each record, and one of each action on it."""
        return StepKey(self.subject, self.ref, self.action, self.slot)

    @property
    def counted_as(self) -> object:
        """What limits and reports count: its record or, for an action on none, the action itself."""
        return self.record_key if self.ref else self.key

    @property
    def line(self) -> object:
        """The steps of one line run one after another."""
        return self.sequence or self.record_key

    def narrowed_to(self, change: Change) -> "Step":
        return self.model_copy(update={name: getattr(change, name) for name in Change.model_fields})


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"  # Nothing was written.
    CONFLICT = "conflict"  # Nothing was written, because the version stamp was out of date.
    ERRORED = "errored"  # The system is done with it, but may have written.
    UNANSWERED = "unanswered"  # It may have been written, or may yet be.
    QUESTION = "question"  # Nothing was written, and the system wants an answer first.


class Question(Document):
    """Steps that meet the same question share its answer, so `id` must tell different questions apart."""

    id: str
    text: str
    choices: list[str] = Field(default_factory=list)  # Empty for free text.
    secret: bool = False  # The answer is typed in the console, and lives only in the memory of the committing process.


class Rows(Document):
    """What a step read. The agent gets them, and the audit trail does not."""

    columns: list[str]
    values: list[list[Value]]
    cut: str | None = None  # If there are more: how to get them.


class Reply(Document):
    verdict: Verdict
    message: str = ""
    ref: str | None = None  # Of a created record.
    echo: dict[str, Value] | None = None  # What the system says it stored. Child rows go by their `row_path`.
    stamp: str | None = None
    questions: list[Question] = Field(default_factory=list)
    rows: Rows | None = None
    output: Any = None  # For later steps, and for the tool that asked.


class Evidence(Document):
    """What a look at the system shows of an action's effect."""

    seen: bool
    detail: str = ""
    settled: Literal["failed", "partial", "unknown"] | None = None  # If not seen: the outcome, whatever the reply was.


class Journal(Document):
    # Written before sending, so that any process can tell our effects from what was there already.
    ref: str | None = None
    existing: list[str] | None = None  # Child rows or, for a create, similar records. None if too many to list.
    newest: int | None = None  # For a create whose key the system gives: the highest record number until then.
    watched: dict[str, Value] = Field(default_factory=dict)
    survey: Any = None  # The connector's own note of what was there before an action.
    answers: dict[str, str] = Field(default_factory=dict)
    # Written afterwards.
    questions: list[Question] = Field(default_factory=list)  # Those still open.
    reply: Reply | None = None
    stored: Change | None = None
    missing: Change | None = None
    stamp: str | None = None
    detail: str = ""
    part_is_audited: bool = False  # On the first step of a part whose outcomes are in the audit trail already.
