"""Callers with Maximo keys of their own share a cache, and see in it only what their key can read."""

import json

import pytest

from permitwork.core.errors import Failure
from permitwork.sandbox.maximo import Fault
from permitwork.systems.maximo.metadata.describe import describe

REFUSAL = json.dumps({"Error": {"reasonCode": "BMXAA9301E", "message": "Not authorized.", "statusCode": "400"}})


def refuse(maximo, key, *parts):
    def is_barred(request):
        return request.headers["apikey"] == key and any(part in request.path for part in parts)

    maximo.inject(Fault("status", is_barred, times=None, status=400, body=REFUSAL.encode()))


@pytest.fixture
def server(synced, agent):
    return agent.runtime.connector("maximo")


@pytest.fixture
def chen(server, agent, maximo):
    maximo.sql("insert into apikeytoken (apikey, userid) values ('key-of-chen', 'CHEN')")
    return agent.runtime.connections.connector(server.connection.key, {"MAXIMO_API_KEY": "key-of-chen"})


async def shown(connector, path):
    facts, table = await describe(connector, f"maximo://{path}")
    return str((facts, table.rows))


async def test_a_structure_is_described_and_found_only_for_a_key_that_can_read_it(server, chen, maximo):
    refuse(maximo, "key-of-chen", "mxapiasset", "invoice")
    assert "serialnum" in await shown(server, "os/MXAPIASSET/schema")
    with pytest.raises(Failure, match="BMXAA9301E"):
        await shown(chen, "os/MXAPIASSET/schema")
    assert "'MXAPIASSET', 'ASSET', 'serialnum'" in await shown(server, "os/search/serial number")
    assert "'MXASSET', 'ASSET', 'serialnum'" in await shown(chen, "os/search/serial number")
    assert "INVOICE" in await shown(server, "os/search/invoice due date")
    assert "INVOICE" not in await shown(chen, "os/search/invoice due date")
    assert "MXAPIASSET" not in await shown(chen, "object/ASSET")


async def test_the_servers_key_does_not_see_what_a_callers_key_fetched(server, chen, maximo):
    refuse(maximo, maximo.api_key, "mxapipo")
    assert "ponum" in await shown(chen, "os/MXAPIPO/schema")
    with pytest.raises(Failure, match="BMXAA9301E"):
        await shown(server, "os/MXAPIPO/schema")


async def test_value_lists_and_the_data_dictionary_are_not_shared(server, chen, maximo):
    refuse(maximo, "key-of-chen", "objectcfg", "mxapidomain", "getlist~")
    for secret in ("WOSTATUS", "WAPPR"):
        assert secret in await shown(server, "os/MXAPIWODETAIL/attributes/status")
        assert secret not in await shown(chen, "os/MXAPIWODETAIL/attributes/status")
    assert await server.dictionary.choices("MXAPIWODETAIL", "status")
    with pytest.raises(Failure, match="BMXAA9301E"):
        await chen.dictionary.choices("MXAPIWODETAIL", "status")
    with pytest.raises(Failure, match="unknown_object"):
        await shown(chen, "object/WORKORDER")
