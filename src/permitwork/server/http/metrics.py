"""Prometheus metrics. No label holds a caller's name or a record's value."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from permitwork.core.runtime import Runtime
from permitwork.store.rows import OPEN_STATES

_ROUTES = ("mcp", "oauth", "api", "console", "healthz", "readyz", "metrics", ".well-known")


class Metrics:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("permitwork_http_requests", "HTTP requests", ("route", "status"), registry=registry)
        self._calls = Histogram("permitwork_tool_call_seconds", "Tool calls", ("tool", "outcome"), registry=registry)
        self._plans = Gauge("permitwork_open_plans", "Open plans in the store", ("state",), registry=registry)
        running = Gauge("permitwork_running_commits", "Commits that this replica is running", registry=registry)
        running.set_function(lambda: len(runtime.worker.commits))

    def count_request(self, path: str, status: int) -> None:
        route = path.lstrip("/").partition("/")[0]
        self._requests.labels(route if route in _ROUTES else "other", status).inc()

    def count_call(self, tool: str, is_error: bool, seconds: float) -> None:
        known = tool if tool in self._runtime.tools else "unknown"
        self._calls.labels(known, "error" if is_error else "ok").observe(seconds)

    async def exposition(self) -> bytes:
        plans = await self._runtime.store.read(lambda tx: tx.plans.newest(OPEN_STATES))
        for state in OPEN_STATES:
            self._plans.labels(state).set(sum(plan.state is state for plan in plans))
        return generate_latest(self._registry)
