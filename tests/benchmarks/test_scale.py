"""The scale benchmark takes minutes. These notice at once when it falls behind the product."""

from benchmarks.scale import growth, listed
from benchmarks.scale.cases import TOOLS


def test_every_tool_command_and_page_has_a_case_or_a_reason():
    uncovered = growth.without_a_case([*(tool.name for tool in TOOLS), "a_new_tool"])
    assert [name for name in uncovered if not growth.is_excused(name)] == ["a_new_tool"]


def test_no_case_names_what_is_gone():
    existing = {*(tool.name for tool in TOOLS), *listed.commands(), *listed.pages()}
    named = {case.covers[1] for story in growth.STORIES for case in story}
    assert named - existing == {"script_sitesummary", "sign-in"}  # A site's own tool, and a route that is no page.
