"""Installs and removes scripts, as steps that only a person can approve."""

import hashlib
from typing import TYPE_CHECKING, Any

from permitwork.core.plans.steps import Evidence, FieldChange, Journal, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind
from permitwork.core.results import given
from permitwork.core.system import Dispatch, Stale
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import NO_RECORD, PATCH, Action
from permitwork.systems.maximo.api.links import id_in
from permitwork.systems.maximo.scripts.installed import installed_script, script_structure, source_of
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.scripts.manifest import Script


class _OnScript(Action):
    """The step's slot is the script's name."""

    async def _step(self, name: str, existing: Json | None, arguments: Json) -> Step:
        step = await self.step(NO_RECORD, None, arguments | {"replaces": _fingerprint(existing)}, name)
        step.needs_person = True
        return step

    async def survey(self, step: Step, current: Record | None) -> Any:
        existing = await installed_script(self.maximo, step.slot)
        if _fingerprint(existing) != step.arguments.get("replaces"):
            raise Stale(f"the script {step.slot} has changed since the preview")

    async def _write(self, dispatch: Dispatch, existing: Json | None, body: Json) -> Reply:
        path, headers = f"os/{(await script_structure(self.maximo)).lower()}", sender.headers_for(dispatch)
        if existing:
            path, body = f"{path}/{id_in(existing['href'])}", body | {"_rowstamp": existing["_rowstamp"]}
            headers |= PATCH | {"patchtype": "MERGE"}
        await self.maximo.client.post(path, body, headers, sender.PARAMS)
        return Reply(verdict=Verdict.ACCEPTED)


class DeployScript(_OnScript):
    name = "deploy script"
    irreversible = "it installs code on the server; to go back, deploy the earlier version"

    async def plan(self, script: "Script") -> Step:
        """The step is skipped if Maximo already holds just this. Only our own scripts are shown by their digest."""
        manifest, source = script.manifest, script.source
        has_aitool = "aitool" in (await self.maximo.shape(await script_structure(self.maximo))).fields
        arguments: Json = {"description": manifest.description, "version": manifest.version}
        arguments |= {"aitool": manifest.tool} if has_aitool else {}
        arguments["autoscriptvars"] = [*map(dict, script.variables(has_aitool=has_aitool))]
        existing = await installed_script(self.maximo, manifest.name)
        step = await self._step(manifest.name, existing, arguments | _revived(existing))
        step.content, before = source, source_of(existing) if existing else None
        if before == source:
            step.arguments["source"] = "unchanged"
        elif script.is_shipped and not existing:
            step.arguments["source"] = f"as shipped with Permitwork, {_digest(source)}"
        else:
            step.fields["source"] = FieldChange(kind=Kind.TEXT, before=before, after=source)
        if existing and not _differences(step, existing):
            step.skipped = "it is already installed"
        return step

    async def send(self, dispatch: Dispatch) -> Reply:
        step = dispatch.step
        existing, body = await installed_script(self.maximo, step.slot), _wanted(step)
        if existing is None:
            body |= {"autoscript": step.slot, "scriptlanguage": "jython", "status": "Active", "loglevel": "ERROR"}
        stored = _variables(existing or {})
        kept = [row | {"_action": "Change" if name in stored else "Add"} for name, row in _variables(body).items()]
        dropped = [{"varname": name, "_action": "Delete"} for name in stored if name not in _variables(body)]
        return await self._write(dispatch, existing, body | {"autoscriptvars": kept + dropped})

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        existing = await installed_script(self.maximo, step.slot)
        if existing is None:
            return Evidence(seen=False, detail="the script is not there")
        differences = ", ".join(_differences(step, existing))
        return Evidence(seen=not differences, detail=differences and f"Maximo holds another {differences}")


class RemoveScript(_OnScript):
    name = "remove script"
    irreversible = "a deleted script cannot be restored"

    async def plan(self, name: str) -> Step:
        existing = await installed_script(self.maximo, name)
        step = await self._step(name, existing, {})
        step.skipped = None if existing else "it is not installed"
        return step

    async def send(self, dispatch: Dispatch) -> Reply:
        existing = await installed_script(self.maximo, dispatch.step.slot)
        if existing is None:
            return Reply(verdict=Verdict.ACCEPTED)
        return await self._write(dispatch, existing, {"_action": "Delete"})

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        remains = await installed_script(self.maximo, step.slot) is not None
        return Evidence(seen=not remains, detail="the script is still there" if remains else "")


def _revived(existing: Json | None) -> Json:
    """What else must change in a script of that name before ours can run in its place."""
    if existing is None:
        return {}
    is_jython = str(existing.get("scriptlanguage")).lower() in ("jython", "python")
    return given(active=not existing.get("active"), scriptlanguage=not is_jython and "jython")


def _wanted(step: Step) -> Json:
    fields = {name: value for name, value in step.arguments.items() if name != "replaces"}
    return fields | {"source": step.content, "active": True}


def _variables(script: Json) -> dict[str, Json]:
    return {row["varname"]: row for row in script.get("autoscriptvars") or ()}


def _differences(step: Step, existing: Json) -> list[str]:
    wanted, stored = _wanted(step), existing | {"source": source_of(existing)}
    names = [name for name, value in wanted.items() if name != "autoscriptvars" and stored.get(name) != value]
    ours, theirs = _variables(wanted), _variables(stored)
    agree = ours.keys() == theirs.keys() and all(row.items() <= theirs[name].items() for name, row in ours.items())
    return names if agree else [*names, "set of variables"]


def _fingerprint(existing: Json | None) -> str | None:
    return f"version {existing.get('version') or 'none'}, {_digest(source_of(existing))}" if existing else None


def _digest(source: str) -> str:
    return f"SHA-256 {hashlib.sha256(source.encode()).hexdigest()[:16]}"
