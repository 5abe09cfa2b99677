"""Generated builds, as a history's CSV, as the pods that ran them, and as Prometheus's samples of those."""

import json
import math
import random
import time
from collections import defaultdict
from typing import Callable, Iterator, NamedTuple

from tools.harness import objects

from .clusters import TEKTON, Cluster, Template

SCRAPE = 60
END = int(time.time()) // 3600 * 3600


class Build(NamedTuple):
    """Its fields are the columns of a history."""
    arrival: int
    duration: int
    cpu: int
    memory_mib: int
    namespace: str
    job: str
    run: str
    cpu_used: float
    memory_peak_mib: int


def builds(count: int, hours: int) -> list[Build]:
    """They come in runs of four, within hours that end at END. There are more jobs among more builds."""
    dice, made = random.Random(1), []
    starts = sorted(END - 3600 - dice.randrange(hours * 3600) for _ in range(count // 4))
    for run, arrival in enumerate(starts):
        pipeline = dice.randrange(6 * math.ceil(count / 1200))
        for task, cores in enumerate([1, 2, 4, 1 + pipeline % 6]):
            duration = min(1800, 120 + round(dice.lognormvariate(5.5, 0.7)))
            made.append(Build(arrival + 30 * task, duration, cores, 3000 * cores, f"team-{pipeline % 20}",
                              f"job-{pipeline}-{task}", f"run-{run}", round(cores * dice.uniform(0.2, 0.7), 2),
                              cores * dice.randrange(800, 1600)))
    return made


def as_csv(made: list[Build]) -> Iterator[str]:
    return (",".join(map(str, row)) + "\n" for row in [Build._fields, *made])


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def as_pods(made: list[Build]) -> Cluster:
    ended = {"terminated": {"exitCode": 0, "startedAt": "<start>", "finishedAt": "<end>"}}
    pod = objects.build("<name>", "<ns>", cpu="<cpu>", memory="<memory>Mi", node="worker", labels=TEKTON)
    template = Template({**pod, "status": {"phase": "Succeeded", "startTime": "<start>",
                                           "containerStatuses": [{"name": "main", "state": ended}]}})
    return defaultdict(list, pods=[
        template.copy(f"build-{number}", ns=build.namespace, cpu=build.cpu, memory=build.memory_mib, task=build.job,
                      run=build.run, owner=f"build-{number}", start=date(build.arrival),
                      end=date(build.arrival + build.duration)) for number, build in enumerate(made)])


# Each metric's labels, besides those that name the pod, and its value for a build at a time.
_SERIES: dict[str, tuple[dict[str, str], Callable[[Build, int], float]]] = {
    "kube_pod_created": ({}, lambda build, at: build.arrival),
    "kube_pod_start_time": ({}, lambda build, at: build.arrival),
    "kube_pod_info": ({"node": "worker", "created_by_kind": "TaskRun"}, lambda build, at: 1),
    "kube_pod_restart_policy": ({"type": "Never"}, lambda build, at: 1),
    "kube_pod_container_resource_requests": ({"container": "main", "resource": "cpu"}, lambda build, at: build.cpu),
    "container_cpu_usage_seconds_total": ({"container": "main"}, lambda build, at: at * build.cpu_used),
    "container_memory_working_set_bytes": ({"container": "main"}, lambda build, at: build.memory_peak_mib * 2**20),
}


def as_samples(made: list[Build]) -> Iterator[str]:
    """In OpenMetrics. Each pod is deleted as it ends."""
    for metric, (more, value) in _SERIES.items():
        for number, build in enumerate(made):
            labels = {"namespace": build.namespace, "pod": f"build-{number}", "uid": str(number), **more}
            series = metric + "{" + ",".join(f"{key}={json.dumps(text)}" for key, text in labels.items()) + "}"
            for at in range(build.arrival, build.arrival + build.duration, SCRAPE):
                yield f"{series} {value(build, at)} {at}\n"
    yield "# EOF\n"
