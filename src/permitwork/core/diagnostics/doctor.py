"""The checks that apply to every server, followed by each system's own."""

from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryFile

from permitwork.core.audit.settings import AuditSettings
from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.diagnostics.settings import DiagnosticSettings
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime, safe_failures
from permitwork.store.errors import StoreError


async def examine(runtime: Runtime) -> AsyncIterator[Finding]:
    settings = runtime.settings
    yield _policy(runtime)
    if settings.approval == "client":
        detail = "MCP_APPROVAL=client, so no person is seen to approve"
        yield Finding(Verdict.WARN, "approval", detail, "use ask or console, unless the host prompts for every call")
    yield _folder("logs", runtime.load(DiagnosticSettings).folder(settings), "MCP_LOGS_DIR")
    if settings.audit_enabled:
        yield _folder("audit archive", runtime.load(AuditSettings).folder(settings), "AUDIT_DB_DIR")
    else:
        yield Finding(Verdict.WARN, "audit", "no trail is kept", "unset AUDIT_ENABLED")
    store = await _store(runtime)
    yield store
    if store.verdict is Verdict.FAIL:
        return  # No system can be reached without it.
    async for finding in examine_connections(runtime):
        yield finding


async def examine_connections(runtime: Runtime, only_system: str | None = None) -> AsyncIterator[Finding]:
    for system, connection in runtime.each_connection():
        name = system.name if connection.name in ("default", "sandbox") else f"{system.name} {connection.name}"
        try:
            with safe_failures(f"checking {name}"):
                if system.checks and only_system in (None, system.name):
                    async for finding in system.checks(runtime):
                        yield finding._replace(topic=f"{name} {finding.topic}")
        except Failure as failure:
            yield Finding.of(name, failure)


def _policy(runtime: Runtime) -> Finding:
    if runtime.settings.policy_file is None:
        return Finding(Verdict.OK, "policy", "no file, so the defaults apply")
    detail = f"{runtime.settings.policy_file} is valid (rules that approve: {len(runtime.policy.approve)})"
    return Finding(Verdict.OK, "policy", detail)


def _folder(topic: str, folder: Path, variable: str) -> Finding:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        remedy = f"set {variable} to a folder that this user can write"
        return Finding(Verdict.FAIL, topic, f"{folder} cannot be written ({error.strerror})", remedy)
    return Finding(Verdict.OK, topic, f"{folder} can be written")


async def _store(runtime: Runtime) -> Finding:
    try:
        entries, _ = await runtime.store.write(lambda tx: tx.audit.head())
    except StoreError as error:
        remedy = "check MCP_DATA_BASE_DIR and its disk, or MCP_DATABASE_URL; restore a damaged store from a backup"
        return Finding(Verdict.FAIL, "store", str(error), remedy)
    return Finding(Verdict.OK, "store", f"{runtime.store.place} can be written (audit entries: {entries})")
