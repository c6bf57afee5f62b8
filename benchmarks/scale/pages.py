"""The cases of the console: the local one beside the stdio server, and the company's on the HTTP server."""

import re

import httpx2

from benchmarks.scale.cases import (
    AUDIT,
    DATA,
    FILE,
    PLANS,
    ROWS,
    Case,
    committed,
    history_csv,
    large_waiting_plan,
    new_waiting_plan,
    once,
    small_waiting_plan,
    value_of,
)
from permitwork.console.local.sign_in import LocalAccess

_PASSWORD = "a long enough password"


async def _browser(site):
    if "browser" not in site.kept:
        browser = httpx2.AsyncClient(base_url=f"{site.url}/console", headers={"origin": site.url}, timeout=600)
        site.kept["browser"] = await site.stack.enter_async_context(browser)
        if site.company:
            await site.company.accounts.add_person("ana", _PASSWORD, ["read", "write", "approve", "admin"])
        else:
            await large_waiting_plan(site)  # The first plan that needs the console starts it.
        await (await _sign_in(site))()
    return site.kept["browser"]


async def _sign_in(site):
    browser = await _browser(site)
    link = await LocalAccess(site.store).one_time_link(site.url)

    async def job():
        form = {"name": "ana", "password": _PASSWORD}
        response = await (browser.post("/sign-in", data=form) if site.company else browser.get(link))
        assert response.status_code == 303, response.text
        browser.base_url = site.url + response.headers["location"]

    return job


def page(name, grows_with=DATA, /, query="", *, given=None, form_on=None, form=(), file=None, only=None, **parts):
    """A name is a method and a route. A POST sends `form` with the hidden fields of the page `form_on`."""

    async def prepare(site):
        browser, values = await _browser(site), await value_of(site, parts)
        await value_of(site, given)
        method, route = name.partition(",")[0].split()
        path, sent = re.sub(r":\w+", "", route).format(**values) + query, {}
        if form_on:
            shown = (await browser.get(form_on.format(**values))).raise_for_status()
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', shown.text))
            sent = {
                "data": hidden | await value_of(site, dict(form)),
                "files": file and {"file": ("a.csv", file(site))},
            }

        async def job():
            response = await browser.request(method, path, **sent)
            assert response.status_code in (200, 303), f"{response.status_code} {response.text[-600:]}"

        return job

    return Case("page", name, grows_with, prepare, (only,) if only else ("stdio", "http"), may_repeat=not form_on)


@once
async def many_plans(site):
    return [await small_waiting_plan(site) for _ in range(10 * site.scale)]


async def plan_in_parts(site):
    imported = await site.call("cmms_import", table="work_orders", csv=history_csv(site, 300))
    return await site.waiting_plan(imported["wsId"])


PLAN = "/plans/{plan_id}"
CURSOR = {"host": "cursor", "action": "install", "only": "stdio"}
MAXIMO = {"system": "maximo", "only": "stdio"}
CASES = [
    Case("page", "sign-in", DATA, _sign_in),
    page("GET /", PLANS, given=many_plans),
    page("GET /pulse", PLANS, given=many_plans),
    page(f"GET {PLAN}", ROWS, plan_id=large_waiting_plan),
    page(f"GET {PLAN}, searched", ROWS, "?q=seal", plan_id=large_waiting_plan),
    page(f"GET {PLAN}, records", ROWS, "?tab=records&kind=group&number=0", plan_id=large_waiting_plan),
    page(f"GET {PLAN}, results", ROWS, plan_id=committed),
    page(f"GET {PLAN}/pulse", ROWS, plan_id=large_waiting_plan),
    page(f"GET {PLAN}/parts/{{part:int}}", ROWS, plan_id=plan_in_parts, part=1),
    page(f"POST {PLAN}/decision", ROWS, plan_id=new_waiting_plan, form_on=PLAN, form={"decision": "reject"}),
    page("GET /audit", AUDIT),
    page("GET /audit, searched", AUDIT, "?q=gearbox+worn&page=2"),
    page("GET /upload"),
    page("POST /upload", FILE, form_on="/upload", file=lambda site: history_csv(site, 1000) * 20),
    page("GET /agents", only="stdio"),
    page("GET /agents/{host}/{action}", **CURSOR),
    page("POST /agents/{host}/{action}", **CURSOR, form_on="/agents/cursor/install"),
    page("GET /connections", only="stdio"),
    page("GET /connections/{system}", **MAXIMO),
    page("POST /connections/{system}", **MAXIMO, form_on="/connections/maximo", form={"name": "other", "do": "test"}),
    page("GET /credentials", only="http"),
    page(
        "POST /credentials/{system}/{name}",
        only="http",
        system="maximo",
        name="default",
        form_on="/credentials",
        form={"do": "save", "MAXIMO_API_KEY": "sandbox"},
    ),
    page("POST /sign-out", form_on="/"),
]
