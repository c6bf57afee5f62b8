import httpx2
import pytest

from permitwork.sandbox.openpages import OpenPagesSandbox


class Api(httpx2.Client):
    """A signed-in client, with short forms of the common calls."""

    def ask(self, statement, **options):
        return self.post("/query", json={"statement": statement, **options})

    def rows(self, statement, **options):
        """Every page, as tuples of plain values."""
        rows = []
        while True:
            page = self.ask(statement, limit=500, offset=len(rows), **options).raise_for_status().json()
            rows += [tuple(plain(cell.get("value")) for cell in row["fields"]) for row in page.get("rows", [])]
            if "next" not in page:
                return rows

    def id_of(self, type_name, name):
        return self.rows(f"SELECT [Resource ID] FROM [{type_name}] WHERE [Name] = '{name}'")[0][0]

    def values(self, object_id):
        fields = self.get(f"/contents/{object_id}").raise_for_status().json()["fields"]
        return {field["name"]: plain(field.get("value", field.get("base_amount"))) for field in fields}

    def field(self, type_name, name):
        return next(
            each for each in self.get(f"/types/{type_name}").json()["field_definitions"] if each["name"] == name
        )

    def create(self, type_name, name, parent=None, fields=None):
        body = {"type_definition_id": type_name, "name": name, "primary_parent_id": parent}
        return self.post("/contents", json=body | {"fields": listed(fields or {})})

    def update(self, object_id, fields, query="", **top_level):
        return self.put(f"/contents/{object_id}{query}", json={"fields": listed(fields), **top_level})


def listed(fields):
    return [{"name": name, "value": value} for name, value in fields.items()]


def plain(value):
    if isinstance(value, list):
        return tuple(map(plain, value))
    return value["name"] if isinstance(value, dict) else value


@pytest.fixture(scope="session")
def served_openpages():
    with OpenPagesSandbox() as sandbox:
        signed_in = (sandbox.user, sandbox.password)
        with Api(base_url=sandbox.api_url, auth=signed_in, trust_env=False) as client:
            yield sandbox, client


@pytest.fixture
def sandbox(served_openpages):
    served_openpages[0].reset()
    return served_openpages[0]


@pytest.fixture
def switches(sandbox):
    return sandbox.switches


@pytest.fixture
def api(sandbox, served_openpages):
    return served_openpages[1]
