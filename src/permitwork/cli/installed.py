"""The installed systems and every setting. Slow to import, so commands that work on the store alone leave it out."""

from permitwork.core.runtime import settings_groups
from permitwork.core.system import installed_systems
from permitwork.server.http.settings import HTTP_SETTINGS

SYSTEMS = installed_systems()
SETTINGS_GROUPS = [*settings_groups(SYSTEMS), *HTTP_SETTINGS]
