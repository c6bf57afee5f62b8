"""IBM Maximo, through its JSON API."""

from permitwork.core.kpis.handover import SHIFT_HANDOVER
from permitwork.core.system import Connector, Services, System
from permitwork.systems.maximo.actions.settings import ActionSettings
from permitwork.systems.maximo.copilot.settings import CopilotSettings
from permitwork.systems.maximo.copilot.startup import verify_copilot
from permitwork.systems.maximo.doctor import checks, status
from permitwork.systems.maximo.metadata.schedule import keep_synced, sync_before_serving
from permitwork.systems.maximo.metadata.settings import SyncSettings
from permitwork.systems.maximo.settings import MaximoSettings
from permitwork.systems.maximo.tools import RESOURCES, TOOLS
from permitwork.systems.maximo.tools.kpis import HANDOVER_STEPS, work_history
from permitwork.systems.maximo.tools.scripts import SCRIPT_TOOLS
from permitwork.systems.maximo.tools.sheets import MAXIMO_SHEETS


def _connect(settings: MaximoSettings, services: Services) -> Connector:
    from permitwork.systems.maximo.connector import Maximo

    return Maximo(settings, services)


SYSTEM = System(
    name="maximo",
    settings=MaximoSettings,
    credentials=lambda settings: (settings.address, settings.api_key.get_secret_value()),
    connect=_connect,
    tools=TOOLS,
    resources=RESOURCES,
    more_settings=(SyncSettings, CopilotSettings, ActionSettings),
    prepare=sync_before_serving,
    background=(keep_synced, verify_copilot),
    status=status,
    checks=checks,
    prompts=(SHIFT_HANDOVER,),
    work_history=work_history,
    handover_steps=HANDOVER_STEPS,
    sheets=MAXIMO_SHEETS,
    site_tools=SCRIPT_TOOLS,
)
