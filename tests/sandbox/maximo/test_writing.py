import pytest

from permitwork.sandbox.maximo import Switches
from tests.sandbox.maximo.caller import PUMP, WO, WO_1001, failure

METERS = "assetmeter where assetnum = '11400' and siteid = 'BEDFORD'"


def test_create_is_silent_unless_asked(api):
    reply = api.post(WO, {"description": "New", "assetnum": "11400", "lead": "chen", "nosuch": 1})
    assert (reply.status_code, reply.content) == (201, b"")
    record = api.json(reply.headers["location"])
    assert (record["status"], record["lead"], record["location"]) == ("WAPPR", "CHEN", api.json(PUMP)["location"])
    assert api.post("os/mxapiasset", {"purchaseprice": 1.005}, properties="*").json()["purchaseprice"] == 1.01


@pytest.mark.parametrize(
    ("body", "code"),
    [({"siteid": "NOWHERE"}, "4153E"), ({"location": "X"}, "2661E"), ({"assetnum": "X"}, "0090E"),
     ({"worktype": "X"}, "4190E"), ({"description": "x" * 101}, "4049E"), ({"actlabcost": 5}, "0031E"),
     ({"wonum": "1001"}, "4129E"), ({"labtrans": [{}], "woclass": "CHANGE"}, "0031E"), ({"estdur": None}, "4195E")],
)  # fmt: skip
def test_rules_refuse_and_nothing_is_stored(api, body, code):
    assert failure(api.post(WO, body)) == (400, f"BMXAA{code}")
    assert api.rows("workorder") == 2400


def test_batched_errors(api):
    body = {"assettype": "BLAH", "location": "BAH"}
    assert "attrerrors" not in api.post("os/mxapiasset", body).json()
    batch = api.post("os/mxapiasset", body, batcherror="1").json()["attrerrors"]
    assert {each["Error"]["errorattrname"] for each in batch} == body.keys()


def test_update_needs_its_override_and_lean(api):
    assert failure(api.post(WO_1001, {"description": "x"})) == (400, "BMXAA10175E")
    assert api.patch(WO_1001, {"description": "x", "spi:wopriority": 9}, {"lean": 0}).status_code == 204
    assert api.field("description") != "x"
    assert api.field("wopriority") == 9


def test_closed_records_are_read_only(api):
    closed = api.members(WO, where='status="CLOSE"', pageSize=1)[0]["href"]
    for body in ({"wopriority": 9}, {"worklog": [{"description": "x"}]}):
        assert failure(api.patch(closed, body)) == (400, "BMXAA0031E")
    assert api.members(f"{closed}/getlist~status") == []


def test_clearing(api, maximo):
    api.patch(WO_1001, {"description": "", "wopriority": None})
    assert (api.field("description") is None, api.field("wopriority")) == (False, None)
    maximo.switches = Switches.flipped()
    api.patch(WO_1001, {"wopriority": 2})
    api.patch(WO_1001, {"description": "", "wopriority": None})
    assert (api.field("description"), api.field("wopriority")) == (None, 2)


def test_dates_alter_duration(api):
    api.patch(WO_1001, {"schedstart": "2030-01-01T08:00:00+02:00", "schedfinish": "2030-01-01T04:30:00"})
    assert api.field("estdur") == 3.5


def test_row_stamps(api, maximo):
    stamp = api.json(WO_1001)["_rowstamp"]
    maximo.sql("update workorder set lead = 'ITO' where workorderid = 1")
    assert failure(api.patch(WO_1001, {"wopriority": 9, "_rowstamp": stamp})) == (412, "BMXAA8229W")
    assert api.patch(WO_1001, {"wopriority": 9, "_rowstamp": api.json(WO_1001)["_rowstamp"]}).status_code == 204
    maximo.switches.dialect = "7.6"
    assert api.patch(WO_1001, {}, **{"if-match": api.json(WO_1001)["_rowstamp"]}).status_code == 412


def test_only_committed_transaction_ids_are_remembered(api, maximo):
    statuses = [api.post(WO, body, transactionid="t").status_code for body in ({"siteid": "X"}, {}, {})]
    assert statuses == [400, 201, 409]
    maximo.switches.transaction_memory_seconds = 0
    assert api.post(WO, {}, transactionid="t").status_code == 201


@pytest.mark.parametrize(("patchtype", "left"), [("MERGE", 3), ("merge", 1), (None, 1)])
def test_children_vanish_without_merge(api, patchtype, left):
    specifications = api.rows("assetspec")
    api.patch(PUMP, {"assetmeter": [{"metername": "RUNHOURS", "remarks": "x"}]}, patchtype=patchtype)
    assert (api.rows(METERS), api.rows(f"{METERS} and remarks = 'x'"), api.rows("assetspec")) == (
        left,
        1,
        specifications,
    )


def test_put_drops_children_not_mentioned(api):
    api.send("PUT", PUMP, json={"description": "x"})
    assert api.rows(METERS) == 0


def test_a_child_without_a_key_is_appended(api):
    first, second = api.json(WO_1001)["worklog"]
    rows = [{"description": "new"}, {"worklogid": first["worklogid"], "description": "edited"}]
    api.patch(WO_1001, {"worklog": [*rows, {"href": second["href"], "_action": "Delete"}]})
    edited, added = api.json(WO_1001)["worklog"]
    assert (edited["description"], added["description"]) == ("edited", "new")
    assert api.send("DELETE", added["localref"]).status_code == 200
    assert len(api.json(WO_1001)["worklog"]) == 1


def test_grandchildren_need_their_own_action(api):
    before = api.rows("pocost")
    for action, added in (({}, 0), ({"_action": "Add"}, 1)):
        line = {"polineid": 1, "_action": "Change", "pocost": [{"costlinenum": 3} | action]}
        assert api.patch("os/mxapipo/1", {"poline": [line]}).status_code == 204
        assert api.rows("pocost") == before + added


def test_delete(api):
    assert failure(api.send("DELETE", WO)) == (405, "BMXAA8815E")
    assert api.patch(WO_1001, {"_action": "Delete"}).status_code == 200
    assert api.rows("workorder where siteid = 'BEDFORD' and '1001' in (wonum, parent)") == 0


@pytest.mark.parametrize(("headers", "stored"), [({}, 9), ({"allornothing": "1"}, 1)])
def test_bulk_is_200_whatever_happens(api, maximo, headers, stored):
    maximo.sql("update workorder set wopriority = 1")
    wrapped = {"_data": {"wopriority": 9}, "_meta": {"method": "PATCH", "uri": WO_1001}, "_bulkid": "a"}
    reply = api.post(WO, [wrapped, {"_action": "Update", "href": WO_1001, "location": "X"}], "BULK", **headers)
    assert reply.status_code == 200
    assert [row["_responsemeta"] for row in reply.json()] == [{"status": "204", "_bulkid": "a"}, {"status": "400"}]
    assert api.field("wopriority") == stored


@pytest.mark.parametrize(("honours", "left"), [(True, 3), (False, 1)])
def test_merge_in_bulk_is_a_switch(api, maximo, honours, left):
    maximo.switches.bulk_honours_merge = honours
    row = {"_action": "Update", "href": PUMP, "assetmeter": [{"metername": "RUNHOURS"}]}
    api.post("os/mxapiasset", [row], "BULK", patchtype="MERGE")
    assert api.rows(METERS) == left


def test_sync_upserts(api):
    statuses = [api.post("os/mxapiasset", {"assetnum": "n1", "priority": n}, "SYNC").status_code for n in (1, 2)]
    assert (statuses, api.value("select priority from asset where assetnum = 'N1'")) == ([201, 204], 2)


def test_templates(api, maximo):
    first, second = (api.json(WO, action="system:new", addschema=1) for _ in range(2))
    assert (int(second["wonum"]) - int(first["wonum"]), first["status"], api.rows("workorder")) == (1, "WAPPR", 2400)
    maximo.switches = Switches.flipped()
    assert "wonum" not in api.json(WO, action="new")


def test_status_changes(api):
    def change(status, **more):
        return api.act(WO_1001, "wsmethod:changeStatus", {"status": status} | more)

    assert failure(api.post(WO_1001, {"status": "COMP"}, query={"action": "wsmethod:changeStatus"})) == (
        500,
        "BMXAA1649E",
    )
    assert "\n\tBMXAA0032E" in change("APPR").json()["Error"]["message"]
    assert "\n\tBMXAA4673E" in change("INPRG", date="2999-01-01").json()["Error"]["message"]
    assert change("INPRG", memo="Begun").status_code == 204
    assert "\n\tBMXAA4679E" in change("APPR").json()["Error"]["message"]
    assert api.rows("workorder where siteid = 'BEDFORD' and '1001' in (wonum, parent) and status = 'INPRG'") == 5
    assert api.rows("wostatus where wonum = '1001' and memo = 'Begun'") == 1


def test_a_site_may_take_only_a_status_update_and_its_own_synonym(api, maximo):
    maximo.switches.change_status_refused = True
    job = api.members(WO, where='siteid="DENVER" and status="COMP"', pageSize=1)[0]["href"]
    assert failure(api.act(job, "wsmethod:changeStatus", {"status": "5CLOSED"})) == (400, "BMXAA0024E")
    assert failure(api.patch(job, {"status": "CLOSE"})) == (400, "BMXAA4190E")
    assert api.patch(job, {"status": "5CLOSED"}, properties="historyflag").json()["historyflag"] is True


def test_actuals(api):
    labor = {"labtrans": [{"laborcode": "WILSON", "regularhrs": 2}]}
    assert api.post(WO, labor).status_code == 400
    api.patch(WO_1001, labor | {"matusetrans": [{"itemnum": "5001", "storeloc": "CENTRAL", "positivequantity": 2}]})
    assert (api.field("actlabcost"), api.field("actmatcost")) == (85, 49)
    assert api.value("select curbal from invbalances where itemnum = '5001' and siteid = 'BEDFORD'") == 98
    assert failure(api.act(WO_1001, "wsmethod:changeStatus", {"status": "CAN"})) == (400, "BMXAA4590E")
