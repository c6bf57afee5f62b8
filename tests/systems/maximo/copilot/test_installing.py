"""Set-up and removal, by the tool, by the one-shot flags and at start."""

import asyncio

import pytest
from click.testing import CliRunner

from permitwork.cli import main
from permitwork.core.errors import Failure
from permitwork.core.plans.desk import Desk
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.store.rows import PlanState
from tests.support.maximo import writes
from tests.support.terminal import run
from tests.systems.maximo.copilot.helpers import remove_utilities, revoke

TOOL = "maximo_copilot_setup"
OPTIONS = ["CONFIGUR.MCPDBCFGSTATUS", "CONFIGUR.MCPRELOADCACHE", "PROPMAINT.MCPSYSPROP", "CONFIGUR.MCPSQLREAD"]


def everything(maximo):
    """Every table of Maximo's, without the sandbox's own bookkeeping."""
    names = "select name from sqlite_master where type = 'table' and name not glob 's[aq]*_*' or name = 'sigoption'"
    return {row["name"]: maximo.sql(f"select * from {row['name']}") for row in maximo.sql(names)}


async def test_the_sandbox_starts_ready(copilot):
    status = await copilot.call(TOOL)
    assert (status["ready"], set(status.column("state"))) == (True, {"ready"})


async def test_setup_then_uninstall_leaves_no_trace(copilot, maximo):
    remove_utilities(maximo)
    before = everything(maximo)
    assert (await copilot.fail("maximo_dbconfig_status")).code == "not_installed"
    assert len((await copilot.call(TOOL, mode="provision"))["would"]) == 8
    assert not writes(maximo)

    done = await copilot.call(TOOL, mode="provision", dryRun=False)
    assert (done["state"], done["grantsNeeded"]) == ("applied", OPTIONS)
    assert maximo.sql("select * from applicationauth") == before["applicationauth"]
    assert set((await copilot.call(TOOL)).column("state")) == {"not_granted"}
    assert "would" not in (await copilot.call(TOOL, mode="provision", dryRun=False)).facts

    assert (await copilot.call(TOOL, mode="uninstall", dryRun=False))["state"] == "applied"
    assert everything(maximo) == before


async def test_an_option_that_is_still_granted_is_reported(copilot, maximo):
    for option in ("MCPDBCFGSTATUS", "MCPRELOADCACHE", "MCPSQLREAD"):
        revoke(maximo, option)
    done = await copilot.fail(TOOL, mode="uninstall", dryRun=False)
    assert (done["state"], done["failed"]) == ("partial", 1)
    assert "PROPMAINT.MCPSYSPROP" in done.text
    assert "granted" in done.text


async def test_auto_provision_only_stages_a_plan(connect_copilot, maximo):
    remove_utilities(maximo)
    agent = await connect_copilot(MCP_COPILOT_AUTO_PROVISION="true", MCP_APPROVAL="client")
    async with asyncio.timeout(30):
        while not await Desk(agent.runtime.store).plans([PlanState.AWAITING_APPROVAL]):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    assert not writes(maximo)


def test_the_one_shot_flags_ask_at_a_terminal(environment, maximo):
    def piped(*flags):
        return CliRunner().invoke(main, flags, input="y\n", env=environment, catch_exceptions=False)

    remove_utilities(maximo)
    assert "Would deploy script MCPUTILS.CACHE" in piped("--setup-copilot", "--copilot-dry-run").stdout
    assert piped("--setup-copilot").exit_code == 1
    assert not writes(maximo)
    installed = run(environment, "--setup-copilot", typed="y\n")
    assert (installed.returncode, ", ".join(OPTIONS) in installed.stdout) == (0, True), installed.stdout
    status = piped("--copilot-status")
    assert (status.exit_code, status.stdout.count("is not granted")) == (1, 4)
    assert run(environment, "--uninstall-copilot", typed="y\n").returncode == 0
    assert not maximo.sql("select 1 from autoscript where autoscript like 'MCPUTILS.%'")


@pytest.mark.parametrize("name", ["MODE", "SETUP", "UNINSTALL", "AUTO_PROVISION"])
def test_dotenv_can_only_switch_it_off(environment, name):
    Runtime(Sources(environment, {f"MCP_COPILOT_{name}": "false"}), installed_systems())
    with pytest.raises(Failure, match="untrusted_setting"):
        Runtime(Sources(environment, {f"MCP_COPILOT_{name}": "true"}), installed_systems())
