"""The SCIM route that lists users."""

import re

from ...common import Reply
from ..call import Call, whole_number
from ..errors import OpenPagesError

COLUMNS = {"emails": "email", "userName": "login"}
LARGEST_PAGE = 20


def search_users(call: Call) -> Reply:
    if not call.switches.lists_users:
        raise OpenPagesError("The user does not have permission to read users.", 403)
    accounts = call.store.sql("select * from account order by id")
    if text := call.query.get("filter"):
        test = re.fullmatch(r'(emails|userName) eq "([^"]*)"', text)
        if test is None:
            raise OpenPagesError("The filter is not valid.")
        accounts = [account for account in accounts if account[COLUMNS[test[1]]] == test[2].lower()]
    users = [
        {"id": str(each["id"]), "userName": each["login"], "emails": [{"value": each["email"]}]} for each in accounts
    ]
    schemas = ["urn:ietf:params:scim:api:messages:2.0:ListResponse"]
    start = whole_number(call.query, "startIndex", 1) or 1
    page = users[start - 1 :][: min(whole_number(call.query, "count", LARGEST_PAGE), LARGEST_PAGE)]
    paging = {"totalResults": len(users), "startIndex": start, "itemsPerPage": len(page)}
    return Reply({"schemas": schemas, **paging, "Resources": page})
