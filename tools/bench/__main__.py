"""Measures stepdown on large generated clusters. Prints each figure beside its target, and fails if one is missed."""

import argparse
import collections
import json
import sys
import tempfile
import time
from contextlib import AbstractContextManager
from itertools import chain
from typing import Callable, Iterable, Iterator

from . import clusters
from .commands import commands
from .controller import Controller, controller_on
from .exports import EXPORTS
from .figures import Figure, report
from .runs import play_runs
from .usage import Cost, cost_of, processor_seconds
from .webhook import profiles, webhook_on
from .webhook_load import webhook_under_load

LARGEST = 5000
RUNS = 200


def startup() -> Iterator[Figure]:
    with controller_on(clusters.services(LARGEST), "--scan-interval=1s") as controller:
        yield Figure("processor time to the first verdict", processor_seconds(controller), "s", 5)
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
    with controller_on(cluster, "--scan-interval=1s", groups=groups) as controller:
        yield Figure("a pass with 10,000 pending pods and 50 groups", controller.seconds_a_pass(5), "s", 1)
        status = controller.status()
    # There is no scheduler here, so the pods that fit a present node are reported as refused by it.
    unhelped = [each["message"] for each in status["unhelped"] if "the scheduler refuses" not in each["message"]]
    assert not unhelped, unhelped[0]
    yield Figure("nodes added", sum(growth["add"] for growth in status["scaleUp"]))
    yield Figure("groups grown", len(status["scaleUp"]))


def spreading(pods: int, sizes: int) -> AbstractContextManager[Controller]:
    """Pending builds with zone spread and a claim each, and 500 groups to choose from."""
    cluster = clusters.nodes_only(3)[0]
    cluster["storageclasses"] = [clusters.DISKS.copy("disks")]
    for number in range(pods):
        cluster["persistentvolumeclaims"].append(clusters.CLAIM.copy(f"build-{number}", ns=clusters.namespace(0)))
        cluster["pods"].append(clusters.build(number, template=clusters.SPREAD_BUILD, run=0,
                                              millicores=1000 + number % sizes, mebibytes=1024))
    groups = [{"name": f"group-{index}", "max": 100, "cpu": 16, "memory": "64Gi",
               "labels": {clusters.ZONE: f"zone-{index % 3}"}} for index in range(500)]
    return controller_on(cluster, "--scan-interval=1s", groups=groups, wait=sizes == 1)


def spread() -> Iterator[Figure]:
    with spreading(2000, sizes=1) as controller:
        yield Figure("a pass with 2,000 spread builds and 500 groups", controller.seconds_a_pass(3), "s", 2)
        yield Figure("nodes added", sum(growth["add"] for growth in controller.status()["scaleUp"]))


def shutdown() -> Iterator[Figure]:
    with spreading(2000, sizes=2000) as controller:
        controller.wait(lambda: processor_seconds(controller) > 3, "a long pass")
        began = time.monotonic()
        assert controller.passes() == 0 and controller.stop() == 0
        yield Figure("from SIGTERM in a long pass to the exit", time.monotonic() - began, "s", 5)


def large_pods() -> Iterator[Figure]:
    cluster = clusters.nodes_only(10)[0]
    cluster["pods"] = [clusters.build(number, f"node-{number % 10}", clusters.LARGE_BUILD) for number in range(300)]
    with controller_on(cluster) as controller:
        yield Figure("memory to list 300 pods of 1 MB", controller.mebibytes("VmHWM"), "MiB", 150)


def read_file(pieces: Iterable[str], *command: str) -> tuple[float, Cost]:
    """The file's size in MiB, and what the command cost."""
    with tempfile.NamedTemporaryFile("w", prefix="stepdown-") as file:
        file.writelines(pieces)
        file.flush()
        return file.tell() / 2**20, cost_of(*command, "-f", file.name)


def plan_from_file(nodes: int, pieces: Iterable[str], seconds: float) -> Iterator[Figure]:
    size, reading = read_file(pieces, "plan")
    assert f"of {nodes} nodes could go" in reading.output
    yield Figure("size of the file", size, "MiB")
    yield Figure("processor time of plan -f", reading.seconds, "s", seconds)
    yield Figure("peak memory", reading.mebibytes, "MiB", 1536)


def exports() -> Iterator[Figure]:
    for engine, export in EXPORTS.items():
        (_, small), (size, large) = (read_file(export.pieces(builds), "recommend", "-o=json")
                                     for builds in (10**5, 10**6))
        assert sum(job["builds"] for job in json.loads(large.output)["jobs"]) == 10**6
        yield Figure(f"{engine}: size of the file", size, "MiB")
        yield Figure(f"{engine}: processor time of recommend -f", large.seconds, "s")
        yield Figure(f"{engine}: peak memory", large.mebibytes, "MiB")
        yield Figure(f"{engine}: growth of time", large.seconds / small.seconds, "times", 15)
        yield Figure(f"{engine}: growth of memory", large.mebibytes / small.mebibytes, "times", 11)


def dump() -> Iterator[Figure]:
    return plan_from_file(LARGEST, clusters.as_list(clusters.services(LARGEST), clusters.Item.from_kubectl), 5)


def yaml_dump() -> Iterator[Figure]:
    items = chain.from_iterable(clusters.services(1400).values())
    return plan_from_file(1400, chain(["kind: List\nitems:\n"], (item.as_yaml() for item in items)), 6)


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


def release() -> Iterator[Figure]:
    shapes: dict[str, Callable[[int], clusters.Cluster]] = {
        "builds": clusters.builds, "pipelines": lambda nodes: clusters.pipelines(nodes, held=0)}
    for name, shape in shapes.items():
        played = play_runs(shape(LARGEST), RUNS)
        waits = sorted(played.waits)
        yield Figure(f"among {name}: until a run is let in, p50", waits[RUNS // 2 - 1], "s")
        yield Figure(f"among {name}: until a run is let in, p99", waits[RUNS * 99 // 100 - 1], "s", 2)
        yield Figure(f"among {name}: a run's writes to its pods", played.writes["Pod"] / RUNS)
        yield Figure(f"among {name}: a run's writes to its node", played.writes["Node"] / RUNS)
        yield Figure(f"among {name}: all other writes, for each run", played.other_writes / RUNS)


def growth_of(shape: Callable[[int], clusters.Cluster], *flags: str) -> Callable[[], Iterator[Figure]]:
    def measure() -> Iterator[Figure]:
        seconds, memory = {}, {}
        for nodes, passes in [(LARGEST // 10, 30), (LARGEST, 8)]:
            with controller_on(shape(nodes), "--retire-nodes", "--scan-interval=500ms", *flags) as controller:
                seconds[nodes], memory[nodes] = controller.seconds_a_pass(passes), controller.mebibytes("VmHWM")
                spare = sum(controller.metric("stepdown_nodes", state=state) for state in ("unneeded", "retiring"))
                closed, held = controller.metric("stepdown_closed_nodes"), controller.metric("stepdown_held_runs")
            yield Figure(f"{nodes} nodes: spare", spare)
            if "--book-runs" in flags:
                assert closed and held, "the passes did not place runs"
                yield Figure(f"{nodes} nodes: closed", closed)
                yield Figure(f"{nodes} nodes: held runs", held)
            yield Figure(f"{nodes} nodes: a pass", seconds[nodes], "s")
            yield Figure(f"{nodes} nodes: peak memory", memory[nodes], "MiB")
        # Over tenfold, because the smaller cluster fits in the processor's cache. Quadratic work would give 100.
        yield Figure("growth of time", seconds[LARGEST] / seconds[LARGEST // 10], "times", 15)
        yield Figure("growth of memory", memory[LARGEST] / memory[LARGEST // 10], "times", 11)
    return measure


BENCHMARKS = {
    "startup": startup, "scale-up": scale_up, "spread": spread, "shutdown": shutdown, "large-pods": large_pods,
    "dump": dump, "yaml": yaml_dump, "churn": churn, "profiles": webhook_with_profiles,
    "services": growth_of(clusters.services), "anti-affinity": growth_of(clusters.anti_affinity),
    "builds": growth_of(clusters.builds), "pipelines": growth_of(clusters.pipelines, "--book-runs"),
    "release": release, "exports": exports, "commands": commands, "webhook": webhook_under_load,
}


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="any of " + ", ".join(BENCHMARKS) + "; by default all")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)}")
    met = [report(name, BENCHMARKS[name]()) for name in names]
    return 0 if all(met) else 1


sys.exit(main())
