"""The utility scripts under real Jython, behind stand-ins for Maximo's services."""

from pathlib import Path

import httpx2
import pytest

from permitwork.systems.maximo.copilot.installing import utility_scripts
from permitwork.systems.maximo.scripts.checking import problems_of
from tests.support.jython import MODES, JythonMaximo

SCRIPTS = {script.manifest.name.partition(".")[2]: script for script in utility_scripts()}
IBM = ["CONFIGUR.CONFIGURE", "CONFIGUR.REMOVE", "CONFIGUR.ADMINMODE"]
OURS = ["CONFIGUR.MCPDBCFGSTATUS", "CONFIGUR.MCPRELOADCACHE", "PROPMAINT.MCPSYSPROP"]
INPUTS = {"DBCONFIG": {"action": "status"}, "CACHE": {"cache": "ALL"}, "SYSPROP": {"containing": "*"}}
OBJECT = "objectname description classname extendsobject persistent changed"
ATTRIBUTE = """objectname attributename maxtype length scale required persistent domainid defaultvalue title classname
    sameasobject sameasattribute changed"""
TABLES = {
    "maxobject": OBJECT,
    "maxobjectcfg": OBJECT,
    "maxattribute": ATTRIBUTE,
    "maxattributecfg": ATTRIBUTE,
    "maxsysindexes": "tbname name changed uniquerule",
    "maxsyskeys": "ixname colname colseq",
    "maxprop": "propname description liverefresh encrypted masked securelevel",
    "maxpropvalue": "propname servername propvalue",
}


class Server:
    def __init__(self, mode="DB2"):
        self.jython = JythonMaximo(mode)
        self.jython.evaluate(Path(__file__).with_name("stand_ins.jy").read_text())
        self.jython.add_options(*IBM, *OURS)
        for table, columns in TABLES.items():
            self.jython.sql(f"create table {table} ({', '.join(f'{name} varchar(4000)' for name in columns.split())})")

    def run(self, name, options=IBM + OURS, passing="body", **inputs):
        return self.jython.run(SCRIPTS[name].source, inputs, options=options, passing=passing)

    def set(self, **state):
        self.jython.evaluate("world.configure.__dict__.update(asked['state'])", state=state)

    @property
    def calls(self):
        return self.jython.evaluate("result = world.configure.calls")


@pytest.mark.parametrize("name", INPUTS)
def test_each_checks_its_own_permission_even_when_the_option_row_is_missing(name):
    server = Server()
    assert not problems_of(SCRIPTS[name])
    assert server.run(name)["code"] == "bad_arguments"
    assert server.run(name, IBM, **INPUTS[name])["code"] == "not_granted"
    server.jython.sql("delete from sigoption")
    assert server.run(name, **INPUTS[name])["code"] == "not_granted"
    assert not server.calls


def test_changes_need_ibms_option_a_post_and_the_right_state():
    server = Server()
    for action in ("apply", "discard", "adminModeOn", "adminModeOff"):
        assert server.run("DBCONFIG", OURS, action=action)["code"] == "not_granted"
        assert server.run("DBCONFIG", passing="query", action=action)["code"] == "bad_arguments"
    assert server.run("DBCONFIG", action="apply")["code"] == "nothing_to_apply"
    server.set(level=2)
    assert server.run("DBCONFIG", action="apply")["code"] == "admin_mode_required"
    assert not server.calls
    for action in ("adminModeOn", "discard", "apply"):
        assert server.run("DBCONFIG", action=action) == {"done": action}
    assert server.run("DBCONFIG", action="adminModeOff")["code"] == "already_running"
    assert server.run("CACHE", cache="SCRIPT") == {"reloaded": "SCRIPT"}
    assert server.calls == ["ON", "removeChanges", "runConfigDB", ["SCRIPT", True]]


@pytest.mark.parametrize("mode", MODES)
def test_the_sandbox_answers_as_the_real_scripts_do(maximo, mode):
    maximo.sql("update maxattributecfg set changed = 'D', length = 9 where attributename = 'SERIALNUM'")
    maximo.sql("update maxobjectcfg set changed = 'A' where objectname = 'ASSET'")
    maximo.sql("insert into maxsysindexes (name, tbname, changed) values ('ASSET_NDX9', 'ASSET', 'Y')")
    maximo.sql("insert into maxsyskeys (ixname, colname, colseq) values ('ASSET_NDX9', 'B', 1), ('ASSET_NDX9', 'A', 2)")
    server = Server(mode)
    server.set(level=2)
    for table, columns in TABLES.items():
        names = columns.replace("classname", "null").split()  # The sandbox has no Java classes.
        literals = " || ', ' || ".join(f"quote(cast({name} as text))" for name in names)
        wanted = "changed != 'N' or objectname = 'ASSET'" if "objectname" in names else "1"
        rows = maximo.sql(f"select {literals} as text from {table} where {wanted}")
        server.jython.sql(*(f"insert into {table} values ({row['text']})" for row in rows))
    with httpx2.Client(headers={"apikey": maximo.api_key}, trust_env=False) as http:
        for name, inputs in INPUTS.items():
            played = http.post(f"{maximo.url}/api/script/MCPUTILS.{name}", json=inputs).json()
            assert server.run(name, **inputs) == played
