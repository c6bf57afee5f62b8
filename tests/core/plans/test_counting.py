"""What limits count as a record, and how a plan names itself."""

from permitwork.core.plans.guards import limit_size
from permitwork.core.plans.review import review_steps
from permitwork.core.plans.steps import Step
from permitwork.core.plans.wording import asker
from permitwork.core.policy import Policy
from permitwork.systems.maximo.actions.action import NO_RECORD


async def test_each_action_without_a_record_counts_against_the_limit(agent):
    steps = [Step(op="action", subject=NO_RECORD, action="call script", slot=name) for name in "AB"]
    review = await review_steps(agent.runtime.connector("maximo"), steps, guards=())
    limit_size(Policy(max_records=1), review)
    assert list(review.violations) == ["policy allows 1 records in a plan, not 2"]


def test_the_asker_is_named_as_a_person_would():
    assert [*map(asker, ("me", "oidc:me", "client:bot"))] == ["me's agent", "me's agent", "machine client bot"]
