"""The shipped examples and the starter, under Jython."""

from dataclasses import replace

import pytest

from permitwork.core.errors import Failure
from permitwork.systems.maximo.scripts.checking import problems_of
from permitwork.systems.maximo.scripts.manifest import load_script, shipped_names, shipped_script
from permitwork.systems.maximo.scripts.starting import write_new_script
from tests.support.jython import MODES, JythonMaximo

OPTIONS = ["WOTRACK.READ", "INVENTOR.READ", "ESCALATION.SAVE"]
TABLES = {
    "synonymdomain (domainid, maxvalue, value)": [
        ("WOSTATUS", "COMP", "DONE"),
        ("WOSTATUS", "CLOSE", "CLOSE"),
        ("JOBPLANSTATUS", "ACTIVE", "LIVE"),
    ],
    "asset (assetnum, siteid)": [("P'1", "A")],
    "workorder (wonum, siteid, assetnum, description, status, worktype, reportdate, istask, historyflag)": [
        ("1", "A", "P'1", "Leak", "APPR", "CM", "2025-03-01", "0", "0"),
        ("2", "A", "P'1", "Done", "DONE", "CM", "2025-02-01", "0", "0"),
        ("3", "A", "P'1", "Seized", "CLOSE", "EM", "2024-01-01", "0", "1"),
        ("4", "A", "P'1", "A task", "APPR", "CM", "2025-03-01", "1", "0"),
        ("2", "B", "P'1", "Elsewhere", "APPR", "CM", "2025-03-01", "0", "0"),
    ],
    "failurereport (failurereportid, wonum, siteid, type, failurecode)": [
        ("1", "3", "A", "PROBLEM", "STOPPED"),
        ("2", "3", "A", "CAUSE", "BEARING"),
        ("3", "2", "B", "PROBLEM", "LEAK"),
    ],
    "locations (location, siteid, orgid)": [("CENTRAL", "A", "O")],
    "jobplan (jobplanid, jpnum, status, siteid, orgid)": [
        ("1", "JP", "REVISED", "A", "O"),
        ("2", "JP", "LIVE", None, None),
        ("3", "JP", "LIVE", "A", "O"),
    ],
    "jobmaterial (jobplanid, itemnum, itemsetid, itemqty, siteid, orgid)": [
        ("2", "OLD", "S", "1", None, None),
        ("3", "SEAL", "S", "2", None, None),
        ("3", "SEAL", "S", "3", "A", "O"),
        ("3", "SEAL", "S", "50", "B", "O"),
        ("3", "OIL", "S", "1", None, None),
    ],
    "invbalances (itemnum, itemsetid, location, siteid, curbal)": [
        ("SEAL", "S", "CENTRAL", "A", "4"),
        ("SEAL", "S", "CENTRAL", "A", "2"),
        ("SEAL", "S", "GARAGE", "A", "99"),
        ("OIL", "S", "CENTRAL", "A", "1"),
    ],
    "invreserve (itemnum, itemsetid, location, siteid, reservedqty)": [("SEAL", "S", "CENTRAL", "A", "2")],
    "escalation (escalation, active, crontaskname, instancename)": [("LATE", "0", "E", "I"), ("NEW", "0", None, None)],
    "crontaskinstance (crontaskname, instancename, active, schedule)": [("E", "I", "0", "1h")],
}


@pytest.fixture(params=MODES)
def site(request):
    maximo = JythonMaximo(request.param)
    maximo.add_options(*OPTIONS)
    maximo.sql("set non_keywords value")
    for table, rows in TABLES.items():
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        columns = table.replace(",", " varchar,").replace(")", " varchar)")
        maximo.sql(f"create table {columns}", f"insert into {table} values {values}")
    return maximo


def literal(text):
    return "null" if text is None else "'" + text.replace("'", "''") + "'"


def run(site, name, sites=None, **inputs):
    source = shipped_script(name).source
    assert site.run(source, inputs)["code"] == "not_granted"
    return site.run(source, inputs, options=OPTIONS, sites=sites)


@pytest.mark.parametrize("name", shipped_names())
def test_it_passes_the_check(name):
    assert problems_of(shipped_script(name)) == []


def test_an_assets_open_work_and_failures(site):
    answer = run(site, "ASSETOPENWORK", assetnum="p'1", siteid="a")
    assert [order["wonum"] for order in answer["openWork"]] == ["1"]
    assert [(order["wonum"], [code["code"] for code in order["codes"]]) for order in answer["failures"]] == [
        ("3", ["STOPPED", "BEARING"])
    ]
    assert run(site, "ASSETOPENWORK", sites=["B"], assetnum="p'1", siteid="a")["code"] == "not_found"


def test_stock_against_a_job_plan(site):
    assert run(site, "JOBPLANSTOCK", jpnum="jp", storeroom="central", siteid="a") == {
        "enough": False,
        "items": [
            {"itemnum": "OIL", "needed": 1, "available": 1, "short": 0},
            {"itemnum": "SEAL", "needed": 5, "available": 4, "short": 1},
        ],
    }
    assert run(site, "JOBPLANSTOCK", jpnum="none", storeroom="central", siteid="a")["code"] == "not_found"


def test_starting_an_escalation(site):
    assert [run(site, "STARTESCALATION", escalation="late")["started"] for _ in range(2)] == [True, False]
    assert site.sql("select active from crontaskinstance") == [{"active": "1"}]
    assert "no cron task" in run(site, "STARTESCALATION", escalation="new")["error"]
    assert site.sql("select escalation from escalation where active = '1'") == [{"escalation": "LATE"}]


def test_a_new_script_works_as_it_is(site, tmp_path):
    manifest, _ = write_new_script("mine", tmp_path, None)
    assert site.run(load_script(manifest).source, {"siteid": "b"}, options=OPTIONS) == {"open": 1}


@pytest.mark.parametrize("passing", ["body", "query", "variables"])
def test_inputs_have_their_types(tmp_path, passing):
    kinds = {"id": "integer", "cost": "number", "late": "boolean", "type": "text"}
    inputs = "".join(f'[inputs.{n}]\ndescription = "d"\ntype = "{k}"\nrequired = false\n' for n, k in kinds.items())
    keys = 'name = "ECHO"\ntitle = "t"\ndescription = "d"\ninclude = ["tool"]\npublic = true\n'
    (tmp_path / "ECHO.toml").write_text(keys + inputs)
    (tmp_path / "ECHO.jy").write_text("responseBody = respond(lambda inputs: inputs)")
    maximo, source = JythonMaximo(), load_script(tmp_path / "ECHO.toml").source
    answer = maximo.run(source, {"id": 0, "cost": "1.5", "late": False}, passing=passing)
    assert answer == {"id": 0, "cost": 1.5, "late": False, "type": None}
    assert maximo.run(source, {"id": "many"}, passing=passing)["code"] == "bad_arguments"


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("", "give either permission"),
        ('public = true\npermission = { app = "A", option = "B" }', "give either permission"),
        ('public = true\ninclude = ["tool", "sql"]', "give a permission"),
    ],
)
def test_no_script_is_open_to_everyone_unless_it_says_so(tmp_path, keys, problem):
    (tmp_path / "OPEN.toml").write_text(f'name = "OPEN"\ntitle = "Open"\ndescription = "Open."\n{keys}')
    with pytest.raises(Failure, match=problem):
        load_script(tmp_path / "OPEN.toml")


def test_a_script_that_would_skip_its_permission_is_faulty():
    script = replace(shipped_script("RUNSQLQUERY"), own_source="responseBody = run_query(GIVEN['query']).serialize()")
    assert problems_of(script) == ["it never calls respond, which is what checks its permission"]
