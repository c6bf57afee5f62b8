"""What every server has, whichever systems it serves."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from permitwork.core.audit.retention import keep_archiving
from permitwork.core.audit.settings import AuditSettings
from permitwork.core.context.sessions import ContextSettings
from permitwork.core.context.tools import CONTEXT_TOOLS
from permitwork.core.diagnostics.settings import DiagnosticSettings
from permitwork.core.diagnostics.tools import DIAGNOSTIC_TOOLS
from permitwork.core.files.settings import FileSettings
from permitwork.core.kpis.request import KpiSettings
from permitwork.core.search.settings import EmbeddingSettings
from permitwork.core.settings import SettingsGroup
from permitwork.core.sheets.settings import SheetSettings
from permitwork.core.sheets.uploads import keep_forgetting_uploads
from permitwork.core.tools.definition import Tool

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

CORE_TOOLS: tuple[Tool, ...] = (*CONTEXT_TOOLS, *DIAGNOSTIC_TOOLS)
CORE_SETTINGS: tuple[type[SettingsGroup], ...] = (
    FileSettings,
    KpiSettings,
    SheetSettings,
    EmbeddingSettings,
    AuditSettings,
    ContextSettings,
    DiagnosticSettings,
)
CORE_BACKGROUND: tuple[Callable[["Runtime"], Awaitable[None]], ...] = (keep_archiving, keep_forgetting_uploads)
