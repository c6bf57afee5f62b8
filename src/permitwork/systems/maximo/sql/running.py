"""A statement as a step: a read that a person approves, and that is audited without its rows."""

from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Reply, Rows, Step, Verdict
from permitwork.core.policy import forbidden
from permitwork.core.records.values import Value
from permitwork.core.results import Result
from permitwork.core.system import Dispatch
from permitwork.core.working_sets.staging import remove
from permitwork.store.rows import PlanState
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.actions.staging import commit_alone
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.sql.guard import checked_statement
from permitwork.systems.maximo.sql.offering import UTILITY, limits_data
from permitwork.systems.maximo.sql.words import is_credential

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_LONGEST_VALUE = 500
_REMEDIES = {
    "sql_error": "correct the statement and call again",
    "sql_refused": "the script in Maximo has checks of its own; change the statement",
    "not_granted": "an administrator must grant that to the API user's group",
    "not_installed": "a person runs `permitwork --setup-copilot`, or `permitwork script deploy RUNSQLQUERY`",
}


class RunSql(Action):
    name = "run SQL"
    irreversible = None

    async def plan(self, script: str, sql: str, reason: str | None) -> Step:
        if limits_data(self.maximo.policy):
            raise forbidden("SQL, which cannot be held to its limits")
        inputs = {"sql": checked_statement(sql), "reason": reason, "script": script}
        step = await self.step(NO_RECORD, None, inputs, script)
        step.label = self.name
        step.needs_person = step.only_reads = True
        return step

    async def check(self, step: Step, review: Review) -> None:
        checked_statement(step.arguments["sql"])
        if limits_data(self.maximo.policy):
            review.block("policy does not allow SQL, which cannot be held to its limits", step)
        review.warn("SQL bypasses Maximo's site and data security, and its rows go to the agent", step)

    async def send(self, dispatch: Dispatch) -> Reply:
        """Nothing is written, so no failure leaves the outcome in doubt."""
        script = dispatch.step.slot
        try:
            written = await self.maximo.client.post(
                f"script/{script}", {"query": dispatch.step.arguments["sql"]}, {}, {}
            )
            rows = _rows_in(written.document)
        except Failure as failure:
            return Reply(verdict=Verdict.REFUSED, message=str(_explained(failure, script)))
        return Reply(verdict=Verdict.ACCEPTED, message=f"rows read: {len(rows.values)}", rows=rows)


def _explained(failure: Failure, script: str) -> Failure:
    if isinstance(failure, MaximoError) and failure.reason == "BMXAA0028E":
        option = "the option MCPSQLREAD of CONFIGUR" if script == UTILITY else "the script's option"
        return Failure("not_granted", f"{option} is missing: {failure.problem}", _REMEDIES["not_granted"])
    if isinstance(failure, MaximoError) and (failure.reason == "BMXAA4216E" or failure.status == 404):
        problem = f"Maximo has no active script {script}: {failure.problem}"
        return Failure("not_installed", problem, _REMEDIES["not_installed"])
    return failure


def _rows_in(document: Any) -> Rows:
    """The script may be a site's own, so its columns are checked here too."""
    match document:
        case {"error": error} if error:
            code = str(document.get("code")) if str(document.get("code")) in _REMEDIES else "sql_error"
            raise Failure(code, printable(str(error)[:1000]), _REMEDIES[code])
        case {"columns": list(labels), "rows": list(rows)} if all(isinstance(row, dict) for row in rows):
            columns = [str(label) for label in labels]
        case _:
            raise Failure("unexpected_reply", "the script did not answer with rows", "deploy it again")
    if hidden := [name for name in columns if name.isidentifier() and is_credential(name.lower())]:
        raise Failure("sql_refused", f"the rows hold credential data ({hidden[0]})", "name the other columns")
    if len(set(columns)) < len(columns):
        raise Failure("sql_error", "two columns have one name, so one was lost", "give each its own alias")
    cut = f"the script stops at {len(rows)} rows: narrow the statement, or go on with ORDER BY and OFFSET"
    values = [[_marked(row.get(column)) for column in columns] for row in rows]
    return Rows(columns=columns, values=values, cut=cut if document.get("truncated") else None)


def _marked(value: Any) -> Value:
    """The script ends a value that it cut with dots, which would not stop it from being written back."""
    text = None if value is None else str(value)
    return f"{text[:_LONGEST_VALUE]}…[+? chars]" if text and len(text) > _LONGEST_VALUE else text


async def run_sql(call: Call, maximo: "Maximo", script: str, sql: str, reason: str | None) -> Result:
    async def plan() -> list[Step]:
        return [await RunSql(maximo).plan(script, sql, reason)]

    result, view = await commit_alone(call, maximo, plan)
    if view.plan.state is PlanState.FAILED and (reply := view.outcomes[0].journal.reply):
        await remove(call, view.plan.ws_id)  # A corrected statement is a new call, so nothing need stay staged.
        code, _, explanation = reply.message.partition(": ")
        problem, _, remedy = explanation.rpartition("; ")
        raise Failure(code, problem, remedy)
    return result
