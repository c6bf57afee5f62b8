import re
from collections import Counter
from datetime import UTC, datetime

CONTROLS = "SELECT [Name] FROM [SOXControl]"


def first_cell(api, field):
    return api.ask(f"SELECT [{field}] FROM [SOXRisk] WHERE [{field}] IS NOT NULL").json()["rows"][0]["fields"][0]


def test_a_page_has_next_while_rows_remain_and_no_total(api, switches):
    page = api.ask(CONTROLS).json()
    assert (page.keys(), len(page["rows"]), page["limit"]) == ({"offset", "limit", "rows", "next"}, 50, 50)
    total = len(api.rows(CONTROLS))
    assert "next" not in api.ask(CONTROLS, offset=total - 50).json()
    assert api.ask(CONTROLS, offset=total).json()["rows"] == []
    switches.empty_result_has_rows = False
    assert "rows" not in api.ask(CONTROLS, offset=total).json()


def test_next_leads_to_the_following_page(api, sandbox, switches):
    href = api.ask(CONTROLS, limit=2).json()["next"]["href"]
    assert api.get(sandbox.origin + href).json()["rows"] == api.ask(CONTROLS, limit=2, offset=2).json()["rows"]
    switches.next_is_object = switches.query_by_get = False
    assert api.ask(CONTROLS, limit=2).json()["next"] == href
    assert api.get(sandbox.origin + href).status_code == 405


def test_a_large_page_is_silently_cut(api, switches):
    assert len(api.ask(CONTROLS, limit=1000).json()["rows"]) == 500
    switches.caps_pages = False
    assert len(api.ask(CONTROLS, limit=1000).json()["rows"]) > 500


def test_max_rows_caps_the_whole_result(api, switches):
    page = api.ask(CONTROLS, offset=7, max_rows=10).json()
    assert (len(page["rows"]), "next" in page) == (3, False)
    switches.max_rows_counts_from_offset = True
    assert len(api.ask(CONTROLS, offset=7, max_rows=10).json()["rows"]) == 10


def test_unstable_ties_repeat_rows_unless_the_sort_is_unique(api, switches):
    switches.ties_are_stable = False
    statement = "SELECT [Orphan], [Resource ID] FROM [SOXControl]"
    assert max(Counter(api.rows(statement)).values()) == 2
    assert max(Counter(api.rows(f"{statement} ORDER BY [Orphan], [Resource ID]")).values()) == 1


def test_joined_names_repeat_and_empty_cells_lack_a_value(api, switches):
    statement = "SELECT [SOXRisk].[Title], [SOXControl].[Title] FROM [SOXRisk] JOIN [SOXControl] ON PARENT([SOXRisk])"
    assert api.ask(statement).json()["rows"][0] == {"fields": [{"name": "Title"}] * 2}
    switches.empty_cells_are_null = switches.column_definitions = True
    page = api.ask(statement).json()
    assert page["rows"][0] == {"fields": [{"name": "Title", "value": None}] * 2}
    assert len(page["definitions"]) == 2


def test_each_type_of_cell_has_its_form(api, switches):
    assert first_cell(api, "Resource ID")["value"].isdecimal()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT00:00:00\.000-0[45]:00", first_cell(api, "Creation Date")["value"])
    assert first_cell(api, "OPSS-Risk:Status")["value"].keys() == {"id", "name", "index", "hidden"}
    assert first_cell(api, "OPSS-Risk:Domain")["value"][0]["name"] == "Compliance"
    money = first_cell(api, "Site-Risk:Exposure")
    assert "value" not in money

    switches.enum_cells_have_labels = switches.multi_enum_under_values = switches.currency_has_value = True
    assert first_cell(api, "OPSS-Risk:Domain")["values"][0]["localized_label"] == "Compliance"
    assert first_cell(api, "Site-Risk:Exposure")["value"] == money["base_amount"]


def test_rows_are_filtered_by_permission(api, switches):
    europe = api.id_of("SOXBusEntity", "Europe")
    switches.hidden_folders = {"/Example Bank/Europe"}
    assert len(api.rows("SELECT [Name] FROM [SOXProcess]")) == 150
    assert api.get(f"/contents/{europe}").status_code == 404
    regions = "SELECT [c].[Name] FROM [SOXBusEntity] JOIN [SOXBusEntity] AS [c] ON PARENT([SOXBusEntity], 1)"
    assert len(api.rows(f"{regions} WHERE [SOXBusEntity].[Resource ID] = 10001")) == 3


def test_high_risks_with_no_effective_control_are_some_but_not_all(api):
    rows = api.rows(
        "SELECT [SOXRisk].[Name], [SOXControl].[Name], [SOXControl].[OPSS-Ctl:Operating Effectiveness] FROM [SOXRisk] "
        "OUTER JOIN [SOXControl] ON PARENT([SOXRisk]) WHERE [SOXRisk].[OPSS-Risk-Qual:Residual Risk Rating] = 'High'"
    )
    covered = {risk for risk, _, result in rows if result == "Effective"}
    with_others = {risk for risk, control, result in rows if control and result != "Effective"}
    without_controls = {risk for risk, control, _ in rows if control is None}
    assert min(map(len, (with_others - covered, with_others & covered, without_controls))) >= 5


def test_overdue_issues_have_many_owners_and_some_have_none(api):
    today = datetime.now(UTC).date()
    owners = dict(
        api.rows(
            "SELECT [OPSS-Iss:Assignee], COUNT(*) FROM [SOXIssue] "
            f"WHERE [OPSS-Iss:Status] = 'Open' AND [OPSS-Iss:Due Date] < '{today}' GROUP BY [OPSS-Iss:Assignee]"
        )
    )
    assert len(owners) > 15
    assert None in owners
