"""Our catalogue against the vendor's OpenAPI files."""

from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Verdict
from permitwork.systems.tdoms.api.replies import Answer
from permitwork.systems.tdoms.catalogue.dates import readable, to_number
from permitwork.systems.tdoms.catalogue.inputs import OUR_NAMES, checked
from permitwork.systems.tdoms.catalogue.operations import operations

POSTS_THAT_READ = {
    *("OMRDBA/get", "OMRDASH/dashboard/execute/query", "OMQRRD/retrieve", "OMQRTO/select", "OMQRTO/progress"),
    *("OMQRNO/location", "OMQRSF/list", "OMQRSF/fetch", "OMQRLH/getLogHistory", "OMQRLH/listMessages"),
    *("OMQRLH/getMessage", "OMRSRC/object/get", "OMQREV/getRawRecords", "OMQREV/parseEvent"),
}


def full(path):
    return path if path.startswith("/") else f"/OMS/{path}"


def sample(inputs, everything):
    def value(one):
        if one.form == "entries":
            return [sample(one.entry_inputs, everything)]
        text = one.only[-1] if one.only else "A" * min(one.most or 4, 70_000)
        number = "2027-03-31" if one.is_date else 1
        return {"text": text, "number": number, "boolean": True, "texts": ["A"], "numbers": [1]}[one.form]

    return {name: value(one) for name, one in inputs.items() if everything or one.required}


def keys_in(body):
    if isinstance(body, list):
        return {key for item in body for key in keys_in(item)}
    return {*body, *keys_in(list(body.values()))} if isinstance(body, dict) else set()


def test_none_of_the_131_operations_is_missing_or_wrongly_a_read(vendor):
    ours = {(one.method, full(one.path)): one for one in operations().values()}
    assert ours.keys() == vendor.operations.keys()
    assert len(ours) == len(operations()) == 131
    for one in ours.values():
        assert (one.kind == "read") == (one.method == "GET" or one.path in POSTS_THAT_READ), one.name


def test_the_least_and_the_most_that_each_operation_sends_is_valid(vendor):
    objections = []
    for one in (one for one in operations().values() if one.kind != "login"):
        for everything in (False, True):
            values = checked(one.name, one.inputs, sample(one.inputs, everything))
            for check_only in {False, one.has_check_only_mode}:
                request = one.request(values, check_only=check_only)
                assert vendor.find(request.method, full(request.path)) == (one.method, full(one.path))
                objections += vendor.objections(request.method, full(request.path), request.body)
    assert objections == []


def test_no_default_of_the_vendors_widens_or_overwrites_unseen(vendor):
    """Left out, such an input would cover everything, or put a change's field back to its first value."""
    unseen = set()
    for one in (one for one in operations().values() if one.kind not in ("read", "login")):
        for wire, default in vendor.defaults((one.method, full(one.path))):
            ours = one.inputs.get(OUR_NAMES.get(wire, wire))
            overwrites = one.kind == "update" and wire.endswith("Type") and default not in ("*SAME", "*NONE")
            if ours and (default == "*ALL" or overwrites) and not (ours.required or ours.default):
                unseen.add(wire)
    assert unseen == {"asp", "cA2EObjectCode", "createCommandType"}  # Two narrow filters, and a key.


def test_the_judge_of_requests_notices_a_wrong_key_width_or_flag(vendor):
    good = {"interfaceLevel": "V3R0M0", "addData": {"applicationCode": "A", "shortFixDescription": "B"}}
    assert not vendor.objections("POST", "/OMS/OMQRTA/add", good)
    for wrong in ({"updateDB": "0"}, {"updateDb": "2"}, {"updateDb": "11"}):
        assert vendor.objections("POST", "/OMS/OMQRTA/add", good | {"addProcessingOptions": wrong})


def test_check_only_mode_exists_just_where_the_vendor_has_it():
    switches = [
        key
        for one in operations().values()
        if one.has_check_only_mode
        for key in keys_in(one.request(sample(one.inputs, False), check_only=True).body)
    ]
    assert (switches.count("updateDb"), switches.count("updateDB")) == (59, 8)


def test_every_example_reply_gets_the_right_verdict(vendor):
    examples = list(vendor.example_replies())
    assert len(examples) > 300
    for operation, status, body in examples:
        answer = Answer(status, body)
        expected = Verdict.ACCEPTED if status in (200, 201) else Verdict.ERRORED if status == 207 else Verdict.REFUSED
        assert answer.as_reply().verdict is expected, (operation, status)
        if status >= 207 and "essageText" in str(body) and "meesage" not in str(body):
            assert not answer.words.startswith("HTTP"), (operation, status)
        if status >= 207 and "*TERM" in str(body):
            assert not Answer(200, body).succeeded, operation


@given(st.dates().filter(lambda day: 1901 <= day.year <= 2899))
def test_dates_survive_the_round_trip(day):
    assert readable("startDate", to_number(day.isoformat())) == day.isoformat()


@given(st.text(max_size=12))
def test_a_name_stays_one_segment_of_its_path(name):
    values = {"objectCode": name, "objectType": "*PGM", "objectLibrary": "LIB"}
    try:
        path = operations()["impact.analyse"].request(values).path
    except Failure:
        return
    assert path.count("/") == 5
    assert not {"?", "#"} & set(path)
    assert ".." not in path.split("/")
