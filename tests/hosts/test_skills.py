"""Every call that a skill shows is made, in order, through a real client."""

import json
import re

import pytest

from permitwork.cli.sandboxes import SANDBOXES
from permitwork.core.plans.desk import Desk
from permitwork.core.system import installed_systems
from permitwork.hosts.skills import shipped_skills
from permitwork.store.rows import PlanState
from tests.support.agent import connected


@pytest.fixture
def variables(system, tmp_path, free_tcp_port):
    ours = {"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_UI_PORT": str(free_tcp_port), "MCP_RECONCILE_ON_STARTUP": "false"}
    if system not in SANDBOXES:
        yield ours
        return
    with SANDBOXES[system](tmp_path / "sandbox.db") as theirs:
        yield ours | theirs


def filled_in(call, facts):
    return re.sub(r"<(\w+)>", lambda name: str(facts[name[1]]), call)


@pytest.mark.parametrize("system", [system.name for system in installed_systems()])
async def test_the_calls_of_a_skill_work(system, variables):
    skill = shipped_skills()[f"permitwork-{system}"].read_text()
    assert re.match(rf"---\nname: permitwork-{system}\ndescription: (?:(?!: ).){{20,1024}}\n---\n", skill)
    calls = "".join(re.findall(r"```calls\n(.*?)```", skill, re.DOTALL)).splitlines()
    latest = {}
    async with connected(variables) as agent:
        for call in calls:
            tool, _, arguments = filled_in(call, latest).partition(" ")
            answer = await agent.call(tool, **json.loads(arguments))
            assert answer.facts.get("total") != 0, call
            assert not answer.facts.keys() & {"guard_violations", "skipped"}, answer.text
            latest |= answer.facts | answer.facts.get("work_order", {}) | answer.facts.get("output", {})
        named = set(re.findall(r"`((?:ws|os|maximo|openpages|wxo|tdoms)_\w+)`", skill))
        assert named <= agent.runtime.tools.keys()
        assert await Desk(agent.runtime.store).plans([PlanState.APPLIED])
