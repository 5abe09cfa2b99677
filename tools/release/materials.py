"""A CycloneDX bill of materials: every Debian package whose headers, archives or data went into the program."""

from pathlib import Path
from urllib.parse import quote

from tools.harness import Json

from .files import BUILD, VERSION, run


def system_files() -> set[str]:
    inputs = run("ninja", "-C", BUILD, "-t", "inputs", "stepdown").split()
    headers = run("ninja", "-C", BUILD, "-t", "deps", *(name for name in inputs if name.endswith((".o", ".gch"))))
    return {str(Path(name).resolve()) for name in inputs + headers.split() if name.startswith("/usr/")}


def bill_of_materials() -> Json:
    owners = {line.partition(": ")[0] for line in run("dpkg-query", "--search", *sorted(system_files())).splitlines()}
    listed = run("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\\n", *owners)
    components = [{"type": "library", "name": name, "version": version,
                   "purl": f"pkg:deb/debian/{name}@{quote(version)}?arch=source&distro=debian-12"}
                  for name, version in map(str.split, sorted(set(listed.splitlines())))]
    return {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "components": components,
            "metadata": {"component": {"type": "application", "name": "stepdown", "version": VERSION}}}
