"""The vendor's OpenAPI files, as a judge of requests."""

import re
from functools import cache

from jsonschema import Draft4Validator

from tests.sandbox.tdoms.vendor import Vendor


def corrected(node):
    """Allows for the files' known defects, and is closed, so that a key that the vendor does not define fails."""
    if isinstance(node, list):
        return [corrected(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {name: corrected(value) for name, value in node.items() if name not in ("examples", "example")}
    listed = node.get("enum", ())
    if node.get("type") in ("number", "integer") or any(
        not re.fullmatch(r"\w+", str(v)) or v == "XR0019" for v in listed
    ):
        node.pop("enum", None)
    if node.get("maximum") in range(3, 11):  # It counts digits.
        node["maximum"] = 10 ** node["maximum"] - 1
    if node.get("minLength") in (8, 10, 50):  # A maximum: the vendor's own examples are shorter.
        node["maxLength"] = node.pop("minLength")
    if "properties" in node:
        node["additionalProperties"] = False
        node["required"] = [name for name in node.get("required", ()) if name in node["properties"]]
    return node


class VendorRequests(Vendor):
    def __init__(self, folder):
        super().__init__(folder)
        self._validator = cache(self._validator)

    def find(self, method, path):
        def fits(known):
            return known[0] == method and re.fullmatch(re.sub(r"\{\w+}", "[^/]+", known[1]), path)

        return min(filter(fits, self.operations), key=lambda known: known[1].count("{"))

    def resolved(self, document, node):
        while "$ref" in node:
            node = self._resolved(document, node)
        return node

    def request_schema(self, operation):
        document, described = self.operations[operation]
        content = self.resolved(document, described.get("requestBody", {})).get("content", {})
        return document, content.get("application/json", {}).get("schema")

    def defaults(self, operation):
        document, schema = self.request_schema(operation)
        unvisited = [("", schema or {})]
        while unvisited:
            name, node = unvisited.pop()
            node = self.resolved(document, node)
            unvisited += node.get("properties", {}).items()
            if "default" in node:
                yield name, node["default"]

    def _validator(self, method, path):
        document, schema = self.request_schema(self.find(method, path))
        if id(document) not in self._components:
            self._components[id(document)] = {"schemas": corrected(document["components"]["schemas"])}
        return schema and Draft4Validator(corrected(schema) | {"components": self._components[id(document)]})

    def objections(self, method, path, body):
        validator = self._validator(method, path)
        if not validator:
            return [f"{path} takes no body"] if body else []
        return [f"{path} {list(error.path)}: {error.message[:200]}" for error in validator.iter_errors(body)]

    def example_replies(self):
        for operation, (document, described) in self.operations.items():
            for status, response in described["responses"].items():
                for content in self.resolved(document, response).get("content", {}).values():
                    for example in content.get("examples", {}).values():
                        yield operation, int(status), self.resolved(document, example)["value"]
                    if "example" in content:
                        yield operation, int(status), content["example"]
