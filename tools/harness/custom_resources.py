"""Other projects' custom resources, with no schema."""

from . import objects
from .api import Api, Json
from .waiting import wait_for

SCALABLE = ["MachineDeployment", "MachineSet", "MachinePool"]


def define(api: Api, group: str, kind: str, served: str = "v1beta2") -> None:
    api.versions[kind] = f"{group}/{served}"
    if api.call("GET", api.path(kind))[0] == 200:
        return
    plural = kind.lower() + "s"
    scale: Json = {"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}}
    version = {"name": served, "served": True, "storage": True,
               "subresources": {"status": {}, **(scale if kind in SCALABLE else {})},
               "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}
    api.create(objects.manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]}))
    wait_for(lambda: f'"{plural}"'.encode() in api.call("GET", f"/apis/{group}/{served}")[1], f"{kind} to be served")


def remove_definition(api: Api, name: str) -> None:
    """Returns once it has gone, and its objects with it."""
    api.delete("CustomResourceDefinition", name)
    wait_for(lambda: not api.find("CustomResourceDefinition", name), f"{name} to go")
