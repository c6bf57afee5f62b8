from hypothesis import given
from hypothesis import strategies as st

from permitwork.systems.tdoms.reads.source import split_lines
from permitwork.systems.tdoms.workflows.editing import aligned, rebuilt
from tests.systems.tdoms.helpers import EITHER_WAY, do, execute, plan, read, sent, writes

IN_DEVELOPMENT = "objectCode = 'SLS019' and environmentCode = '*DEV'"
LINES = st.lists(st.text("ab \f", max_size=3), max_size=6)


def store(tdoms, text):
    tdoms.sql(f"update Component set _source = ? where {IN_DEVELOPMENT}", [text])


def stored(tdoms):
    return tdoms.sql(f"select _source from Component where {IN_DEVELOPMENT}")[0]["_source"]


@given(LINES, LINES, st.sampled_from(["\n", "\r\n"]))
def test_a_rebuilt_source_has_the_new_lines_and_the_old_line_end(old, new, end):
    before = [line + end for line in ["first", *old]]
    assert rebuilt(before, list(aligned(before, new))) == "".join(line + end for line in new)


def test_unchanged_lines_keep_mixed_ends_and_a_missing_last_one():
    before = split_lines("a\r\nb\nc\r\nd")
    assert rebuilt(before, list(aligned(before, ["a", "new", "b", "c", "d"]))) == "a\r\nnew\r\nb\nc\r\nd"


@EITHER_WAY
async def test_a_source_of_several_pages_keeps_its_encoding(agent, tdoms):
    text = "".join(f"// {number} {'é' * 30}\r\n" for number in range(1500))
    store(tdoms, text)
    await do(agent, "save-source", "ST0058", objectCode="SLS019", edits=[{"old": "// 700 ", "new": "// £ 700\n// "}])
    assert stored(tdoms) == text.replace("// 700 ", "// £ 700\r\n// ")
    assert len(sent(tdoms, "/save")) > 1
    assert "offset=" in (await read(agent, "source", "ST0058", objectCode="SLS019"))["more"]


async def test_an_ifs_file_is_saved_by_its_path(agent, tdoms):
    await do(agent, "save-source", "ST0063", objectCode="basket.js", source="// Größe\n")
    assert (await read(agent, "source", "ST0063", objectCode="basket.js")).column("text") == ["// Größe"]


async def test_an_edit_that_would_be_mangled_or_overwrite_is_refused(agent, tdoms):
    store(tdoms, "one\r\ntwo\r\n")
    for old, new, told in [("one", "é", "TDOMS_SOURCE_ENCODING"), ("one", "x" * 300, "keeps"), ("o", "x", "2 times")]:
        assert (
            told
            in (await plan(agent, "save-source", "ST0058", objectCode="SLS019", edits=[{"old": old, "new": new}])).text
        )
    planned = await plan(agent, "save-source", "ST0058", objectCode="SLS019", source="ours")
    store(tdoms, "theirs\r\n")
    assert (await execute(agent, planned))["state"] == "stale"
    assert not writes(tdoms)
