"""Which names may be shown, where they come from somewhere other than a shape."""

import re

from permitwork.core.policy import Policy
from permitwork.systems.maximo.metadata import stock


def is_hidden(policy: Policy, object_name: str, field: str) -> bool:
    return any(policy.hides(object_name, name) for name in (field, field.removesuffix("_longdescription")))


def is_secret(policy: Policy, object_name: str, field: str) -> bool:
    return is_hidden(policy, object_name, field) or stock.holds_credential(field, "")


def mentions_secret(policy: Policy, objects: tuple[str, ...], sql: str) -> bool:
    return any(is_secret(policy, name, word) for word in re.findall(r"\w+", sql.lower()) for name in objects)


def allows_related(policy: Policy, object_name: str) -> bool:
    return policy.structures is None or object_name in policy.related_objects
