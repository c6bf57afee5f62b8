import re

from permitwork.sandbox.tdoms.call import OPERATIONS
from permitwork.sandbox.tdoms.fields import NAME_WIDTH, WIDTHS
from tests.sandbox.tdoms import tour
from tests.sandbox.tdoms.caller import PRICING, key

MODELLED = {(method, f"/OMS/{name}") for name, (method, _) in OPERATIONS.items()}


def send_empty(oms, method, path):
    return oms.request(method, oms.sandbox.origin + re.sub(r"\{\w+}", "X", path), json={})


def complaints(oms, vendor):
    judged = ((vendor.operation_of(reply.request), reply.status_code, reply.json()) for reply in oms.replies)
    return [complaint for each in judged for complaint in vendor.complaints(*each)]


def outline(value):
    """Keys two levels deep."""
    return {name: set(inner) if isinstance(inner, dict) else type(inner) is list for name, inner in value.items()}


def test_every_modelled_operation_succeeds_within_its_schema(oms, vendor):
    oms.sandbox.switches.examples_outrank_schemas = False
    tour.everything(oms)
    assert {vendor.operation_of(reply.request) for reply in oms.replies if reply.status_code == 200} == MODELLED
    assert complaints(oms, vendor) == []


def test_failures_keep_to_their_schemas(oms, vendor):
    oms.sandbox.switches.examples_outrank_schemas = False
    oms.prepare("ST0057", "*TST", "*PRD")
    oms.call("OMQRTA/complete", completeData=key("ST0041"))
    oms.call("OMRDBA/get", listInput={"table": "OMXFix", "returnFields": ["nothing"]})
    taken = {"objectCode": "SLS002", "objectType": "*PGM", "objectLibrary": "SALES_TST"}
    oms.call("OMQRSO/connect", connectData=key("ST0064") | taken)
    oms.call("OMQRSO/multiLock", multiLockData=[key("ST0041") | taken, key("ST0041") | PRICING])
    for _ in ("signed in", "signed out"):
        for method, path in MODELLED:
            send_empty(oms, method, path)
        oms.headers.pop("authorization", None)
    assert {reply.status_code for reply in oms.replies} == {200, 207, 400, 401, 409, 422}
    assert complaints(oms, vendor) == []


def test_replies_have_the_keys_of_the_examples(oms, vendor):
    tour.everything(oms)
    replies = {vendor.operation_of(reply.request): reply.json() for reply in oms.replies if reply.status_code == 200}
    # These examples are malformed, belong to another operation, or are outdone by the vendor's recorded reply.
    comparable = [each for each in replies if not re.search("multi|prepare|OMQRNO", each[1])]
    examples = {each: vendor.examples(each, 200) for each in comparable if vendor.examples(each, 200)}
    assert len(examples) > 50
    assert [each for each in examples if outline(replies[each]) not in map(outline, examples[each])] == []


def test_the_judge_notices_a_wrong_key_or_type(vendor):
    cancel, add = ("POST", "/OMS/OMQRTO/cancel"), ("POST", "/OMS/OMQRTA/add")
    assert vendor.complaints(cancel, 200, {"status": "*NORM"})
    assert vendor.complaints(add, 200, {"status": "*NORM", "message": {}})


def test_every_other_documented_operation_is_501(oms, vendor):
    assert len(vendor.operations) == 131
    assert vendor.operations.keys() >= MODELLED
    assert {send_empty(oms, *other).status_code for other in vendor.operations.keys() - MODELLED} == {501}
    assert oms.call("OMQROB/addDataArea")[0] == 404


def test_task_fields_are_as_wide_as_the_vendor_says(vendor):
    document, _ = vendor.operations["POST", "/OMS/OMQRTA/add"]
    schemas = document["components"]["schemas"]
    for name in ("applicationCode", "fixNumber", "shortFixDescription", "programmer", "freeUserSpace", "pathCode"):
        described = schemas["addData"]["properties"][name]
        described = schemas[described["$ref"].split("/")[-1]] if "$ref" in described else described
        assert WIDTHS.get(name, NAME_WIDTH) == described["maxLength"]
