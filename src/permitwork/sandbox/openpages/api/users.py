"""The SCIM route that finds a login name."""

import re

from ...common import Reply
from ..call import Call
from ..errors import OpenPagesError

COLUMNS = {"emails": "email", "userName": "login"}


def search_users(call: Call) -> Reply:
    accounts = call.store.sql("select * from account")
    if text := call.query.get("filter"):
        test = re.fullmatch(r'(emails|userName) eq "([^"]*)"', text)
        if test is None:
            raise OpenPagesError("The filter is not valid.")
        accounts = [account for account in accounts if account[COLUMNS[test[1]]] == test[2].lower()]
    users = [
        {"id": str(each["id"]), "userName": each["login"], "emails": [{"value": each["email"]}]} for each in accounts
    ]
    schemas = ["urn:ietf:params:scim:api:messages:2.0:ListResponse"]
    return Reply({"schemas": schemas, "totalResults": len(users), "Resources": users})
