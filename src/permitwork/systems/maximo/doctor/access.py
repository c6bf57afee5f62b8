"""Checks the address, TLS, the key and the grants, in the order in which a request meets them."""

import asyncio
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure
from permitwork.core.metadata import fetched_since
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.doctor.probes import Probes

# Checked when policy names no structures. A site need not have or grant them all.
_USUAL = ("MXAPIWODETAIL", "MXAPIASSET", "MXAPISR", "MXAPIINVENTORY", "MXAPIPO", "MXAPIWFASSIGNMENT")
_TOPICS = {"untrusted_certificate": "TLS", "bad_setting": "TLS", "auth_failed": "key"}
_ABSENT_REMEDY = "if agents need it, check its name in Maximo's Object Structures application"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


async def examine(maximo: Maximo) -> AsyncIterator[Finding]:
    try:
        with fetched_since(float("inf")):
            user = await maximo.dictionary.user()
    except Failure as failure:
        yield Finding.of(_TOPICS.get(failure.code, "address"), failure)
        return
    yield Finding(Verdict.OK, "address", f"{maximo.client.route} answers as Maximo")
    yield _tls(maximo.client.route)
    yield Finding(Verdict.OK, "key", f"it belongs to {user.get('username')}, in the time zone {await maximo.zone()}")

    structures = _USUAL if maximo.policy.structures is None else sorted(maximo.policy.structures)
    grants = await asyncio.gather(*(_grant(maximo, structure) for structure in structures))
    for grant in grants:
        yield grant
    readable = [name for name, grant in zip(structures, grants, strict=True) if grant.verdict is Verdict.OK]
    if not readable:
        remedy = "grant the key's user some object structures, and list those under structures in the policy"
        yield Finding(Verdict.FAIL, "grants", "none of the structures tried can be read", remedy)
        return
    async for finding in Probes(maximo, "MXAPIWODETAIL" if "MXAPIWODETAIL" in readable else readable[0]).run():
        yield finding


def _tls(route: str) -> Finding:
    address = urlsplit(route)
    if address.scheme == "https":
        return Finding(Verdict.OK, "TLS", "the certificate is trusted")
    if address.hostname in _LOOPBACK:
        return Finding(Verdict.OK, "TLS", "not used, and not needed on this machine")
    return Finding(Verdict.WARN, "TLS", "the key crosses the network unencrypted", "use https in MAXIMO_URL")


async def _grant(maximo: Maximo, structure: str) -> Finding:
    topic = f"grant {structure}"
    try:
        await maximo.client.list(f"os/{structure.lower()}", {"oslc.pageSize": "1"})
        with fetched_since(float("inf")):
            await maximo.shape(structure)
    except Failure as failure:
        verdict = Verdict.WARN if maximo.policy.structures is None else Verdict.FAIL
        remedy = _ABSENT_REMEDY if failure.code == "unknown_structure" else failure.remedy
        return Finding(verdict, topic, failure.problem, remedy)
    return Finding(Verdict.OK, topic, "its records and schema can be read")
