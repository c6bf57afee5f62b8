"""Plain HTTP calls to the sandbox, spelt as IBM's guide spells them."""

import httpx2

WO = "os/mxapiwodetail"
WO_1001 = f"{WO}/_QkVERk9SRC8xMDAx"
PUMP = "os/mxapiasset/_MTE0MDAvQkVERk9SRA--"
OSLC_NAMES = {"select", "where", "orderBy", "pageSize", "searchTerms"}
TLS = httpx2.create_ssl_context()


class Caller:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.http = httpx2.Client(verify=TLS, trust_env=False)

    def send(self, method, path, query=None, headers=None, *, keep_cookies=False, **options):
        if not keep_cookies:
            self.http.cookies.clear()
        named = {f"oslc.{name}" if name in OSLC_NAMES else name: value for name, value in (query or {}).items()}
        headers = {name: value for name, value in ({"apikey": "sandbox"} | (headers or {})).items() if value}
        url = path if path.startswith("http") else f"{self.sandbox.url}/api/{path}"
        return self.http.request(
            method, httpx2.URL(url).copy_merge_params({"lean": 1} | named), headers=headers, **options
        )

    def get(self, path, query=None, **more):
        return self.send("GET", path, (query or {}) | more)

    def json(self, path, query=None, **more):
        reply = self.get(path, query, **more)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def members(self, path, query=None, **more):
        return self.json(path, query, **more)["member"]

    def count(self, where, path=WO, **more):
        return self.json(path, where=where, count=1, **more)["totalCount"]

    def post(self, path, body, override=None, query=None, **headers):
        return self.send("POST", path, query, headers | {"x-method-override": override}, json=body)

    def patch(self, path, body, query=None, **headers):
        return self.post(path, body, "PATCH", query, **{"patchtype": "MERGE"} | headers)

    def act(self, path, action, body=None, query=None, **headers):
        return self.post(path, body or {}, "PATCH", {"action": action} | (query or {}), **headers)

    def value(self, statement, *parameters):
        return next(iter(self.sandbox.sql(statement, parameters)[0].values()))

    def rows(self, source):
        return self.value(f"select count(*) from {source}")

    def field(self, name):
        """Of BEDFORD's work order 1001."""
        return self.value(f"select {name} from workorder where wonum = '1001' and siteid = 'BEDFORD'")


def failure(reply):
    return reply.status_code, reply.json()["Error"]["reasonCode"]
