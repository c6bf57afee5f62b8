"""Stages configuration as an agent would, and looks at the sandbox as its administrator would."""

OBJECTS = "DMMAXOBJECTCFG"
APPLY = {"confirm": True, "confirmToken": "APPLY"}
PERMIT = {"attributename": "PERMITNUM", "title": "Permit", "remarks": "The permit.", "maxtype": "UPPER", "length": 8}
FOLLOWER = {"attributename": "SPARE", "title": "Spare", "remarks": "A spare."}
FOLLOWER |= {"sameasobject": "ASSET", "sameasattribute": "ASSETNUM"}


async def stage_rows(agent, object_name, *rows, child="maxattributecfg", structure=OBJECTS):
    ws_id = (await agent.query(f"objectname = '{object_name}'", osName=structure))["wsId"]
    return await agent.call("ws_multi_update", wsId=ws_id, updates=[{"restId": "#1", "fields": {child: list(rows)}}])


async def commit(agent, staged):
    done = await agent.call("ws_commit", wsId=staged["wsId"])
    assert done["state"] == "applied", done.text
    return done


async def create(agent, structure, **fields):
    return await commit(agent, await agent.call("ws_init_new_record", osName=structure, fields=fields))


async def apply_in_admin_mode(agent):
    await agent.call("maximo_admin_mode", action="on", confirm=True)
    assert (await agent.call("maximo_dbconfig_apply", **APPLY))["state"] == "applied"
    await agent.call("maximo_admin_mode", action="off", confirm=True)


def pending(maximo):
    rows = maximo.sql("select objectname || '.' || attributename as name from maxattributecfg where changed != 'N'")
    return [row["name"] for row in rows]


def revoke(maximo, option="MCP%"):
    maximo.sql("delete from applicationauth where optionname like ?", [option])


def remove_utilities(maximo):
    revoke(maximo)
    maximo.sql("delete from sigoption where optionname like 'MCP%'")
    for table in ("autoscript", "autoscriptvars"):
        maximo.sql(f"delete from {table} where autoscript like 'MCPUTILS.%'")
