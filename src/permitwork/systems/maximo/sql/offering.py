"""Which scripts run SQL, and when policy rules them out. This is imported to list the tools."""

from permitwork.core.policy import Policy

UTILITY = "MCPUTILS.SQLQUERY"
SCRIPT_TOOL = "RUNSQLQUERY"
SQL_SCRIPTS = (UTILITY, SCRIPT_TOOL)


def limits_data(policy: Policy) -> bool:
    """Neither SQL nor a script can be held to such limits."""
    return bool(policy.sites or policy.hidden_fields or policy.read_only_fields) or policy.structures is not None
