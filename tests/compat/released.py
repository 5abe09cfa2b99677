"""What each release stored and accepted. Its fixtures never change: a later release has a folder for what it added."""

from pathlib import Path

import yaml

FIXTURES = Path(__file__).parent / "0.1.0"
RELEASES = ["0.1.0", "0.2.0"]


def folder(release):
    return FIXTURES.with_name(release)


def fixture(name, release="0.1.0"):
    return yaml.safe_load((folder(release) / name).read_text())


def lines(name, release="0.1.0"):
    return (folder(release) / name).read_text().splitlines()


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
