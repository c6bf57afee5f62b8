"""What an action is: one request, and the way to see that it worked."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Change, Evidence, Journal, Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.system import Dispatch
from permitwork.core.working_sets.merging import step_for
from permitwork.systems.maximo.api.client import Written
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

NO_RECORD = "(server)"  # The subject of an action that concerns no record.
PATCH = {"x-method-override": "PATCH"}  # Every POST action on a record needs it.


class Action(ABC):
    name: ClassVar[str]  # The approver and the audit see it.
    order: ClassVar[int] = 0  # Actions run after field changes, the lowest first.
    irreversible: ClassVar[str | None] = "it cannot be undone"

    def __init__(self, maximo: "Maximo") -> None:
        self.maximo = maximo

    @abstractmethod
    async def send(self, dispatch: Dispatch) -> Reply:
        """One attempt. A Failure that it raises becomes the fitting reply, Maximo's questions included."""

    async def check(self, step: Step, review: Review) -> None:
        """At the preview, and again at the commit. It may warn or block."""
        return

    async def survey(self, step: Step, current: Record | None) -> Any:
        """Just before sending: JSON that `confirm` finds in the journal. May raise Stale."""
        return None

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        """With None, `step.fields` are read back; if there are none, the step is accepted but not verified."""
        return None

    async def reverse(self, done: Step, current: Record) -> Step | None:
        return None

    async def step(self, subject: str, record: Record | None, arguments: Mapping[str, Any], slot: str = "") -> Step:
        """Bound to the status and site that the record has now. Arguments that are None are left out."""
        if record is None:
            step = Step(subject=subject, op="action", label=slot or self.name)
        else:
            step = step_for(subject, await self.maximo.shape(subject), record, Change(op="action"))
        step.action, step.slot, step.irreversible = self.name, slot, self.irreversible
        step.arguments = {name: value for name, value in arguments.items() if value is not None}
        return step

    async def post(self, dispatch: Dispatch, action: str, body: Any, path: str | None = None) -> Written:
        """Calls one of Maximo's own actions, on the step's record unless a path is given."""
        headers, params = sender.headers_for(dispatch) | PATCH, sender.PARAMS | {"action": action}
        return await self.maximo.client.post(path or sender.path_of(dispatch), body, headers, params)
