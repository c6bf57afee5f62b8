"""Configuration over plain HTTP: DM structures, Same As, presentations, Admin Mode, properties and grants."""

from permitwork.sandbox.maximo import MaximoSandbox
from tests.sandbox.maximo.caller import failure

PERSON = "os/dmmaxobjectcfg/_UEVSU09O"
ASSET_APP = "os/dmmaxapps/_QVNTRVQ-"
SPARE = {"attributename": "SPARE", "title": "Spare", "remarks": "A spare."}
SAME_AS = {"sameasobject": "ASSET", "sameasattribute": "ASSETNUM"}
PENDING = "maxattributecfg where changed != 'N'"


def set_property(api, name, value):
    body = {"propName": name, "serverName": "COMMON", "propValue": value}
    return api.post("service/system", body, query={"action": "wsmethod:setProperty"})


def test_dm_structures_follow_the_property(api):
    assert api.members("os/dmmaxdomain", pageSize=1)
    assert api.members("os/dmmaxprop") == []
    assert failure(api.post("os/mxapidomain", {"domainid": "X", "domaintype": "ALN"})) == (400, "BMXAA0024E")
    set_property(api, "mxe.oslc.validusewith", "INTEGRATION,OSLC")
    asked = {"action": "wsmethod:getProperty", "propName": "mxe.oslc.validusewith"}
    assert api.json("service/system", asked) == {"return": "INTEGRATION,OSLC"}
    assert failure(api.get("os/dmmaxdomain")) == (404, "BMXAA1283E")
    assert api.get("jsonschemas/dmmaxdomain").status_code == 500


def test_same_as_spreads_silently_and_only_in_the_pending_tables(api):
    assert api.patch(PERSON, {"maxattributecfg": [SPARE | SAME_AS]}).status_code == 204
    assert api.rows(f"{PENDING} and maxtype = 'ALN' and length = 50") > 20
    assert api.value("select length from maxattribute where objectname = 'ASSET' and attributename = 'ASSETNUM'") == 25
    assert "spare" not in api.json("jsonmboschemas/person")["properties"]


def test_a_site_where_same_as_fills_the_definition(api, maximo):
    maximo.switches.same_as_fills_definition = True
    api.patch(PERSON, {"maxattributecfg": [SPARE | SAME_AS]})
    assert api.rows(PENDING) == api.rows(f"{PENDING} and length = 25") == 1


def test_a_presentation_without_its_id_is_appended(api):
    (row,) = api.json(ASSET_APP, select="maxpresentation{*}")["maxpresentation"]
    assert "app" not in row
    api.patch(ASSET_APP, {"maxpresentation": [{"maxpresentationid": row["maxpresentationid"], "presentation": "<a/>"}]})
    assert api.rows("maxpresentation where app = 'ASSET'") == 1
    api.patch(ASSET_APP, {"maxpresentation": [{"presentation": "<b/>"}]})
    assert api.rows("maxpresentation where app = 'ASSET'") == 2


def test_admin_mode_is_pending_first_and_then_keeps_others_out(api, maximo):
    maximo.sql("insert into apikeytoken (apikey, userid) values ('key-of-chen', 'CHEN')")
    maximo.switches.admin_mode_seconds = 600
    assert failure(api.post("adminmode/on", {}, apikey="key-of-chen")) == (400, "BMXAA0028E")
    assert api.post("adminmode/on", {"numsessions": 5, "logoutmin": 1}).status_code == 200
    assert api.json("adminmode/state") == {"state": 2}
    maximo.sql("update sandbox_state set due = 0")
    assert api.json("adminmode/state") == {"state": 1}
    assert failure(api.send("GET", "whoami", headers={"apikey": "key-of-chen"})) == (401, "BMXAA7901E")
    api.post("adminmode/off", {})
    assert api.json("adminmode/state") == {"state": 0}


def test_maximo_checks_a_scripts_option_only_while_its_row_exists(api, maximo):
    maximo.sql("delete from applicationauth where optionname = 'MCPDBCFGSTATUS'")
    assert failure(api.get("script/MCPUTILS.DBCONFIG", action="status")) == (400, "BMXAA0028E")
    maximo.sql("delete from sigoption where optionname = 'MCPDBCFGSTATUS'")
    assert api.json("script/MCPUTILS.DBCONFIG", action="status")["code"] == "not_granted"


def test_starting_without_the_utilities():
    bare = MaximoSandbox(work_orders=30, utilities=False)
    assert not bare.sql("select 1 from autoscript where autoscript like 'MCPUTILS%'")
    assert not bare.sql("select 1 from sigoption where optionname like 'MCP%'")
