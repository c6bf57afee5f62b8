"""Carrying configuration from one Maximo to another."""

import pytest

from permitwork.core.connections.stored import StoredConnections
from permitwork.core.settings import Sources
from permitwork.sandbox.maximo import MaximoSandbox
from permitwork.systems.maximo import SYSTEM
from tests.support.maximo import writes
from tests.systems.maximo.copilot.helpers import commit, pending

TOOL = "maximo_compare_config"
ENDS = {"source": "default", "connection": "prod"}


@pytest.fixture
def production(environment):
    with MaximoSandbox() as sandbox:
        variables = {"MAXIMO_URL": sandbox.url, "MAXIMO_API_KEY": sandbox.api_key}
        StoredConnections(Sources(environment)).save(SYSTEM, "prod", variables, production=True, is_new=True)
        yield sandbox


async def test_differences_are_listed_staged_and_then_gone(production, connect_copilot, maximo):
    maximo.sql("insert into maxdomain (domainid, domaintype, maxtype) values ('PERMIT', 'ALN', 'UPPER')")
    maximo.sql("insert into alndomain (domainid, value, valueid) values ('PERMIT', 'HOT', 'PERMIT|HOT')")
    maximo.sql("update synonymdomain set description = 'Shut' where value = '5CLOSED'")
    maximo.add_attribute("ASSET", "permitnum", "UPPER8", domain="PERMIT")
    maximo.add_attribute("ASSET", "doomed")
    maximo.sql("update maxattributecfg set changed = 'R' where attributename = 'DOOMED'")
    maximo.sql("update autoscript set source = 'x = 1' where autoscript = 'SITESUMMARY'")
    maximo.sql("insert into autoscriptvars (autoscript, varname) values ('SITESUMMARY', 'site')")
    production.sql("insert into autoscript (autoscript) values ('ONLYHERE')")
    agent = await connect_copilot()

    for kind, names, expected in (
        ("domains", [], {("PERMIT", "only in source"), ("WOSTATUS.CLOSE/5CLOSED/DENVER/EAGLENA", "differs")}),
        ("attributes", ["asset"], {("ASSET.PERMITNUM", "only in source")}),
        ("scripts", ["SITESUMMARY"], {("SITESUMMARY", "differs"), ("SITESUMMARY.site", "only in source")}),
    ):
        listed = await agent.call(TOOL, **ENDS, kind=kind, names=names)
        assert {(row["record"], row["difference"]) for row in listed.rows} == expected
        await commit(agent, await agent.call(TOOL, **ENDS, kind=kind, names=names, stage=True))
        assert (await agent.call(TOOL, **ENDS, kind=kind, names=names))["total"] == 0

    assert pending(production) == ["ASSET.PERMITNUM"]
    left = await agent.call(TOOL, **ENDS, kind="scripts", stage=True)
    assert (left["toStage"], left.column("difference")) == (0, ["only in target"])
    assert not writes(maximo)
    assert (await agent.fail(TOOL, source="prod", connection="prod", kind="scripts")).code == "bad_arguments"
    assert (await agent.fail(TOOL, **ENDS, kind="scripts", names=["NOPE"])).code == "record_not_found"
