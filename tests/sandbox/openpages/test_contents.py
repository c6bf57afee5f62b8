from urllib.parse import quote

import pytest

from permitwork.sandbox.openpages import Fault


@pytest.fixture
def risk(api):
    return api.id_of("SOXRisk", "RSK-0001")


@pytest.fixture
def issue(api):
    return api.id_of("SOXIssue", "ISS-0001")


def link(api, object_id, other, role):
    return api.post(f"/contents/{object_id}/associations", json={"associations": [{"id": other, "type": role}]})


def linked(api, object_id, role):
    reply = api.get(f"/contents/{object_id}/associations?association_type={role}")
    return [each["id"] for each in reply.json()["associations"]]


def test_a_created_object_can_be_read_and_queried(api, risk):
    fields = {
        "OPSS-Iss:Status": {"name": "Open"},
        "OPSS-Iss:Domain": [{"name": "Fraud, Theft and Misuse"}, {"name": "Compliance"}],
        "OPSS-Iss:Assignee": "finance.head, treasury.head",
    }
    reply = api.create("SOXIssue", "New", risk, fields)
    created = reply.json()
    assert (reply.status_code, created["primary_parent_id"]) == (201, risk)
    assert api.get(f"/contents/{created['id']}").json() == created
    assert api.rows("SELECT [Location], [OPSS-Iss:Domain] FROM [SOXIssue] WHERE [Name] = 'New'") == [
        ("/Example Bank/Americas/Retail Banking/New", ("Compliance", "Fraud, Theft and Misuse"))
    ]


def test_an_object_is_found_by_its_encoded_path_only(api, risk):
    path = api.get(f"/contents/{risk}").json()["path"]
    assert api.get(f"/contents/{quote(path, safe='')}").json()["id"] == risk
    assert api.get(f"/contents{quote(path)}").status_code == 500


def test_a_read_takes_filters_and_associations(api, switches, risk):
    address = f"/contents/{risk}?field_filters=Name&include_associations=parent"
    read = api.get(address).json()
    assert [field["name"] for field in read["fields"]] == ["Name"]
    assert [(each["id"], each["type"]) for each in read["associations"]] == [(read["primary_parent_id"], "parent")]
    switches.link_roles_upper_case = True
    assert api.get(address).json()["associations"][0]["type"] == "PARENT"


def test_the_template_is_blank(api):
    fields = api.get("/contents/template?type_id=SOXTask").json()["fields"]
    assert (len(fields), any("value" in field for field in fields)) == (22, False)


def test_an_update_changes_only_its_fields_and_the_stamp(api, risk):
    before = api.values(risk)
    parent = linked(api, risk, "parent")
    api.update(risk, {"Site-Risk:Exposure": 12.345678}, type_definition_id="SOXRisk", primary_parent_id="10001")
    changed = {name: value for name, value in api.values(risk).items() if value != before[name]}
    assert changed.keys() - {"Last Modified By"} == {"Site-Risk:Exposure", "Last Modification Date"}
    assert changed["Site-Risk:Exposure"] == 12.35
    assert linked(api, risk, "parent") == parent


def test_an_edit_in_sql_moves_the_stamp_and_the_last_write_wins(api, sandbox, risk):
    before = api.values(risk)["Last Modification Date"]
    sandbox.sql("update SOXRisk set Title = 'Theirs' where Name = 'RSK-0001'")
    assert api.values(risk)["Last Modification Date"] > before
    api.put(f"/contents/{risk}", json={"title": "Ours"}, headers={"If-Match": "old"})
    assert api.values(risk)["Title"] == "Ours"


def test_a_bare_date_shows_a_day_early(api, issue):
    api.update(issue, {"OPSS-Iss:Due Date": "2026-12-31"})
    assert api.values(issue)["OPSS-Iss:Due Date"] == "2026-12-30T19:00:00.000-05:00"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("OPSS-Iss:Status", "Open"),
        ("Site-Iss:Source", {"name": "Audit"}),
        ("OPSS-Iss:Domain", {"name": "Compliance"}),
        ("OPSS-Iss:Assignee", ["finance.head"]),
        ("OPSS-Iss:Due Date", "31/12/2026"),
        ("OPSS-Iss:Due Date", "0001-01-01T00:00:00+14:00"),
        ("Description", "é" * 2001),
        ("Issue Owner", "finance.head"),
        ("Name", "Renamed"),
        ("Resource ID", "1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_refuses_the_whole_write(api, issue, field, value):
    before = api.values(issue)
    assert api.update(issue, {"Title": "Changed", field: value}).status_code == 400
    assert api.values(issue) == before


@pytest.mark.parametrize("value", [101, -1, 1.5, "50", True, 10**30])
def test_a_number_must_fit_its_field(api, value):
    assert api.update(api.id_of("SOXTask", "ACT-0001"), {"OPSS-AI:Percent Complete": value}).status_code == 400


@pytest.mark.parametrize(
    ("switch", "refuses_when", "field", "value"),
    [
        ("read_only_fields_refused", True, "Created By", 7),
        ("unknown_users_refused", True, "OPSS-Risk:Owner", "finance.head@bank.example"),
        ("currency_takes_number", False, "Site-Risk:Exposure", 5),
    ],
)
def test_disputed_writes_follow_their_switch(api, switches, risk, switch, refuses_when, field, value):
    for setting, status in ((refuses_when, 400), (not refuses_when, 200)):
        setattr(switches, switch, setting)
        assert api.update(risk, {field: value}).status_code == status


def test_a_hidden_choice_may_be_refused(api, switches, issue):
    assert api.update(issue, {"OPSS-Iss:Priority": {"name": "Urgent"}}).status_code == 200
    switches.hidden_choices_refused = True
    assert api.update(issue, {"OPSS-Iss:Priority": {"name": "Urgent"}}).status_code == 400


def test_null_may_be_ignored(api, switches, risk):
    for switches.null_clears in (False, True):
        api.update(risk, {"OPSS-Risk:Status": None}).raise_for_status()
        assert (api.values(risk)["OPSS-Risk:Status"] is None) == switches.null_clears


def test_a_missing_required_field_is_named_by_id_and_blocks_any_update(api):
    field_id = api.field("LossEvent", "Site-LossEv:Discovery Date")["id"]
    for reply in (api.create("LossEvent", "New"), api.update(api.id_of("LossEvent", "LOSS-LEGACY"), {"Title": "x"})):
        (error,) = reply.json()["errors"]
        assert (error["code"], field_id in error["message"], "Discovery" in error["message"]) == ("-3374", True, False)


def test_names_are_written_at_the_top_and_unique_in_a_folder(api, switches, risk):
    assert api.update(risk, {}, name="RSK-0002").status_code == 400
    api.update(api.id_of("SOXBusEntity", "Americas"), {}, name="West")
    switches.duplicate_names_refused = False
    api.update(risk, {}, name="RSK-0002")
    assert api.values(risk)["Location"] == "/Example Bank/West/Retail Banking/RSK-0002"


def test_append_enum_vals_changes_the_sites_configuration(api, issue):
    typo = {"OPSS-Iss:Status": {"name": "Opne"}}
    assert api.update(issue, typo | {"Title": 5}, "?append_enum_vals=true").status_code == 400
    assert len(api.field("SOXIssue", "OPSS-Iss:Status")["enum_values"]) == 2
    api.update(issue, typo, "?append_enum_vals=true").raise_for_status()
    assert api.field("SOXIssue", "OPSS-Iss:Status")["enum_values"][2]["name"] == "Opne"


def test_a_parent_must_fit_and_be_unlocked(api, sandbox, risk):
    (locked,) = sandbox.sql("select id from object where locked")
    assert api.create("SOXRisk", "New", locked["id"]).status_code == 400
    assert api.update(locked["id"], {"Title": "x"}).status_code == 400
    assert api.create("SOXTask", "New", risk).status_code == 400
    assert api.create("SOXTask", "New").status_code == 400


@pytest.mark.parametrize("cascades", [True, False])
def test_a_delete_may_take_the_primary_children(api, switches, risk, cascades):
    switches.delete_cascades = switches.empty_confirmations = cascades
    control = api.create("SOXControl", "Only here", risk).json()["id"]
    shared = api.create("SOXControl", "Shared", api.id_of("SOXRisk", "RSK-0002")).json()["id"]
    link(api, risk, shared, "child")
    assert api.delete(f"/contents/{risk}").status_code == (204 if cascades else 200)
    statuses = [api.get(f"/contents/{each}").status_code for each in (risk, control, shared)]
    assert statuses == [404, 404 if cascades else 200, 200]


def test_links_name_the_other_objects_role(api, switches, risk):
    control = api.create("SOXControl", "Loose").json()["id"]
    test = api.create("SOXTest", "Below", control).json()["id"]
    assert [api.values(each)["Orphan"] for each in (control, test)] == ["Direct", "Indirect"]
    assert link(api, control, risk, "child").status_code == 400
    assert [link(api, control, risk, "parent").status_code for _ in range(2)] == [204, 204]
    assert (linked(api, control, "parent"), api.values(test)["Orphan"]) == ([risk], "Not Orphan")

    switches.repeated_link_is_error, switches.primary_link_removable = True, False
    assert link(api, control, risk, "parent").status_code == 400
    assert api.delete(f"/contents/{risk}/associations?children={control}").status_code == 400
    switches.primary_link_removable = True
    assert api.delete(f"/contents/{control}/associations?parents={risk}").status_code == 204
    assert linked(api, control, "parent") == []


def test_links_keep_their_bounds_and_make_no_circle(api):
    assert link(api, api.id_of("SOXBusEntity", "Europe"), "10001", "child").status_code == 400
    audit, other = (api.id_of("AuditProgram", f"Annual audit of {name}") for name in ("Europe", "Americas"))
    assert link(api, other, linked(api, audit, "child")[0], "child").status_code == 400
    action = api.id_of("SOXTask", "ACT-0001")
    assert api.delete(f"/contents/{action}/associations?parents={linked(api, action, 'parent')[0]}").status_code == 400


def test_bulk_updates_what_exists_and_may_partly_fail(api, sandbox, risk):
    (process,) = linked(api, risk, "parent")
    rows = [
        {"type_definition_id": "SOXRisk", "name": name, "primary_parent_id": process, "title": "Bulk"}
        for name in ("RSK-0001", "Fails", "New")
    ]
    assert api.post("/contents/bulk", json={"create_objects": rows * 34}).status_code == 400
    sandbox.inject(Fault("fail_row", row=1))
    assert api.post("/contents/bulk", json={"create_objects": rows}).status_code == 206
    assert api.rows("SELECT [Name] FROM [SOXRisk] WHERE [Title] = 'Bulk'") == [("New",), ("RSK-0001",)]


def test_a_fault_drops_a_field_silently(api, sandbox, risk):
    sandbox.inject(Fault("ignore_field", field="Title"))
    assert api.update(risk, {"Title": "Lost", "Comment": "Kept"}).status_code == 200
    assert (api.values(risk)["Title"], api.values(risk)["Comment"]) == (None, "Kept")


def test_a_read_only_account_can_still_query(api, switches):
    switches.read_only_account = True
    assert api.delete(f"/contents/{api.id_of('SOXRisk', 'RSK-0001')}").status_code == 403


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"title": "\\ud800"}', b'{"fields": {}}', b"[" * 100_000, b"\xff"], ids=len
)
def test_a_malformed_body_is_refused(api, risk, body):
    assert api.put(f"/contents/{risk}", content=body, headers={"Content-Type": "application/json"}).status_code == 400
