"""Lets a person store their own credential for each system."""

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.callers.accounts import PERSON
from permitwork.core.runtime import Runtime


def credentials_section(runtime: Runtime) -> Section:
    connections = runtime.connections

    @page("/credentials")
    async def credentials(visit: Visit) -> Response:
        stored = {one.connection for one in await connections.own_credentials.listed(visit.viewer.name)}
        systems = [
            (connection, variables, connection.key in stored)
            for connection in connections
            if (variables := connections.personal_variables(connection))
        ]
        return visit.render("credentials.html", systems=systems)

    @page("/credentials/{system}/{name}", "POST")
    async def change_credential(visit: Visit) -> Response:
        connection = connections.named(**visit.request.path_params)
        if visit.form.get("do") == "remove":
            await connections.own_credentials.remove(visit.viewer.name, connection.key)
        else:
            await connections.store_own(visit.viewer.name, connection, visit.form)
        return visit.go_to("/credentials")

    # A console account makes no tool calls, so it has no use for one.
    return Section(
        [credentials, change_credential],
        "Credentials",
        "/credentials",
        lambda viewer: not viewer.name.startswith(PERSON),
    )
