from permitwork.systems.maximo.copilot.objects import forget_metadata
from tests.support.maximo import writes
from tests.systems.maximo.copilot.helpers import remove_utilities

TOOL = "maximo_system_property"


async def test_get_and_set(copilot, maximo):
    assert (await copilot.call(TOOL, name="MAIL.smtp.host"))["value"] == "mail.example.com"
    change = {"action": "set", "name": "mail.smtp.host", "value": "smtp.example.com"}
    assert (await copilot.fail(TOOL, **change)).code == "confirmation_required"
    done = await copilot.call(TOOL, **change, confirm=True)
    assert (done["state"], done["restartRequired"]) == ("applied", False)
    assert '"mail.example.com" → "smtp.example.com"' in copilot.approver.questions[0]
    assert [request.path for request in writes(maximo)] == ["/maximo/api/service/system"]
    assert "mail.smtp.host" in (await copilot.fail(TOOL, name="mail.smtp.hots")).text
    assert (await copilot.fail(TOOL, action="set", name="mail.smtp.host", confirm=True)).code == "bad_arguments"


async def test_a_value_that_waits_for_a_restart(copilot):
    name = "mxe.db.maxFreeConnections"
    assert (await copilot.call(TOOL, action="set", name=name, value=12, confirm=True))["restartRequired"]
    now = await copilot.call(TOOL, name=name)
    assert (now["value"], now["stored"]) == ("8", "12")


async def test_secrets_are_neither_shown_nor_set(copilot, maximo):
    for name, value in (("erp.password", "sandbox-unmarked"), ("erp.url", "https://erp:sandbox-inline@erp.invalid")):
        maximo.sql("insert into maxprop (propname, description) values (?, '')", [name])
        maximo.sql("insert into maxpropvalue (propname, propvalue) values (?, ?)", [name, value])
    listed = await copilot.call(TOOL, action="list")
    assert "mail.example.com" in listed.text
    assert "sandbox-" not in listed.text
    for name in ("mxe.db.password", "erp.handshake", "erp.password", "erp.url"):
        for arguments in ({}, {"action": "set", "value": "x", "confirm": True}):
            assert (await copilot.fail(TOOL, name=name, **arguments)).code == "secret_property"
    remove_utilities(maximo)
    assert (await copilot.fail(TOOL, name="erp.handshake")).code == "not_installed"


async def test_the_account_that_confines_sql_cannot_be_set(copilot, maximo):
    maximo.sql("insert into maxprop (propname, description) values ('permitwork.sql.user', '')")
    maximo.sql("insert into maxpropvalue (propname, propvalue) values ('permitwork.sql.user', 'reader')")
    refused = await copilot.fail(TOOL, action="set", name="Permitwork.SQL.user", clear=True, confirm=True)
    assert (refused.code, writes(maximo)) == ("protected_property", [])


async def test_a_maximo_that_is_not_ready_says_how_to_make_it_so(copilot, maximo, monkeypatch):
    monkeypatch.setattr("permitwork.core.upstream._RETRY_DELAYS", (0,))  # A DM schema answers 500.
    remove_utilities(maximo)
    maximo.sql("update maxpropvalue set propvalue = 'INTEGRATION,OSLC' where propname = 'mxe.oslc.validusewith'")
    status = await copilot.call("maximo_copilot_setup")
    assert not status["ready"]
    *_, name, _, value = status["notReady"].split()
    assert "validusewith" in (await copilot.fail("os_query_builder", osName="DMMAXDOMAIN")).text
    maximo.switches.absent_structures = {"MXAPISIGOPTION"}
    await forget_metadata(copilot.runtime.connector("maximo"))
    assert value in (await copilot.fail("maximo_copilot_setup")).text
    await copilot.call(TOOL, action="set", name=name, value=value, confirm=True)
    assert (await copilot.call("maximo_copilot_setup"))["ready"]
    assert (await copilot.query(osName="DMMAXDOMAIN"))["shown"]


async def test_a_cache_reload_is_approved_and_reported_as_unverified(copilot, maximo):
    assert (await copilot.call("maximo_reload_cache", type="domain"))["accepted"] == 1
    assert [request.json for request in writes(maximo)] == [{"cache": "ALL"}]
    assert len(copilot.approver.questions) == 1
