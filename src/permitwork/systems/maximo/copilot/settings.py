"""Copilot mode, and the flags that install its utilities."""

from typing import Annotated

from permitwork.core.settings import Flag, SettingsGroup, Trust, setting


class CopilotSettings(SettingsGroup):
    enabled: Annotated[
        bool,
        setting("MCP_COPILOT_MODE", "Let an agent stage changes to Maximo's configuration"),
        Flag("--copilot-mode"),
        Trust.LOOSENS,
    ] = False
    setup: Annotated[
        bool,
        setting("MCP_COPILOT_SETUP", "Install the copilot utilities, print the grants that they need, and exit"),
        Flag("--setup-copilot"),
        Trust.LOOSENS,
    ] = False
    status: Annotated[
        bool,
        setting("MCP_COPILOT_STATUS", "Report which copilot utilities are installed and granted, and exit"),
        Flag("--copilot-status"),
    ] = False
    uninstall: Annotated[
        bool,
        setting("MCP_COPILOT_UNINSTALL", "Remove the copilot utilities and their signature options, and exit"),
        Flag("--uninstall-copilot"),
        Trust.LOOSENS,
    ] = False
    dry_run: Annotated[
        bool,
        setting("MCP_COPILOT_SETUP_DRY_RUN", "Show what a setup or uninstall would do, and write nothing"),
        Flag("--copilot-dry-run"),
    ] = False
    auto_provision: Annotated[
        bool,
        setting("MCP_COPILOT_AUTO_PROVISION", "At start, put a plan that installs missing utilities up for approval"),
        Flag("--copilot-auto-provision"),
        Trust.LOOSENS,
    ] = False
