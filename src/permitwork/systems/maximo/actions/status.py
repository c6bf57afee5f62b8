"""Changes a record's status."""

from collections.abc import Sequence

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import DRAFT_PREFIX, FieldChange, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind
from permitwork.core.system import Dispatch
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import PATCH, Action
from permitwork.systems.maximo.actions.settings import ActionSettings
from permitwork.systems.maximo.actions.transitions import Statuses, Transitions, is_known, meant, names_of
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.writes import sender
from permitwork.systems.maximo.writes.payloads import body_of

_MEMO_FIELD = "np_statusmemo"
_OTHER_WAY = " (if this site refuses the changeStatus action, the operator can set MAXIMO_STATUS_CHANGE=update)"


def _is_draft(target: Record | Step) -> bool:
    return target.ref.startswith(DRAFT_PREFIX)


class ChangeStatus(Action):
    name = "change status"
    order = 100  # The new status may lock the record.
    irreversible = None

    async def plan(
        self, structure: str, records: Sequence[Record], asked: str, memo: str | None
    ) -> tuple[list[Step], dict[str, Statuses]]:
        """A step for each record, skipped where it cannot go there, and each record's valid next statuses."""
        shape = await self.maximo.shape(structure)
        if shape.status_field is None:
            raise Failure("no_status", f"{shape.object} has no status", "change its fields instead")
        domain = await self.maximo.dictionary.choices(structure, "status") or []
        transitions = Transitions(self.maximo, structure)
        # Only a saved record can be asked where it may go.
        valid = {one.ref: domain if _is_draft(one) else await transitions.of(one) for one in records if not one.locked}
        if domain and not is_known(asked, domain) and not any(meant(asked, own) for own in valid.values()):
            known = [str(status["value"]) for status in domain]
            remedy = f"use one of {', '.join(known)}"
            raise UnknownName("invalid_target_status", f"{shape.object} has no status", asked, known, remedy)
        steps = []
        for record in records:
            choices, current = valid.get(record.ref, []), record.values.get("status")
            target = meant(asked, choices)
            step = await self._to(target, structure, record, memo)
            names_another = target is not None and target.lower() == asked.lower() and target != current
            if asked.lower() in names_of(current, domain) and not names_another:
                step.skipped = f"it is already {quoted(current)}"
            elif target is None and not step.skipped:
                others = ", ".join(dict.fromkeys(str(choice["value"]) for choice in choices)) or "no other status"
                step.skipped = f"{quoted(current)} cannot change to {quoted(asked, 40)}: it can go to {others}"
            steps.append(step)
        return steps, valid

    async def _to(self, target: str | None, structure: str, record: Record, memo: str | None) -> Step:
        step, current = await self.step(structure, record, {"memo": memo}), record.values.get("status")
        if target is None:
            return step
        step.fields = {"status": FieldChange(kind=Kind.UPPER, before=current, after=target)}
        onward = await Transitions(self.maximo, structure).after(target)
        domain = await self.maximo.dictionary.choices(structure, "status") or []
        if _is_draft(record) and onward == []:
            step.irreversible = f"Maximo allows no change from {quoted(target)}"
        elif _is_draft(record):
            step.notes.append(
                f"undoing this deletes the new record, which Maximo may refuse once it is {quoted(target)}"
            )
        elif onward is None:
            step.notes.append(f"it may not be possible to undo this: no record is in {quoted(target)} to tell by")
        elif not any(is_known(name, onward) for name in names_of(current, domain)):
            step.irreversible = f"Maximo allows no change from {quoted(target)} back to {quoted(current)}"
        if memo and self._by_update and _MEMO_FIELD not in (await self.maximo.shape(structure)).fields:
            step.notes.append("the memo is kept in the audit trail only: this object's status update takes none")
        return step

    async def check(self, step: Step, review: Review) -> None:
        if _is_draft(step) and not any(one.op == "create" and one.ref == step.ref for one in review.steps):
            review.block(f"the new record is no longer staged: ws_discard restId={step.ref} drops its status", step)

    @property
    def _by_update(self) -> bool:
        return self.maximo.load(ActionSettings).status_change == "update"

    async def send(self, dispatch: Dispatch) -> Reply:
        if dispatch.current and dispatch.current.values.get("status") == dispatch.step.fields["status"].after:
            return Reply(verdict=Verdict.ACCEPTED)  # It began in that status, or an earlier step took it there.
        await (self._update(dispatch) if self._by_update else self._call_method(dispatch))
        return Reply(verdict=Verdict.ACCEPTED)

    async def _update(self, dispatch: Dispatch) -> None:
        step, body = dispatch.step, body_of(dispatch.step, dispatch.current)
        if "memo" in step.arguments and _MEMO_FIELD in (await self.maximo.shape(step.subject)).fields:
            body[_MEMO_FIELD] = step.arguments["memo"]
        await self.maximo.client.post(
            sender.path_of(dispatch), body, sender.headers_for(dispatch) | PATCH, sender.PARAMS
        )

    async def _call_method(self, dispatch: Dispatch) -> None:
        """No date is sent, since our clock may be ahead of Maximo's."""
        step = dispatch.step
        body: Json = {"status": step.fields["status"].after, **step.arguments}
        if (await self.maximo.shape(step.subject)).object in ("ASSET", "LOCATIONS"):
            body["newStatus"] = body["status"]  # Which name their method takes is unverified.
        try:
            await self.post(dispatch, "wsmethod:changeStatus", body)
        except MaximoError as error:
            if error.code == "not_authorised":
                error.problem += _OTHER_WAY
            raise

    async def reverse(self, done: Step, current: Record) -> Step | None:
        earlier = done.fields["status"].before
        choices = await Transitions(self.maximo, done.subject).of(current)
        if earlier not in (choice.get("value") for choice in choices):
            return None
        return await self._to(str(earlier), done.subject, current, None)
