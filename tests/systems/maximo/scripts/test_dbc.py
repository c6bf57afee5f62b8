import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permitwork.systems.maximo.scripts.dbc import dbc_of
from permitwork.systems.maximo.scripts.manifest import shipped_names, shipped_script
from tests.support.jython import JythonMaximo

TARGETS = {"DB2": "db2", "Oracle": "oracle", "MSSQLServer": "sqlserver"}
MCPTOOL = ("name", "type", "mcpreadonly", "title", "queryapiasresp", "userdefined", "mcptoolid", "mcpdml")


@pytest.fixture(scope="module")
def tables(captures):
    """The columns of Maximo 7.6's own dictionary. A trigger fills rowstamp."""
    dictionary = json.loads((captures / "maximo" / "dictionary.core-objects.json").read_text())
    return {
        name.lower(): [
            f'"{column["attributeName"]}" varchar' + (" not null" if column["required"] else "")
            for column in dictionary[name]["columns"]
            if column["persistent"]
        ]
        for name in ("AUTOSCRIPT", "AUTOSCRIPTVARS")
    }


def database(tables, mode, has_mcptool=True):
    if has_mcptool:
        newer = {"autoscript": [*tables["autoscript"], "aitool int"], "mcptool": [f"{n} varchar" for n in MCPTOOL]}
        tables = tables | newer
    maximo = JythonMaximo(mode)
    for name, columns in tables.items():
        maximo.sql(f"create table {name} ({', '.join(columns)})", f"create sequence {name}seq")
    return maximo


def load(maximo, mode, dbc):
    root = ElementTree.fromstring(dbc)
    statements = [
        sql.text for sql in root.iterfind("statements/freeform/sql") if sql.get("target") in ("all", TARGETS[mode])
    ]
    assert not any(re.search(r"[;\n]|--|/\*", sql) for sql in statements)
    if mode == "MSSQLServer":  # What Maximo's runner does there.
        statements = [re.sub(r"(?<=values \()(\w+)\.nextval", r"next value for \1", sql) for sql in statements]
    maximo.sql(*statements)


@pytest.mark.parametrize("mode", TARGETS)
def test_every_shipped_script_loads_twice_and_is_stored_exactly(tables, mode):
    maximo, scripts = database(tables, mode), [shipped_script(name) for name in shipped_names()]
    for script in scripts * 2:
        load(maximo, mode, dbc_of(script, has_mcptool=True))
    stored = maximo.sql("select autoscript, description, source, active, aitool from autoscript order by autoscript")
    assert [(row["description"], row["source"], row["active"], row["aitool"]) for row in stored] == [
        (script.manifest.description, script.source, "1", str(int(script.manifest.tool))) for script in scripts
    ]
    (tool,) = maximo.sql("select type, title, mcpreadonly from mcptool where name = 'RUNSQLQUERY'")
    assert tool == {"type": "AUTOSCRIPT", "title": "Run SQL query", "mcpreadonly": "1"}
    (variable,) = maximo.sql("select * from autoscriptvars where autoscript = 'RUNSQLQUERY'")
    expected = {"varname": "query", "vartype": "IN", "varbindingtype": "LITERAL", "literaldatatype": "ALN"}
    assert (expected | {"allowoverride": "1"}).items() <= variable.items()
    assert len(maximo.sql("select * from mcptool")) == 4


def test_before_9_2_a_variable_marks_the_tool(tables):
    maximo = database(tables, "Oracle", has_mcptool=False)
    load(maximo, "Oracle", dbc_of(shipped_script("STARTESCALATION"), has_mcptool=False))
    marks = maximo.sql("select varbindingvalue, allowoverride from autoscriptvars where varname = 'mcptool'")
    assert marks == [{"varbindingvalue": "Start an escalation", "allowoverride": "0"}]


@pytest.mark.parametrize("mode", TARGETS)
def test_any_source_survives(tables, mode):
    maximo, model = database(tables, mode), shipped_script("STARTESCALATION")
    manifest = model.manifest.model_copy(update={"include": (), "title": "It's <b>; größe"})

    @settings(max_examples=15)
    @given(st.lists(st.sampled_from([*"';&<>\"\\\n\t\r é🔧-/*", "]]>", "--", "x" * 899]), max_size=20))
    def survives(pieces):
        script = replace(model, manifest=manifest, own_source=f"#{''.join(pieces)}#")
        load(maximo, mode, dbc_of(script, has_mcptool=True))
        assert maximo.sql("select source, title from autoscript, mcptool") == [
            {"source": script.source, "title": manifest.title}
        ]

    survives()
