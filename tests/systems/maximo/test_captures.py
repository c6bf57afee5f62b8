"""Replies that real Maximos sent go through the client's own readers."""

import json

import pytest

from permitwork.core.policy import Policy
from permitwork.core.records.values import Kind, comparable
from permitwork.systems.maximo.api.links import key_values
from permitwork.systems.maximo.api.replies import MaximoError, bulk_rows, checked, listing
from permitwork.systems.maximo.metadata.schemas import shape_of
from permitwork.systems.maximo.query.members import records_of, ref_of, value_of
from permitwork.systems.maximo.query.selection import Selection

# Members, total, and whether another page follows.
LISTINGS = {
    "allowedactions.script": (1, None, False),
    "doclinks.collection": (1, None, False),
    "empty.namespaced": (0, 0, False),
    "getlist.failurecode.schema": (20, 23, True),
    "mxapiasset.children": (2, None, True),
    "mxapiasset.page1.schema": (40, 202, True),
    "mxapidomain.namespaced": (6, 949, True),
    "mxapidomain.schema": (1, 1, False),
    "mxapiinspectionres.allowedactions": (1, 1, False),
    "mxapilocationmeter.schema": (3, 3, False),
    "mxapipo.list.schema": (18, 18, False),
    "mxapisr.page1.schema": (10, 40, True),
    "mxapisynonymdomain.page1.schema": (100, 139, True),
    "mxapitkclass.page1.schema": (100, 107, True),
    "mxapiwfassignment.actions.schema": (1, 1, False),
    "mxapiwfassignment.schema": (5, 5, False),
    "mxapiwodetail.760.allowedstates": (16, 301, False),
    "mxapiwodetail.allowedstates.schema": (1, 6891, True),
    "mxapiwodetail.commlog.child.schema": (3, 3, False),
    "mxapiwodetail.list.schema": (40, 49, True),
    "mxapiworktype.schema": (9, 9, False),
    "workflow.inputnode": (2, 2, False),
}
ERRORS = {"error.8727": ("record_not_found", 404), "error.9301.namespaced": ("not_authorised", 400)}
OTHERS = {"bulk.create.partial", "whoami", "getlist.status.members"}
NOT_REPLIES = {"dictionary.core-objects", "oas3.manage-9.1"}


@pytest.fixture
def capture(captures):
    return lambda name: json.loads((captures / "maximo" / f"{name}.json").read_bytes())


def read_records(document):
    page = listing(checked(document))
    selection = Selection(None, "", shape_of(page.schema, Policy()))
    selection.add_all(selection.shape.fields)
    return selection.shape, records_of(page.members, selection, Policy())


def test_every_capture_is_covered(captures):
    assert {path.stem for path in (captures / "maximo").glob("*.json")} == {*LISTINGS, *ERRORS, *OTHERS, *NOT_REPLIES}


@pytest.mark.parametrize("name", LISTINGS)
def test_listings(capture, name):
    page = listing(checked(capture(name)))
    assert (len(page.members), page.total, page.has_next) == LISTINGS[name]
    if page.schema:
        shape, records = read_records(capture(name))
        for record, member in zip(records, page.members, strict=True):
            for field, value in record.values.items():
                comparable(shape.fields[field].kind, value)  # Raises if the value is not of the field's type.
                if isinstance(member.get(field), str | int | float) and member[field] != "":
                    assert value == member[field]


@pytest.mark.parametrize("name", ["mxapiasset.page1.schema", "mxapisr.page1.schema", "mxapisynonymdomain.page1.schema"])
def test_rest_ids_hold_the_keys_in_alphabetical_order(capture, name):
    shape, records = read_records(capture(name))
    for record in records:
        keys = dict(zip(sorted(shape.keys), key_values(record.ref), strict=True))
        assert all(keys[key] == value for key, value in record.keys.items())
        assert record.keys


def test_schemas(capture):
    shape, _ = read_records(capture("mxapiwodetail.allowedstates.schema"))
    assert (shape.object, shape.keys) == ("WORKORDER", ("siteid", "wonum"))
    assert (shape.children["worklog"].relation, shape.child_name("SHOWPLANLABOR")) == ("WOWORKLOG", "wplabor")
    assert (shape.fields["schedstart"].kind, shape.fields["schedstart"].length) == (Kind.DATETIME, None)
    assert shape.fields["description"].length == 100
    assert not {"href", "_rowstamp", "status_maxvalue", "doclinks"} & {*shape.fields, *shape.children}
    assert read_records(capture("mxapiwodetail.commlog.child.schema"))[0].object == "COMMLOG"


def test_a_field_displaced_by_a_relationship(capture):
    member = next(
        one for one in capture("mxapiwodetail.760.allowedstates")["member"] if "$alias_this_attr$location" in one
    )
    assert value_of(member, "location") == member["$alias_this_attr$location"]


def test_namespaced_members_and_links_on_other_hosts(capture):
    first = listing(checked(capture("mxapidomain.namespaced"))).members[0]
    assert (first["domainid"], first["numericdomain"][0]["description"]) == ("WORKQUEUEPRIORITY", "Urgent")
    assert key_values(ref_of(first)) == ["WORKQUEUEPRIORITY"]


@pytest.mark.parametrize("name", ERRORS)
def test_errors_are_errors_even_behind_200(capture, name):
    with pytest.raises(MaximoError) as raised:
        checked(capture(name), 200)
    assert (raised.value.code, raised.value.status) == ERRORS[name]
    assert f"BMXAA{name.split('.')[1]}E - The" in str(raised.value)


def test_bulk(capture):
    failed, (location, _) = bulk_rows(capture("bulk.create.partial"), 2)
    assert (failed.reason, failed.status, "siteid" in failed.problem) == ("BMXAA4153E", 400, True)
    assert key_values(ref_of({"href": location}))[1] == "BEDFORD"


async def test_whoami_and_a_domain_list_over_http(capture, agent, maximo):
    from permitwork.sandbox.maximo import Fault

    statuses = {"member": capture("getlist.status.members")}
    for path, document in (("whoami", capture("whoami")), ("getlist~status", statuses)):
        maximo.inject(
            Fault(
                "status",
                lambda request, path=path: path in request.path,
                status=200,
                body=json.dumps(document).encode(),
            )
        )
    await agent.query("status_maxvalue = 'APPR' and reportdate >= 2020-01-01")
    assert maximo.requests[-1].query["oslc.where"] == 'reportdate>="2020-01-01T00:00:00-08:00"'
    refusal = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where="status_maxvalue = 'WPCOND'")
    assert "HISTEDIT" in refusal.text
