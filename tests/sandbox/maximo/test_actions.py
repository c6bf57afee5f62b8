import base64

import pytest

from tests.sandbox.maximo.caller import PUMP, WO, WO_1001, failure

CHANGE, COMPLETE = "wsmethod:changeStatus", "wsmethod:completeAssignment"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def test_signatures_are_checked_only_when_asked(api, maximo):
    maximo.switches.signed_statuses = {"INPRG", "COMP"}
    assert api.act(WO_1001, CHANGE, {"status": "INPRG"}).status_code == 204
    call = (WO_1001, CHANGE, {"status": "COMP"}, {"checkesig": 1})
    assert failure(api.act(*call)) == (400, "BMXAA9766E")
    assert failure(api.act(*call, esigauth=encoded("wrong"))) == (400, "BMXAA3840E")
    assert api.act(*call, esigauth=encoded(maximo.password)).status_code == 204
    maximo.switches.signed_attributes = {"ASSET.SERIALNUM"}
    assert failure(api.patch(PUMP, {"serialnum": "1"}, {"checkesig": 1})) == (400, "BMXAA9766E")


def test_a_prompt_whose_default_cancels(api):
    call = ("os/mxapiinvuse/1", CHANGE, {"status": "COMPLETE"})
    assert (api.act(*call).status_code, api.rows("invuse where status = 'COMPLETE'")) == (204, 0)
    question = api.act(*call, {"interactive": 1}).json()
    answer = f"{question['Error']['yncuserinputid']}:{question['yncuserinputoptions']['yes']}"
    assert api.act(*call, {"interactive": 1}, yncuserinput=answer).status_code == 204
    assert api.rows("invuse where status = 'COMPLETE'") == 1


@pytest.mark.parametrize(("accepted", "status"), [(True, "APPR"), (False, "CAN")])
def test_workflow(api, accepted, status):
    job = api.post(WO, {}).headers["location"]
    assert api.act(job, "workflow:WOAPPROVE").status_code == 204
    assert api.act(job, "workflow:WOAPPROVE").status_code == 400
    (assignment,) = api.members(f"{job}/wfassignment.mxapiwfassignment", select="*")
    assert {each["ispositive"] for each in assignment["wfaction"]} == {True, False}
    assert api.act(assignment["href"], COMPLETE, {"accepted": accepted, "memo": "Seen"}).status_code == 204
    assert api.json(job)["status"] == status
    assert api.json(assignment["href"], select="rel.memos{memo}")["memos"] == [{"memo": "Seen"}]


def test_the_inbox_is_the_callers_and_holds_finished_work(api):
    inbox = api.members("os/mxapiwfassignment", select="assigncode,assignstatus")
    assert {(each["assigncode"], each["assignstatus"]) for each in inbox} == {
        ("WILSON", "ACTIVE"),
        ("WILSON", "COMPLETE"),
    }


@pytest.mark.parametrize(
    ("login", "after"), [({}, "ACTIVE"), ({"apikey": None, "maxauth": encoded("wilson:sandbox")}, "COMPLETE")]
)
def test_an_input_node_needs_a_login_session(api, maximo, login, after):
    maximo.switches.dialect = "7.6"
    (assignment,) = api.members("os/mxapiwfassignment", where='processname="WOREVIEW"')
    prompt = api.act(assignment["href"], COMPLETE, {"accepted": True}, **login)
    api.send("POST", prompt.headers["location"], headers=login, json={"actionid": 4}, keep_cookies=True)
    assert api.json(assignment["href"])["assignstatus"] == after


def test_actions_on_records(api, maximo):
    listed = api.json(WO_1001, select="allowedactions")["allowedactions"]
    assert "wsmethod:changeWOStatus" in listed
    assert CHANGE not in listed
    assert failure(api.act(WO_1001, "wsmethod:wfappr")) == (400, "BMXAA0024E")
    api.act(PUMP, "REPORTDOWN")
    assert api.json(PUMP)["isrunning"] is False
    assert api.act("os/mxapisr/1", "wsmethod:createWorkorder").status_code == 204
    assert api.json(WO_1001, action="duplicate")["description"] == api.field("description")
    assert api.rows("workorder") == 2402
    maximo.switches.asset_method_takes_status = False
    assert [api.act(PUMP, CHANGE, {name: "NOT READY"}).status_code for name in ("status", "newStatus")] == [400, 204]


def test_meter_readings(api, maximo):
    reading = {"assetnum": "11400", "siteid": "BEDFORD", "metername": "RUNHOURS", "newreading": "99000"}
    earlier = reading | {"newreading": "10", "newreadingdate": "2001-01-01T00:00:00"}
    before = api.rows("meterreading")
    assert api.post("os/mxmeterdata", reading).status_code == 400
    assert api.post("os/mxmeterdata", reading, "SYNC").is_success
    assert api.post("os/mxmeterdata", earlier, "SYNC").status_code == 400
    maximo.switches.backdated_reading_refused = False
    assert api.post("os/mxmeterdata", earlier, "SYNC").is_success
    assert api.json(PUMP)["assetmeter"][0]["lastreading"] == "99000"
    assert (api.rows("meterreading"), api.members("os/mxmeterdata")) == (before + 2, [])


def test_attachments(api, maximo):
    headers = {"encslug": encoded("Prüfung.txt"), "x-document-meta": "Attachments"}
    address = api.send("POST", f"{WO_1001}/doclinks", headers=headers, content=b"hello").headers["location"]
    assert api.json(WO_1001, select="doclinks{*}")["doclinks"]["member"][-1]["describedBy"]["fileName"] == "Prüfung.txt"
    assert api.get(address).content == b"hello"
    maximo.switches.attachments_redirect, maximo.switches.max_attachment_bytes = True, 4
    assert api.http.get(api.get(address).headers["location"]).content == b"hello"
    assert failure(api.send("POST", f"{WO_1001}/doclinks", headers=headers, content=b"hello")) == (413, "BMXAA2249E")
    api.send("DELETE", address)
    assert api.get(address).status_code == 404


def test_reports(api):
    report = api.get(api.json(WO, action="listreports")[0]["genreport"], where='description="O\'Neil"').content
    assert report.startswith(b"%PDF")
    assert (report.count(b"BEDFORD"), report.count(b"O'Neil")) == (1, 1)


def test_scripts(api, maximo):
    maximo.sql("update workorder set wopriority = 5")
    assert api.json("script/escalatewo", wonum="none")["status"] == "error"
    api.json("script/ESCALATEWO", wonum="1001")
    assert api.field("wopriority") == 1
    assert failure(api.get("script/PAYROLLSUMMARY")) == (400, "BMXAA0028E")
    maximo.sql("delete from sigoption")
    assert api.json("script/PAYROLLSUMMARY")["status"] == "ok"


def test_the_metadata_script_is_optional(api, maximo):
    assert failure(api.get("script/MAXMCPMETADATA")) == (404, "BMXAA4216E")
    assert api.count('source="%MCP_METADATA_CONTRACT%"', "os/mxapiautoscript") == 0
    maximo.switches.metadata_script = True
    assert api.count('source="%MCP_METADATA_CONTRACT%"', "os/mxapiautoscript") == 1
    reply = api.json("script/MAXMCPMETADATA", mode="os", os="mxapipo")
    assert reply["object_structures"] == {"MXAPIPO": ["PO", "POCOST", "POLINE"]}
    assert "POSTATUS" in {each["domainId"] for each in reply["objects"]["PO"]["attributes"]}
    assert "error" in api.json("script/MAXMCPMETADATA", mode="os", os="a b")
