from tests.support.maximo import ONE


async def test_many_records_named_by_label_or_id_take_few_requests(agent, maximo):
    rows = maximo.sql("select * from workorder where not historyflag and not istask limit 300")
    names = [f"{row['wonum']}/{row['siteid']}" for row in rows[:150]]
    names += [f"id:{row['workorderid']}" for row in rows[150:]]
    ws_id = (await agent.query(ONE, pageSize=0))["wsId"]
    maximo.requests.clear()
    updates = [{"restId": name, "fields": {"wopriority": 9}} for name in names]
    await agent.call("ws_multi_update", wsId=ws_id, updates=updates)
    assert len(maximo.requests) == 2
    await agent.call("ws_commit", wsId=ws_id)
    changed = maximo.sql("select workorderid from workorder where wopriority = 9")
    assert {row["workorderid"] for row in changed} == {row["workorderid"] for row in rows}


async def test_a_name_among_many_is_still_refused_if_it_is_ambiguous_or_unknown(agent):
    ws_id = (await agent.query(ONE, pageSize=0))["wsId"]
    for name, code in (("1068", "ambiguous_record"), ("id:999999", "record_not_found")):
        updates = [{"restId": one, "fields": {"wopriority": 9}} for one in ("id:1", "1003/BEDFORD", name)]
        assert (await agent.fail("ws_multi_update", wsId=ws_id, updates=updates)).code == code
