"""Measures stepdown on large generated clusters. Prints each figure beside its target, and fails if one is missed."""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from tools.harness import stepdown_program

from . import clusters
from .controller import controller_on
from .webhook import profiles, webhook_on

LARGEST = 5000


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = ""
    limit: float | None = None


def startup() -> Iterator[Figure]:
    with controller_on(clusters.services(LARGEST), "--scan-interval=1s") as controller:
        yield Figure("processor time to the first verdict", controller.processor_seconds(), "s", 5)
        controller.wait_for_passes(3)
        before = controller.mebibytes("VmHWM")
        controller.api.force_relist()
        controller.wait(lambda: controller.api.pod_lists > 1, "the relist")
        controller.wait_for_passes(2)
        yield Figure("peak memory", before, "MiB", 200)
        yield Figure("peak memory with a relist, over that", controller.mebibytes("VmHWM") / before, "times", 2)


def scale_up() -> Iterator[Figure]:
    cluster = clusters.services(500)
    cluster["pods"] += [clusters.build(number, template=clusters.PENDING_BUILD, millicores=1000 + number % 100 * 70)
                        for number in range(10_000)]
    # No group can take a twentieth of the pods, so most groups are chosen in turn, and all are weighed each time.
    groups = [{"name": f"group-{index}", "max": 50, "cpu": 8 + index, "memory": f"{32 + 4 * index}Gi"}
              for index in range(50)]
    with tempfile.NamedTemporaryFile("w") as config:
        print(json.dumps({"groups": groups}), file=config, flush=True)
        with controller_on(cluster, "--cloud-provider=simulated", f"--cloud-config={config.name}",
                           "--scan-interval=1s") as controller:
            yield Figure("a pass with 10,000 pending pods and 50 groups", controller.seconds_a_pass(5), "s", 1)
            status = controller.status()
    assert not status["unhelped"], status["unhelped"][0]["message"]
    yield Figure("nodes added", sum(growth["add"] for growth in status["scaleUp"]))
    yield Figure("groups grown", len(status["scaleUp"]))


def dump() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder:
        path = Path(folder) / "dump.json"
        with path.open("w") as file:
            file.write('{\n    "apiVersion": "v1",\n    "items": [')
            for index, item in enumerate(item for items in clusters.services(LARGEST).values() for item in items):
                file.write((",\n" if index else "\n") + item.from_kubectl())
            file.write('\n    ],\n    "kind": "List"\n}\n')
        done = subprocess.run(["/usr/bin/time", "--format=%U %S %M", stepdown_program(), "plan", "-f", path],
                              capture_output=True, text=True, check=True)
        assert f"of {LARGEST} nodes could go" in done.stdout
        user, system, kibibytes = map(float, done.stderr.split())
        yield Figure("size of the file", path.stat().st_size / 2**20, "MiB")
    yield Figure("processor time of plan -f", user + system, "s", 5)
    yield Figure("peak memory", kibibytes / 1024, "MiB", 1536)


def churn() -> Iterator[Figure]:
    nodes, at_once, batch = 500, 10_000, 200
    running: collections.deque[clusters.Item] = collections.deque()
    memory = {}
    with controller_on(clusters.nodes_only(nodes)[0], "--retire-nodes", "--scan-interval=1s") as controller:
        for first in range(0, 1_000_000, batch):
            begun = [clusters.build(number, f"node-{number % nodes}") for number in range(first, first + batch)]
            running += begun
            ended = [running.popleft() for _ in range(len(running) - at_once)]
            controller.api.announce([("ADDED", pod) for pod in begun] + [("DELETED", pod) for pod in ended])
            if first + batch in (200_000, 1_000_000):
                memory[first + batch] = controller.mebibytes("VmHWM")
        assert controller.api.pod_lists == 1, "a relist would hide a leak"
    yield Figure("peak memory after 200,000 builds", memory[200_000], "MiB")
    yield Figure("peak memory after 1,000,000, over that", memory[1_000_000] / memory[200_000], "times", 1.1)


def webhook_with_profiles() -> Iterator[Figure]:
    with webhook_on(profiles(10_000)) as webhook:
        yield Figure("the webhook's peak memory", webhook.mebibytes("VmHWM"), "MiB", 60)


def growth_of(shape: Callable[[int], clusters.Cluster]) -> Callable[[], Iterator[Figure]]:
    def measure() -> Iterator[Figure]:
        seconds, memory = {}, {}
        for nodes, passes in [(LARGEST // 10, 30), (LARGEST, 8)]:
            with controller_on(shape(nodes), "--retire-nodes", "--scan-interval=500ms") as controller:
                seconds[nodes], memory[nodes] = controller.seconds_a_pass(passes), controller.mebibytes("VmHWM")
                spare = sum(controller.metric("stepdown_nodes", state=state) for state in ("unneeded", "retiring"))
            yield Figure(f"{nodes} nodes: spare", spare)
            yield Figure(f"{nodes} nodes: a pass", seconds[nodes], "s")
            yield Figure(f"{nodes} nodes: peak memory", memory[nodes], "MiB")
        # Over tenfold, because the smaller cluster fits in the processor's cache. Quadratic work would give 100.
        yield Figure("growth of time", seconds[LARGEST] / seconds[LARGEST // 10], "times", 15)
        yield Figure("growth of memory", memory[LARGEST] / memory[LARGEST // 10], "times", 11)
    return measure


BENCHMARKS = {
    "startup": startup, "scale-up": scale_up, "dump": dump, "churn": churn, "profiles": webhook_with_profiles,
    "services": growth_of(clusters.services), "anti-affinity": growth_of(clusters.anti_affinity),
    "builds": growth_of(clusters.builds), "pipelines": growth_of(clusters.pipelines),
}


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="any of " + ", ".join(BENCHMARKS) + "; by default all")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)}")
    missed = 0
    for name in names:
        print(name, flush=True)
        for what, value, unit, limit in BENCHMARKS[name]():
            met = limit is None or value <= limit
            missed += not met
            target = "" if limit is None else f"at most {limit:g}" + ("" if met else ": MISSED")
            print(f"  {what:48}{value:8.{3 if value < 1000 else 4}g} {unit:7}{target}".rstrip(), flush=True)
    return 1 if missed else 0


sys.exit(main())
