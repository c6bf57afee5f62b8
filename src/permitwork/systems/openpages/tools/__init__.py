"""OpenPages' tools, in the order in which they are listed."""

from permitwork.core.plans.tools import PLAN_TOOLS
from permitwork.core.working_sets.tools import ws_batch_update, ws_delete_record, ws_discard, ws_multi_update, ws_remove
from permitwork.systems.openpages.tools.guidance import PROMPTS, RESOURCES
from permitwork.systems.openpages.tools.records import (
    wxo_op_discover_schema,
    wxo_op_echo,
    wxo_op_execute_query,
    wxo_op_get_object,
    wxo_op_stage,
)
from permitwork.systems.openpages.tools.sheets import SHEETS, wxo_op_export, wxo_op_import

TOOLS = (
    wxo_op_echo,
    wxo_op_discover_schema,
    wxo_op_execute_query,
    wxo_op_get_object,
    wxo_op_stage,
    ws_multi_update,
    ws_batch_update,
    ws_delete_record,
    ws_discard,
    ws_remove,
    *PLAN_TOOLS,
    wxo_op_import,
    wxo_op_export,
)

__all__ = ["PROMPTS", "RESOURCES", "SHEETS", "TOOLS"]
