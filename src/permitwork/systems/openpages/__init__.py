"""IBM OpenPages, through its v2 REST API."""

from permitwork.core.system import Connector, Services, System
from permitwork.systems.openpages.doctor import checks
from permitwork.systems.openpages.settings import OpenPagesSettings
from permitwork.systems.openpages.tools import PROMPTS, RESOURCES, SHEETS, TOOLS


def _connect(settings: OpenPagesSettings, services: Services) -> Connector:
    from permitwork.systems.openpages.connector import OpenPages

    return OpenPages(settings, services)


SYSTEM = System(
    name="openpages",
    settings=OpenPagesSettings,
    credentials=lambda settings: (settings.base_url, ":".join(settings.login)),
    connect=_connect,
    tools=TOOLS,
    resources=RESOURCES,
    prompts=PROMPTS,
    checks=checks,
    sheets=SHEETS,
)
