import csv

QUERY = "wxo_op_execute_query"


async def ask(agent, statement, **more):
    return await agent.call(QUERY, localized_sql=statement, **more)


async def refusal(agent, statement, **more):
    return await agent.fail(QUERY, localized_sql=statement, **more)


def cells(answer):
    """The rows as tuples of text, without the row number."""
    header, *rows = list(csv.reader(answer.text.split("\n")[2:])) or [[""]]
    return [tuple(row[1:] if header[0] == "#" else row) for row in rows]


async def all_cells(agent, statement, **more):
    rows = []
    while True:
        answer = await ask(agent, statement, **{"max_rows": 1000} | more, offset=len(rows))
        rows += cells(answer)
        if not answer["more"]:
            return rows


def truth(sandbox, sql, params=()):
    """From the sandbox's own tables, spelt as a result spells it."""

    def spelt(value):
        return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return [tuple(map(spelt, row.values())) for row in sandbox.sql(sql, params)]


def is_query(request):
    return request.path.endswith("/query")


def statements(sandbox):
    return [request.json["statement"] for request in sandbox.requests if is_query(request)]


def writes(sandbox):
    return [r for r in sandbox.requests if r.method != "GET" and not is_query(r) and "/api/v2/" in r.path]


def id_of(sandbox, kind, name):
    return sandbox.sql(f'select "Resource ID" id from {kind} where Name = ?', [name])[0]["id"]
