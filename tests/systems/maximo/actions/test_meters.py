import pytest

from permitwork.sandbox.maximo import Fault
from tests.support.maximo import writes


@pytest.fixture
def meter(maximo):
    return maximo.sql(
        "select * from assetmeter where siteid = 'BEDFORD' and metername = 'RUNHOURS' and lastreading is not null"
    )[0]


def on(meter, /, **more):
    return {"assetnum": meter["assetnum"], "siteid": "BEDFORD", "meter": "runhours", "reading": "987654.5"} | more


def readings(maximo, meter):
    query = "select reading from meterreading where assetnum = ? and metername = 'RUNHOURS' and siteid = 'BEDFORD'"
    return [row["reading"] for row in maximo.sql(query, (meter["assetnum"],))]


async def record(agent, **reading):
    staged = await agent.call("maximo_add_meter_reading", **reading)
    return staged, await agent.attempt("ws_commit", wsId=staged["wsId"])


async def test_a_reading_goes_by_sync_and_an_earlier_one_gets_a_warning(any_maximo, agent, meter):
    staged, done = await record(agent, **on(meter))
    assert ("validation_warnings" in staged.facts, done["state"]) == (False, "applied")
    (request,) = writes(any_maximo)
    assert (request.path.rpartition("/")[2], request.override) == ("mxmeterdata", "SYNC")
    assert 987654.5 in readings(any_maximo, meter)

    staged, done = await record(agent, **on(meter, reading="7", date="2015-03-01T08:00"))
    assert "before the last" in staged["validation_warnings"][0]
    assert done["state"] == ("applied" if 7 in readings(any_maximo, meter) else "failed")  # Sites differ.


async def test_a_doubtful_reading_gets_a_warning(maximo, agent, meter):
    async def warnings(**reading):
        return str(
            (await agent.call("maximo_add_meter_reading", **on(meter, **reading))).facts.get("validation_warnings")
        )

    maximo.sql("update assetmeter set lastreading = '12,000.5'")
    assert "lower than the last one" in await warnings(reading="9000")
    assert "takes a number" in await warnings(reading="high")
    assert "in the future" in await warnings(date="2999-01-01")
    maximo.sql("update assetmeter set readingtype = 'DELTA'")
    assert "looks like a total" in await warnings(reading="12100")
    for kind in ("DELTA", None):  # Use since the last reading, and a gauge.
        maximo.sql("update assetmeter set readingtype = ?", [kind])
        assert await warnings(reading="9000") == "None"


async def test_a_reading_is_stored_once_whatever_happens_to_the_reply(maximo, agent, meter):
    maximo.inject(Fault("drop", lambda request: request.method == "POST", after=True))
    staged, done = await record(agent, **on(meter))
    assert done["state"] == "applied"
    date = next(row["after"] for row in staged.rows if row["field"] == "newreadingdate")
    assert (await record(agent, **on(meter, date=date)))[1]["state"] == "stale"
    maximo.sql("update assetmeter set lastreading = '999999', lastreadingdate = '2099-01-01T00:00:00.000+00:00'")
    assert (await record(agent, **on(meter, date=date)))[1]["state"] == "stale"
    assert readings(maximo, meter).count(987654.5) == 1


async def test_a_success_that_stores_nothing_has_failed(maximo, agent, meter):
    maximo.inject(Fault("status", lambda request: request.method == "POST", status=200, body=b"{}"))
    assert (await record(agent, **on(meter)))[1]["state"] == "failed"


async def test_wrong_names_are_refused(agent, meter):
    assert "did you mean RUNHOURS" in (await agent.fail("maximo_add_meter_reading", **on(meter, meter="RUNHRS"))).text
    assert (await agent.fail("maximo_add_meter_reading", **on(meter, assetnum="NONE"))).code == "record_not_found"
    assert (await agent.fail("maximo_add_meter_reading", **on(meter, date="soon"))).code == "bad_arguments"


async def test_policy_binds_readings(maximo, connect, meter):
    for policy in ('sites = ["NASHUA"]', 'structures = ["MXAPIASSET"]'):
        assert (
            await (await connect(policy=policy)).fail("maximo_add_meter_reading", **on(meter))
        ).code == "policy_denied"
    frozen = await connect(policy='read_only_fields = ["assetmeter.newreading"]')
    assert (await record(frozen, **on(meter)))[1].code == "guard_violations"
    assert not writes(maximo)


async def test_a_location_has_meters_too(maximo, agent):
    _, done = await record(agent, location="BR200", siteid="BEDFORD", meter="TEMP-F", reading=71)
    (stored,) = maximo.sql("select lastreading from locationmeter where location = 'BR200' and metername = 'TEMP-F'")
    assert (done["state"], float(stored["lastreading"])) == ("applied", 71)
