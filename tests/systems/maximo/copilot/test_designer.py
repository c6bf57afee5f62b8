"""Editing an application's screens by control id."""

from xml.etree.ElementTree import canonicalize
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.errors import Failure
from permitwork.systems.maximo.copilot.presentation import Presentation
from tests.support.maximo import writes
from tests.systems.maximo.copilot.helpers import commit

TOOL = "maximo_appdesigner_edit"
BOX = '<textbox dataattribute="vendor" id="vendor_box"/>'
INSERT = {"op": "insert", "controlId": "main_grid1_2", "xml": BOX}


def stored(maximo):
    return [row["presentation"] for row in maximo.sql("select presentation from maxpresentation where app = 'ASSET'")]


async def test_an_edit_shows_only_its_lines_and_leaves_one_row(copilot, maximo):
    (before,) = stored(maximo)
    assert (await copilot.call(TOOL, app="asset", find="serial")).column("id") == ["main_grid1_5"]
    assert (await copilot.call(TOOL, app="ASSET", find="main_grid1"))["xml"].count("<textbox") == 5
    staged = await copilot.call(TOOL, app="ASSET", ops=[INSERT])
    staged = await copilot.call(
        TOOL, app="ASSET", wsId=staged["wsId"], ops=[{"op": "remove", "controlId": "main_grid1_5"}]
    )
    serial = '<textbox dataattribute="serialnum" id="main_grid1_5"/>'
    assert [(row["before"].strip(), row["after"].strip()) for row in staged.rows] == [("", BOX), (serial, "")]

    done = await commit(copilot, staged)
    indent = "\n" + "\t" * 6
    assert stored(maximo) == [before.replace('_2"/>', f'_2"/>{indent}{BOX}').replace(indent + serial, "")]
    assert "vendor_box" in copilot.approver.questions[0]
    assert "tabgroup" not in copilot.approver.questions[0]
    await commit(copilot, await copilot.call("ws_undo", planId=done["planId"]))
    assert stored(maximo) == [before]


async def test_the_row_is_matched_through_a_working_set_too(copilot, maximo):
    found = await copilot.query("app = 'ASSET'", osName="DMMAXAPPS")
    row = {"wsId": found["wsId"], "restId": "#1", "child": "maxpresentation"}
    broken = await copilot.call("ws_add_child_record", **row, fields={"presentation": "<presentation>"})
    assert "not usable XML" in broken["guard_violations"][0]
    await commit(copilot, await copilot.call("ws_add_child_record", **row, fields={"presentation": "<presentation/>"}))
    assert stored(maximo) == ["<presentation/>"]

    maximo.sql("insert into maxpresentation (app, presentation) values ('ASSET', '<twin/>')")
    unmatched = await copilot.fail("ws_add_child_record", **row, fields={"presentation": "<a/>"})
    assert unmatched.code == (await copilot.fail(TOOL, app="ASSET", ops=[INSERT])).code == "child_not_matched"


async def test_bad_edits_send_nothing(copilot, maximo):
    for change, code in (
        ({"controlId": "main_grid1_9"}, "unknown_control"),
        ({"xml": '</section><section id="x">'}, "bad_xml"),
        ({"xml": "<textbox/>"}, "bad_xml"),
        ({"op": "replace", "xml": ""}, "bad_xml"),
    ):
        assert (await copilot.fail(TOOL, app="ASSET", ops=[INSERT | change])).code == code
    twice = await copilot.call(TOOL, app="ASSET", ops=[INSERT, INSERT])
    assert "vendor_box" in (await copilot.fail("ws_commit", wsId=twice["wsId"])).text
    assert not writes(maximo)


@given(
    st.text("é漢>/\"'<& a", max_size=6),
    st.sampled_from(["", "\n\t", "\r\n  "]),
    st.sampled_from(["/>", "></b>", "><c id='c'/></b >", "><!-- <x/> --></b>"]),
    st.sampled_from(["before", "after", "inside"]),
)
def test_an_insert_lands_where_asked_and_its_removal_restores_the_rest(label, lead, ending, position):
    original = Presentation(f"<a id='a' label={quoteattr(label)}>{lead}<b id='b' label={quoteattr(label)}{ending}</a>")
    edited = original.inserted(original.control("b"), position, "<n id='n'/>")
    ids = [control.id for control in edited.controls]
    assert edited.control("n").parent.id == ("b" if position == "inside" else "a")
    assert (ids.index("n") < ids.index("b")) == (position == "before")
    restored = edited.removed(edited.control("n")).xml
    assert canonicalize(restored, strip_text=True) == canonicalize(original.xml, strip_text=True)


@pytest.mark.parametrize("xml", ['<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "<a>" * 300 + "</a>" * 300, ""])
def test_entities_and_great_depth_are_refused(xml):
    with pytest.raises(Failure, match="bad_xml"):
        Presentation(xml)
