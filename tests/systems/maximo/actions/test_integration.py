import pytest


@pytest.mark.parametrize(("view", "table"), [("errors", "maxinterror"), ("tracking", "maxintmsgtrk")])
async def test_messages_come_with_their_counts(maximo, connect, view, table):
    found = await (await connect(MCP_PROFILE="full")).call("maximo_integration_errors", view=view)
    groups = maximo.sql(f"select ifacename, status, count(*) as count from {table} group by 1, 2")
    assert found["total"] == sum(group["count"] for group in groups) > 0
    expected = {tuple(map(str, group.values())) for group in groups}
    assert {tuple(row.values()) for row in found.tables["ifacename"]} == expected


async def test_policy_binds_messages(connect):
    agent = await connect(MCP_PROFILE="full", policy='structures = ["MXAPIASSET"]')
    assert (await agent.fail("maximo_integration_errors")).code == "policy_denied"
