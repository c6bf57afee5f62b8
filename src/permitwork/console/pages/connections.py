"""Adds, tests, edits and removes stored connections. Only the local console has these pages."""

import asyncio
from collections.abc import Mapping, Sequence

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.connections.stored import StoredConnections, secret_variables, variables_for
from permitwork.core.connections.testing import try_connection
from permitwork.core.errors import Failure, UnknownName
from permitwork.core.settings import Sources, variables_of
from permitwork.core.system import System


def connections_section(sources: Sources, installed: Sequence[System]) -> Section:
    stored = StoredConnections(sources)
    systems = {system.name: system for system in installed if not system.is_fallback}

    def system_of(visit: Visit) -> System:
        name = visit.request.path_params["system"]
        if name not in systems:
            raise UnknownName("unknown_system", "there is no system", name, systems, "go back to Connections")
        return systems[name]

    def listing(visit: Visit, **tested: object) -> Response:
        return visit.render("connections.html", stored=stored.listed(), systems=systems, **tested)

    def form(visit: Visit, values: Mapping[str, object], problem: Failure | None = None) -> Response:
        system = system_of(visit)
        fields = {variables_of(field)[0]: field for field in system.settings.model_fields.values()}
        shown = {"system": system, "fields": fields, "secrets": secret_variables(system), "values": values}
        return visit.render("connection.html", 400 if problem else 200, problem=problem, **shown)

    async def tested(visit: Visit, system: str, name: str) -> Response:
        return listing(visit, tested=(system, name), findings=await try_connection(sources, installed, system, name))

    @page("/connections")
    async def connections(visit: Visit) -> Response:
        return listing(visit)

    @page("/connections/{system}")
    async def connection_form(visit: Visit) -> Response:
        if not visit.asked("name"):
            return form(visit, {})
        one = stored.named(system_of(visit).name, visit.asked("name"))
        return form(visit, {**one.settings, "name": one.name, "production": one.is_production, "editing": True})

    @page("/connections/{system}", "POST")
    async def change_connection(visit: Visit) -> Response:
        system, typed = system_of(visit), visit.form
        name = typed.get("name", "").strip().lower()
        if typed.get("do") == "remove":
            await asyncio.to_thread(stored.remove, system.name, name)
            return visit.go_to("/connections")
        if typed.get("do") == "save":
            given = {variable: typed.get(variable, "") for variable in variables_for(system)}
            choices = {"production": "production" in typed, "is_new": "editing" not in typed}
            try:
                await asyncio.to_thread(stored.save, system, name, given, **choices)
            except Failure as problem:
                return form(visit, typed, problem)
        return await tested(visit, system.name, name)

    return Section([connections, connection_form, change_connection], "Connections", "/connections")
