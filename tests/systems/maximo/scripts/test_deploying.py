from dataclasses import replace

import pytest

from permitwork.core.call import Call
from permitwork.core.local import local_user
from permitwork.core.working_sets.staging import stage_steps
from permitwork.systems.maximo.scripts.deploying import DeployScript, RemoveScript
from permitwork.systems.maximo.scripts.manifest import shipped_script
from tests.support.maximo import EITHER_WAY, work_order, writes

SCRIPT = shipped_script("JOBPLANSTOCK")


async def planned(agent, action=DeployScript, what=SCRIPT):
    return await action(agent.runtime.connector("maximo")).plan(what)


async def commit(agent, step):
    ws_id = await stage_steps(Call(agent.runtime, local_user()), agent.runtime.connector("maximo"), [step])
    return await agent.attempt("ws_commit", wsId=ws_id)


def variables(maximo):
    return {row["varname"] for row in maximo.sql("select * from autoscriptvars where autoscript = 'JOBPLANSTOCK'")}


@EITHER_WAY
async def test_install_replace_and_remove(agent, maximo, switches):
    maximo.switches = switches()
    assert (await commit(agent, await planned(agent)))["applied"] == 1
    assert maximo.sql("select source from autoscript where autoscript = 'JOBPLANSTOCK'") == [{"source": SCRIPT.source}]
    assert variables(maximo) == {"jpnum", "storeroom", "siteid", "mcptool"}
    assert (await planned(agent)).skipped
    inputs = {"site": SCRIPT.manifest.inputs["siteid"], "jpnum": SCRIPT.manifest.inputs["storeroom"]}
    newer = replace(SCRIPT, manifest=SCRIPT.manifest.model_copy(update={"inputs": inputs}))
    assert (await commit(agent, await planned(agent, what=newer)))["applied"] == 1
    assert variables(maximo) == {"site", "jpnum", "mcptool"}
    assert (await commit(agent, await planned(agent, RemoveScript, "JOBPLANSTOCK")))["applied"] == 1
    assert variables(maximo) == set()
    assert (await planned(agent, RemoveScript, "JOBPLANSTOCK")).skipped


async def test_a_script_that_appeared_since_the_preview_is_not_overwritten(agent, maximo):
    step = await planned(agent)
    maximo.sql("insert into autoscript (autoscript, source) values ('JOBPLANSTOCK', 'theirs')")
    assert ((await commit(agent, step))["state"], writes(maximo)) == ("stale", [])


async def test_replacing_an_inactive_script_in_another_language_says_so_and_sets_both(agent, maximo):
    row = "('JOBPLANSTOCK', ?, 'javascript', 0)"
    maximo.sql(f"insert into autoscript (autoscript, source, scriptlanguage, active) values {row}", [SCRIPT.source])
    assert (await commit(agent, await planned(agent)))["applied"] == 1
    stored = maximo.sql("select scriptlanguage, active from autoscript where autoscript = 'JOBPLANSTOCK'")
    assert stored == [{"scriptlanguage": "jython", "active": 1}]
    shown = {line.strip() for line in agent.approver.questions[0].splitlines()}
    assert {'scriptlanguage: "jython"', "active: true", 'source: "unchanged"'} <= shown


async def test_the_hosts_own_prompt_does_not_approve_it(connect):
    agent = await connect(None, MCP_APPROVAL="client")
    assert (await commit(agent, await planned(agent)))["state"] == "awaiting_approval"


@pytest.mark.parametrize("has_aitool", [False, True])
async def test_what_is_deployed_becomes_a_tool(connect, maximo, has_aitool):
    if has_aitool:
        maximo.add_attribute("AUTOSCRIPT", "aitool", "YORN")
    agent = await connect(MCP_PROFILE="full")
    await commit(agent, await planned(agent))
    await agent.runtime.site_tools.load(0)
    (tool,) = [tool for tool in (await agent.client.list_tools()).tools if tool.name.startswith("script_")]
    assert (tool.name, set(tool.input_schema["properties"])) == ("script_jobplanstock", set(SCRIPT.manifest.inputs))
    assert ("mcptool" in variables(maximo)) is not has_aitool


async def test_the_examples_work_on_the_sandbox_once_deployed(connect, maximo):
    agent = await connect(policy='scripts = ["STARTESCALATION"]\nread_only_scripts = ["ASSETOPENWORK", "JOBPLANSTOCK"]')
    for name in ("ASSETOPENWORK", "JOBPLANSTOCK", "STARTESCALATION"):
        await commit(agent, await planned(agent, what=shipped_script(name)))
    await agent.runtime.site_tools.load(0)
    work = await agent.call("script_assetopenwork", assetnum=work_order(maximo)["assetnum"], siteid="BEDFORD")
    assert "1001" in [order["wonum"] for order in work["answer"]["openWork"]]
    maximo.sql("update invbalances set curbal = 0")
    plan, *_ = maximo.sql("select jpnum, itemnum from jobplan join jobmaterial using (jpnum) where status = 'ACTIVE'")
    stock = (await agent.call("script_jobplanstock", jpnum=plan["jpnum"], storeroom="CENTRAL", siteid="BEDFORD"))[
        "answer"
    ]
    assert plan["itemnum"] in [item["itemnum"] for item in stock["items"] if item["short"] == item["needed"]]
    await agent.call("script_startescalation", escalation="latework")
    assert maximo.sql("select active from escalation where escalation = 'LATEWORK'") == [{"active": 1}]
