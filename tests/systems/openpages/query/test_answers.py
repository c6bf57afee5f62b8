"""Each statement's answer is compared with plain SQL on the sandbox's own tables."""

from datetime import date, timedelta

import httpx2
import pytest

from tests.systems.openpages.support import all_cells, ask, cells, statements, truth

ID = '"Resource ID"'
RATING, WORKS = '"OPSS-Risk-Qual:Residual Risk Rating"', '"OPSS-Ctl:Operating Effectiveness"'
STATUS, OWNER, PRIORITY = '"OPSS-Iss:Status"', '"OPSS-Iss:Assignee"', '"OPSS-Iss:Priority"'
DUE, LOSS = 'substr("OPSS-Iss:Due Date", 1, 10)', '"OPSS-LossEv:Net Loss"'
TODAY = date.today()  # noqa: DTZ011
DOWN = f"SOXRisk r join link l on l.parent = r.{ID} join SOXControl c on c.{ID} = l.child"
CONTROLS = f"select 1 from link l join SOXControl c on c.{ID} = l.child where l.parent = r.{ID}"
UNCONTROLLED = (
    f"select Name from SOXRisk r where {RATING} = 'High' and not exists ({CONTROLS} and {WORKS} = 'Effective')"
)
BELOW = "with recursive below(id) as (select {} union select child from link join below on parent = id) "
RISKS_OF_AMERICAS = BELOW.format(10002) + f"select Name from SOXRisk where {ID} in below"


def issues(condition):
    return f"select Name from SOXIssue where {condition}"


# The forms of OpenPages' own grammar, and those that are unverified or absent there.
FORMS = {
    "SELECT [Name] FROM [SOXRisk]": "select Name from SOXRisk",
    "select name from risks;": "select Name from SOXRisk",
    "SELECT [SOXRisk].[Name], [SOXControl].[Name] FROM [SOXRisk] JOIN [SOXControl] ON PARENT([SOXRisk])": (
        f"select r.Name a, c.Name b from {DOWN}"
    ),
    "SELECT [Risk].[Name], [Control].[Name] FROM [Control] INNER JOIN [Risk] ON CHILD([Control])": (
        f"select r.Name a, c.Name b from {DOWN}"
    ),
    "SELECT r.Name, c.Name FROM Risk r JOIN Control c": f"select r.Name a, c.Name b from {DOWN}",
    "SELECT [Risk].[Name] FROM [SOXBusEntity] JOIN [Risk] ON ANCESTOR([SOXBusEntity])"
    " WHERE [SOXBusEntity].[Resource ID] = '10002'": RISKS_OF_AMERICAS,
    "SELECT [Risk].[Name] FROM [Business Entity] AS [e] JOIN [Risk] ON ANCESTOR([e]) WHERE [e].[Name] = 'Americas'"
    " AND ([Risk].[Status] = 'Approved' OR [Risk].[Name] LIKE '%')": RISKS_OF_AMERICAS,
    "SELECT [Process].[Name], [Control].[Name] FROM [Risk] JOIN [Control] ON PARENT([Risk])"
    " JOIN [Process] ON CHILD([Risk])": (
        f"select p.Name a, c.Name b from {DOWN} join link u on u.child = r.{ID} join SOXProcess p on p.{ID} = u.parent"
    ),
    "SELECT [Risk].[Name] FROM [Risk] OUTER JOIN [Control] ON PARENT([Risk]) WHERE [Control].[Name] IS NULL": (
        f"select Name from SOXRisk r where not exists ({CONTROLS})"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Status] = 'Open' AND ([Priority] = 'High' OR NOT [Assignee] LIKE 'retail%')": (
        issues(f"{STATUS} = 'Open' and ({PRIORITY} = 'High' or not {OWNER} like 'retail%')")
    ),
    "SELECT [Name] FROM [Issue] WHERE [Priority] != 'Low'": issues(f"{PRIORITY} <> 'Low'"),
    "SELECT [Name] FROM [Issue] WHERE [Priority] NOT IN ('low', [Medium])": issues(
        f"{PRIORITY} not in ('Low', 'Medium')"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Issue Owner] <> 'retail.head'": issues(f"{OWNER} <> 'retail.head'"),
    "SELECT [Name] FROM [Issue] WHERE [Due Date] IS NULL OR [Domain] IS NULL": issues(
        f'{DUE} is null or "OPSS-Iss:Domain" is null'
    ),
    "SELECT [Name] FROM [Issue] WHERE [Name] LIKE 'iss-00_1' -- a comment": issues("Name like 'ISS-00_1'"),
    "SELECT [Name] /* [x] */ FROM [Issue] WHERE [Name] >= 'ISS-0040'": issues("Name >= 'ISS-0040'"),
    "SELECT [Name] FROM [Issue] WHERE CONTAINS([Root Cause], 'ownership')": issues(
        "\"Site-Iss:Root Cause\" like '%ownership%'"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Root Cause] IN ('Unclear ownership.')": issues(
        "\"Site-Iss:Root Cause\" = 'Unclear ownership.'"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Description] LIKE '%reviewer''s%'": issues("Description like '%reviewer''s%'"),
    "SELECT [Name] FROM [Issue] WHERE [Description] NOT LIKE '%''%'": issues("Description not like '%''%'"),
    "SELECT [Name] FROM [Issue] WHERE [Source] = 'Audit'": issues("\"Site-Iss:Source\" = 'Internal Audit'"),
    "SELECT [Name] FROM [Risk] WHERE [Velocity] IN ('1', \"Days\", 'Years') AND [Velocity] <> 'Days'": (
        "select Name from SOXRisk where \"Site-Risk:Velocity\" = '1'"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Domain] IN ('Fraud, Theft and Misuse', 'Technology')": issues(
        "\"OPSS-Iss:Domain\" like '%Fraud%' or \"OPSS-Iss:Domain\" like '%Technology%'"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Domain] <> 'Technology'": issues("\"OPSS-Iss:Domain\" not like '%Technology%'"),
    f"SELECT [Name] FROM [Issue] WHERE [Due Date] <= '{TODAY}'": issues(f"{DUE} <= '{TODAY}'"),
    f"SELECT [Name] FROM [Issue] WHERE [Due Date] > '{TODAY:%Y%m%d}T000000Z'": issues(f"{DUE} > '{TODAY}'"),
    f"SELECT [Name] FROM [Issue] WHERE [Due Date] BETWEEN DATE '{TODAY}' AND CURRENT_DATE + INTERVAL '30' DAY": issues(
        f"{DUE} between '{TODAY}' and '{TODAY + timedelta(30)}'"
    ),
    "SELECT [Name] FROM [Issue] WHERE CURRENT_DATE - [Due Date] > 90": issues(f"{DUE} < '{TODAY - timedelta(90)}'"),
    "SELECT [Name] FROM [Issue] WHERE [Creation Date] >= TODAY() - 500": issues(
        f"substr(\"Creation Date\", 1, 10) >= '{TODAY - timedelta(500)}'"
    ),
    "SELECT [Name] FROM [Control] WHERE [Key Control] = TRUE": 'select Name from SOXControl where "Site-Ctl:IsKey"',
    "SELECT [Name] FROM [Control] WHERE NOT [Key Control]": 'select Name from SOXControl where not "Site-Ctl:IsKey"',
    "SELECT [Name] FROM [Issue] WHERE [Resource ID] IN (10012, '10017') AND 1 = 1": issues(f"{ID} in (10012, 10017)"),
    "SELECT [Name], [Net Loss] FROM [Loss Event] WHERE 5000.5 < [Net Loss]": (
        f"select Name, {LOSS} from LossEvent where {LOSS} > 5000.5"
    ),
    "SELECT [Name] FROM [Loss Event] WHERE [Gross Loss] - [Net Loss] > 100 * 2": (
        f'select Name from LossEvent where "OPSS-LossEv:Gross Loss" - {LOSS} > 200'
    ),
    "SELECT [Name] FROM [Loss Event] WHERE [Net Loss] > (SELECT AVG([Net Loss]) FROM [Loss Event])": (
        f"select Name from LossEvent where {LOSS} > (select avg({LOSS}) from LossEvent)"
    ),
    "SELECT COUNT(*), COUNT([Due Date]), COUNT(DISTINCT [Issue Owner]) FROM [Issue]": (
        f"select count(*), count({DUE}), count(distinct {OWNER}) from SOXIssue"
    ),
    "SELECT [Status], [Priority], COUNT([Resource ID]) FROM [Issue] GROUP BY [Status], [Priority]": (
        f"select {STATUS}, {PRIORITY}, count(*) from SOXIssue group by 1, 2"
    ),
    "SELECT [Risk].[Name], COUNT(*) AS n FROM [Risk] JOIN [Control] ON PARENT([Risk]) GROUP BY 1 HAVING n > 1": (
        f"select r.Name, count(*) from {DOWN} group by 1 having count(*) > 1"
    ),
    "SELECT [Status], SUM([Net Loss]), MIN([Net Loss]), MAX([Net Loss]), ROUND(AVG([Net Loss])) FROM [LossEvent]"
    " GROUP BY [Status]": (
        f'select "OPSS-LossEv:Status", round(sum({LOSS}), 2), min({LOSS}), max({LOSS}), round(avg({LOSS}))'
        " from LossEvent group by 1"
    ),
    "SELECT [Issue Owner], COUNT(*) FROM [Issue] WHERE [Status] = 'Open' AND [Due Date] < CURRENT_DATE GROUP BY 1": (
        f"select {OWNER}, count(*) from SOXIssue where {STATUS} = 'Open' and {DUE} < '{TODAY}' group by 1"
    ),
    "SELECT YEAR([Due Date]) y, COUNT(1) FROM [Issue] GROUP BY y": (
        f"select substr({DUE}, 1, 4), count(*) from SOXIssue group by 1"
    ),
    "SELECT COUNT(*), MAX([Due Date]) FROM [Issue] WHERE [Name] = 'none'": "select 0, null",
    "SELECT DISTINCT [Issue Owner], [Status] FROM [Issue]": f"select distinct {OWNER}, {STATUS} from SOXIssue",
    "SELECT [Status] FROM [Risk] UNION SELECT [Status] FROM [Issue]": (
        f'select "OPSS-Risk:Status" from SOXRisk union select {STATUS} from SOXIssue'
    ),
    "SELECT [Name] FROM [Audit Plan Item] UNION ALL SELECT [Name] FROM [Audit Plan Item]": (
        'select Name from "Audit Plan Item" union all select Name from "Audit Plan Item"'
    ),
    "SELECT COUNT([Control].*) FROM [Risk] OUTER JOIN [Control] ON PARENT([Risk])": f"select count(*) from {DOWN}",
    "SELECT [Name] FROM [Control] WHERE [Key Control] IS NOT TRUE": (
        'select Name from SOXControl where "Site-Ctl:IsKey" is not true'
    ),
    "SELECT [Name] FROM [Issue] WHERE 'Open' = \"Status\" AND COALESCE([Due Date], '2020-01-01') < 'today-7d'": issues(
        f"{STATUS} = 'Open' and coalesce({DUE}, '') < '{TODAY - timedelta(7)}'"
    ),
    "SELECT [Location] FROM [Location]": "select Location from Location",
    "SELECT [Name] FROM [Risk] WHERE [Residual Risk Rating] >= 'High'": (
        f"select Name from SOXRisk where {RATING} in ('High', 'Very High')"
    ),
    "SELECT [Name] FROM [Issue] WHERE [Priority] NOT BETWEEN 'Medium' AND 'High'": issues(
        f"{PRIORITY} in ('Low', 'Urgent')"
    ),
    "SELECT MIN([Priority]), MAX([Priority]) FROM [Issue] HAVING MAX([Priority]) > 'High'": "select 'Low', 'Urgent'",
    "SELECT COUNT(*) FROM [Issue] WHERE [Issue Owner] = (SELECT [Issue Owner] FROM [Issue] WHERE [Name] = 'none')"
    " OR NOT [Due Date] < (SELECT MAX([Due Date]) FROM [Issue] WHERE [Name] = 'none')": "select 0",
    "SELECT [Risk].[Name] FROM [Risk] LEFT JOIN [KRI] WHERE [KRI].[Name] IS NULL"
    " AND NOT EXISTS (SELECT 1 FROM [Risk] r WHERE CHILD([KRI]))": (
        f"select Name from SOXRisk where {ID} not in (select parent from link join KeyRiskIndicator on child = {ID})"
    ),
    "SELECT [Risk].[Name] FROM [Business Entity] e JOIN [Process] ON ANCESTOR(e) JOIN [Risk] ON ANCESTOR([Process])"
    " WHERE e.Name = 'Americas'": RISKS_OF_AMERICAS,
    "SELECT [Risk].[Name] FROM [Process] LEFT JOIN [Business Entity] e ON CHILD([Process]) AND e.ID = 10008"
    " JOIN [Risk] ON ANCESTOR(e) WHERE [Process].[ID] IN (10009, 0.5)": (
        BELOW.format(10008) + f"select Name from SOXRisk where {ID} in below"
    ),
    "SELECT MIN(''), ROUND(AVG([Probability] / 100000) * 100000, 3) FROM [Risk]": (
        'select null, round(avg("Site-Risk:Probability"), 3) from SOXRisk'
    ),
}

ORDERED = {
    "SELECT [Name] FROM [SOXControl] LIMIT 10": f"select Name from SOXControl order by {ID} limit 10",
    "SELECT TOP 3 [Name] FROM [Issue] ORDER BY [Name] DESC": "select Name from SOXIssue order by Name desc limit 3",
    "SELECT [Name] FROM [Issue] ORDER BY 1 LIMIT 5 OFFSET 7": "select Name from SOXIssue order by 1 limit 5 offset 7",
    "SELECT [Name] FROM [Issue] ORDER BY [Name] OFFSET 7 ROWS FETCH NEXT 5 ROWS ONLY": (
        "select Name from SOXIssue order by 1 limit 5 offset 7"
    ),
    "SELECT [Name] FROM [Issue] ORDER BY [Due Date] DESC": (
        f"select Name from SOXIssue order by {DUE} desc nulls last, {ID}"
    ),
    "SELECT [Name] FROM [Issue] ORDER BY [Due Date] NULLS FIRST": f"select Name from SOXIssue order by {DUE}, {ID}",
    "SELECT [Name] FROM [Issue] ORDER BY [Priority] DESC, [Name]": (
        f"select Name from SOXIssue order by instr('Low Medium High Urgent', {PRIORITY}) desc nulls last, Name"
    ),
    "SELECT [Issue Owner], COUNT(*) FROM [Issue] WHERE [Issue Owner] IS NOT NULL"
    " GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 4": (
        f"select {OWNER}, count(*) from SOXIssue where {OWNER} is not null group by 1 order by 2 desc, 1 limit 4"
    ),
}


@pytest.fixture
def small(either_way, monkeypatch):
    """A fifth of the bank, and pages to match."""
    monkeypatch.setattr("permitwork.systems.openpages.query.fetching.PAGE", 80)
    for kind in ("SOXProcess", "SOXRisk", "SOXControl", "SOXIssue"):
        either_way.sql(f"delete from {kind} where {ID} > 10450")
    either_way.sql("delete from link where parent > 10450 or child > 10450")


@pytest.mark.usefixtures("small")
async def test_every_form_gives_exactly_the_right_rows(agent, either_way):
    for statement, sql in FORMS.items():
        expected = truth(either_way, sql)
        assert expected, sql
        assert sorted(await all_cells(agent, statement)) == sorted(expected), statement


@pytest.mark.usefixtures("small")
async def test_order_and_limits_hold_across_pages(agent, either_way):
    for statement, sql in ORDERED.items():
        assert await all_cells(agent, statement, max_rows=40) == truth(either_way, sql), statement


@pytest.mark.usefixtures("small")
async def test_a_page_among_the_empty_values_follows_on(agent, either_way):
    either_way.sql(f'update SOXIssue set "OPSS-Iss:Due Date" = null where {ID} % 2')
    expected = truth(either_way, f"select Name from SOXIssue order by {DUE} nulls last, {ID}")
    assert await all_cells(agent, "SELECT [Name] FROM [Issue] ORDER BY [Due Date]", max_rows=20) == expected


@pytest.mark.usefixtures("small")
async def test_high_residual_risks_with_no_effective_control_take_one_call(agent, either_way):
    high, effective = "[Residual Risk Rating] = 'High'", "[Operating Effectiveness] = 'Effective'"
    join = "FROM [Risk] LEFT OUTER JOIN [Control] ON PARENT([Risk])"
    expected = sorted(truth(either_way, UNCONTROLLED))
    assert len(expected) > 3
    for statement in (
        f"SELECT [Name] FROM [Risk] WHERE {high} AND NOT EXISTS"
        f" (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND {effective})",
        f"SELECT [Name] FROM [Risk] WHERE {high} AND [ID] NOT IN (SELECT [Risk].[ID] {join} WHERE {effective})",
        f"SELECT [Risk].[Name] {join} AND {effective} WHERE {high} AND [Control].[Resource ID] IS NULL",
        f"SELECT [Risk].[Name] {join} WHERE {high} GROUP BY [Risk].[Resource ID]"
        f" HAVING SUM(CASE WHEN {effective} THEN 1 ELSE 0 END) = 0",
    ):
        assert sorted(cells(await ask(agent, statement))) == expected, statement


async def test_a_star_is_spelt_out(agent, either_way):
    for statement in ("SELECT * FROM [KRI]", "SELECT [KRI].* FROM [KRI]", "SELECT [KRI].[*] FROM [KRI]"):
        row = (await ask(agent, statement, max_rows=1)).rows[0]
        assert {"Resource ID", "Folder [Location]", "Breach Status [OPSS-KRI-Shared:Breach Status]"} <= row.keys()
    assert "*" not in "".join(statements(either_way))


async def test_a_self_join_goes_by_levels(agent, openpages):
    join = "SELECT [b].[Name] FROM [SOXBusEntity] AS [a] JOIN [SOXBusEntity] AS [b] ON PARENT(a{}) WHERE a.ID = 10001"
    assert [(await ask(agent, join.format(level)))["total"] for level in (", 1", ", 2", ", 0", "")] == [4, 40, 44, 44]
    openpages.switches.table_aliases = False
    assert "some sites refuse" in (await agent.fail("wxo_op_execute_query", localized_sql=join.format(""))).text


async def test_a_bare_number_is_a_choices_id(agent, openpages):
    async with httpx2.AsyncClient(auth=(openpages.user, openpages.password), base_url=openpages.api_url) as client:
        fields = (await client.get("types/SOXIssue?include_field_definitions=true")).json()["field_definitions"]
    closed = next(one for one in fields if one["name"] == "OPSS-Iss:Status")["enum_values"][1]
    answer = await ask(agent, f"SELECT DISTINCT [Status] FROM [Issue] WHERE [Status] = {closed['id']}")
    assert cells(answer) == [(closed["name"],)]
