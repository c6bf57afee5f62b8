"""The CMMS's tools, in the order in which they are listed."""

from permitwork.core.plans.tools import PLAN_TOOLS
from permitwork.core.working_sets.tools import ws_discard
from permitwork.systems.cmms.tools.analysis import ANALYSIS_TOOLS
from permitwork.systems.cmms.tools.plant import PLANT_TOOLS
from permitwork.systems.cmms.tools.sheets import SHEET_TOOLS
from permitwork.systems.cmms.tools.work import WORK_TOOLS

TOOLS = (*PLANT_TOOLS, *WORK_TOOLS, *ANALYSIS_TOOLS, *SHEET_TOOLS, *PLAN_TOOLS, ws_discard)
