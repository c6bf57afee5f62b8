import pytest

from permitwork.sandbox.openpages import Fault
from tests.systems.openpages.support import ask, is_query, refusal, statements

REFUSED = {
    "SELECT [Owner] FROM [Risk]": ("ambiguous_name", "[OPSS-Risk:Owner] or [Site-Risk:Owner]"),
    "SELECT [Name] FROM [Risk] JOIN [Control]": ("ambiguous_name", "[SOXRisk].[Name] or [SOXControl].[Name]"),
    "SELECT [Name] FROM [SOXRisk] WHERE [Rating] = 'High'": (
        "unknown_field",
        "Inherent Risk Rating, Residual Risk Rating",
    ),
    "SELECT [Isue Owner] FROM [Issue]": ("unknown_field", "did you mean Issue Owner"),
    "SELECT [Other:Status] FROM [Issue]": ("unknown_field", "OPSS-Iss:Status"),
    "SELECT [Name] FROM [Contrl]": ("unknown_type", "did you mean Control"),
    "SELECT [Risk].[Name] FROM [Issue]": ("unknown_table", "join it first"),
    "SELECT [Name] FROM [Issue] WHERE [Status] = 'Opened'": ("unknown_value", "Open; Closed"),
    "SELECT [Name] FROM [Issue] WHERE [Status] > 'Open'": ("bad_filter", "no known order", "use IN"),
    "SELECT [Name] FROM [Issue] WHERE COALESCE([Priority], 'Low') >= 'High'": ("bad_filter", "no known order"),
    "SELECT [Name] FROM [Risk] WHERE [Residual Impact] > [Velocity]": ("bad_filter", "different types"),
    "SELECT [Name] FROM [Risk] WHERE [Created By] = 'retail.haed'": ("unknown_value", "did you mean retail.head"),
    "SELECT [Name] FROM [Issue] WHERE [Due Date] LIKE '2026%'": ("bad_filter", "OPSS-Iss:Due Date is not text"),
    "SELECT [Name] FROM [Issue] WHERE [Due Date] < 'soon'": ("bad_filter", "a date such as"),
    "SELECT [Name] FROM [Issue] WHERE [Due Date] = [Name]": ("bad_filter", "different types"),
    'SELECT [Name] FROM [Issue] WHERE [Name] = "Title"': ("ambiguous_name", "[Title] for the field"),
    "SELECT [Name] FROM [Issue] WHERE [Name] = :who": ("missing_parameter", "who"),
    "SELECT 1 FROM [Risk] JOIN [Control] ON CHILD([Risk])": ("bad_join", "backwards", "ON PARENT([SOXRisk])"),
    "SELECT 1 FROM [Control] JOIN [Risk] ON PARENT([Control])": ("bad_join", "backwards", "ON CHILD([SOXControl])"),
    "SELECT 1 FROM [Risk] JOIN [Control] ON CHILD([Control])": ("bad_join", "comes earlier", "PARENT([SOXRisk])"),
    "SELECT 1 FROM [Control] JOIN [Process] ON ANCESTOR([Control])": ("bad_join", "backwards"),
    "SELECT 1 FROM [Process] JOIN [Control] ON PARENT([Process])": ("bad_join", "SOXProcess > SOXRisk > SOXControl"),
    "SELECT 1 FROM [Vendor] JOIN [Risk] ON PARENT([Vendor])": ("bad_join", "no enabled association"),
    "SELECT 1 FROM [Risk] r JOIN [Control] c ON r.[ID] = c.[Risk ID]": (
        "bad_join",
        "no foreign keys",
        "ON PARENT([r])",
    ),
    "SELECT 1 FROM [Control] JOIN [Process] ON DESCENDANT([Control])": ("bad_join", "ANCESTOR([SOXProcess])"),
    "SELECT 1 FROM [Process] OUTER JOIN [Control] ON ANCESTOR([Process])": ("bad_join", "no outer form"),
    "SELECT 1 FROM [Risk] RIGHT JOIN [Control] ON PARENT([Risk])": ("bad_join", "LEFT JOIN"),
    "SELECT 1 FROM [Control] JOIN [Action Item] ON ANCESTOR([Control])": ("too_many_rows", "more than 500"),
    "WITH x AS (SELECT [Name] FROM [Risk]) SELECT * FROM x": ("bad_query", "no WITH"),
    "DELETE FROM [Risk]": ("bad_query", "only reads"),
    "SELECT [Name] FROM [Risk]; DROP TABLE x": ("bad_query", "character 28"),
    "SELECT [Name] FROM [Risk] WHERE [Name] = 'O\\'Neil'": ("bad_query", "as ''"),
    "SELECT [Name], COUNT(*) FROM [Risk]": ("bad_query", "neither grouped"),
    "SELECT SUM([Name]) FROM [Risk]": ("bad_query", "SUM does not apply"),
    "SELECT MAX([Velocity]) FROM [Risk]": ("bad_filter", "no known order"),
    "SELECT [Name] FROM [Risk] WHERE COUNT(*) > 1": ("bad_query", "HAVING"),
    "SELECT DATEDIFF([Due Date], NOW()) FROM [Issue]": ("bad_query", "subtract two"),
    "SELECT [Name] FROM [Risk] WHERE EXISTS (SELECT 1 FROM [Control])": ("bad_query", "WHERE PARENT([Risk])"),
    "SELECT [Name] FROM [Risk] UNION SELECT [Due Date] FROM [Issue]": ("bad_query", "UNION differ"),
    "SELECT [Name] FROM [Risk] WHERE " + "NOT " * 5000 + "1 = 1": ("filter_too_large", "32 levels"),
    f"SELECT {'(' * 30}[Key Control]{' BETWEEN FALSE AND TRUE)' * 30} FROM [Control]": ("filter_too_large", "involved"),
    "SELECT [Name] FROM [Risk] --" + "x" * 100_000: ("filter_too_large", "100,000"),
}


async def test_what_cannot_be_answered_is_explained(agent):
    for statement, (code, *phrases) in REFUSED.items():
        answer = await refusal(agent, statement)
        assert answer.code == code, answer.text
        assert all(phrase in answer.text for phrase in phrases), answer.text


async def test_totals_are_never_made_from_a_part(connect, openpages):
    agent = await connect(MCP_MAX_SCAN_ROWS="300")
    for statement in ("SELECT DISTINCT [Status] FROM [Control]", "SELECT MAX([Name]) FROM [Control]"):
        assert (await refusal(agent, statement)).code == "too_many_rows"
    assert (await ask(agent, "SELECT [Name] FROM [Control] ORDER BY [Name] LIMIT 5"))["shown"] == 5
    openpages.requests.clear()
    assert (await ask(agent, "SELECT COUNT(*) FROM [Control]")).column("COUNT(*)") == ["514"]
    assert statements(openpages) == ["SELECT COUNT([Resource ID]) FROM [SOXControl]"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (Fault("error_body", is_query), "openpages_error"),
        (Fault("login_page", is_query), "unexpected_reply"),
        (Fault("status", is_query, status=200, body=b"{}"), "unexpected_reply"),
        (Fault("redirect", is_query, location="https://sso.invalid/login"), "auth_redirect"),
    ],
)
async def test_a_reply_that_is_no_answer_is_never_zero_rows(agent, openpages, fault, code):
    openpages.inject(fault)
    assert (await refusal(agent, "SELECT [Name] FROM [Risk]")).code == code
