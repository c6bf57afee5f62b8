"""Where a task can be transferred to, and what TD/OMS has against it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.api.replies import message_text
from permitwork.systems.tdoms.records import name_of

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


async def targets(tdoms: "Tdoms", action: str, values: Mapping[str, Any]) -> list[Row]:
    """`action` is Checkout, Promote, Copy or Move."""
    found = (await tdoms.client.read("transfer.select", {**values, "action": action})).get("targets") or []
    ends = {name: values[name] for name in ("fromEnvironment", "toEnvironment") if values.get(name)}
    return [target for target in found if ends.items() <= target.items()]


def active_sub_environments(target: Row) -> list[Row]:
    """The others are disabled, or templates for branches."""
    return [one for one in target.get("subEnvironments") or () if one.get("status", "0") == "0"]


def refusals(target: Row) -> list[str]:
    return _remarks(target, "*TERM")


def objections(target: Row) -> list[str]:
    """What a person may overrule."""
    return [*filter(None, [message_text(target.get("reason") or {})]), *_remarks(target, "*CONF")]


def _remarks(target: Row, status: str) -> list[str]:
    objects = (one for one in target.get("objects") or () if one.get("status") == status)
    return [f"{name_of(one)}: {message_text(one.get('reason') or {}) or status}" for one in objects]
