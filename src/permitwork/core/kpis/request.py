"""What a caller asks KPIs of, and the site's own names for its kinds of work."""

from datetime import date
from typing import Annotated

from pydantic import Field

from permitwork.core.settings import Names, SettingsGroup, setting
from permitwork.core.tools.arguments import Arguments, FilterText


class KpiSettings(SettingsGroup):
    reactive_types: Annotated[
        Names, setting("KPI_REACTIVE_TYPES", "The work types that mean a failure, separated by commas")
    ] = ("corrective", "cm", "em", "emergency", "breakdown", "repair", "reactive", "unplanned")
    preventive_types: Annotated[
        Names, setting("KPI_PREVENTIVE_TYPES", "The work types that mean planned upkeep, separated by commas")
    ] = ("preventive", "preventative", "pm", "inspection", "insp", "predictive", "pdm", "calibration", "cal")
    grace_days: Annotated[
        int, Field(ge=0, le=3650), setting("KPI_GRACE_DAYS", "Days after its due date that a PM is still on time")
    ] = 0


class KpiArguments(Arguments):
    where: FilterText | None = None
    since: date | None = None
    until: date | None = None
    top: int = Field(5, ge=1, le=50)
