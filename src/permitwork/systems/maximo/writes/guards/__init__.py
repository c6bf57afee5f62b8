"""Maximo's own guards. A new one is a file here and a line in GUARDS."""

from permitwork.core.system import Guard
from permitwork.systems.maximo.writes.guards import configuration, presentations, sameas, security

GUARDS: tuple[Guard, ...] = (
    security.security_objects,
    configuration.copilot_mode,
    sameas.sameas_parity,
    presentations.single_presentation,
)
