"""The cases of the commands. Each runs beside the stdio server, on its store. Those in one list run in its order."""

import asyncio
import json
import resource
import signal
import subprocess

from benchmarks.scale.cases import (
    AUDIT,
    DATA,
    FILE,
    PLANS,
    ROWS,
    Case,
    history_csv,
    large_waiting_plan,
    new_waiting_plan,
    value_of,
)
from benchmarks.scale.pages import many_plans
from tests.support import terminal
from tests.support.agent import WORK_ORDERS
from tests.support.company import free_port
from tests.support.postgresql import find_binaries, postgresql


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command(name, grows_with=DATA, /, *arguments, given=None, until=None, **typing):
    """With `until`, the command serves: it is timed until it prints that, and then interrupted."""

    async def prepare(site):
        await value_of(site, given)
        line = [*name.partition(",")[0].split(), *[str(await value_of(site, one)) for one in arguments]]
        environment = site.environment | {"MCP_UI_PORT": str(free_port())}

        def run():
            done = terminal.run(environment, *line, **typing)
            assert done.returncode == 0, done.stdout
            site.kept[name] = done.stdout

        return lambda: asyncio.to_thread(_run_until, environment, line, until) if until else asyncio.to_thread(run)

    return Case("command", name, grows_with, prepare, ("stdio",))


def _run_until(environment, line, text):
    output = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    folder = environment["MCP_DATA_BASE_DIR"]
    with subprocess.Popen([*terminal.COMMAND, *line], env=environment, cwd=folder, **output) as process:
        assert any(text in printed for printed in process.stdout), f"it ended without saying {text}"
        process.send_signal(signal.SIGINT)
        process.communicate()


def history_file(site):
    (site.folder / "history.csv").write_text(history_csv(site, 300))
    return "history.csv"


def crowded_host(site):
    servers = {f"server{number}": {"command": "other", "args": ["--quiet"]} for number in range(100 * site.scale)}
    (site.folder / ".cursor").mkdir(exist_ok=True)
    (site.folder / ".cursor" / "mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=2))


def long_script(site):
    with (site.folder / "MINE.jy").open("a") as source:
        source.writelines(f"limit{number} = {number}\n" for number in range(100 * site.scale))


def client_id(site):
    return next(word for word in site.kept["oauth add"].replace("=", " ").split() if word.startswith("robot-"))


async def _copy_store(site):
    database = site.stack.enter_context(postgresql(find_binaries()))()

    def run():
        environment = site.environment | {"MCP_DATABASE_URL": database}
        done = terminal.run(environment, "copy-store")
        assert done.returncode == 0, done.stdout

    return lambda: asyncio.to_thread(run)


MAXIMO = ("--connection", "default")
CASES = [
    command("mcp", DATA, "--transport", "http", "--port", lambda _: free_port(), until="MCP at"),
    command("ui", DATA, "--no-browser", until="Ctrl-C"),
    command("sandbox maximo", ROWS, "--port", 0, "--work-orders", lambda site: 500 * site.scale, until="KEY="),
    command("sandbox openpages", DATA, "--port", 0, until="URL="),
    command("sandbox tdoms", DATA, "--port", 0, until="URL="),
    command("demo", DATA, "--yes"),
    *map(command, ("tools", "doctor", "smoke", "secure-storage", "cmms generate")),
    command("sync", DATA, "--force-reconcile", *MAXIMO),
    command("call", DATA, "list_work_orders", '{"priority": "low"}'),
    command("plans", PLANS, "--all", given=many_plans),
    command("plans, one", ROWS, large_waiting_plan),
    command("approve", ROWS, new_waiting_plan, typed="y\n"),
    command("reject", ROWS, new_waiting_plan),
    command("import", ROWS, "cmms", "work_orders", history_file, "--yes"),
    command("export", ROWS, "maximo", WORK_ORDERS, "work.csv", "--where", "status = 'APPR'", *MAXIMO),
    command("report", DATA, "cmms", "--output", "report.html"),
    command("cmms init", DATA, "--db", "new-plant.db"),
    command("cmms add-user", DATA, "ana", "--role", "technician"),
    command("audit", AUDIT, "--text", "no such words"),
    command("audit export", AUDIT, "--output", "audit.jsonl"),
    command("audit verify", AUDIT),
    Case("command", "copy-store", DATA, _copy_store, ("stdio",)),
    command("audit archive", AUDIT, "--audit-retention", 1),
    [
        command("accounts add", DATA, "bo", stdin="a long enough password\n"),
        command("accounts list"),
        command("accounts remove", DATA, "bo"),
    ],
    [
        command("oauth add", DATA, "robot"),
        command("oauth list"),
        command("credentials set", DATA, client_id, "--system", "maximo", *MAXIMO, stdin="sandbox\n"),
        command("credentials list"),
        command("credentials remove", DATA, client_id),
        command("oauth remove", DATA, client_id),
    ],
    [
        command(
            "connections add",
            DATA,
            "maximo",
            "third",
            lambda site: f"MAXIMO_URL={site.environment['MAXIMO_URL']}",
            stdin="sandbox\n",
        ),
        command("connections edit", DATA, "maximo", "third", "--production"),
        command("connections test", DATA, "maximo", "third"),
        command("connections"),
        command("connections list"),
        command("connections remove", DATA, "maximo", "third"),
    ],
    command("rekey"),
    [
        command("clients", FILE, given=crowded_host),
        command("install-client", FILE, "cursor", "--confirm"),
        command("uninstall-client", FILE, "cursor", "--confirm"),
        command("install-detected", FILE, "--confirm"),
    ],
    [
        command("script new", FILE, "MINE"),
        command("script check", FILE, "MINE", given=long_script),
        command("script build", FILE, "MINE"),
        command("script deploy", FILE, "MINE", *MAXIMO, typed="y\n"),
    ],
]
