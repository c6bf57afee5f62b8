"""Which handler serves a path below the API's root."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from ...common import Reply
from ..call import Call
from ..errors import OpenPagesError, not_found
from ..query import pages
from . import contents, links, types, users, workflows

# `*` is one segment, which the handler receives decoded. The first pattern that matches wins.
ROUTES: dict[str, dict[str, Callable[..., Reply]]] = {
    "types": {"GET": types.list_types},
    "types/*": {"GET": types.get_type},
    "types/*/associations": {"GET": types.type_associations},
    "query": {"GET": pages.get_query, "POST": pages.post_query},
    "contents": {"POST": contents.create_object},
    "contents/bulk": {"POST": contents.bulk},
    "contents/template": {"GET": contents.template},
    "contents/*": {"GET": contents.get_object, "PUT": contents.update_object, "DELETE": contents.delete_object},
    "contents/*/associations": {"GET": links.list_links, "POST": links.add_links, "DELETE": links.remove_links},
    "workflows/definitions": {"GET": workflows.list_definitions},
    "workflows/definitions/*/start/*": {"POST": workflows.start_workflow},
    "workflows/instances/search": {"GET": workflows.search_instances},
    "workflows/instances/*": {"GET": workflows.get_instance},
    "workflows/instances/*/transition/*": {"POST": workflows.transition},
    "scim/Users": {"GET": users.search_users},
}


def route(call: Call, raw_path: str) -> Reply:
    method = call.request.method
    for pattern, handlers in ROUTES.items():
        if found := re.fullmatch(pattern.replace("*", "([^/]+)"), raw_path):
            if method not in handlers:
                raise OpenPagesError("The method is not allowed.", 405)
            if call.switches.read_only_account and method != "GET" and pattern != "query":
                raise OpenPagesError("The user does not have permission to change this object.", 403)
            return handlers[method](call, *map(unquote, found.groups()))
    if re.match(r"contents/(?![0-9]+/).*/", raw_path):
        # An object's path whose slashes were not percent-encoded.
        raise OpenPagesError("An internal error occurred.", 500)
    raise not_found("The resource")
