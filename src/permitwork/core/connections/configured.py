"""Finds the connections that the settings and the data folder define."""

from collections.abc import Sequence
from typing import NamedTuple

from permitwork.core.connections.stored import FROM_ENVIRONMENT, StoredConnections
from permitwork.core.errors import Failure, UnknownName
from permitwork.core.policy import Policy
from permitwork.core.settings import Settings, Sources
from permitwork.core.system import Connection, System


class Configured(NamedTuple):
    system: System
    connection: Connection
    sources: Sources


def configured_connections(
    sources: Sources, installed: Sequence[System], policy: Policy, sandbox: str | None
) -> list[Configured]:
    """With `sandbox`, only that system is served, under an identity that does not depend on its port."""
    systems = {system.name: system for system in installed}
    if sandbox:
        found = [_of(systems[sandbox], sources, "sandbox", address="built-in sandbox")]
    else:
        found = _named(sources, systems) or [
            _of(one, sources, FROM_ENVIRONMENT) for one in installed if one.is_fallback
        ]
    if allowed := [one for one in found if policy.systems is None or one.system.name in policy.systems]:
        return allowed
    remedy = "run `permitwork connections add`, set MAXIMO_URL and MAXIMO_API_KEY, or try --sandbox"
    raise Failure("not_configured", "no system is both configured and allowed by policy", remedy)


def _named(sources: Sources, systems: dict[str, System]) -> list[Configured]:
    book, only = StoredConnections(sources), sources.load(Settings).connections
    stored = [one for one in book.listed() if one.system in systems]
    in_environment = [system for system in systems.values() if sources.mentions(system.settings)]
    names = [*(one.name for one in stored), *([FROM_ENVIRONMENT] if in_environment else [])]
    for name in set(only) - set(names):
        raise UnknownName("unknown_connection", "there is no connection", name, names, "see `permitwork connections`")
    found = [_of(system, sources, FROM_ENVIRONMENT) for system in in_environment if FROM_ENVIRONMENT in (only or names)]
    for one in (one for one in stored if one.name in (only or names)):
        system = systems[one.system]
        found.append(_of(system, book.sources_for(system, one), one.name, is_production=one.is_production))
    return found


def _of(system: System, sources: Sources, name: str, *, address: str = "", is_production: bool = False) -> Configured:
    own_address, secret = system.credentials(sources.load(system.settings))
    connection = Connection(system.name, name, address or own_address, secret, is_production=is_production)
    return Configured(system, connection, sources)
