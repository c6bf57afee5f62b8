"""Plain HTTP calls to the sandbox, which remember every reply."""

import base64

import httpx2

PRICING = {"objectCode": "PRICING", "objectType": "*PGM"}


def key(task, name="fixNumber"):
    return {"applicationCode": "SALES", name: task}


def where(field, value, operator="EQ", **more):
    return {"field": field, "value": value, "operator": operator, **more}


class Caller(httpx2.Client):
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.replies = []
        super().__init__(base_url=sandbox.url, trust_env=False, event_hooks={"response": [self.replies.append]})

    def log_in(self, user="sandbox"):
        token = self.ok("OMGAUTH/login", email_or_username=user, password=self.sandbox.password)["token"]
        self.headers["authorization"] = f"Bearer {token}"

    def call(self, operation, /, **body):
        reply = self.post(operation, json=body)
        return reply.status_code, reply.json()

    def ok(self, operation, /, **body):
        status, reply = self.call(operation, **body)
        assert status == 200, reply
        assert reply == "*NORM" or reply.get("returnStatus", reply).get("status") != "*TERM", reply
        return reply

    def rows(self, table, *selections, **equal):
        selections = [*selections, *(where(field, value) for field, value in equal.items())]
        return self.ok("OMRDBA/get", listInput={"table": table, "fieldSelections": selections})["records"]

    def task(self, number):
        return self.rows("OMXFix", fixNumber=number)[0]

    def new_task(self, title="Raise the bulk discount"):
        reply = self.ok("OMQRTA/add", addData=key("*GEN") | {"shortFixDescription": title})
        return reply["taskResponseData"]["fixNumber"]

    def check_out(self, name="PRICING"):
        task = self.new_task()
        self.ok("OMQRSO/connect", connectData=key(task) | PRICING | {"objectCode": name, "objectLibrary": "SALES_PRD"})
        assert self.transfer(task, "*PRD", "*DEV")["objectsProcessed"] == 1
        return task

    def prepare(self, task, origin, target, **more):
        route = {"fromEnvironment": origin, "toEnvironment": target, "action": "copy" if origin == "*PRD" else "move"}
        return self.call("OMQRTO/prepare", application="SALES", taskNumber=task, **route, **more)

    def transfer(self, task, origin, target, **more):
        status, prepared = self.prepare(task, origin, target, **more)
        if status == 409:
            status, prepared = self.prepare(task, origin, target, **more)
        assert status == 200, prepared
        started = self.ok("OMQRTO/execute", transferNumber=prepared["transferNumber"])
        return [self.ok("OMQRTO/progress", **started) for _ in range(3)][-1]

    def compile(self, task):
        self.ok("OMQRSQ/queue", **key(task, "taskNumber"))
        self.ok("OMQRSQ/release", **key(task, "taskNumber"))
        polls = [self.rows("OMXCreateMonitor", fixNumber=task) for _ in range(3)]
        return [max(rows, key=lambda row: row["jobNumber"])["createStatus"] for rows in polls]

    def read(self, task, library="SALES_DEV", **more):
        reply = self.ok("OMRSRC/object/get", **key(task, "taskNumber"), **PRICING, objectLibrary=library, **more)
        return base64.b64decode(reply["sourceCode"]), reply

    def save(self, task, content, stamp, library="SALES_DEV", **more):
        page = {"sourceCode": base64.b64encode(content).decode(), "pageNumber": 1, "numberOfPages": 1} | more
        named = key(task, "taskNumber") | PRICING | {"objectLibrary": library}
        return self.call("OMRSRC/object/save", **named, **page, lastChangeDate=stamp)

    def edit(self, task, old, new):
        content, reply = self.read(task)
        assert old in content
        assert self.save(task, content.replace(old, new), reply["lastChangeDate"])[0] == 200
