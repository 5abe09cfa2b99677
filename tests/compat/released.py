"""What release 0.1.0 stored and accepted. Its fixtures never change: a later release adds a folder of its own."""

from pathlib import Path

import yaml

FIXTURES = Path(__file__).parent / "0.1.0"


def fixture(name):
    return yaml.safe_load((FIXTURES / name).read_text())


def lines(name):
    return (FIXTURES / name).read_text().splitlines()


def fields(value, path=""):
    """Every field at any depth, as "nodes[].name: str"."""
    found = {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}
    if isinstance(value, dict):
        return found.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return found.union(*(fields(item, f"{path}[]") for item in value))
    return found


def missing_fields(output, name):
    return fields(fixture("json.yaml")[name]) - fields(output)
