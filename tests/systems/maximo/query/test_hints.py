"""A query that finds nothing says what to try instead."""


async def test_words_that_are_not_side_by_side(agent):
    assert "put % for the spaces" in (await agent.query("description like '%pump nowhere%'"))["hint"]
    assert "hint" not in (await agent.query("description like '%nowhere%'")).text


async def test_system_properties(agent):
    assert "maximo_system_property" in (await agent.query(osName="DMMAXPROP"))["hint"]
