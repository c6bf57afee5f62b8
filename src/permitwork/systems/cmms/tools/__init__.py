"""The CMMS's tools, in the order in which they are listed."""

from permitwork.core.plans.tools import PLAN_TOOLS

TOOLS = (*PLAN_TOOLS,)
