import json
import os
from pathlib import Path

import pytest

from permitwork.sandbox.openpages import Fault
from tests.server.test_listing import gpt2_tokens, listed, schemas_within
from tests.systems.openpages.support import ask, cells, is_query, refusal, statements, truth

SNAPSHOT = Path(__file__).with_name("tools.json")
BUDGET = {"tools": 14, "tokens": 2000}
SCHEMA = "wxo_op_discover_schema"
RATING = "OPSS-Risk:Residual Risk Rating"


async def test_definitions_match_their_snapshot(connect):
    """UPDATE_SNAPSHOTS=1 rewrites it. The shared tools are in Maximo's."""
    definitions = await listed(await connect(MCP_PROFILE="full"))
    own = {name: tool for name, tool in definitions.items() if name.startswith("wxo_op_")}
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(json.dumps(own, indent=1) + "\n")
    assert own == json.loads(SNAPSHOT.read_text())
    for schema in (inner for tool in own.values() for inner in schemas_within(tool["inputSchema"])):
        assert isinstance(schema["type"], str)


async def test_the_core_profile_keeps_to_its_budget(agent, openpages):
    definitions = await listed(agent)
    assert not openpages.requests
    assert len(definitions) <= BUDGET["tools"]
    assert gpt2_tokens(definitions) <= BUDGET["tokens"]


async def test_echo(agent):
    answer = await agent.call("wxo_op_echo", message="Hello, MCP!")
    assert answer.facts.keys() == {"original_message", "echoed_at", "server", "status"}
    assert (answer["original_message"], answer["status"]) == ("Hello, MCP!", "success")
    assert (await agent.fail("wxo_op_echo", message="x" * 1001)).code == "bad_arguments"


async def test_the_schema_is_found_by_name_label_or_words(agent, either_way):
    assert (await agent.call(SCHEMA))["total_available"] == 20
    for arguments in (
        {"search_term": "risk"},
        {"search_term": "residul ratng"},
        {"object_name": "SOXRisk"},
        {"object_name": "Riks"},
    ):
        first = (await agent.call(SCHEMA, **arguments)).tables["type"][0]
        assert first["type"] == "SOXRisk", arguments
        assert "SOXControl" in first["children"]
        assert "Vendor" not in first["parents"]
    either_way.requests.clear()
    answer = await agent.call(SCHEMA, object_name="Risk", search_term="velocity", response_format="json")
    assert not either_way.requests
    assert {"matches", "total_available", "language_used", "execution_time_ms"} <= answer.facts.keys()
    (match,) = answer["matches"]
    assert (match["object_technical"], match["object_localized"], match["primary_key"]) == (
        "SOXRisk",
        "Risk",
        "Resource ID",
    )
    (field,) = match["fields"]
    assert (field["localized"], field["field_group"], field["data_type"], field["is_enum"]) == (
        "Site-Risk:Velocity",
        "Site-Risk",
        "enum",
        True,
    )
    assert field["enum_values"][0] == {"technical": "1", "localized": "Years"}


async def test_retired_values_are_listed_since_records_still_hold_them(agent):
    assert "Low; Medium; High; Urgent (retired)" in (await agent.call(SCHEMA, object_name="Issue")).text


async def test_a_schema_too_large_for_a_result_says_so(connect):
    agent = await connect(MCP_MAX_RESULT_CHARS="2000")
    answer = await agent.call(SCHEMA, response_format="json")
    assert (len(answer.text) <= 2000, "more" in answer.facts, "cut" in answer.facts) == (True, True, True)


async def test_json_has_both_names_in_every_row(agent, either_way):
    statement = (
        f"SELECT [Name], [{RATING}], [Velocity] FROM [SOXRisk] WHERE [{RATING}] = 'Low' AND [Velocity] = 'Years'"
    )
    answer = await ask(agent, statement, response_format="json", max_rows=2)
    assert (answer["success"], answer["row_count"], answer["has_more"]) == (True, 2, True)
    row = answer["results"][0]
    name = row["localized"]["Name"]
    assert row["localized"] == {"Name": name, RATING: "Low", "Velocity": "Years"}
    assert row["technical"] == {"Name": name, "OPSS-Risk-Qual:Residual Risk Rating": "Low", "Site-Risk:Velocity": "1"}
    resolved = answer["query_resolved"]
    assert (resolved["original_sql"], [resolved["technical_sql"]]) == (statement, statements(either_way))
    mapping = {"bracketed_name": "'Years'", "technical_name": "'1'", "type": "enum_value", "confidence": "high"}
    assert mapping in resolved["name_mappings"]


async def test_names_that_repeat_in_a_join_get_their_type(agent):
    statement = "SELECT [Risk].[Name], [Control].[Name], [Key Control] FROM [Risk] JOIN [Control] LIMIT 1"
    assert list((await ask(agent, statement)).rows[0]) == [
        "#",
        "Risk.Name",
        "Control.Name",
        "Key Control [Site-Ctl:IsKey]",
    ]
    (row,) = (await ask(agent, statement, response_format="json"))["results"]
    assert list(row["technical"]) == ["SOXRisk.Name", "SOXControl.Name", "Site-Ctl:IsKey"]
    (row,) = (await ask(agent, statement, response_format="json", return_both_names=False))["results"]
    assert list(row) == ["localized"]


async def test_amounts_come_with_their_currency(connect, either_way):
    is_named = not either_way.switches.currency_has_value
    agent = await connect(OPENPAGES_CURRENCY="EUR")
    for answer in (
        await ask(agent, "SELECT SUM([Net Loss]) FROM [Loss Event]"),
        await agent.call("wxo_op_get_object", restId="Loss Event/LOSS-0001"),
    ):
        assert answer["currency"] == ("USD" if is_named else "EUR")
    assert "currency" not in (await ask(agent, "SELECT [Name] FROM [Loss Event] LIMIT 1")).facts


async def test_created_by_is_a_login_name(agent, openpages):
    made = 'select Name, login from SOXIssue join account on id = "Created By"'
    statement = "SELECT [Name], [Created By] FROM [Issue]"
    assert sorted(cells(await ask(agent, statement, max_rows=500))) == sorted(truth(openpages, made))
    ((user_id,),) = truth(openpages, "select id from account where login = 'retail.head'")
    expected = truth(openpages, f"{made} where login = 'retail.head' order by 1")
    for condition in ("= 'Retail.Head'", "LIKE 'retail.h%'", f"= {user_id}"):
        assert cells(await ask(agent, f"{statement} WHERE [Created By] {condition}")) == expected
    answer = await ask(agent, f"{statement} WHERE [Created By] = 'retail.head'", response_format="json")
    assert [names["Created By"] for names in answer["results"][0].values()] == ["retail.head", int(user_id)]


async def test_created_by_stays_an_id_where_users_cannot_be_listed(agent, openpages):
    openpages.switches.lists_users = False
    openpages.inject(Fault("login_page", lambda request: "/scim/" in request.path))
    answer = await ask(agent, "SELECT [Created By] FROM [Issue] LIMIT 1")
    assert cells(answer) == truth(openpages, 'select "Created By" from SOXIssue limit 1')
    assert "give a user id" in (await refusal(agent, "SELECT 1 FROM [Issue] WHERE [Created By] = 'sandbox'")).text


async def test_paging_by_offset(agent, openpages):
    answer = await ask(agent, "SELECT * FROM [SOXControl]", max_rows=50, offset=100)
    assert [(name,) for name in answer.column("Name")] == truth(
        openpages, "select Name from SOXControl limit 50 offset 100"
    )
    assert answer["more"] == "offset=150"
    assert sum(map(is_query, openpages.requests)) == 1


async def test_markdown_cannot_be_forged_and_serves_shared_tools(agent, openpages):
    openpages.sql("update SOXIssue set Title = ?", ["a | b\n![x](y)"])
    answer = await ask(agent, "SELECT [Title] FROM [Issue] LIMIT 1", response_format="markdown")
    assert answer.text.split("\n")[2:] == ["| # | Title |", "|---|---|", r"| 1 | a \| b\\n!\[x\](y) |"]
    preview = await agent.call("ws_batch_update", wsId=answer["wsId"], fields={"Title": "c"}, response_format="json")
    assert preview["changes"][0]["after"] == "c"


async def test_a_hundred_lean_rows_cost_under_three_tenths_of_json(connect):
    agent = await connect(MCP_MAX_RESULT_CHARS="200000")
    statement = f"SELECT [Name], [{RATING}] FROM [SOXRisk]"
    costs = []
    for form in ("lean", "json"):
        text = (await ask(agent, statement, response_format=form)).text
        costs.append(
            gpt2_tokens(
                {"": {"name": "", "description": "", "inputSchema": json.loads(text) if form == "json" else text}}
            )
        )
    assert costs[0] <= 0.3 * costs[1]


async def test_labels_follow_the_language_where_openpages_does(agent, either_way):
    german = await agent.call(SCHEMA, object_name="Issue", language="de", include_fields=False)
    assert german["language_used"] == ("de" if either_way.switches.honours_accept_language else "en")
    label = german.tables["type"][0]["label"]
    assert (label != "Issue") == either_way.switches.honours_accept_language
    answer = await ask(
        agent, f"SELECT DISTINCT [OPSS-Iss:Status] FROM [{label}] WHERE [Status] = 'Open'", language="de"
    )
    assert cells(answer) == [("Offen" if either_way.switches.honours_accept_language else "Open",)]


async def test_resources_and_the_prompt(agent):
    async def read(uri):
        return (await agent.client.read_resource(f"openpages://{uri}")).contents[0].text

    assert "SOXTask,Action Item" in await read("catalog/object_types")
    assert "SOXTask,Action Item,SOXIssue" in await read("catalog/relationships")
    assert "OPSS-AI:Due Date" in await read("schema/Action%20Item")
    for example in (await read("docs/query_syntax")).split(":\n  SELECT")[1:]:
        assert (await ask(agent, "SELECT" + example.partition("\nOverdue")[0]))["total"]
    prompt = await agent.client.get_prompt("openpages-usage-guide", {"task": "Review risks"})
    assert prompt.messages[0].content.text.endswith("Review risks")


@pytest.mark.parametrize(("name", "label"), [("SOXTask", "Action Item"), ("TPRRemediation", "TPRRemediation")])
async def test_a_real_servers_schema_is_read(agent, openpages, captures, name, label):
    def serve(path, document):
        body = json.dumps(document).encode()
        openpages.inject(Fault("status", lambda request: request.path.endswith(path), None, status=200, body=body))

    index, kind = (
        json.loads((captures / "openpages" / f"v2-{file}.json").read_text()) for file in ("types-index", f"type-{name}")
    )
    associations = kind.pop("associations")
    serve("/types", {"types": index})
    serve(f"/types/{name}", kind)
    serve(f"/types/{name}/associations", {"associations": associations})
    answer = await agent.call(SCHEMA, object_name=label, response_format="json")
    (match,) = answer["matches"]
    assert answer["total_available"] == 138
    assert [one["technical"] for one in match["fields"]] == [one["name"] for one in kind["field_definitions"]]
    assert [len(one.get("enum_values", ())) for one in match["fields"]] == [
        len(one.get("enum_values", ())) for one in kind["field_definitions"]
    ]
    assert match["parents"] == [
        one["name"] for one in associations if one["relationship"] == "Parent" and one["is_enabled"]
    ]


async def test_a_type_is_found_by_a_word_within_its_name(agent):
    assert "KeyRiskIndicator" in (await agent.call("wxo_op_discover_schema", search_term="indicator")).column("type")
    assert "nothing matched" in (await agent.call("wxo_op_discover_schema", search_term="zzzz"))["hint"]
