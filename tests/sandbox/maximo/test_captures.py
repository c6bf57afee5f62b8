"""The sandbox's replies beside replies captured from real systems."""

import base64
import json

import pytest

from permitwork.sandbox.maximo.dictionary.stock import stock_dictionary
from tests.sandbox.maximo.caller import PUMP, WO, WO_1001


@pytest.fixture
def capture(captures):
    return lambda name: json.loads((captures / "maximo" / f"{name}.json").read_text())


def shape(value):
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    return [shape(value[0])] if isinstance(value, list) and value else type(value).__name__


def test_errors(api, maximo, capture):
    assert shape(api.get(f"{WO}/_AAAA").json()) == shape(capture("error.8727"))
    maximo.switches.forbidden_structures = {"MXAPIWODETAIL"}
    assert shape(api.get(WO, lean=0).json()) == shape(capture("error.9301.namespaced"))


def test_namespaced_collections(api, capture):
    empty = api.json(WO, lean=0, where='wonum="NONE"', collectioncount=1, pageSize=5)
    assert shape(empty) == shape(capture("empty.namespaced"))
    ours, real = (
        api.json("os/mxapidomain", lean=0, select="*", collectioncount=1, pageSize=5),
        capture("mxapidomain.namespaced"),
    )
    assert shape(ours["oslc:responseInfo"]) == shape(real["oslc:responseInfo"])
    (priorities,) = api.json("os/mxapidomain", lean=0, select="*", where='domainid="TICKETPRIORITY"')["rdfs:member"]
    assert shape(priorities["spi:numericdomain"]) == shape(real["rdfs:member"][0]["spi:numericdomain"])


def test_bulk_with_a_bad_row(api, capture):
    rows = [{"assetnum": "test-3", "siteid": "NOWHERE", "_action": "Add"}, {"assetnum": "test-4", "siteid": "BEDFORD"}]
    ours, real = api.post("os/mxapiasset", rows, "BULK", {"relativeuri": 1}).json(), capture("bulk.create.partial")
    assert shape(ours[0]) == shape(real[0])
    assert ours[1] == real[1]


def test_ids_of_records_and_children(api, capture):
    real = capture("mxapiasset.children")["member"][0]
    api.post("os/mxapiasset", {"assetnum": "A6002", "siteid": "FLEET", "assetmeter": [{"metername": "ODOM-M"}]})
    (ours,) = api.members("os/mxapiasset", where='assetnum="A6002"', select="assetmeter{*}")
    for key in ("href", "assetmeter_collectionref"):
        assert ours[key].partition("/oslc/")[2] == real[key].partition("/oslc/")[2]
    assert ours["assetmeter"][0]["href"] == real["assetmeter"][0]["href"]


def test_ids_with_null_parts(api, maximo, capture):
    real = capture("mxapisynonymdomain.page1.schema")["member"][0]
    key = [real["domainid"], real["maxvalue"], real["value"]]
    maximo.sql("insert into synonymdomain (domainid, maxvalue, value) values (?, ?, ?)", key)
    assert api.json(real["href"].removeprefix("oslc/"), relativeuri=1)["href"] == real["href"]


@pytest.mark.parametrize(
    "name",
    ["mxapisr.page1", "mxapiasset.page1", "mxapiwodetail.list", "mxapipo.list", "mxapiwfassignment", "mxapiworktype",
     "mxapisynonymdomain.page1", "mxapilocationmeter", "mxapidomain"],
)  # fmt: skip
def test_schemas_agree_on_keys_types_and_relations(api, capture, name):
    real = capture(f"{name}.schema")["responseInfo"]["schema"]
    ours = api.json(f"jsonschemas/{real['resource']}")
    assert (ours["title"], ours["pk"]) == (real["title"], real["pk"])
    shared = sorted(real["properties"].keys() & ours["properties"].keys())
    compared = [(key, part) for key in shared for part in ("subType", "relation") if part in real["properties"][key]]
    assert compared
    assert [(*each, ours["properties"][each[0]].get(each[1])) for each in compared] == [
        (*each, real["properties"][each[0]][each[1]]) for each in compared
    ]


def test_schema_entries(api, capture):
    real = capture("mxapiwodetail.allowedstates.schema")["responseInfo"]["schema"]["properties"]
    ours = api.json(WO, select="wonum,description,worktype.wtypedesc", addschema=1, pageSize=1)["responseInfo"][
        "schema"
    ]
    for key in ("description", "worktype", "wptool", "localref"):
        assert shape(ours["properties"][key]) == shape(real[key])


def test_keys_and_unique_ids_match_the_real_dictionary(capture):
    objects = stock_dictionary().objects
    real = {name: each for name, each in capture("dictionary.core-objects").items() if name in objects}
    assert len(real) > 30
    for name, each in real.items():
        assert set(objects[name].key) == {column.lower() for column in each["primaryKeyColumns"]}, name
        assert each["uniqueId"] in (None, objects[name].unique_id.upper()), name


def test_statuses(api, maximo, capture):
    stock = {each["value"]: each["maxvalue"] for each in capture("getlist.status.members")}
    ours = api.members(f"{WO}/zombie/getlist~status", select="value,maxvalue", where='siteid!="*"')
    assert {each["value"]: each["maxvalue"] for each in ours} == stock
    real = capture("mxapiwodetail.allowedstates.schema")["member"][0]
    maximo.sql("update workorder set status = ? where wonum = '1001'", [real["status"]])
    assert api.json(WO_1001, select="allowedstates")["allowedstates"] == real["allowedstates"]


def test_allowed_actions(api, capture):
    ours = api.json(WO_1001, select="allowedactions")["allowedactions"]
    real = capture("mxapiinspectionres.allowedactions")["member"][0]["allowedactions"]
    assert all(ours[name] == real[name] for name in ("duplicate", "genreport", "listreports"))
    script = capture("allowedactions.script")["member"][0]["allowedactions"]["ACTIONCREATEWO"]
    assert shape(ours["RAISEPRIORITY"]) == shape(script)


def test_attachment_list(api, capture):
    assert shape(api.json(f"{PUMP}/doclinks")) == shape(capture("doclinks.collection"))


def test_input_node(api, capture):
    (assignment,) = api.members("os/mxapiwfassignment", where='processname="WOREVIEW"')
    real = capture("workflow.inputnode")
    del real["responseHeaders"]
    assert shape(api.act(assignment["href"], "wsmethod:completeAssignment", {"accepted": True}).json()) == shape(real)


def test_key_parts_are_in_alphabetical_order(api):
    (order,) = api.members("os/mxapipo", where='ponum="1001" and siteid="BEDFORD"')
    assert base64.b64decode(order["href"].rpartition("/_")[2].replace("-", "=")) == b"1001/0/BEDFORD"
