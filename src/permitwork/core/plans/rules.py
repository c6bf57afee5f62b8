"""Decides whether a policy rule approves a plan in a person's place."""

from permitwork.core.plans.guards import operations_of, site_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Step
from permitwork.core.policy import ApprovalRule, Policy
from permitwork.core.records.shapes import Shape


def covering_rule(policy: Policy, system: str, review: Review) -> ApprovalRule | None:
    """One rule must cover the whole plan."""
    for rule in policy.approve:
        within_bounds = rule.system == system and review.findings.records <= rule.max_records
        if within_bounds and all(_covers(rule, review.shapes[step.subject], step) for step in review.steps):
            return rule
    return None


def _covers(rule: ApprovalRule, root: Shape, step: Step) -> bool:
    if step.needs_person or step.subject.upper() not in rule.structures:
        return False
    if rule.sites is not None and str(site_of(root, step)).upper() not in rule.sites:
        return False
    if step.op == "action" and not step.fields:
        return False  # It names no field, so no rule can have meant it.
    for path, change in step.walk():
        only_leads_to_children = change.op == "update" and not change.fields
        if not only_leads_to_children and not rule.operations.issuperset(operations_of(root.descend(path)[1], change)):
            return False
        names = {".".join((*path, name)) for name in change.fields}
        if not rule.fields.issuperset({".".join(path) or step.subject.lower()} if change.op == "delete" else names):
            return False
    return True
