import pytest

from permitwork.sandbox.tdoms.storage.tables import READABLE
from tests.sandbox.tdoms.caller import where


def numbers(oms, *selections):
    return [int(row["fixNumber"][2:]) for row in oms.rows("OMXFix", *selections, applicationCode="SALES")]


def test_pages_hold_fifty_rows_and_the_total_is_zero_unless_asked_for(oms):
    query = {"table": "OMXFix", "recordsPerPage": 500}
    assert oms.ok("OMRDBA/get", listInput=query)["listStatus"] == {
        "totalRecords": 0,
        "recordsReturned": 50,
        "pageNumber": 1,
    }
    second = oms.ok("OMRDBA/get", listInput=query | {"pageNumber": 2, "returnTotalRecords": True})
    assert second["listStatus"] == {"totalRecords": 65, "recordsReturned": 15, "pageNumber": 2}
    oms.sandbox.switches.large_page_is_cut = False
    assert oms.call("OMRDBA/get", listInput=query)[1]["returnStatus"]["status"] == "*TERM"


def test_every_table_is_seeded_and_shows_no_private_column(oms):
    for table in set(READABLE) - {"OMXSolutionOverride"}:
        assert not [name for name in oms.rows(table)[0] if name.startswith("_")]


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (where("fixNumber", "ST0002,ST0004", "BETWEEN"), [2, 3, 4]),
        (where("fixNumber", "ST0002,ST0063", "NOTBETWEEN"), [1, 64]),
        ({"field": "fixNumber", "value": "ST0002,ST0004"}, [2, 4]),
        (where("fixNumber", "st0002"), []),
        (where("fixNumber", "st0002", ignoreCase=True), [2]),
        (where("shortFixDescription", "slow", "CONTAINS"), [64]),
        (where("fixNumber", "6[34]$", "REGEX"), [63, 64]),
        (where("realizedStartDate", "1", "LT"), [9, 18, 27, 36, 64]),
    ],
)
def test_operators(oms, selection, expected):
    assert numbers(oms, selection) == expected


def test_lists_and_groups_may_silently_match_nothing(oms):
    either = [{"group": 1, "operator": "OR"}, *(where("fixNumber", each, group=1) for each in ("ST0001", "ST0003"))]
    assert numbers(oms, *either) == [1, 3]
    oms.sandbox.switches.selection_groups_work = oms.sandbox.switches.in_splits_at_commas = False
    assert numbers(oms, *either) == numbers(oms, where("fixNumber", "ST0001,ST0003", "IN")) == []


def test_text_sorts_as_on_ibm_i(oms):
    query = {"table": "OMXObjectExtended", "returnFields": ["objectCode"], "distinct": True}
    records = oms.ok("OMRDBA/get", listInput=query, sortFields=[{"fieldName": "objectCode", "sortBy": "asc"}])[
        "records"
    ]
    assert [row["objectCode"] for row in records[:3]] == ["basket.js", "CREDITCHK", "CUSTOMER"]


def test_a_bad_query_fails_behind_200(oms):
    oms.sandbox.switches.absent_fields = {"OMXFix.release"}
    query = {"table": "OMXFix", "returnFields": ["release"]}
    status, reply = oms.call("OMRDBA/get", listInput=query)
    assert (status, reply["returnStatus"]["fieldMessages"][0]["fieldName"]) == (200, "release")
    assert oms.call("OMRDBA/get", listInput={"table": "Token"})[1]["returnStatus"]["status"] == "*TERM"
    assert oms.call("OMRDBA/get", listInput={"table": "OMXFix", "whereClause": "1=1"})[0] == 501
    oms.sandbox.switches.rule_failures_are_200 = False
    assert oms.call("OMRDBA/get", listInput=query)[0] == 422


def test_impact_is_silent_when_the_member_is_not_none(oms):
    path = "OMQRIA/ref/CUSTOMER/*FILE/SALES_PRD"
    levels = oms.get(f"{path}/*NONE?report=ALL&detail=COMPLETE&grouping=NONE").json()["reportResult"]["children"]
    assert [[user["objectCode"] for user in level["children"]] for level in levels] == [["CREDITCHK"], ["ORDENTRY"]]
    assert oms.get(f"{path}/CUSTOMER").json() == {"reportResult": {"name": ""}}
