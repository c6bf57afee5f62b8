"""The work behind the two status tools, which share a working set so that a change is staged only once."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.commit import stage_and_follow
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.preview import preview
from permitwork.core.plans.report import report
from permitwork.core.plans.steps import DRAFT_PREFIX, Step
from permitwork.core.records.record import Record
from permitwork.core.results import Result
from permitwork.core.system import Wanted
from permitwork.core.working_sets.access import Opened
from permitwork.core.working_sets.staging import stage_steps
from permitwork.store.rows import PlanState, WorkingSet
from permitwork.systems.maximo.actions import staging
from permitwork.systems.maximo.actions.finding import no_such_record
from permitwork.systems.maximo.actions.status import ChangeStatus
from permitwork.systems.maximo.actions.transitions import names_of
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.query.selection import NEXT_STATUSES

if TYPE_CHECKING:
    from permitwork.store.database import Transaction
    from permitwork.systems.maximo.connector import Maximo
    from permitwork.systems.maximo.tools.status import StatusChange

_WANTED = Wanted({NEXT_STATUSES})


@dataclass
class StatusRequest:
    call: Call
    maximo: "Maximo"
    args: "StatusChange"

    async def plan(self) -> Result:
        working_set, records = await self._records()
        steps, valid = await self._steps(working_set, records)
        is_blocked = all(step.skipped for step in steps)
        facts: dict[str, Any] = {"verdict": "BLOCKED" if is_blocked else "ALLOWED"}
        if len(records) == 1 and not records[0].ref.startswith(DRAFT_PREFIX):
            facts["valid_next_statuses"] = [status["value"] for status in valid.get(records[0].ref, ())]
        if is_blocked:
            return Result(facts | {"skipped": len(steps), "skipped_because": staging.why_skipped(steps)})
        await stage_steps(self.call, self.maximo, steps, working_set)
        staged = await staging.staged_in(self.call, working_set.id)
        return await preview(self.call, self.maximo, working_set.id, staged, facts)

    async def change(self) -> Result:
        return report(self.call, *await stage_and_follow(self.call, self._stage))

    async def _stage(self) -> str:
        working_set, records = await self._records()
        steps, _ = await self._steps(working_set, records)
        if await self._is_a_repeat(working_set, steps):
            return working_set.id
        if self._is_by_row_alone and not await staging.staged_in(self.call, working_set.id):
            # Another query may have given that number to another record, so a preview must have shown which it is.
            problem = "a row number does not say which query it is from"
            raise Failure("bad_arguments", problem, "give wsId too, or call maximo_plan_status_change first")
        staging.check_some_remain(steps, "status_change_not_allowed")
        return await stage_steps(self.call, self.maximo, steps, working_set)

    async def _steps(self, working_set: WorkingSet, records: Sequence[Record]) -> tuple[list[Step], dict[str, Any]]:
        asked, memo = self.args.new_status.strip(), self.args.memo
        steps, valid = await ChangeStatus(self.maximo).plan(working_set.subject, records, asked, memo)
        planned = {step.key: step for step in await staging.staged_in(self.call, working_set.id)}
        for step in steps:
            if (earlier := planned.get(step.key)) and earlier.fields == step.fields:
                step.arguments = earlier.arguments | step.arguments  # The memo need not be given twice.
        return steps, valid

    async def _is_a_repeat(self, working_set: WorkingSet, steps: Sequence[Step]) -> bool:
        """Whether the working set's plan is for this very change, and is still open or has left nothing to do."""
        if working_set.plan_id is None:
            return False
        view = await Desk(self.call.store).view(working_set.plan_id)
        domain = await self.maximo.dictionary.choices(working_set.subject, "status") or []
        planned = {
            step.ref: (step.fields, step.arguments)
            for step in view.steps
            if step.action == ChangeStatus.name
            and self.args.new_status.strip().lower() in names_of(step.fields["status"].after, domain)
        }
        if not planned or (self.args.rest_id and steps[0].ref not in planned):
            return False
        to_do = [step for step in steps if not step.skipped]
        if view.plan.state.is_open:
            return all(planned.get(step.ref) == (step.fields, step.arguments) for step in to_do)
        return view.plan.state is PlanState.APPLIED and not to_do

    @property
    def _is_by_row_alone(self) -> bool:
        return not self.args.ws_id and staging.is_row_number(self.args.rest_id or "")

    async def _records(self) -> tuple[WorkingSet, list[Record]]:
        args = self.args
        if args.ws_id:
            opened = await staging.opened_in(self.call, self.maximo, args.ws_id, args.os_name)
            return opened.working_set, await self._records_in(opened)
        ws_id = None
        if self._is_by_row_alone and args.os_name:
            ws_id = await staging.latest_query(self.call, self.maximo, structure_name(args.os_name))
        structure, record, _ = await staging.target_of(
            self.call, self.maximo, ws_id, args.os_name, args.rest_id, _WANTED
        )
        return await self._set_of_its_own(structure, record.ref), [record]

    async def _records_in(self, opened: Opened) -> list[Record]:
        working_set, rest_id = opened.working_set, self.args.rest_id
        if working_set.query and not rest_id:
            return await self.maximo.matching(working_set, None, _WANTED, self.call.settings.max_staged)
        subject = working_set.subject
        staged = [step for step in await staging.staged_in(self.call, working_set.id) if step.subject == subject]
        every = [*(row.ref for row in opened.rows), *(step.ref for step in staged if step.ref)]
        refs = opened.refs_of(rest_id) if rest_id else list(dict.fromkeys(every))
        saved = [ref for ref in refs if not ref.startswith(DRAFT_PREFIX)]
        found = await self.maximo.read(subject, saved, _WANTED)
        found |= {step.ref: _as_record(step) for step in staged if step.op == "create"}
        records = [found[ref] for ref in refs if ref in found]
        if rest_id and not records:
            raise no_such_record(subject, rest_id)
        return records

    async def _set_of_its_own(self, structure: str, ref: str) -> WorkingSet:
        """Its id follows from the record, which is how the second tool finds what the first one staged."""
        caller, connection = self.call.caller, self.maximo.connection.key
        ws_id = "ws_" + hashlib.sha256(repr((caller, connection, structure, ref)).encode()).hexdigest()[:12]

        def find_or_add(tx: "Transaction") -> WorkingSet:
            if found := tx.working_sets.get(ws_id, caller):
                return found
            tx.working_sets.add(added := WorkingSet(ws_id, caller, connection, structure, time.time()))
            return added

        return await self.call.store.write(find_or_add)


def _as_record(draft: Step) -> Record:
    return Record(draft.ref, draft.label, values={name: change.after for name, change in draft.fields.items()})
