import json

import pytest


@pytest.fixture
def captured(captures):
    return lambda name: json.loads((captures / "openpages" / name).read_text())


def shape(value):
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    if isinstance(value, list):
        return [shape(each) for each in value]
    return type(value).__name__


def facts(value):
    """Without what differs between servers, and without IBM's prose."""
    if isinstance(value, dict):
        prose = ("description", "localized_guidance")
        return {key: facts(each) for key, each in value.items() if not key.endswith("id") and key not in prose}
    return [facts(each) for each in value] if isinstance(value, list) else value


def test_action_item_is_the_captured_one(api, captured):
    real = captured("v2-type-SOXTask.json")
    ours = api.get("/types/SOXTask?include_field_definitions=true").json()
    assert "associations" not in ours
    ours |= api.get("/types/SOXTask/associations").json()
    assert shape(ours) == shape(real)
    assert facts(ours) == facts(real)
    assert ours["id"] != real["id"]


def test_stock_types_have_the_captured_names_labels_and_folders(api, captured):
    real = {each["name"]: each for each in captured("v2-types-index.json")}
    ours = {each["name"]: each for each in api.get("/types").json()["types"]}
    assert ours.keys() - real.keys() == {"Audit Plan Item"}
    for name in ours.keys() & real.keys():
        assert facts(real[name]).items() <= ours[name].items()
        assert "field_definitions" not in ours[name]


@pytest.mark.parametrize(
    ("type_name", "ours", "real"),
    [
        ("SOXRisk", "Site-Risk:Exposure", "TPR-Rem:Estimated Cost"),
        ("SOXRisk", "Site-Risk:Velocity", "TPR-Rem:Severity"),
        ("SOXControl", "Site-Ctl:IsKey", "TPR-Rem:Vendor Confirmed"),
        ("SOXControl", "Site-Ctl:Procedure", "TPR-Rem:Plan Summary"),
        ("LossEvent", "Site-LossEv:Discovery Date", "TPR-Rem:Target Date"),
    ],
)
def test_custom_fields_have_the_captured_shape(api, captured, type_name, ours, real):
    (expected,) = [
        each for each in captured("v2-type-TPRRemediation.json")["field_definitions"] if each["name"] == real
    ]
    field = api.field(type_name, ours)
    assert shape(field) == shape(expected)
    assert field["data_type"] == expected["data_type"]


def test_labels_lack_the_group_repeat_and_collide_with_names(api):
    fields = api.get("/types/SOXRisk").json()["field_definitions"]
    assert [each["name"] for each in fields if each["localized_label"] == "Owner"] == [
        "OPSS-Risk:Owner",
        "Site-Risk:Owner",
    ]
    assert api.field("Location", "Location")["localized_label"] == "Folder"
    assert api.field("SOXIssue", "OPSS-Iss:Assignee")["localized_label"] == "Issue Owner"


def test_labels_follow_the_account_unless_the_header_is_honoured(api, switches):
    def label(**headers):
        return api.get("/types/SOXRisk", headers=headers).json()["localized_label"]

    german = {"Accept-Language": "de-DE"}
    assert label(**german) == "Risk"
    switches.honours_accept_language = True
    assert (label(**german), label()) == ("Risiko", "Risk")
    switches.account_language = "de"
    assert label() == "Risiko"
    high = api.field("SOXIssue", "OPSS-Iss:Priority")["enum_values"][2]
    assert (high["name"], high["localized_label"]) == ("High", "Hoch")


def test_ids_differ_between_servers(api, switches):
    old = api.get("/types/SOXRisk").json()["id"]
    assert api.get(f"/types/{old}").json()["name"] == "SOXRisk"
    switches.metadata_id_base = 5000
    assert api.get(f"/types/{old}").status_code == 404


def test_associations_can_be_narrowed_and_may_be_disabled(api):
    parents = api.get("/types/SOXRisk/associations?association_type=parent").json()["associations"]
    assert {each["name"]: each["is_enabled"] for each in parents} == {"SOXProcess": True, "Vendor": False}
