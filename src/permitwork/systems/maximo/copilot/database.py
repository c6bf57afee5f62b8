"""Configure Database: what is pending, and the actions that apply or discard exactly that."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from permitwork.core.errors import Failure, printable
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.results import Table
from permitwork.core.system import Dispatch, Stale
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.api.replies import unexpected
from permitwork.systems.maximo.copilot.calling import DBCONFIG, ask, not_granted, tell
from permitwork.systems.maximo.copilot.objects import relearn
from permitwork.systems.maximo.copilot.pending import Pending
from permitwork.systems.maximo.copilot.waiting import settled

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_LONGEST_MESSAGES = 1200


@dataclass(frozen=True)
class Status:
    level: str
    running: bool
    admin_mode: str
    permissions: dict[str, bool]
    pending: list[Pending]
    messages: str

    @property
    def phase(self) -> str:
        return "RUNNING" if self.running else "CLEAN" if self.level == "NONE" else "PENDING"

    @property
    def table(self) -> Table:
        return Table(Pending._fields, self.pending, "pending")

    @property
    def as_arguments(self) -> Json:
        """A line for each change, so that the approver sees them all. An object that only holds changes needs none."""
        holders = {one.object for one in self.pending if one.kind != "object"}
        shown = (one for one in self.pending if one.definition or one.change != "change" or one.name not in holders)
        lines = {f"{one.change} {one.kind} {one.name}": one.definition or "see Database Configuration" for one in shown}
        return {"level": self.level} | lines

    def require(self, option: str) -> None:
        if not self.permissions.get(option):
            raise not_granted(f"IBM's option CONFIGUR.{option}")
        if self.running:
            raise Failure("already_running", "Configure Database is running", "poll maximo_dbconfig_apply_status")


async def read_status(maximo: "Maximo") -> Status:
    answer = await ask(maximo, DBCONFIG, action="status")
    try:
        pending = sorted(map(Pending.of, answer["pending"]), key=lambda one: (one.name, one.kind))
        messages = str(answer["messages"] or "").strip()[-_LONGEST_MESSAGES:]
        return Status(answer["level"], answer["running"], answer["adminMode"], answer["permissions"], pending, messages)
    except (KeyError, TypeError):
        raise unexpected(f"the status that {DBCONFIG} gives") from None


class OnPending(Action):
    """Maximo acts on everyone's pending changes at once, so the plan lists them and is stale if they differ."""

    request: ClassVar[str]
    option: ClassVar[str]

    def gate(self, status: Status) -> None:
        status.require(self.option)
        if status.level == "NONE":
            remedy = "commit a change to DMMAXOBJECTCFG first; domains, relationships and scripts need no apply"
            raise Failure(f"nothing_to_{self.request}", "no configuration change is pending", remedy)

    async def plan(self) -> Step:
        self.gate(status := await read_status(self.maximo))
        step = await self.step(NO_RECORD, None, status.as_arguments)
        step.needs_person = True
        return step

    async def survey(self, step: Step, current: Record | None) -> Any:
        status = await read_status(self.maximo)
        if status.as_arguments != step.arguments:
            raise Stale("the pending changes are no longer the ones that were approved")
        return sorted({one.object for one in status.pending})

    async def send(self, dispatch: Dispatch) -> Reply:
        return await tell(self.maximo, dispatch, DBCONFIG, action=self.request)


class ApplyConfiguration(OnPending):
    name = "configure database"
    irreversible = "it alters tables, and can drop or shorten stored data"
    request, option = "apply", "CONFIGURE"

    def gate(self, status: Status) -> None:
        super().gate(status)
        if status.level == "STRUCT" and status.admin_mode != "ON":
            problem = f"the pending changes are structural, and Admin Mode is {status.admin_mode}"
            raise Failure("admin_mode_required", problem, "turn it on with maximo_admin_mode, apply, then turn it off")

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        status = await settled(
            partial(read_status, self.maximo), lambda now: now.phase == "CLEAN", lambda now: now.running
        )
        if status.running:
            return None
        await relearn(self.maximo, journal.survey or ())
        # Others may have staged more meanwhile. But what no row lists, such as a view's SQL, cannot be told from ours.
        left = (status.as_arguments.keys() & step.arguments.keys()) - {"level"}
        if left or (status.level != "NONE" and not status.pending):
            return Evidence(seen=False, detail=f"changes are still pending: {printable(status.messages)}")
        reminder = "Admin Mode is still on: maximo_admin_mode turns it off"
        return Evidence(seen=True, detail=reminder if status.admin_mode == "ON" else "")


class DiscardConfiguration(OnPending):
    name = "discard configuration"
    irreversible = "discarded changes must be made again, whoever made them"
    request, option = "discard", "REMOVE"

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        status = await read_status(self.maximo)
        await relearn(self.maximo, journal.survey or ())
        is_clean = status.phase == "CLEAN"
        return Evidence(seen=is_clean, detail="" if is_clean else f"{len(status.pending)} changes are still pending")
