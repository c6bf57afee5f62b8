"""The actions that exist only in copilot mode."""

from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.copilot.admin_mode import SwitchAdminMode
from permitwork.systems.maximo.copilot.caches import ReloadCache
from permitwork.systems.maximo.copilot.database import ApplyConfiguration, DiscardConfiguration
from permitwork.systems.maximo.copilot.properties import SetProperty

COPILOT_ACTIONS: tuple[type[Action], ...] = (
    ApplyConfiguration,
    DiscardConfiguration,
    ReloadCache,
    SetProperty,
    SwitchAdminMode,
)
