"""The resources and the prompt."""

from collections.abc import Mapping
from urllib.parse import unquote

from permitwork.core.call import Call
from permitwork.core.results import Result, Table
from permitwork.core.tools.definition import Prompt, Resource
from permitwork.systems.openpages.tools.arguments import Discovery
from permitwork.systems.openpages.tools.common import openpages_of

_SYNTAX = """\
SELECT [DISTINCT] columns FROM [Type] {[LEFT] JOIN [Type] ON relation} [WHERE] [GROUP BY] [HAVING] [ORDER BY] [LIMIT n]

Names go in brackets: a label ([Issue Owner]), a system name ([OPSS-Iss:Assignee]) or [Group:Label]. In a join, write
[Type].[Field] for a name that both types have. Aliases, * and UNION work.

Relations name a table that is already in the query:
  FROM [Risk] JOIN [Control] ON PARENT([Risk])                       down to its children
  FROM [Control] JOIN [Risk] ON CHILD([Control])                     up to its parents
  FROM [Business Entity] JOIN [Risk] ON ANCESTOR([Business Entity])  at any depth below
  FROM [Business Entity] AS [a] JOIN [Business Entity] AS [b] ON PARENT([a], 1)  one level down; 0 is all levels

Conditions: = <> < <= > >=, IN, LIKE, BETWEEN, IS NULL, CONTAINS([Field], 'x'), AND, OR, NOT. Text ignores case.
Write an apostrophe twice, or pass the value as :name in parameters. A choice goes by its label or name. On a
multi-choice field, = and IN match any member. A rating also takes >= 'High', MIN and MAX. An empty field meets no
comparison, not even <>.

Dates: '2026-03-31', CURRENT_DATE - 30, CURRENT_DATE + INTERVAL '3' MONTH, YEAR([Due Date]).
Totals: COUNT, COUNT(DISTINCT), SUM, AVG, MIN, MAX, with CASE and arithmetic. A join repeats an object once for each
partner, so count it with COUNT(DISTINCT [Type].[Resource ID]).

High residual risks with no effective control:
  SELECT [Name] FROM [Risk] WHERE [Residual Risk Rating] >= 'High'
  AND NOT EXISTS (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND [Operating Effectiveness] = 'Effective')
Overdue issues by owner:
  SELECT [Issue Owner], COUNT(*) FROM [Issue] WHERE [Status] <> 'Closed' AND [Due Date] < CURRENT_DATE
  GROUP BY [Issue Owner] ORDER BY COUNT(*) DESC
"""

_USAGE = """\
You are working in IBM OpenPages.
1. Query with wxo_op_execute_query in the words that the person uses. Call wxo_op_discover_schema only when a name is
refused or you need a field's values. Let the query count and add up.
2. wxo_op_get_object shows one object with its links and the workflow actions open to it.
3. Stage changes in the query's working set: ws_multi_update, ws_batch_update and ws_delete_record, and wxo_op_stage
for new objects, links and workflows. Where a workflow sets a status, take its action instead of editing the field.
4. Read the preview, then call ws_commit. A person approves. Report what the result says was applied, and no more.

"""


async def _described(call: Call, args: Discovery) -> str:
    from permitwork.systems.openpages.schema.discovery import discover

    return (await discover(openpages_of(call).catalogue, args, call.settings.max_result_chars)).as_text()


async def _types(call: Call, uri: str) -> str:
    entries = await openpages_of(call).catalogue.entries()
    return Result(
        {"total": len(entries)}, [Table(("type", "label"), [(one.name, one.label) for one in entries])]
    ).as_text()


async def _relationships(call: Call, uri: str) -> str:
    return await _described(call, Discovery.model_construct(include_fields=False, limit=1000))


async def _schema(call: Call, uri: str) -> str:
    return await _described(call, Discovery.model_construct(object_name=unquote(uri.partition("://schema/")[2])))


async def _syntax(call: Call, uri: str) -> str:
    return _SYNTAX


async def _usage(call: Call, arguments: Mapping[str, str]) -> str:
    return _USAGE + _SYNTAX + (f"\nThe task: {arguments['task']}" if arguments.get("task") else "")


RESOURCES = (
    Resource("openpages://catalog/object_types", "OpenPages types", "Every type's name and label", _types),
    Resource(
        "openpages://catalog/relationships",
        "OpenPages associations",
        "Each type's parents and children",
        _relationships,
    ),
    Resource("openpages://schema/{type}", "OpenPages schema", "A type's fields, values and associations", _schema),
    Resource("openpages://docs/query_syntax", "OpenPages query syntax", "What wxo_op_execute_query reads", _syntax),
)
PROMPTS = (
    Prompt("openpages-usage-guide", "How to query and change OpenPages", _usage, {"task": "What is to be done"}),
)
