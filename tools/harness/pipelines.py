"""The pods of a Tekton pipeline whose tasks share a workspace, and so a node."""

from typing import Any

from . import objects
from .api import Json

_COMPONENT = {"app.kubernetes.io/component": "affinity-assistant"}


def _on_one_host(labels: dict[str, str]) -> Json:
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}


def _pin(run: str) -> dict[str, str]:
    return {**_COMPONENT, "app.kubernetes.io/instance": run}


def _of_run(run: str, pipeline: str) -> dict[str, str]:
    return {"tekton.dev/pipelineRun": run, "tekton.dev/pipeline": pipeline}


def assistant(run: str, pipeline: str = "service", **as_for_pod: Any) -> Json:
    """Named as its run. Delete it when the run ends."""
    apart = [{"weight": 100, "podAffinityTerm": _on_one_host(_COMPONENT)}]
    return objects.pod(run, cpu="50m", labels=_pin(run) | _of_run(run, pipeline), **as_for_pod,
                       affinity={"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": apart}})


def task(run: str, name: str, pipeline: str = "service", **as_for_build: Any) -> Json:
    """Named RUN-NAME."""
    beside = {"requiredDuringSchedulingIgnoredDuringExecution": [_on_one_host(_pin(run))]}
    return objects.build(f"{run}-{name}", labels=_of_run(run, pipeline) | {"tekton.dev/pipelineTask": name},
                         affinity={"podAffinity": beside}, **as_for_build)
