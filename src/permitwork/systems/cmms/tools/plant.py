"""The typed tools that read."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.tools.definition import Effect
from permitwork.systems.cmms import vocabulary
from permitwork.systems.cmms.tools import outputs
from permitwork.systems.cmms.tools.common import SnakeCaseArguments, cmms_of, cmms_tool

if TYPE_CHECKING:
    from permitwork.systems.cmms.views import View


async def shown(call: Call, show: Callable[["View"], Result]) -> Result:
    from permitwork.systems.cmms.views import View

    cmms = cmms_of(call)
    return await cmms.in_plant(lambda plant: show(View(plant, cmms.policy, cmms.now)))


class Paged(SnakeCaseArguments):
    limit: int = Field(20, ge=1, le=100, description="1 to 100")
    offset: int = Field(0, ge=0, lt=2**31, description="The last page's next_offset")

    async def page(self, call: Call, table: str) -> Result:
        from permitwork.systems.cmms.lists import page

        return await page(call, table, self.model_dump(exclude={"limit", "offset"}), self.limit, self.offset)


@cmms_tool(Effect.READ, outputs.Overview)
async def get_plant_overview(call: Call, args: SnakeCaseArguments) -> Result:
    """Counts of assets, unacknowledged alarms, work orders and overdue work. sample=true means made-up data."""
    return await shown(call, lambda view: view.overview())


class ListAssets(Paged):
    status: vocabulary.AssetStatus | None = Field(None, description="Only these")
    type: str | None = Field(None, max_length=200, description="Exact")
    location: str | None = Field(None, max_length=200, description="Exact")
    criticality: vocabulary.Criticality | None = Field(None, description="A is highest")
    query: str | None = Field(
        None, max_length=80, description="Part of an id, name, type, location, maker, model or serial"
    )


@cmms_tool(Effect.READ, outputs.Page[outputs.Asset])
async def list_assets(call: Call, args: ListAssets) -> Result:
    """Assets, the most critical first."""
    return await args.page(call, "assets")


class GetAsset(SnakeCaseArguments):
    asset_id: str = Field(description="e.g. AST-0001")


@cmms_tool(Effect.READ, outputs.AssetDetail)
async def get_asset(call: Call, args: GetAsset) -> Result:
    """One asset with its uncleared alarms, active work orders and last completed one."""
    return await shown(call, lambda view: view.asset(args.asset_id))


class ListAlarms(Paged):
    state: vocabulary.AlarmState | None = Field(None, description="active is unacknowledged")
    severity: vocabulary.Severity | None = Field(None, description="Only these")
    asset_id: str | None = Field(None, description="Only its alarms")
    since: str | None = Field(None, description="Raised at or after this ISO time")


@cmms_tool(Effect.READ, outputs.Page[outputs.Alarm])
async def list_alarms(call: Call, args: ListAlarms) -> Result:
    """Alarms, the most severe first, then the newest."""
    return await args.page(call, "alarms")


class ListWorkOrders(Paged):
    status: vocabulary.Status | None = Field(None, description="Only these")
    priority: vocabulary.Priority | None = Field(None, description="Only these")
    asset_id: str | None = Field(None, description="Only its work")
    assignee: str | None = Field(None, description="A username")
    overdue_only: bool = Field(False, description="Not yet completed, and due before today")


@cmms_tool(Effect.READ, outputs.Page[outputs.WorkOrder])
async def list_work_orders(call: Call, args: ListWorkOrders) -> Result:
    """Work orders, by priority, then due date."""
    return await args.page(call, "work_orders")


class OnWorkOrder(SnakeCaseArguments):
    work_order_id: str = Field(description="e.g. WO-2026-0001")


@cmms_tool(Effect.READ, outputs.WorkOrderDetail)
async def get_work_order(call: Call, args: OnWorkOrder) -> Result:
    """One work order with its history. cmms_query gives its cost, downtime and failure code."""
    return await shown(call, lambda view: view.work_order(args.work_order_id))


PLANT_TOOLS = (get_plant_overview, list_assets, get_asset, list_alarms, list_work_orders, get_work_order)
