import pytest


@pytest.fixture
def issue(api, switches):
    switches.workflow_start_seconds = 0
    return api.create("SOXIssue", "New", "10001").json()["id"]


def search(api, **query):
    return api.get("/workflows/instances/search", params=query).json()


def activity_of(api, object_id):
    found = [
        each["id"] for each in search(api, limit=1000)["activity_instances"] if each["grc_object"]["id"] == object_id
    ]
    return found[0] if found else None


def act(api, activity, action, **options):
    return api.post(f"/workflows/instances/{activity}/transition/{action}", **options)


def test_definitions_list_stages_on_request(api):
    assert [
        each["name"] for each in api.get("/workflows/definitions?object_type=SOXControl").json()["definitions"]
    ] == [
        "Control Assessment",
        "Control Change Request",
    ]
    (definition,) = api.get("/workflows/definitions?object_type=SOXTask&include_activities=true").json()["definitions"]
    targets = {
        each["name"]: [way["target"] for way in each.get("transitions", [])] for each in definition["activities"]
    }
    assert targets == {"End": [], "Start": ["Stage 2"], "Stage 2": ["In Review"], "In Review": ["End", "Stage 2"]}


def test_a_workflow_runs_from_start_to_end(api, issue):
    assert api.post(f"/workflows/definitions/2/start/{issue}").status_code == 202
    assert api.post(f"/workflows/definitions/2/start/{issue}").status_code == 400
    first = activity_of(api, issue)
    stage = api.get(f"/workflows/instances/{first}").json()["workflow"]["activity"]
    assert stage == {"name": "Remediation", "label": "In Progress"}
    assert act(api, first, "Review Request").json()["errors"][0]["code"] == "-8557"

    api.update(issue, {"Site-Iss:Root Cause": "Found"})
    moved = act(api, first, "Review Request").json()
    assert (moved["grc_object_id"], moved["activity_name"]) == (issue, "Review")
    assert moved["activity_instance_id"] == activity_of(api, issue) != first
    assert act(api, first, "Close").status_code == api.get(f"/workflows/instances/{first}").status_code == 204

    assert act(api, moved["activity_instance_id"], "Close").json()["process_state"] == "complete"
    assert (api.values(issue)["OPSS-Iss:Status"], activity_of(api, issue)) == ("Closed", None)


def test_a_label_is_not_an_action_and_a_comment_may_be_impossible(api, sandbox, switches):
    activity = sandbox.sql("select id from activity where stage = 'Review'")[0]["id"]
    assert act(api, activity, "Close Issue").status_code == 204
    assert act(api, activity, "Return", json={"comment": "Why"}).json()["errors"][0]["code"] == "-8571"
    switches.unknown_action_is_error = switches.action_comment_accepted = True
    switches.codes_are_numbers = False
    assert act(api, activity, "Close Issue").status_code == 400
    assert act(api, activity, "Return").json()["errors"][0]["code"] == "OP-08571"
    assert act(api, activity, "Return", json={"comment": "Why"}).json()["activity_name"] == "Remediation"


def test_a_new_action_item_starts_its_workflow_later(api, switches, issue):
    assert activity_of(api, api.create("SOXTask", "At once", issue).json()["id"])
    switches.workflow_start_seconds = 60
    assert activity_of(api, api.create("SOXTask", "Later", issue).json()["id"]) is None


def test_an_objects_activity_ids_point_at_other_objects(api):
    reached = set()
    for instance in search(api, limit=10)["activity_instances"]:
        own = instance["grc_object"]["id"]
        (claimed,) = api.get(f"/contents/{own}?include_workflow=true").json()["workflow_activity_ids"]
        reply = api.get(f"/workflows/instances/{claimed}")
        reached.add("nothing" if reply.status_code == 204 else reply.json()["grc_object"]["id"] == own)
    assert reached == {"nothing", False}


def test_the_search_ignores_object_filters_and_its_offset_skips_rows(api, switches):
    page = search(api)
    assert search(api, grc_object_id="10001", object_id="10001") == page
    assert page["paging"]["total_count"] > 100
    assert search(api, offset=50)["activity_instances"] == []
    assert 0 < search(api, workflow="Control Assessment")["paging"]["total_count"] < 100
    switches.search_filters_by_workflow = False
    assert search(api, workflow="Control Assessment") == page


def test_an_instance_may_not_name_its_workflow(api, switches):
    address = f"/workflows/instances/{search(api)['activity_instances'][0]['id']}"
    assert api.get(address).json()["workflow"].keys() == {"id", "name", "activity"}
    switches.instance_names_workflow = False
    assert api.get(address).json()["workflow"].keys() == {"activity"}
