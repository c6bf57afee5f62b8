"""The vendor's OpenAPI files, as a judge of replies."""

import json
import re

from jsonschema import Draft4Validator


def corrected(node):
    """Without the files' known defects, and closed, so that a key the vendor does not define fails."""
    if isinstance(node, list):
        return [corrected(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {name: corrected(value) for name, value in node.items() if name not in ("enum", "examples", "example")}
    if node.get("maximum") in range(5, 11):  # It counts digits.
        node["maximum"] = 10 ** node["maximum"] - 1
    if node.get("minLength") == 50:  # The examples leave this `field` empty.
        node["maxLength"] = node.pop("minLength")
    if "properties" in node:
        properties = node["properties"]
        if "meesageText" in properties:
            properties["messageText"] = properties.pop("meesageText")
        if "listStatus" in properties:
            properties["records"] = {"type": "array", "items": {"type": "object"}, "maxItems": 50}
        node["additionalProperties"] = False
    return node


class Vendor:
    def __init__(self, folder):
        self.operations = {}
        for file in folder.glob("*.json"):
            document = json.loads(file.read_text())
            root = document["servers"][0]["url"].partition("{port}")[2].replace("{library}", "OMS")
            for path, methods in document["paths"].items():
                for method in methods.keys() & {"get", "post", "put", "delete"}:
                    self.operations[method.upper(), root + path] = document, methods[method]
        self._components = {}

    def operation_of(self, request):
        return next(
            (method, path)
            for method, path in self.operations
            if method == request.method and re.fullmatch(re.sub(r"\{\w+}", "[^/]+", path), request.url.path)
        )

    def content(self, operation, status):
        document, described = self.operations[operation]
        (content,) = self._resolved(document, described["responses"][str(status)])["content"].values()
        return document, content

    def examples(self, operation, status):
        document, content = self.content(operation, status)
        values = [self._resolved(document, example)["value"] for example in content.get("examples", {}).values()]
        return [value for value in values if isinstance(value, dict)]

    def complaints(self, operation, status, body):
        document, content = self.content(operation, status)
        if id(document) not in self._components:
            self._components[id(document)] = {"schemas": corrected(document["components"]["schemas"])}
        schema = corrected(content["schema"]) | {"components": self._components[id(document)]}
        return [f"{operation} {status}: {error.message[:200]}" for error in Draft4Validator(schema).iter_errors(body)]

    def _resolved(self, document, node):
        if "$ref" not in node:
            return node
        _, _, section, name = node["$ref"].split("/")
        return document["components"][section][name]
