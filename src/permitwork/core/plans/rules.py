"""Decides who must approve a plan: a policy rule, any person, or a second person."""

from permitwork.core.callers.grants import Grants
from permitwork.core.plans.guards import operations_of, site_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Step
from permitwork.core.policy import ApprovalRule, Policy, SecondPersonRule
from permitwork.core.records.shapes import Shape
from permitwork.core.system import Connector


def name_approvers(policy: Policy, system: str, review: Review, caller: str, grants: Grants) -> None:
    """Writes into the findings who cannot approve, so that it binds every process and channel."""
    findings = review.findings
    rules = [
        rule
        for rule in policy.second_person
        if rule.system in (None, system) and findings.records >= rule.min_records
        if any(_touches(rule, review.shapes[step.subject], step) for step in review.steps)
    ]
    findings.second_person = [rule.name for rule in rules]
    findings.roles = sorted({rule.role for rule in rules if rule.role})
    findings.barred = list(filter(None, [caller, grants.acts_for] if rules else [caller] if grants.is_machine else []))


def _touches(rule: SecondPersonRule, root: Shape, step: Step) -> bool:
    """In doubt it does: a record without a site may be of any, and a delete loses every field."""
    sites = {site_of(root, step), *(new.after for name, new in step.fields.items() if name == root.site_field)}
    if rule.structures is not None and step.subject.upper() not in rule.structures:
        return False
    if rule.sites is not None and not any(site is None or str(site).upper() in rule.sites for site in sites):
        return False
    for path, change in step.walk():
        names = {".".join((*path, name)).lower() for name in change.fields}
        by_field = rule.fields is None or change.op == "delete" or not rule.fields.isdisjoint(names)
        operations = operations_of(root.descend(path)[1], change)
        if by_field and (rule.operations is None or not rule.operations.isdisjoint(operations)):
            return True
    return False


def covering_rule(connector: Connector, review: Review) -> str | None:
    """The name of a rule that covers the whole plan."""
    policy, system = connector.policy, connector.connection.system
    for rule in policy.approve:
        within_bounds = rule.system == system and review.findings.records <= rule.max_records
        if within_bounds and all(_covers(rule, review.shapes[step.subject], step) for step in review.steps):
            return rule.name
    return connector.built_in_rule(review) if policy.built_in_rules else None


def _covers(rule: ApprovalRule, root: Shape, step: Step) -> bool:
    if step.subject.upper() not in rule.structures:
        return False
    if rule.sites is not None and str(site_of(root, step)).upper() not in rule.sites:
        return False
    if step.op == "action" and not step.fields:
        return False  # It names no field, so no rule can have meant it.
    for path, change in step.walk():
        only_leads_to_children = change.op == "update" and not change.fields
        if not only_leads_to_children and not rule.operations.issuperset(operations_of(root.descend(path)[1], change)):
            return False
        names = {".".join((*path, name)).lower() for name in change.fields}
        if not rule.fields.issuperset({".".join(path) or step.subject.lower()} if change.op == "delete" else names):
            return False
    return True
