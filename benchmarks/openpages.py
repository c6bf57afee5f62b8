"""What common OpenPages questions cost, against the sandbox: python -m benchmarks.openpages"""

import asyncio
import json
import statistics
import sys
import tempfile

from benchmarks.measuring import Cost, session, table, tokens
from permitwork.sandbox.openpages import OpenPagesSandbox

QUERY = "wxo_op_execute_query"
RUNS = 9
QUESTIONS = {
    "High residual risks with no effective control": (
        "SELECT [Name] FROM [Risk] WHERE [Residual Risk Rating] = 'High' AND NOT EXISTS"
        " (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND [Operating Effectiveness] = 'Effective')"
    ),
    "Overdue issues by owner": (
        "SELECT [Issue Owner], COUNT(*) FROM [Issue] WHERE [Status] = 'Open' AND [Due Date] < CURRENT_DATE GROUP BY 1"
    ),
    "Controls by effectiveness": "SELECT [Operating Effectiveness], COUNT(*) FROM [Control] GROUP BY 1",
}
HUNDRED_ROWS = (
    "SELECT [Name] FROM [Risk]",
    "SELECT [Name], [OPSS-Risk:Residual Risk Rating] FROM [Risk]",
    "SELECT [Name], [Description], [Issue Owner], [Priority], [Due Date] FROM [Issue]",
    "SELECT [Name], [Description] FROM [Issue]",
    "SELECT * FROM [Risk]",
)


async def answered(agent, statement, **more):
    text = await agent.call(QUERY, localized_sql=statement, **more)
    if not text.startswith("{"):
        raise SystemExit(text)
    return text


async def question(agent, sandbox, statement):
    await answered(agent, statement)  # Fills the schema cache.
    costs = []
    for _ in range(RUNS):
        agent.cost = Cost()
        sandbox.requests.clear()
        await answered(agent, statement)
        costs.append(agent.cost)
    milliseconds = round(statistics.median(cost.seconds for cost in costs) * 1000)
    return costs[0].calls, len(sandbox.requests), costs[0].tokens, milliseconds


async def forms(agent, statement):
    lean, full = [await answered(agent, statement, response_format=form) for form in ("lean", "json")]
    indented = json.dumps(json.loads(full), indent=2, ensure_ascii=False)
    return f"`{statement}`", tokens(lean), *(f"{tokens(lean) / tokens(text):.2f}" for text in (full, indented))


async def main():
    with OpenPagesSandbox() as sandbox, tempfile.TemporaryDirectory() as folder:
        environment = {
            "OPENPAGES_BASE_URL": sandbox.url,
            "OPENPAGES_USERNAME": sandbox.user,
            "OPENPAGES_PASSWORD": sandbox.password,
            "MCP_DATA_BASE_DIR": folder,
            "MCP_MAX_RESULT_CHARS": "1000000",  # So that both forms hold all 100 rows.
        }
        async with session([sys.executable, "-m", "permitwork"], environment, folder) as agent:
            print(f"{len(agent.tools)} tools, {agent.listing_tokens} tokens of definitions\n")
            rows = [(name, *await question(agent, sandbox, statement)) for name, statement in QUESTIONS.items()]
            print(table(("Question", "Calls", "Requests", "Tokens", "Median ms"), rows), end="\n\n")
            rows = [await forms(agent, statement) for statement in HUNDRED_ROWS]
            print(table(("100 rows of", "Lean tokens", "Share of compact JSON", "Share of indented JSON"), rows))


if __name__ == "__main__":
    asyncio.run(main())
