"""Which plans and audit entries a signed-in identity may see and decide."""

from permitwork.console.access import Viewer
from permitwork.core.callers.grants import Identity, Scope
from permitwork.core.plans.review import Findings
from permitwork.store.rows import Plan, PlanState


def viewer_for(identity: Identity, session: str = "") -> Viewer:
    caller, grants = identity
    may_approve = Scope.APPROVE in grants.scopes

    def barred_from(plan: Plan) -> str | None:
        if not may_approve:
            return "deciding a plan needs the scope approve"
        if plan.state is PlanState.NEEDS_INPUT:
            return "a machine cannot answer for its own plan" if grants.is_machine and plan.caller == caller else None
        findings = Findings.model_validate(plan.review)
        # A machine that works for a person is that person, as far as the need for a second one goes.
        return findings.bars(caller, grants.roles) or findings.bars(grants.acts_for or caller, grants.roles)

    def sees(plan: Plan) -> bool:
        return plan.caller == caller or (may_approve and grants.roles.issuperset(plan.review.get("roles", ())))

    return Viewer(
        name=caller,
        session=session,
        only_caller=None if may_approve else caller,
        only_audit_of=None if Scope.ADMIN in grants.scopes else caller,
        roles=grants.roles,
        sees=sees,
        barred_from=barred_from,
    )
