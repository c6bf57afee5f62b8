"""Drives the seven tools, and looks into the sandbox from behind."""

import pytest

from permitwork.sandbox.tdoms import Switches

EITHER_WAY = pytest.mark.parametrize("switches", [Switches, Switches.flipped], ids=["default", "flipped"])
READS = (
    "/login",
    "OMRDBA/get",
    "/select",
    "/progress",
    "/object/get",
    "/getLogHistory",
    "/listMessages",
    "/getMessage",
    "/parseEvent",
)


def on(task, application="SALES"):
    return {"applicationCode": application} | ({"taskNumber": task} if task else {})


async def read(agent, option_set, task=None, **context):
    return await agent.call("tdoms_discover_options", optionSet=option_set, context=on(task) | context)


async def plan(agent, workflow, task=None, /, **selections):
    return await agent.attempt("tdoms_plan_workflow", workflow=workflow, context=on(task), selections=selections)


async def execute(agent, planned):
    assert not planned.is_error, planned.text
    return await agent.attempt("tdoms_execute_workflow", planId=planned["planId"], confirm=True)


async def attempt(agent, workflow, task=None, /, **selections):
    return await execute(agent, await plan(agent, workflow, task, **selections))


async def do(agent, workflow, task=None, /, **selections):
    answer = await attempt(agent, workflow, task, **selections)
    assert answer.text.startswith("{"), answer.text
    assert answer["state"] == "applied", answer.text
    return answer


def task_row(tdoms, number):
    (row,) = tdoms.sql("select * from OMXFix where fixNumber = ?", [number])
    return row


def sent(tdoms, ending):
    return [request for request in tdoms.requests if request.path.endswith(ending)]


def writes(tdoms):
    return [request for request in tdoms.requests if request.method != "GET" and not request.path.endswith(READS)]


def ends_in(ending):
    return lambda request: request.path.endswith(ending)


def settings_for(tdoms):
    return {"TDOMS_URL": tdoms.url, "TDOMS_USERNAME": tdoms.user, "TDOMS_PASSWORD": tdoms.password}
