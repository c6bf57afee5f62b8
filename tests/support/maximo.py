"""Looks into the Maximo sandbox from behind, so that tests judge by what it holds and what it was sent."""

import pytest

from permitwork.sandbox.maximo import Switches

EITHER_WAY = pytest.mark.parametrize("switches", [Switches, Switches.flipped], ids=["default", "flipped"])
ONE = "siteid = 'BEDFORD' and wonum = '1001'"


def writes(maximo):
    return [request for request in maximo.requests if request.method != "GET"]


def work_order(maximo, wonum="1001", site="BEDFORD"):
    (row,) = maximo.sql("select * from workorder where wonum = ? and siteid = ?", (wonum, site))
    return row


def work_order_keys(maximo, condition):
    return {
        (row["wonum"], row["siteid"]) for row in maximo.sql(f"select wonum, siteid from workorder where {condition}")
    }


async def every_row(agent, answer):
    rows = answer.rows
    while answer["more"]:
        answer = await agent.call("ws_load", wsId=answer["wsId"], next=True)
        rows += answer.rows
    return rows


async def staged_priority(agent, value=9, where=ONE):
    """The id of a working set with one change staged."""
    ws_id = (await agent.query(where))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": value})
    return ws_id
