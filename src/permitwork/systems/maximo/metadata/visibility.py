"""Which names may be shown, where they come from somewhere other than a shape."""

import re

from permitwork.core.policy import Policy
from permitwork.systems.maximo.metadata import stock


def with_views(policy: Policy) -> Policy:
    """A limit on WORKORDER.field holds for tasks too, which are the same rows under another name."""

    def widened(names: frozenset[str]) -> frozenset[str]:
        parts = (name.partition(".") for name in names)
        return names | {f"{view}.{field}" for table, _, field in parts if field for view in stock.VIEWS.get(table, ())}

    limits = {"hidden_fields": widened(policy.hidden_fields), "read_only_fields": widened(policy.read_only_fields)}
    return policy.model_copy(update=limits)


def is_hidden(policy: Policy, object_name: str, field: str) -> bool:
    return any(policy.hides(object_name, name) for name in (field, field.removesuffix("_longdescription")))


def is_secret(policy: Policy, object_name: str, field: str) -> bool:
    return is_hidden(policy, object_name, field) or stock.holds_credential(field, "")


def mentions_secret(policy: Policy, objects: tuple[str, ...], sql: str) -> bool:
    return any(is_secret(policy, name, word) for word in re.findall(r"\w+", sql.lower()) for name in objects)


def allows_related(policy: Policy, object_name: str) -> bool:
    return policy.structures is None or object_name in policy.related_objects
