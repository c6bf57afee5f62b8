import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

RISKS = "SELECT [Name] FROM [SOXRisk]"
ISSUES = "SELECT [Name] FROM [SOXIssue]"
DOWN = "FROM [SOXRisk] JOIN [SOXControl] ON PARENT([SOXRisk])"
PAIRS = "SELECT [SOXRisk].[Name], [SOXControl].[Name]"
BELOW = "SELECT [SOXRisk].[Name] FROM [SOXBusEntity] JOIN [SOXRisk] ON ANCESTOR([SOXBusEntity])"
SELF = "SELECT [c].[Name] FROM [SOXBusEntity] JOIN [SOXBusEntity] AS [c] ON PARENT([SOXBusEntity]{})"


def code(reply):
    assert reply.status_code == 400, reply.text
    return reply.json()["errors"][0]["code"]


def names(sandbox, table, condition):
    return [(row["Name"],) for row in sandbox.sql(f"select Name from {table} where {condition} order by Name")]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT NAME FROM SOXRISK",
        "SELECT DISTINCT [Name] FROM [SOXRisk]",
        "SELECT TOP 5 [Name] FROM [SOXRisk]",
        "SELECT [Name] AS [n] FROM [SOXRisk]",
        *(f"SELECT {name}([Site-Risk:Exposure]) FROM [SOXRisk]" for name in ("SUM", "AVG", "MIN", "MAX")),
        "SELECT [Site-Risk:Exposure] * 2 FROM [SOXRisk]",
        "SELECT CASE WHEN [Name] = 'a' THEN 1 END FROM [SOXRisk]",
        "SELECT [Name], COUNT(*) FROM [SOXRisk] GROUP BY [Name] HAVING COUNT(*) > 1",
        "SELECT [Name], COUNT(*) FROM [SOXRisk]",
        f"WITH [r] AS ({RISKS}) {RISKS}",
        f"{RISKS} OFFSET 5",
        f"{RISKS};",
        f"{RISKS} WHERE [Name] IN ({ISSUES})",
        f"{RISKS} WHERE [Name] = :name",
        f"{RISKS} WHERE [Name] = ?",
        f"{RISKS} WHERE [Name] = 5",
        f"{RISKS} WHERE [Creation Date] < CURRENT_DATE",
        f"{RISKS} WHERE [Creation Date] LIKE '2025%'",
        f"{RISKS} WHERE [Creation Date] > '2026-02-30'",
        f"{RISKS} WHERE [Site-Risk:Treatment Plan] IN ('a')",
        f"{RISKS} WHERE [OPSS-Risk:Status] > 'Approved'",
        f"{RISKS} WHERE {'NOT ' * 3000} [Name] = 'a'",
        f"SELECT [Name] {DOWN}",
        f"SELECT COUNT(*) {DOWN}",
        f"SELECT [SOXRisk].[Name] {DOWN} GROUP BY [SOXRisk].[Name]",
        f"{PAIRS} FROM [SOXRisk] JOIN [SOXControl] ON CHILD([SOXRisk])",
        f"{PAIRS} FROM [SOXControl] JOIN [SOXRisk] ON PARENT([SOXControl])",
        f"{PAIRS} FROM [SOXRisk] JOIN [SOXControl] ON PARENT([SOXControl])",
        f"{PAIRS} FROM [SOXRisk] JOIN [SOXControl] ON [SOXRisk].[Name] = [SOXControl].[Name]",
        f"{PAIRS} FROM [SOXRisk] INNER JOIN [SOXControl] ON PARENT([SOXRisk])",
        "SELECT [SOXRisk].[Name] FROM [Vendor] JOIN [SOXRisk] ON PARENT([Vendor])",
        "SELECT [SOXBusEntity].[Name] FROM [SOXBusEntity] JOIN [SOXBusEntity] ON PARENT([SOXBusEntity])",
        BELOW.replace("JOIN", "OUTER JOIN") + " WHERE [SOXBusEntity].[Resource ID] = 10001",
    ],
    ids=lambda statement: statement[-70:],
)
def test_what_the_grammar_lacks_is_refused(api, statement):
    assert code(api.ask(statement)) == "-60002"


@pytest.mark.parametrize(
    ("switch", "statement"),
    [
        ("parentheses", f"{RISKS} WHERE ([Name] = 'RSK-0001')"),
        ("table_aliases", "SELECT [r].[Name] FROM [SOXRisk] AS [r]"),
        ("select_star", "SELECT * FROM [SOXRisk]"),
        ("select_star", "SELECT [SOXRisk].* FROM [SOXRisk]"),
        ("select_star", "SELECT [SOXRisk].[*] FROM [SOXRisk]"),
        ("union", f"{RISKS} UNION {ISSUES} ORDER BY [Name]"),
        ("sql_spellings", f"{PAIRS} {DOWN.replace('JOIN', 'LEFT OUTER JOIN')}"),
        ("sql_spellings", f"{RISKS} WHERE [Name] != 'a'"),
        ("sql_spellings", f"{RISKS} WHERE [Name] BETWEEN 'A' AND 'Z'"),
        ("sql_spellings", f"{RISKS} WHERE [Creation Date] > DATE '2000-01-01'"),
        ("sql_spellings", f"{RISKS} /* all */ -- of them"),
        ("text_index", f"{RISKS} WHERE CONTAINS([Description], 'outage')"),
        ("multi_enum_equals", f"{RISKS} WHERE [OPSS-Risk:Domain] = 'Technology'"),
        ("iso_timestamps_in_queries", f"{RISKS} WHERE [Creation Date] > '2000-01-01T00:00:00.000-05:00'"),
        ("sorts_unselected", f"{RISKS} ORDER BY [Description]"),
        ("sorts_enums", "SELECT [OPSS-Risk:Status] FROM [SOXRisk] ORDER BY [OPSS-Risk:Status]"),
        ("quoted_id_scopes_ancestor", f"{BELOW} WHERE [SOXBusEntity].[Resource ID] = '10001'"),
        (
            "descendant_joins",
            "SELECT [SOXBusEntity].[Name] FROM [SOXProcess] JOIN [SOXBusEntity] ON DESCENDANT([SOXProcess]) "
            "WHERE [SOXProcess].[Resource ID] = 10009",
        ),
    ],
)
def test_disputed_forms_follow_their_switch(api, switches, switch, statement):
    setattr(switches, switch, False)
    assert api.ask(statement).status_code == 400
    setattr(switches, switch, True)
    assert api.ask(statement).json()["rows"]


@pytest.mark.parametrize("name", ["name", "Residual Risk Rating", "OPSS-Risk:Residual Risk Rating", "Folder", "ID"])
def test_only_exact_system_names_are_fields(api, name):
    assert code(api.ask(f"SELECT [{name}] FROM [SOXRisk]")) == "-60005"


def test_only_exact_system_names_are_types(api):
    assert [api.ask(f"SELECT [Name] FROM [{name}]").status_code for name in ("Risk", "soxrisk")] == [400, 400]
    assert len(api.rows("select [Name] from [Audit Plan Item]")) == 16


@pytest.mark.parametrize(
    ("table", "condition", "same_in_sqlite"),
    [
        *(
            ("SOXTask", f"[OPSS-AI:Percent Complete] {operator} 50", f'"OPSS-AI:Percent Complete" {operator} 50')
            for operator in ("=", "<>", "<", ">", "<=", ">=")
        ),
        ("SOXRisk", "[Name] IN ('RSK-0001', 'RSK-0002')", "Name in ('RSK-0001', 'RSK-0002')"),
        ("SOXRisk", "[Name] NOT LIKE '%1'", "Name not like '%1'"),
        ("SOXRisk", "[Description] LIKE '%customer''s%'", "instr(Description, 'customer''s')"),
        ("SOXRisk", "[Site-Risk:Exposure] > 500000.5", '"Site-Risk:Exposure" > 500000.5'),
        ("SOXRisk", "[Site-Risk:Exposure] IS NULL", '"Site-Risk:Exposure" is null'),
        ("SOXRisk", "[Site-Risk:Exposure] IS NOT NULL", '"Site-Risk:Exposure" is not null'),
        ("SOXRisk", "[Resource ID] IN (10010, '10001') OR [Name] = 'RSK-0009'", "Name in ('RSK-0001', 'RSK-0009')"),
        ("SOXRisk", "[Name] = 'RSK-0001' OR [Name] = 'RSK-0002' AND [Title] = 'x'", "Name = 'RSK-0001'"),
        ("SOXRisk", "NOT ([Name] > 'RSK-0002' OR [Name] = 'RSK-0001')", "Name = 'RSK-0002'"),
        ("SOXControl", "[Site-Ctl:IsKey] = TRUE", '"Site-Ctl:IsKey"'),
        ("SOXControl", "[Site-Ctl:IsKey] = false", 'not "Site-Ctl:IsKey"'),
        ("SOXIssue", "[Site-Iss:Source] = 'Internal Audit'", "\"Site-Iss:Source\" = 'Internal Audit'"),
        (
            "SOXIssue",
            "[OPSS-Iss:Domain] IN ('Fraud, Theft and Misuse', 'Technology')",
            "\"OPSS-Iss:Domain\" like '%Fraud%' or \"OPSS-Iss:Domain\" like '%Technology%'",
        ),
        ("SOXIssue", "[OPSS-Iss:Domain] NOT IN ('Technology')", "\"OPSS-Iss:Domain\" not like '%Technology%'"),
    ],
)
def test_predicates_choose_the_right_rows(api, sandbox, table, condition, same_in_sqlite):
    expected = names(sandbox, table, same_in_sqlite)
    assert expected
    assert api.rows(f"SELECT [Name] FROM [{table}] WHERE {condition}") == expected


def test_case_matters_unless_the_body_says_otherwise(api):
    for condition in ("= 'ZÜRICH'", "LIKE 'zü%'", "IN ('zürich')"):
        statement = f"SELECT [Name] FROM [Location] WHERE [Name] {condition}"
        assert (api.rows(statement), api.rows(statement, case_insensitive=True)) == ([], [("Zürich",)])


def test_like_has_only_its_own_wildcards(api, switches):
    assert [api.rows(f"{RISKS} WHERE [Name] LIKE 'RSK-000{end}'") for end in ("?", "*", "[1]")] == [[], [], []]
    assert len(api.rows(f"{RISKS} WHERE [Name] LIKE 'RSK-000_'")) == 9
    switches.underscore_is_wildcard = False
    assert api.rows(f"{RISKS} WHERE [Name] LIKE 'RSK-000_'") == []


def test_an_enum_literal_is_a_quoted_name_or_a_bare_id(api, switches):
    velocity = f"{RISKS} WHERE [Site-Risk:Velocity] ="
    years = api.field("SOXRisk", "Site-Risk:Velocity")["enum_values"][0]
    assert (years["name"], years["localized_label"]) == ("1", "Years")
    assert api.rows(f"{velocity} '1'") == api.rows(f"{velocity} {years['id']}") != []
    assert api.rows(f"{velocity} 1") == api.rows(f"{velocity} 'Years'") == []
    switches.unknown_choice_is_error = True
    assert api.ask(f"{velocity} 'Years'").status_code == 400


def test_a_day_is_midnight_in_some_zone(api, sandbox, switches):
    sandbox.sql("""update SOXIssue set "OPSS-Iss:Due Date" = '2001-02-08T05:00:00.000Z' where Name = 'ISS-0001'""")
    due = f"{ISSUES} WHERE [OPSS-Iss:Due Date] ="
    assert api.rows(f"{due} '2001-02-08'") == api.rows(f"{due} '20010208T050000Z'") == [("ISS-0001",)]
    switches.query_dates_in_utc = True
    assert api.rows(f"{due} '2001-02-08'") == []


def test_parent_goes_down_and_child_goes_up(api, sandbox):
    linked = sandbox.sql(
        "select r.Name as risk, c.Name as control, is_primary from link "
        'join SOXRisk r on r."Resource ID" = parent join SOXControl c on c."Resource ID" = child'
    )
    expected = sorted((row["risk"], row["control"]) for row in linked)
    assert sorted(api.rows(f"{PAIRS} {DOWN}")) == expected
    assert sorted(api.rows(f"{PAIRS} FROM [SOXControl] JOIN [SOXRisk] ON CHILD([SOXControl])")) == expected
    assert (
        len(api.rows(f"{PAIRS} {DOWN}", honor_primary=True)) == sum(row["is_primary"] for row in linked) < len(linked)
    )

    childless = set(names(sandbox, "SOXRisk", "1")) - {(risk,) for risk, _ in expected}
    outer = api.rows(f"{PAIRS} {DOWN.replace('JOIN', 'OUTER JOIN')} WHERE [SOXControl].[Resource ID] IS NULL")
    assert set(outer) == {(risk, None) for (risk,) in childless} != set()


def test_a_chain_mixes_directions(api):
    statement = (
        f"SELECT [SOXProcess].[Name], [SOXRisk].[Name] {DOWN} JOIN [SOXProcess] ON CHILD([SOXRisk]) "
        "WHERE [SOXControl].[Name] = 'CTL-0001'"
    )
    assert [process for process, _ in api.rows(statement, honor_primary=True)] == ["Account Opening"]


def test_ancestor_reaches_any_depth_but_needs_a_scope(api, sandbox):
    europe = f"[SOXBusEntity].[Resource ID] = {api.id_of('SOXBusEntity', 'Europe')}"
    assert api.rows(f"{BELOW} WHERE {europe}") == names(sandbox, "SOXRisk", "Location like '%/Europe/%'") != []
    for where in ("", "WHERE [SOXBusEntity].[Name] = 'Europe'", f"WHERE {europe} OR [SOXRisk].[Name] = 'a'"):
        assert code(api.ask(f"{BELOW} {where}")) == "-60008"


@pytest.mark.parametrize(("level", "count"), [("", 44), (", 0", 44), (", 1", 4), (", 2", 40)])
def test_a_self_join_picks_a_level(api, level, count):
    assert len(api.rows(f"{SELF.format(level)} WHERE [SOXBusEntity].[Name] = 'Example Bank'")) == count


def test_counts_group_and_sort(api, sandbox):
    statement = (
        "SELECT [OPSS-Iss:Status], COUNT([Resource ID]) FROM [SOXIssue] "
        "GROUP BY [OPSS-Iss:Status] ORDER BY COUNT([Resource ID]) DESC"
    )
    expected = sandbox.sql('select "OPSS-Iss:Status", count(*) from SOXIssue group by 1 order by 2 desc')
    assert api.rows(statement) == [tuple(row.values()) for row in expected]
    assert api.ask(statement).json()["rows"][0]["fields"][1]["name"] == "Count_Resource ID"
    ((everything, assigned),) = api.rows("SELECT COUNT(*), COUNT([OPSS-Iss:Assignee]) FROM [SOXIssue]")
    assert everything == len(names(sandbox, "SOXIssue", "1")) > assigned


def test_order_follows_the_first_column_unless_given(api, switches):
    amounts = api.rows("SELECT [Site-Risk:Probability] FROM [SOXRisk]")
    assert amounts == [*sorted(amounts[:-1]), (None,)]
    assert api.rows(f"{RISKS} ORDER BY [Name] DESC") == sorted(api.rows(RISKS), reverse=True)
    switches.nulls_sort_last = False
    assert api.rows("SELECT [Site-Risk:Probability] FROM [SOXRisk]")[0] == (None,)


def test_a_trailing_limit_is_silently_ignored(api):
    assert len(api.ask(f"{RISKS} LIMIT 3").json()["rows"]) == 50


def test_each_way_of_escaping_misreads_the_other(api, switches):
    doubled, escaped = (f"{RISKS} WHERE [Description] LIKE '%customer{mark}s%'" for mark in ("''", "\\'"))
    found = api.rows(doubled)
    assert api.ask(escaped).status_code == 400
    assert api.rows(f"{RISKS} WHERE [Name] = 'a\\' OR [Name] = 'RSK-0001'") == [("RSK-0001",)]
    switches.doubled_apostrophes = False
    assert api.rows(escaped) == found != []
    assert api.ask(doubled).status_code == 400


@settings(max_examples=40)
@given(text=st.text("a'\\%[]?;-\n é", min_size=1, max_size=8), doubled=st.booleans())
def test_a_rightly_escaped_literal_finds_exactly_its_text(api, sandbox, text, doubled):
    sandbox.switches.doubled_apostrophes = doubled
    sandbox.sql("update SOXRisk set Title = ? where Name = 'RSK-0001'", [text])
    literal = text.replace("'", "''") if doubled else text.replace("\\", "\\\\").replace("'", "\\'")
    assert api.rows(f"SELECT [Name], [Title] FROM [SOXRisk] WHERE [Title] = '{literal}'") == [("RSK-0001", text)]
