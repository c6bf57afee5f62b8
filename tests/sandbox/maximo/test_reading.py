import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permitwork.sandbox.maximo import Switches
from tests.sandbox.maximo.caller import PUMP, WO, WO_1001, failure


@pytest.mark.parametrize(
    ("where", "sql"),
    [
        ('status="APPR" and wopriority<=2', "status = 'APPR' and wopriority <= 2"),
        ('worktype in ["EM","CM"] and istask=false', "worktype in ('EM', 'CM')"),
        ('worktype!="[EM,CM]"', "worktype not in ('EM', 'CM')"),
        ('description="%PUMP%"', "description like '%pump%'"),
        ('description="%KÜHL%"', "description like '%Kühl%'"),
        ('lead="*"', "lead is not null"),
        ('lead!="*"', "lead is null"),
        ('asset.location.description="Pump house"', "location = 'PUMPHSE'"),
        ('asset{siteid="NASHUA" and assetnum="11400"}', "siteid = 'NASHUA' and assetnum = '11400'"),
    ],
)
def test_where(api, where, sql):
    assert api.count(where) == api.rows(f"workorder where {sql}") > 0


@pytest.mark.parametrize(
    "where",
    ['status="A" or status="B"', '(status="A")', 'status like "A"', 'status not in ["A"]', "lead=null", "status='A'",
     'reportdate>"2024-01-01T00:00:00 01:00"', 'wopriority="high"'],
)  # fmt: skip
def test_what_the_grammar_lacks(api, where):
    assert failure(api.get(WO, where=where)) == (400, "BMXAA8744E")


@pytest.mark.parametrize("name", ["asignedto", "description_longdescription"])
def test_only_persistent_fields_filter(api, name):
    assert failure(api.get(WO, where=f'{name}="x"')) == (400, "BMXAA8781E")


def test_opmodeor_ors_every_term(api):
    expected = api.rows("workorder where siteid = 'TEXAS' or wopriority = 1")
    assert api.count('siteid="TEXAS" and wopriority=1', opmodeor=1) == expected


@pytest.mark.parametrize(
    ("value", "by_default", "flipped"),
    [("A,B", {"A", "B"}, {"A,B"}), ("=x", {"x"}, {"=x"}), ("o'neil", {"O'Neil"}, set()),
     ("TAG_1 is faded", {"TAG_1 is faded", "TAG-1 is faded"}, {"TAG_1 is faded"}),
     ("50%", {"50%", "50 psi"}, {"50%", "50 psi"}), ("#2 & #4", {"#2 & #4"}, {"#2 & #4"})],
)  # fmt: skip
def test_odd_values(api, maximo, value, by_default, flipped):
    for maximo.switches, expected in ((Switches(), by_default), (Switches.flipped(), flipped)):
        found = api.members(WO, where=f'description="{value}"', select="description")
        assert {each["description"] for each in found} == expected


def test_escapes_and_nulls_are_switches(api, maximo):
    assert api.count(r'description="6\" valve"') == 1
    without_nulls = api.count('lead!="CHEN"')
    maximo.switches = Switches.flipped()
    assert failure(api.get(WO, where=r'description="6\" valve"')) == (400, "BMXAA8744E")
    assert api.count('lead!="CHEN"') == without_nulls + api.rows("workorder where lead is null")


@settings(max_examples=60)
@given(st.text(st.characters(codec="utf-8", exclude_characters="%*[\0") | st.sampled_from("\"'\\,:"), min_size=1))
def test_any_escaped_text_finds_its_record(api, maximo, text):
    maximo.switches = Switches(query_by_example=False, equals_ignores_case=False)
    maximo.sql("update asset set assettag = iif(assetuid = 1, ?, null)", [text])
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    assert api.count(f'assettag="{escaped}"', "os/mxapiasset") == 1


def test_dates_are_instants_with_hidden_fractions(api, maximo):
    maximo.sql("update workorder set reportdate = '2001-07-01T12:00:00.250+00:00' where workorderid = 1")
    assert api.json(WO_1001)["reportdate"] == "2001-07-01T08:00:00-04:00"
    assert api.count('reportdate<="2001-07-01T08:00:00-04:00"') == 0
    assert api.count('reportdate<="2001-07-01T08:00:01"') == 1
    maximo.switches.date_offsets_refused = True
    assert api.get(WO, where='reportdate<="2001-07-01T08:00:00-04:00"').status_code == 400


def test_internal_values_relative_time_and_search(api):
    assert api.count("", domaininternalwhere="status=CLOSE") == api.rows("workorder where status like '%CLOSE%'")
    recent = api.rows("workorder where julianday(reportdate) > julianday('now', '-700 hours')")
    assert api.count("", tlrange="-700h", tlattribute="reportdate") == recent > 0
    either = api.rows("workorder where description like '%damper%' or description like '%feeders%'")
    assert api.count("", searchTerms='"damper feeders"', searchAttributes="description") == either == 3


def test_saved_queries(api):
    arguments = {"sqp:assetnum": "11400", "sqp:siteid": "NASHUA"}
    expected = api.rows("workorder where assetnum = '11400' and siteid = 'NASHUA'")
    assert api.count("", savedQuery="WORKFORASSET", **arguments) == expected
    assert api.count("", savedquery="WORKFORASSET", **arguments) == 2400
    assert api.get(WO, savedQuery="WORKFORASSET").status_code == 400


def test_select(api):
    assert list(api.members(WO, pageSize=1)[0]) == ["href"]
    select = (
        "nosuch,woworklog{*},labtrans{*},location,location.type,asset.serialnum--serial,woactivity._dbcount--n,pmnum"
    )
    record = api.json(WO_1001, select=select, ignorecollectionref=1)
    assert record.keys() == {"location", "$alias_this_attr$location", "serial", "n", "_rowstamp", "href"}
    assert (record["location"]["type"], record["n"]) == ("OPERATING", 4)
    assert api.json(WO_1001, select="actfinish", _dropnulls=0)["actfinish"] is None
    assert api.json(WO_1001, select="status", internalvalues=1)["status_maxvalue"] == "APPR"
    assert "_rowstamp" not in api.json(PUMP, select="rel.openwo{wonum}")["openwo"][0]


@pytest.mark.parametrize(
    ("key", "rows"), [("workorder.woworklog", 3), ("workorder.worklog", 500), ("WORKORDER.WOWORKLOG", 500)]
)
def test_a_child_filter_needs_its_exact_key(api, key, rows):
    (record,) = api.members(WO, {f"{key}.limit": 3}, where='wonum="1002" and siteid="BEDFORD"', select="worklog{*}")
    assert len(record["worklog"]) == rows
    assert api.json(record["worklog_collectionref"], pageSize=200, collectioncount=1)["responseInfo"]["totalPages"] == 3


@pytest.mark.parametrize("order", ["wonum", " wonum", "-asset.description"])
def test_sort_needs_a_sign_and_a_main_field(api, order):
    assert api.get(WO, orderBy=order).status_code == 400


def test_pages(api, maximo):
    page, seen = api.json("os/mxapisr", select="ticketid", orderBy="-ticketid", pageSize=50, addschema=1), []
    while "nextPage" in page["responseInfo"]:
        seen += page["member"]
        page = api.json(page["responseInfo"]["nextPage"]["href"])
    assert [each["ticketid"] for each in seen + page["member"]] == [str(number) for number in range(1120, 1000, -1)]
    assert page["responseInfo"].keys() == {"href", "pagenum", "previousPage"}
    assert api.members("os/mxapisr", pageSize=50, pageno=4) == []
    maximo.switches = Switches(past_end_is_error=True, max_page_size=50)
    assert api.get("os/mxapisr", pageSize=50, pageno=4).status_code == api.get(WO, pageSize=51).status_code == 400


def test_stable_pages_come_once_and_only_in_their_session(api):
    following = api.json(WO, pageSize=2, stablepaging=1)["responseInfo"]["nextPage"]["href"]
    assert len(api.send("GET", following, keep_cookies=True).json()["member"]) == 2
    assert failure(api.send("GET", following, keep_cookies=True)) == (404, "BMXAA9510E")
    assert failure(api.get(following)) == (410, "BMXAA8807E")


def test_groups(api, maximo):
    groups = api.json(WO, gbcols="wopriority,count.*,sum.actlabhrs", gbsortby="+wopriority")
    expected = maximo.sql(
        "select count(*) n, sum(actlabhrs) h from workorder group by wopriority order by wopriority nulls last"
    )
    assert [(each["count"], each["sum_actlabhrs"]) for each in groups] == [(row["n"], row["h"]) for row in expected]
    assert "wopriority" not in groups[-1]
    assert api.json(groups[-1]["collectionref"], count=1) == {"totalCount": groups[-1]["count"]}
    merged = api.json(WO, gbcols="wopriority,count.*", gbrange="wopriority={[1..3)}")[0]
    assert merged == {"wopriority": [1, 2], "count": groups[0]["count"] + groups[1]["count"]}
    assert len(api.json(WO, gbcols="siteid,count.*", gbfilter="siteid='TEXAS'")) == 1
    assert failure(api.get(WO, gbcols="siteid,count.*", gbfilter="count>1")) == (400, "BMXAA9757E")
    assert api.json(WO, distinct="siteid") == ["BEDFORD", "DENVER", "FLEET", "NASHUA", "TEXAS"]
    maximo.switches.null_group_has_key = True
    assert api.json(WO, gbcols="wopriority", gbsortby="+wopriority")[-1]["wopriority"] is None


def test_lookups(api):
    assert api.count("", f"{WO}/zombie/getlist~assetnum") == api.rows("asset")
    at_texas = api.members(f"{WO}/newmbo/getlist~assetnum", select="*", setupdata='{"siteid":"TEXAS"}')
    assert {each["siteid"] for each in at_texas} == {"TEXAS"}
    assert "value" not in at_texas[0]


@pytest.mark.parametrize("switches", [Switches(), Switches.flipped()])
@pytest.mark.parametrize("number", ["A/B", "???>>>", "Ü ÿ?"])
def test_ids_lead_back_to_their_records(api, maximo, switches, number):
    maximo.switches = switches
    location = api.post("os/mxapiasset", {"assetnum": number}).headers["location"]
    assert api.json(location)["assetnum"] == number.upper()


def test_metadata(api, maximo):
    assert 460 <= len(api.json("apimeta")) <= 480
    assert api.json("apimeta/mxapisr")["queryCapability"][0]["name"] == "All"
    line = api.json("jsonschemas/mxapipo", select="*")["properties"]["poline"]["items"]
    assert line["properties"]["pocost"]["items"]["pk"] == ["pocostid"]
    maximo.switches = Switches.flipped()
    assert "osName" not in api.json("apimeta")["member"][0]
    line = api.json("jsonschemas/mxapipo", select="*")["properties"]["poline"]["items"]
    assert "properties" not in line
    assert api.json(line["definition"]["subSchema"]["$ref"])["title"] == "PO/POLINE"


def test_every_structure_and_relation_answers(api, maximo):
    for row in maximo.sql("select intobjectname name from maxintobject where usewith = 'INTEGRATION' and rowid < 140"):
        assert "schema" in api.json(f"os/{row['name']}", select="*", pageSize=1, addschema=1)["responseInfo"]
    for row in maximo.sql("select * from maxrelationship"):
        clause = row["whereclause"].replace(":", "p.")
        assert maximo.sql(f"select (select 1 from {row['child']} where {clause}) from {row['parent']} p limit 0") == []
