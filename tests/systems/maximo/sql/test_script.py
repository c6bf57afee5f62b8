"""The shipped SQL scripts, under Jython and JDBC."""

from dataclasses import replace

import pytest

from permitwork.systems.maximo.scripts.manifest import shipped_script
from permitwork.systems.maximo.sql.guard import checked_statement
from tests.support.jython import MODES, JythonMaximo
from tests.systems.maximo.sql.samples import HARMFUL, HARMLESS, SAMPLES

SOURCE = shipped_script("RUNSQLQUERY").source
ADMINISTRATOR = ["AUTOSCRIPT.READ"]
CLEANUP = [["close"], ["rollback"], ["freeConnection"]]
# Runs many statements in one call, since compiling the script takes longer than judging one.
EACH_IN_TURN = """
def code_of(sql):
    try:
        run_query(sql)
    except Refusal, refusal:
        return refusal.code

responseBody = respond(lambda inputs: {"codes": map(code_of, inputs["query"].split(" AND NEXT "))})
"""


def site(mode="DB2"):
    maximo = JythonMaximo(mode)
    maximo.add_options("AUTOSCRIPT.READ")
    maximo.sql(
        "create schema maximo",
        "create table workorder (wonum varchar(9), description clob, status varchar(9), siteid varchar(9))",
        "insert into workorder select x, null, 'APPR', 'BEDFORD' from system_range(1, 201)",
        "create view maximo.workorder as select * from workorder",
        "create table maximo.wpmaterial (wonum varchar(9))",
        "create table maxuser (userid varchar(9), password varbinary(9))",
        "create table gate (name varchar(9), pin varchar(9))",
        "create table maxattribute (objectname varchar, attributename varchar, maxtype varchar, persistent int)",
        "insert into maxattribute values ('GATE', 'PIN', 'CRYPTO', 1), ('MAXUSER', 'PASSWORD', 'CRYPTOX', 1)",
    )
    return maximo


def ask(maximo, sql, **more):
    return maximo.run(SOURCE, {"query": sql}, options=ADMINISTRATOR, **more)


@pytest.mark.parametrize("mode", MODES)
def test_the_six_samples(mode):
    maximo = site(mode)
    three, count, update, password, two, unknown = answers = [ask(maximo, sql) for sql in SAMPLES]
    assert [answer.get("code") for answer in answers] == list(SAMPLES.values())
    assert (three["rowcount"], three["columns"]) == (3, ["WONUM", "DESCRIPTION", "STATUS", "SITEID"])
    assert three["rows"][0]["DESCRIPTION"] is None
    assert count == {"rowcount": 1, "truncated": False, "columns": ["N"], "rows": [{"N": "201"}]}
    assert update["error"] == "Only SELECT statements can be run."
    assert "credential data (password)" in password["error"]
    assert two["error"].startswith("Only one statement")
    assert unknown["error"].startswith('SQL error: Column "NOSUCHCOL"')
    assert maximo.events[-3:] == CLEANUP


def codes_of(maximo, statements):
    source = replace(shipped_script("RUNSQLQUERY"), own_source=EACH_IN_TURN).source
    answer = maximo.run(source, {"query": " AND NEXT ".join(statements)}, options=ADMINISTRATOR)
    return zip(statements, answer["codes"], strict=True)


def test_it_refuses_every_harmful_statement_by_itself_before_it_connects():
    maximo = site()
    assert [sql for sql, code in codes_of(maximo, HARMFUL) if code != "sql_refused"] == []
    assert maximo.events == []


def test_it_takes_whatever_the_guard_lets_through():
    codes = codes_of(site(), [checked_statement(sql) for sql in HARMLESS])
    assert [sql for sql, code in codes if code not in (None, "sql_error")] == []


@pytest.mark.parametrize("passing", ["body", "query", "variables"])
def test_the_statement_may_arrive_in_any_way(passing):
    assert ask(site(), "select 'größe 🔧' as n;", passing=passing)["rows"] == [{"N": "größe 🔧"}]


def test_limits():
    maximo = site()
    cut = ask(maximo, "select wonum from workorder")
    assert (cut["rowcount"], len(cut["rows"]), cut["truncated"]) == (200, 200, True)
    assert ["setMaxRows", 201] in maximo.events
    assert ["setQueryTimeout", 60] in maximo.events
    assert maximo.events[-3:] == CLEANUP
    assert ask(maximo, "select wonum from workorder where wonum <> '1'")["truncated"] is False
    maximo.sql("update workorder set description = repeat('d', 900)")
    sql = "select description, repeat('a', 501) a, repeat('b', 500) a, cast('x' as varbinary) b from workorder limit 1"
    expected = {"DESCRIPTION": "d" * 500 + "...", "A": "a" * 500 + "...", "A_3": "b" * 500, "B": "(binary)"}
    assert ask(maximo, sql)["rows"] == [expected]


def test_a_write_hidden_in_a_view_is_rolled_back():
    maximo = site()
    maximo.sql("create view trap as select wonum from final table (insert into maximo.wpmaterial values ('X'))")
    assert ask(maximo, "select wonum from trap")["rows"] == [{"WONUM": "X"}]
    maximo.evaluate("world.pooled.commit()")  # As its next user would.
    assert maximo.sql("select * from maximo.wpmaterial where wonum = 'X'") == []


def test_a_sites_own_encrypted_column_and_a_view_of_credentials_are_refused():
    maximo = site()
    maximo.sql("create view people as select * from maxuser")
    for sql in (
        "select pin from gate",
        "select * from gate",
        "select 1 from gate where pin > 'a'",
        "select * from people",
    ):
        assert "credential data" in ask(maximo, sql)["error"]
    assert maximo.events[-3:] == CLEANUP
    assert ask(maximo, "select name from gate")["rowcount"] == 0


def test_it_is_for_administrators():
    maximo, utility, query = site(), shipped_script("MCPUTILS.SQLQUERY").source, {"query": "select 1"}
    both = [*ADMINISTRATOR, "CONFIGUR.MCPSQLREAD"]
    assert maximo.run(SOURCE, query)["code"] == "not_granted"
    assert "MCPSQLREAD" in maximo.run(utility, query, options=both)["error"], "the option's row is missing"
    maximo.add_options("CONFIGUR.MCPSQLREAD")
    assert [maximo.run(utility, query, options=[one])["code"] for one in both] == ["not_granted"] * 2
    assert maximo.run(utility, query, options=both)["rowcount"] == 1
    assert maximo.run(utility, {}, options=both)["code"] == "bad_arguments"


def test_a_read_only_account_is_used_and_never_passed_over():
    maximo = site()
    maximo.sql("create user reader password 'right'", "grant select on maximo.workorder to reader")
    url = maximo.evaluate("result = world.url").partition(";")[0]
    account = {"permitwork.sql.user": "reader", "permitwork.sql.password": "right", "permitwork.sql.url": url}
    maximo.set_properties(account | {"mxe.db.schemaowner": "maximo"})
    assert ask(maximo, "select count(*) n from workorder")["rows"] == [{"N": "201"}]
    assert "Not enough rights" in ask(maximo, "select wonum from wpmaterial")["error"]
    assert len(maximo.sql("select * from information_schema.sessions")) == 2, "its connections are closed"
    maximo.set_properties({"permitwork.sql.password": "wrong"})
    assert "cannot connect" in ask(maximo, "select 1")["error"]
    assert maximo.events == []
