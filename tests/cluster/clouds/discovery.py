"""Holds requests and replies to Google's discovery documents."""

import functools
import json
import re

from .fake_server import TOOLS

DOCUMENTS = "lib/python3*/site-packages/googleapiclient/discovery_cache/documents"
TYPES = {"string": str, "integer": int, "boolean": bool, "number": (int, float), "array": list, "object": dict}


class Discovery:
    def __init__(self, name):
        path = next(TOOLS.glob(f"{DOCUMENTS}/{name}.json"), None)
        assert path, "Google's discovery documents are missing: ./dev test installs them"
        self._document = json.loads(path.read_text())
        self._methods = list(_methods_of(self._document))

    @functools.cache
    def find(self, verb, path):
        """The method, and the values of its path's parameters. None if the API has no such call."""
        for method in self._methods:
            template = "/" + self._document["servicePath"] + method.get("flatPath", method["path"])
            if method["httpMethod"] == verb and template.count("/") == path.count("/"):
                pairs = list(zip(template.split("/"), path.split("/")))
                if all(want == got or re.fullmatch(r"\{\w+\}", want) for want, got in pairs):
                    return method, [got for want, got in pairs if want != got]
        return None

    def check_request(self, method, request):
        parameters = {name: rules for name, rules in method["parameters"].items() if rules["location"] == "query"}
        assert request.query.keys() <= parameters.keys(), f"unknown parameters in {request.query}"
        assert {name for name, rules in parameters.items() if rules.get("required")} <= request.query.keys()
        assert bool(request.body) == ("request" in method), "the method takes a body, or none"
        if request.method == "POST":
            assert "Content-Length" in request.headers, "Google answers 411"
        if request.body:
            assert request.headers["Content-Type"] == "application/json"
            self.check(json.loads(request.body), method["request"], "request", sent=True)

    def check(self, value, schema, where, sent=False):
        assert not (sent and schema.get("readOnly")), f"{where} is output only"
        if "$ref" in schema:
            schema = self._document["schemas"][schema["$ref"]]
        assert isinstance(value, TYPES.get(schema["type"], object)), f"{where} is no {schema['type']}: {value!r}"
        assert value in schema.get("enum", [value]), f"{where} cannot be {value!r}"
        if schema.get("format") in ("int64", "uint64"):
            assert value.isdigit(), f"{where} is no number: {value!r}"
        if schema["type"] == "array":
            for item in value:
                self.check(item, schema["items"], f"{where}[]", sent)
        if schema["type"] == "object":
            for key, member in value.items():
                rules = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
                assert rules, f"{where} has no field {key}"
                self.check(member, rules, f"{where}.{key}", sent)


def _methods_of(resource):
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from _methods_of(child)


@functools.cache
def documents():
    return Discovery("compute.v1"), Discovery("container.v1")
