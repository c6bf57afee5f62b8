from permitwork.core.call import Call
from permitwork.core.plans.commit import commit
from permitwork.core.plans.steps import FieldChange, Step
from permitwork.core.working_sets.staging import stage_steps
from permitwork.systems.cmms.administration import add_user
from permitwork.systems.cmms.writes.requests import kind_of

NOW = "2026-10-09T06:00:00Z"


async def typed(agent, tool, **arguments):
    """The structured content, which the client has checked against the tool's output schema."""
    result = await agent.client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def ids(agent, tool, **arguments):
    return [item["id"] for item in (await typed(agent, tool, **arguments))["items"]]


async def save(agent, table, row_id=None, actor=None, **fields):
    return (await agent.call("cmms_save", table=table, id=row_id, actor=actor, fields=fields))["saved"]


async def start_own_plant(agent):
    await add_user(agent.runtime.connector("cmms"), "boss", "supervisor", starts_plant=True)


async def load_history(agent, **tables):
    """Commits rows as an import does. The agent's server must run with MCP_APPROVAL=client."""
    call, cmms = Call(agent.runtime, "loader"), agent.runtime.connector("cmms")
    arguments = await cmms.import_arguments(call)
    steps = [
        Step(
            subject=table,
            op="create",
            ref=f"new:{number}",
            arguments=arguments,
            fields={name: FieldChange(kind=kind_of(table, name), after=value) for name, value in row.items()},
        )
        for table, rows in tables.items()
        for number, row in enumerate(rows)
    ]
    return await commit(call, await stage_steps(call, cmms, steps))
