"""What the Maximo jobs of both sets share."""

from evaluation.changes import Change, MayChange, Updated

COPILOT_MODE = {"MCP_COPILOT_MODE": "true"}


def work_order(site: str, number: int) -> str:
    return f"siteid = '{site}' and wonum = '{number}'"


def status_change(work_orders: str, status: str) -> list[Change]:
    """Maximo also dates the change, keeps its history, and takes the tasks along."""
    chosen = f"(select siteid, wonum from workorder where {work_orders})"
    dates = ("statusdate", "historyflag", "actfinish")
    return [
        Updated("workorder", work_orders, {"status": status}, also=dates),
        MayChange("workorder", f"(siteid, parent) in {chosen}", ("status", *dates)),
        MayChange("wostatus", f"status = '{status}'"),
    ]
