"""All that knows the help desk's API. Approval, the journal, read-back, audit and undo are Permitwork's."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any
from urllib.parse import quote

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Reply, Verdict
from permitwork.core.policy import forbidden
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Kind
from permitwork.core.system import Connector, Dispatch, Services, Wanted
from permitwork.core.upstream import NoAnswer, Unreachable, Upstream
from permitwork_helpdesk.tools import TICKET

_FIELDS = ("id", "title", "status", "team")
_VERDICTS = {200: Verdict.ACCEPTED, 412: Verdict.CONFLICT, 401: Verdict.REFUSED, 422: Verdict.REFUSED}


class Helpdesk(Connector):
    def __init__(self, url: str, token: str, services: Services) -> None:
        super().__init__(services)
        headers = {"authorization": f"Bearer {token}"}
        self._api = Upstream(url, headers, self.settings, prefix="HELPDESK", ca_file=None, pool=services.pool)

    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> Shape:
        self.policy.check_structure(TICKET)
        fields = {name: Field(name, Kind.TEXT) for name in _FIELDS if not self.policy.hides(TICKET, name)}
        return Shape(TICKET, fields=fields, keys=("id",), status_field="status" if "status" in fields else None)

    async def tickets(self, status: str) -> list[dict[str, Any]]:
        if self.policy.hides(TICKET, "status"):
            raise forbidden("choosing tickets by status")
        return [ticket for ticket in await self._get("/tickets") if ticket["status"] == status]

    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        shape, records = await self.shape(subject), {}
        for ref in refs:
            if ticket := await self._get(_path_of(ref)):
                values = {name: ticket[name] for name in shape.fields}
                locked = "it is closed" if ticket["status"] == "closed" else None
                records[ref] = Record(ref, ref, str(ticket["version"]), {"id": ref}, values, locked=locked)
        return records

    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        [dispatch] = batch
        step, current = dispatch.step, dispatch.current
        if step.op != "update" or current is None:
            return [Reply(verdict=Verdict.REFUSED, message="a ticket can only be updated")]
        changes = {name: change.after for name, change in step.fields.items()}
        headers = {"if-match": current.stamp}
        try:
            response = await self._api.write("PATCH", _path_of(step.ref), json=changes, headers=headers)
        except Unreachable as failure:
            return [Reply(verdict=Verdict.REFUSED, message=failure.problem)]
        except NoAnswer as failure:
            return [Reply(verdict=Verdict.UNANSWERED, message=failure.problem)]
        verdict = _VERDICTS.get(response.status_code, Verdict.ERRORED)
        return [Reply(verdict=verdict, message="" if response.is_success else response.text[:200])]

    async def _get(self, path: str) -> Any:
        response = await self._api.read(path, {})
        if response.status_code == 404 and path != "/tickets":
            return None
        if not response.is_success:
            problem = f"the help desk answered {response.status_code}"
            raise Failure("helpdesk_error", problem, "check HELPDESK_URL and HELPDESK_TOKEN")
        return response.json()


def _path_of(ref: str) -> str:
    return f"/tickets/{quote(ref, safe='')}"
