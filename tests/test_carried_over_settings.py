"""Settings that people bring from other servers, and that no feature's own tests happen to use."""

from importlib.metadata import version

from permitwork.cli.sandboxes import SANDBOXES
from tests.support.agent import connected
from tests.support.company import serving_here
from tests.support.terminal import run
from tests.systems.maximo.metadata.helpers import FEW, FEW_POLICY, schemas_asked


def test_version(tmp_path):
    assert version("permitwork") in run({}, "--version", cwd=tmp_path).stdout


async def test_a_forced_sync_reads_every_schema_again(connect, maximo):
    async def read_at_a_start(**variables):
        maximo.requests.clear()
        agent = await connect(policy=FEW_POLICY, MCP_RECONCILE_SYNC="true", **variables)
        await agent.runtime.prepare()
        return set(schemas_asked(maximo))

    assert await read_at_a_start() >= set(FEW)
    assert not await read_at_a_start()
    assert await read_at_a_start(MCP_RECONCILE_ON_RESTART="true") >= set(FEW)


async def test_a_tokens_lifetime(environment):
    async with serving_here(environment | {"MCP_OAUTH_TOKEN_TTL": "90"}) as company:
        client = await company.accounts.add_client("agent", ["read"])
        granted = await company.http.post("/oauth/token", data={"grant_type": "client_credentials"}, auth=client)
    assert granted.json()["expires_in"] == 90


async def test_the_other_name_of_the_tdoms_authority_file(tmp_path):
    with SANDBOXES["tdoms"](tmp_path / "tdoms.db") as variables:
        over_tls = {"TDOMS_URL": variables["TDOMS_URL"].replace("http:", "https:")}
        ours = {"MCP_DATA_BASE_DIR": str(tmp_path), "TDOMS_MCP_CA_FILE": str(tmp_path / "missing.pem")}
        async with connected(variables | over_tls | ours) as agent:
            assert "CA_FILE cannot be read" in (await agent.fail("tdoms_get_current_context")).text
