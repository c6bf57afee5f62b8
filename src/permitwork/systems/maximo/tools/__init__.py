"""Maximo's tools, in the order in which they are listed."""

from permitwork.core.plans.tools import PLAN_TOOLS
from permitwork.core.working_sets.tools import WORKING_SET_TOOLS
from permitwork.systems.maximo.tools.actions import ACTION_TOOLS
from permitwork.systems.maximo.tools.attachments import ATTACHMENT_TOOLS
from permitwork.systems.maximo.tools.audit import maximo_get_audit_logs
from permitwork.systems.maximo.tools.copilot import COPILOT_TOOLS
from permitwork.systems.maximo.tools.kpis import maximo_kpis
from permitwork.systems.maximo.tools.metadata import RESOURCES, maximo_get_metadata, maximo_lookup_values
from permitwork.systems.maximo.tools.records import os_query_builder, ws_init_new_record
from permitwork.systems.maximo.tools.reports import REPORT_TOOLS
from permitwork.systems.maximo.tools.sheets import SHEET_TOOLS
from permitwork.systems.maximo.tools.sql import SQL_TOOLS
from permitwork.systems.maximo.tools.status import STATUS_TOOLS
from permitwork.systems.maximo.tools.totals import maximo_aggregate
from permitwork.systems.maximo.tools.workflow import WORKFLOW_TOOLS

TOOLS = (
    maximo_get_metadata,
    maximo_lookup_values,
    os_query_builder,
    maximo_aggregate,
    maximo_kpis,
    ws_init_new_record,
    *WORKING_SET_TOOLS,
    *PLAN_TOOLS,
    *STATUS_TOOLS,
    *WORKFLOW_TOOLS,
    *ACTION_TOOLS,
    *ATTACHMENT_TOOLS,
    *SHEET_TOOLS,
    *REPORT_TOOLS,
    *SQL_TOOLS,
    *COPILOT_TOOLS,
    maximo_get_audit_logs,
)

__all__ = ["RESOURCES", "TOOLS"]
