import json

import pytest

from permitwork.sandbox.openpages import Fault
from permitwork.systems.openpages.schema.ratings import rising_order
from tests.systems.openpages.support import ask, cells, refusal


def rising(values):
    """A value is `label` or `label=name`."""
    return [values[place] for place in rising_order([value.split("=") for value in values])]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("High, Low, Medium, N/A", "Low, Medium, High"),
        ("Critical, Severe, Minor", "Minor, Severe, Critical"),
        ("Minor, Severe, Critical", "Minor, Severe, Critical"),
        ("1 - Critical, 2 - High, 3 - Low", "3 - Low, 2 - High, 1 - Critical"),
        ("10, 2, 1, Unknown", "1, 2, 10"),
        ("Hoch=High, Niedrig=Low", "Niedrig=Low, Hoch=High"),
        ("Low, High, Pending", ""),
        ("Years=1, Months=2", ""),
        ("1-5, 6-10", ""),
    ],
)
def test_a_rating_is_ordered_by_what_its_values_say(listed, expected):
    assert ", ".join(rising(listed.split(", "))) == expected


def test_the_ratings_of_a_real_server_are_told_from_its_other_lists(captures):
    kind = json.loads((captures / "openpages" / "v1-type-Incident.json").read_text())
    lists = {
        one["name"]: rising([value["name"] for value in one["enumValues"]["enumValue"]])
        for one in kind["fieldDefinitions"]["fieldDefinition"]
        if one.get("enumValues")
    }
    scale = ["Low", "Medium", "High", "Critical"]
    assert {name: found for name, found in lists.items() if found} == {
        "OPSS-Inc:Priority": scale,
        "OPSS-Inc-IT:Severity": scale,
    }


async def test_a_list_that_runs_from_high_to_low_is_compared_and_sorted_by_meaning(agent, openpages):
    def listed(name, *values):
        choices = [{"id": str(index), "name": value, "index": index} for index, value in enumerate(values, 1)]
        return {"id": name, "name": name, "data_type": "ENUM_TYPE", "enum_values": choices}

    impacts = ("OPSS-Risk-Qual:Inherent Impact", "OPSS-Risk-Qual:Residual Impact")
    fields = [listed(name, "Very High", "High", "Medium", "Low", "Not Determined") for name in impacts]
    fields.append({"id": "1", "name": "Resource ID", "data_type": "ID_TYPE"})
    body = json.dumps({"id": "1", "name": "SOXRisk", "field_definitions": fields}).encode()
    openpages.inject(Fault("status", lambda request: request.path.endswith("/SOXRisk"), status=200, body=body))
    openpages.sql(f"""update SOXRisk set "{impacts[0]}" = 'High'""")

    async def residuals(rest):
        return [value for (value,) in cells(await ask(agent, f"SELECT DISTINCT [Residual Impact] FROM [Risk] {rest}"))]

    assert await residuals("WHERE [Residual Impact] >= 'High'") == ["High", "Very High"]
    assert await residuals("WHERE [Residual Impact] < [Inherent Impact] ORDER BY 1 DESC") == ["Medium", "Low"]
    answer = await refusal(agent, "SELECT 1 FROM [Risk] WHERE [Residual Impact] < 'Not Determined'")
    assert "is no rating" in answer.text
