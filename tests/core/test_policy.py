import pytest

from permitwork.core.errors import Failure
from permitwork.core.policy import Policy
from permitwork.systems.maximo.metadata.visibility import with_views
from tests.support.maximo import ONE, staged_priority, work_order, work_order_keys, writes

BEDFORD_ONLY = 'sites = ["bedford"]'
RULE = """
[[approve]]
name = "priorities"
system = "maximo"
structures = ["MXAPIWODETAIL"]
operations = ["update", "create"]
fields = ["wopriority", "worklog.description"]
sites = ["BEDFORD"]
max_records = 2
"""


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('site = ["A"]', "site is not known"),
        ('sites = "A"', "sites should be"),
        ("max_records = 0", "max_records should be"),
        ('operations = ["write"]', "operations.0"),
        ('systems = ["maxmo"]', "did you mean maximo"),
        (RULE.replace("max_records = 2", ""), "approve.0.max_records is required"),
        (f'{BEDFORD_ONLY}\nhidden_fields = ["siteid"]', "cannot hold siteid"),
        ("sites = [", "cannot be read"),
    ],
)
async def test_a_bad_policy_stops_the_start_and_names_the_key(connect, text, named):
    with pytest.raises(Failure, match=named):
        await connect(policy=text)


async def test_another_site_cannot_be_read(connect, maximo):
    agent = await connect(policy=BEDFORD_ONLY)
    for where in (None, "status = 'WMATL' or siteid like 'N%'", "not siteid = 'TEXAS'"):
        answer = await agent.query(where, ["siteid"], pageSize=1000)
        assert set(answer.column("siteid")) == {"BEDFORD"}
    assert (await agent.query(pageSize=0))["total"] == len(work_order_keys(maximo, "siteid = 'BEDFORD'"))
    assert (
        await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where="siteid = 'NASHUA'")
    ).code == "policy_denied"


async def test_another_site_cannot_be_reached_through_a_relationship(connect):
    arguments = {"osName": "MXAPIITEM", "select": ["rel.inventory{siteid}"], "pageSize": 5}
    everything = await (await connect()).query(**arguments)
    assert "NASHUA" in everything.text
    agent = await connect(policy=BEDFORD_ONLY)
    assert {row["siteid"] for row in (await agent.query(**arguments)).tables["inventory#"]} == {"BEDFORD"}
    assert (await agent.query("inventory.siteid like 'NASH%'", **arguments))["total"] == 0


async def test_another_site_cannot_be_written(connect, maximo):
    agent = await connect(policy=BEDFORD_ONLY)
    ws_id = (await agent.query(ONE))["wsId"]
    by_id = {"restId": work_order(maximo, site="NASHUA")["workorderid"], "field": "wopriority", "value": 9}
    await agent.fail("ws_update_field", wsId=ws_id, **by_id)

    request = (await agent.query("siteid = 'BEDFORD' and status = 'NEW'", osName="MXAPISR"))["wsId"]
    await agent.call("ws_update_field", wsId=request, restId="#1", field="siteid", value="NASHUA")
    drafts = [
        {"siteid": "NASHUA"},
        {"description": "No site"},
        {"siteid": "BEDFORD", "worklog": [{"siteid": "NASHUA"}]},
    ]
    created = [
        (await agent.call("ws_init_new_record", osName="MXAPIWODETAIL", fields=fields))["wsId"] for fields in drafts
    ]
    for staged in (request, *created):
        assert (await agent.fail("ws_commit", wsId=staged)).code == "guard_violations"
    assert (writes(maximo), agent.approver.questions) == ([], [])


async def test_a_policy_tightened_after_the_reading_binds_what_was_read_and_staged(connect, maximo):
    earlier = await connect()
    ws_id = await staged_priority(earlier, where="siteid = 'NASHUA' and status = 'APPR'")
    agent = await connect(policy=BEDFORD_ONLY)
    assert (await agent.fail("ws_commit", wsId=ws_id)).code == "guard_violations"
    assert (await agent.fail("ws_load", wsId=ws_id, next=True)).code == "policy_denied"
    assert not writes(maximo)


async def test_hidden_fields_cannot_be_seen_filtered_sorted_or_written(connect):
    agent = await connect(policy='hidden_fields = ["estlabcost", "ASSET.serialnum"]')
    whole = await agent.query(ONE, ["*", "rel.asset{*}", "woactivity"])
    schema = await agent.call("maximo_get_metadata", uri="maximo://os/MXAPIWODETAIL/schema")
    assert "estmatcost" in whole.text
    assert not any(name in answer.text for name in ("estlabcost", "serialnum") for answer in (whole, schema))
    for arguments in ({"where": "estlabcost > 1"}, {"orderBy": "estlabcost"}, {"select": "asset.serialnum"}):
        assert (await agent.fail("os_query_builder", osName="MXAPIWODETAIL", **arguments)).code == "unknown_field"
    await agent.fail("ws_batch_update", wsId=whole["wsId"], fields={"estlabcost": 1})


async def test_structures(connect):
    agent = await connect(policy='structures = ["MXAPIWODETAIL"]\nrelated_objects = ["LOCATIONS"]')
    await agent.query(ONE, ["location.description", "worklog"])
    for arguments in ({"osName": "MXAPIASSET"}, {"osName": "MXAPIWODETAIL", "select": "asset.serialnum"}):
        assert (await agent.fail("os_query_builder", **arguments)).code == "policy_denied"


@pytest.mark.parametrize(
    "policy", ['operations = ["read", "create"]', 'read_only_fields = ["WORKORDER.wopriority"]', "max_records = 1"]
)
async def test_write_limits_show_in_the_preview_and_block_the_commit(connect, maximo, policy):
    agent = await connect(policy=policy)
    ws_id = await staged_priority(agent, where="siteid = 'BEDFORD' and wonum in ('1001', '1003')")
    assert "policy" in (await agent.call("ws_preview_changes", wsId=ws_id))["guard_violations"][0]
    assert (await agent.fail("ws_commit", wsId=ws_id)).code == "guard_violations"
    assert not writes(maximo)


async def test_a_rule_approves_what_lies_inside_it(connect, maximo):
    agent = await connect(None, policy=RULE)
    ws_id = await staged_priority(agent)
    await agent.call("ws_add_child_record", wsId=ws_id, restId="#1", child="worklog", fields={"description": "Raised"})
    assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "applied"
    assert (await agent.call("maximo_get_audit_logs", operation="approve")).column("decided") == [
        "rule priorities via policy"
    ]


async def test_a_rule_approves_nothing_else(connect, maximo):
    agent = await connect(None, policy=RULE)
    another_field, a_delete = (
        await staged_priority(agent),
        (await agent.query("siteid = 'BEDFORD' and wonum = '1003'"))["wsId"],
    )
    await agent.call("ws_update_field", wsId=another_field, restId="#1", field="lead", value="DIAZ")
    await agent.call("ws_delete_record", wsId=a_delete, restId="#1")
    too_many = await staged_priority(agent, where="siteid = 'BEDFORD' and wonum in ('1001', '1003', '1005')")
    another_site = await staged_priority(agent, where="siteid = 'NASHUA' and wonum = '1001'")
    a_record = (await agent.call("ws_init_new_record", osName="MXAPIWODETAIL", fields={"wopriority": 1}))["wsId"]
    for ws_id in (another_field, a_delete, too_many, another_site, a_record):
        assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "awaiting_approval"
    assert not writes(maximo)


async def test_a_rule_approves_no_record_or_row_that_has_no_fields(connect, maximo):
    agent = await connect(None, policy=RULE.replace('sites = ["BEDFORD"]', ""))
    staged = [
        (await agent.call("ws_init_new_record", osName="MXAPIWODETAIL", fields=fields))["wsId"]
        for fields in ({}, {"worklog": [{"description": "A note"}]})
    ]
    a_task = (await agent.query(ONE))["wsId"]
    await agent.call("ws_add_child_record", wsId=a_task, restId="#1", child="woactivity", fields={"description": None})
    for ws_id in (*staged, a_task):
        assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "awaiting_approval"
    assert not writes(maximo)


async def test_credentials_are_never_returned(agent, maximo):
    secrets = [row["apikey"] for row in maximo.sql("select apikey from apikeytoken")]
    secrets += [row["password"] for row in maximo.sql("select password from maxuser where password is not null")]
    for structure, field in (("MXAPIAPIKEY", "apikey"), ("MXAPIMAXUSER", "password")):
        answer = await agent.query(select=["*"], osName=structure)
        assert answer["shown"]
        assert not any(secret in answer.text for secret in secrets)
        await agent.fail("os_query_builder", osName=structure, where=f"{field} like 's%'")


@pytest.mark.parametrize(
    ("structure", "fields"), [("MXAPIAUTOSCRIPT", {"autoscript": "X"}), ("MXAPIMAXUSER", {"userid": "X"})]
)
async def test_security_objects_and_scripts_cannot_be_written(agent, maximo, structure, fields):
    ws_id = (await agent.call("ws_init_new_record", osName=structure, fields=fields))["wsId"]
    assert (await agent.fail("ws_commit", wsId=ws_id)).code == "guard_violations"
    assert not writes(maximo)


async def test_limits_on_work_orders_bind_their_tasks(connect, maximo):
    policy = 'hidden_fields = ["WORKORDER.estlabcost"]\nread_only_fields = ["WORKORDER.description"]'
    agent = await connect(policy=policy)
    answer = await agent.query(ONE, ["woactivity"])
    assert "estmatcost" in answer.text
    assert "estlabcost" not in answer.text
    task = {"taskid": 10, "description": "Reworded"}
    await agent.call("ws_add_child_record", wsId=answer["wsId"], restId="#1", child="woactivity", fields=task)
    assert (await agent.fail("ws_commit", wsId=answer["wsId"])).code == "guard_violations"
    assert not writes(maximo)


async def test_a_limit_on_tasks_binds_work_orders_which_include_them(connect):
    answer = await (await connect(policy='hidden_fields = ["WOACTIVITY.estlabcost"]')).query(ONE, ["*"])
    assert "estmatcost" in answer.text
    assert "estlabcost" not in answer.text


def test_long_texts_cannot_be_read_from_their_own_table_once_a_field_is_hidden():
    assert with_views(Policy(hidden_fields=["WORKORDER.description"])).hides("LONGDESCRIPTION", "ldtext")
    assert not with_views(Policy()).hides("LONGDESCRIPTION", "ldtext")


async def test_a_hidden_child_cannot_be_reached_by_its_relationship(connect):
    agent = await connect(policy='hidden_fields = ["worklog"]')
    answer = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", select=["woworklog{description}"])
    assert answer.code == "unknown_child"
