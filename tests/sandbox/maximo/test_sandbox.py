"""Login, site variations, faults, and the sandbox's own controls."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from permitwork.sandbox.maximo import Fault, MaximoSandbox, Switches
from tests.sandbox.maximo.caller import WO, WO_1001, Caller, failure


def test_the_company(api):
    assert api.rows("workorder where status = 'APPR' and istask = 0") >= 200
    assert api.rows("workorder where wonum = '1001'") == 5
    assert api.value("select group_concat(distinct siteid) from workorder where status = '5CLOSED'") == "DENVER"


def test_login(api, maximo):
    assert failure(api.send("GET", "whoami", headers={"apikey": "wrong"})) == (401, "BMXAA9549E")
    assert failure(api.send("GET", "whoami", headers={"apikey": None, "maxauth": "d2lsc29uOnNhbmRib3g="}))[0] == 401
    assert api.json(f"{maximo.url}/oslc/whoami")["defaultSite"] == "BEDFORD"
    maximo.switches = Switches(replayed_cookie_fails=True, oslc_redirects_to_login=True)
    assert failure(api.send("GET", "whoami", keep_cookies=True)) == (401, "BMXAA0021E")
    assert "Sign in" in api.http.get(api.get(f"{maximo.url}/oslc/whoami").headers["location"]).text


def test_a_stored_key_signs_in_as_its_user(api, maximo):
    maximo.sql("insert into apikeytoken (apikey, userid) values ('key-of-chen', 'CHEN')")
    as_chen = {"apikey": "key-of-chen"}
    assert api.send("GET", "whoami", headers=as_chen).json()["personid"] == "CHEN"
    inbox = api.send("GET", "os/mxapiwfassignment", {"select": "assigncode"}, as_chen).json()["member"]
    assert {row["assigncode"] for row in inbox} == {"CHEN"}
    api.patch(WO_1001, {"wopriority": 4, "worklog": [{"description": "Seen"}]}, **as_chen)
    assert api.field("changeby") == api.value("select createby from worklog where description = 'Seen'") == "CHEN"
    maximo.sql("delete from apikeytoken")
    assert failure(api.send("GET", "whoami", headers=as_chen)) == (401, "BMXAA9549E")


def test_site_variations(api, maximo):
    maximo.switches = Switches(
        absent_structures={"MXAPIWO"}, unlisted_structures={"MXWO"}, link_base="https://other.invalid/maximo"
    )
    assert failure(api.get("os/mxapiwo")) == (404, "BMXAA4216E")

    assert {"MXAPIWO", "MXWO"}.isdisjoint(each["osName"] for each in api.json("apimeta"))
    assert api.members("os/mxwo", pageSize=1)[0]["href"].startswith("https://other.invalid/maximo/oslc/os/mxwo/_")
    assert api.get("nowhere").headers["content-type"].startswith("text/html")


@pytest.mark.parametrize(("after", "created"), [(False, 0), (True, 1)])
def test_a_dropped_connection(api, maximo, after, created):
    maximo.inject(Fault("drop", lambda request: request.method == "POST", after=after))
    api.json("whoami")
    with pytest.raises(httpx2.TransportError):
        api.post(WO, {"description": "x"})
    assert api.rows("workorder") == 2400 + created
    assert (maximo.requests[-1].json, maximo.requests[-1].status) == ({"description": "x"}, None)
    assert api.post(WO, {}).status_code == 201


def test_faults_that_replace_the_reply(api, maximo):
    maximo.inject(Fault("status", status=429, headers={"Retry-After": "3"}, times=2))
    assert [api.get("whoami").headers.get("retry-after") for _ in range(3)] == ["3", "3", None]
    for fault, status, text in (("error_body", 200, "Error"), ("login_page", 200, "Sign in"), ("redirect", 302, "")):
        maximo.inject(Fault(fault, location="/elsewhere"))
        reply = api.get("whoami")
        assert (reply.status_code, text in reply.text) == (status, True)
    maximo.inject(Fault("hang", seconds=2))
    with pytest.raises(httpx2.ReadTimeout):
        api.send("GET", "whoami", timeout=0.05)
    with pytest.raises(ValueError, match="choose from"):
        Fault("explode")


def test_faults_inside_a_write(api, maximo):
    maximo.inject(Fault("fail_row", row=1))
    assert [row["_responsemeta"]["status"] for row in api.post(WO, [{}] * 3, "BULK").json()] == ["201", "400", "201"]
    notes = api.rows("worklog")
    maximo.inject(Fault("ignore_field", field="worklog"))
    maximo.inject(
        Fault("callback", after=True, callback=lambda request: maximo.sql("update workorder set lead = null"))
    )
    assert api.patch(WO_1001, {"worklog": [{}], "lead": "ITO", "wopriority": 9}).status_code == 204
    assert (api.rows("worklog"), api.field("lead"), api.field("wopriority")) == (notes, None, 9)


def test_a_waiting_request_holds_up_no_other(maximo):
    together = threading.Barrier(3, timeout=10)
    maximo.inject(Fault("callback", times=3, callback=lambda request: together.wait()))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: Caller(maximo).get("whoami").status_code, range(3))) == [200] * 3


def test_a_field_added_while_running_and_reset(api, maximo):
    maximo.add_attribute("WORKORDER", "permitnum", "UPPER8", title="Permit")
    api.patch(WO_1001, {"permitnum": "p1"})
    assert api.count('permitnum="P1"') == 1
    assert api.json("jsonschemas/mxapiwodetail/woactivity")["properties"]["permitnum"]["title"] == "Permit"
    maximo.reset()
    assert not maximo.requests
    assert failure(api.get(WO, where='permitnum="P1"')) == (400, "BMXAA8781E")


def test_a_file_of_another_version_is_kept_if_it_fits_and_set_aside_if_not(tmp_path):
    sandbox = MaximoSandbox(database=tmp_path / "maximo.db")
    with sandbox:
        Caller(sandbox).post(WO, {})
        sandbox.sql("pragma user_version = 0")
    with sandbox:
        assert Caller(sandbox).count("") == 2401
        sandbox.sql("drop table sandbox_state")
        sandbox.sql("pragma user_version = 0")
    with sandbox:
        assert Caller(sandbox).count("") == 2400
    with closing(sqlite3.connect(tmp_path / "maximo.00000000.old")) as old:
        assert old.execute("select count(*) from workorder").fetchall() == [(2401,)]


def test_sandboxes_share_a_file_and_it_outlives_them(tmp_path):
    sandboxes = [MaximoSandbox(database=tmp_path / "maximo.db") for _ in range(2)]
    with ThreadPoolExecutor(2) as pool, sandboxes[0], sandboxes[1]:
        replies = pool.map(lambda each: Caller(each).post(WO, {}, transactionid="once").status_code, sandboxes)
        assert sorted(replies) == [201, 409]
    with MaximoSandbox(database=tmp_path / "maximo.db") as again:
        assert Caller(again).count("") == 2401
