"""Decides who must approve a plan: a policy rule, any person, or a second person."""

from permitwork.core.callers.grants import Grants
from permitwork.core.plans.guards import operations_of, site_of
from permitwork.core.plans.review import Findings, Review
from permitwork.core.plans.steps import Step
from permitwork.core.policy import ApprovalRule, SecondPersonRule
from permitwork.core.records.shapes import Shape
from permitwork.core.system import Connector


class Approvers:
    """Is shown every part of a plan, and then says who may approve the whole."""

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        system, policy = connector.connection.system, connector.policy
        self._strict = [rule for rule in policy.second_person if rule.system in (None, system)]
        self._touched: set[SecondPersonRule] = set()
        self._covering = [rule for rule in policy.approve if rule.system == system]
        self.needs_person = False

    def see(self, part: Review) -> None:
        steps = [(part.shapes[step.subject], step) for step in part.steps]
        self._touched |= {rule for rule in self._strict if any(_touches(rule, *step) for step in steps)}
        self._covering = [rule for rule in self._covering if all(_covers(rule, *step) for step in steps)]
        self.needs_person |= any(step.needs_person for step in part.steps)

    def write_into(self, findings: Findings, caller: str, grants: Grants) -> None:
        """Who cannot approve, so that it binds every process and channel."""
        rules = [rule for rule in self._strict if rule in self._touched and findings.records >= rule.min_records]
        findings.second_person = [rule.name for rule in rules]
        findings.roles = sorted({rule.role for rule in rules if rule.role})
        barred = [caller, grants.acts_for] if rules else [caller] if grants.is_machine else []
        findings.barred = list(filter(None, barred))
        self.needs_person |= bool(rules)

    def covering_rule(self, whole: Review) -> str | None:
        """The name of a rule that covers the whole plan."""
        if self.needs_person:
            return None
        for rule in self._covering:
            if whole.findings.records <= rule.max_records:
                return rule.name
        return self._connector.built_in_rule(whole) if self._connector.policy.built_in_rules else None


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
        is_named_whole = change.op == "delete" or (change.op == "create" and not names)
        if not rule.fields.issuperset({".".join(path) or step.subject.lower()} if is_named_whole else names):
            return False
    return True
