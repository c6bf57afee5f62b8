"""Sets up the agent hosts of this machine. It writes the user's own files, so only the local console has it."""

import asyncio
from collections.abc import Sequence

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.errors import Failure
from permitwork.core.settings import Sources
from permitwork.core.system import System
from permitwork.hosts.catalogue import host_named
from permitwork.hosts.installer import Installer, Proposal
from permitwork.hosts.launch import Launch
from permitwork.hosts.machine import Machine


def agents_section(sources: Sources, installed: Sequence[System]) -> Section:
    def new_installer() -> Installer:
        return Installer(Machine.here(), Launch.of(sources, installed))

    @page("/agents")
    async def agents(visit: Visit) -> Response:
        installer = new_installer()
        statuses = await asyncio.to_thread(installer.survey)
        return visit.render("agents.html", statuses=statuses, launch=installer.launch)

    @page("/agents/{host}/{action}")
    async def review_agent(visit: Visit) -> Response:
        installer = new_installer()
        return _render(visit, installer, await _proposal(visit, installer), is_done=False, backup=None)

    @page("/agents/{host}/{action}", "POST")
    async def change_agent(visit: Visit) -> Response:
        installer = new_installer()
        proposal = await _proposal(visit, installer)
        if visit.form.get("digest") != proposal.digest:
            raise Failure("plan_differs", "the host's files have changed since you looked", "review the change again")
        backup = await asyncio.to_thread(installer.carry_out, proposal)
        return _render(visit, installer, proposal, is_done=True, backup=backup)

    return Section([agents, review_agent, change_agent], "Agents", "/agents")


async def _proposal(visit: Visit, installer: Installer) -> Proposal:
    asked = visit.request.path_params
    propose = {"install": installer.install, "uninstall": installer.uninstall}.get(asked["action"])
    if propose is None:
        raise Failure("bad_arguments", "a host can only be installed or uninstalled", "check the link")
    return await asyncio.to_thread(propose, host_named(asked["host"]))


def _render(visit: Visit, installer: Installer, proposal: Proposal, **outcome: object) -> Response:
    is_install = visit.request.path_params["action"] == "install"
    return visit.render("agent.html", proposal=proposal, launch=installer.launch, is_install=is_install, **outcome)
