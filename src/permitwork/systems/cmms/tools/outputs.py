"""The typed results. A value is null where imported history lacks it, or policy hides it."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from permitwork.systems.cmms.vocabulary import AlarmState, Status


class Output(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Asset(Output):
    id: str
    name: str | None
    type: str | None
    location: str | None
    manufacturer: str | None
    model: str | None
    serial: str | None
    criticality: str | None
    status: str | None
    installed_on: str | None
    meter_hours: int | None


class Alarm(Output):
    id: str
    asset_id: str | None
    severity: str | None
    code: str | None
    message: str | None
    raised_at: str | None
    state: AlarmState | None
    acknowledged_by: str | None
    acknowledged_at: str | None
    cleared_at: str | None


class WorkOrder(Output):
    id: str
    asset_id: str | None
    title: str | None
    description: str | None
    wo_type: str | None
    priority: str | None
    status: Status | None
    assignee: str | None
    created_by: str | None
    created_at: str | None
    updated_at: str | None
    due_date: str | None
    completed_at: str | None
    source_alarm_id: str | None
    overdue: bool | None


class Event(Output):
    at: str
    actor: str | None
    action: str
    from_status: Status | None
    to_status: Status | None
    note: str | None


Item = TypeVar("Item", bound=Output)


class Page(Output, Generic[Item]):
    items: list[Item]
    total: int
    next_offset: int | None


class Overview(Output):
    as_of: str
    sample: bool
    assets_by_status: dict[str, int]
    active_alarms_by_severity: dict[str, int]
    work_orders_by_status: dict[str, int]
    overdue_work_orders: int
    critical_assets_with_active_alarms: list[str]


class AssetDetail(Output):
    asset: Asset
    active_alarms: list[Alarm]
    open_work_orders: list[WorkOrder]
    last_completed_work_order: WorkOrder | None


class WorkOrderDetail(Output):
    work_order: WorkOrder
    events: list[Event]


class Acknowledgement(Output):
    alarm: Alarm
    already_acknowledged: bool
