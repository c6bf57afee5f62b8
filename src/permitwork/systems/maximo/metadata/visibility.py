"""Which names may be shown, where they come from somewhere other than a shape."""

import re

from permitwork.core.policy import Policy
from permitwork.systems.maximo.metadata import stock


def with_views(policy: Policy) -> Policy:
    """A limit on WORKORDER.field holds for tasks too, which are the same rows under another name, and the reverse."""

    def widened(names: frozenset[str]) -> frozenset[str]:
        parts = (name.partition(".") for name in names)
        return names | {f"{other}.{field}" for owner, _, field in parts if field for other in _sharing_rows(owner)}

    hidden = widened(policy.hidden_fields)
    if hidden:  # One table holds the long text of every field, hidden ones included.
        hidden |= {"longdescription.ldtext"}
    return policy.model_copy(update={"hidden_fields": hidden, "read_only_fields": widened(policy.read_only_fields)})


def _sharing_rows(name: str) -> tuple[str, ...]:
    return stock.VIEWS.get(name) or tuple(table for table, views in stock.VIEWS.items() if name in views)


def is_hidden(policy: Policy, object_name: str, field: str) -> bool:
    return any(policy.hides(object_name, name) for name in (field, field.removesuffix("_longdescription")))


def is_secret(policy: Policy, object_name: str, field: str) -> bool:
    return is_hidden(policy, object_name, field) or stock.holds_credential(field, "")


def mentions_secret(policy: Policy, objects: tuple[str, ...], sql: str) -> bool:
    return any(is_secret(policy, name, word) for word in re.findall(r"\w+", sql.lower()) for name in objects)


def allows_related(policy: Policy, object_name: str) -> bool:
    return policy.structures is None or object_name in policy.related_objects
