"""Plays pipelines against a controller that acts, standing in for Tekton, the webhook and the scheduler."""

import json
import queue
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tools.harness import Json, holding, objects

from . import clusters
from .controller import Controller, controller_of
from .writable_api_server import WritableApiServer, merged

RUNS_A_SECOND = 4
FIRST_RUN = 1_000_000  # after those of the generated cluster
# A run fits only a roomy node, and has it to itself. So each waits for a node to close, which is the slowest case.
SIZE = {"millicores": 40_000, "mebibytes": 8192}
ROOMY_NODE = clusters.Template(objects.node(
    "<name>", "64", "256Gi", annotations={"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}))
# The default burst would have the controller spend minutes on retiring the light nodes, before the first run.
FLAGS = ["--retire-nodes", "--book-runs", "--kube-client-burst=20000"]


@dataclass(frozen=True)
class Played:
    waits: list[float]  # from each anchor's creation until its gate was lifted
    writes: Counter[str]  # to the runs' pods and nodes, by kind
    other_writes: int  # in the same time, such as the Lease's renewals


@dataclass(frozen=True)
class Started:
    run: int
    waited: float
    anchor: Json
    task: Json


class Engine:
    def __init__(self, cluster: clusters.Cluster) -> None:
        self.writes: Counter[str] = Counter()
        self._lifts: dict[str, queue.Queue[tuple[float, Json]]] = defaultdict(queue.Queue)  # by the anchor's name
        self.api = WritableApiServer(cluster, self._on_patch)

    def start(self, run: int) -> Started:
        """Returns once its first task runs."""
        self._store("pipelineruns", clusters.pipeline_run(run, 0, **SIZE))
        held = clusters.assistant(run)
        lifts, created = self._lifts[held.values["name"]], time.monotonic()
        self._store("pods", held)
        lifted, anchor = lifts.get(timeout=60)
        node = anchor["status"]["nominatedNodeName"]
        assert holding.is_closed(self.api.objects["nodes", "", node]), f"{node} was open when its run was let in"
        anchor = self.api.store("pods", merged(anchor, {"spec": {"nodeName": node}, "status": {
            "phase": "Running", "conditions": None, "nominatedNodeName": None}}))
        return Started(run, lifted - created, anchor, self._store("pods", clusters.task(run, 0, node, **SIZE)))

    def finish(self, started: Started) -> None:
        self.api.remove("pods", started.task)
        for index in range(1, len(clusters.TASKS)):
            task = clusters.task(started.run, index, started.anchor["spec"]["nodeName"], **SIZE)
            self.api.remove("pods", self._store("pods", task))
        self.api.remove("pods", started.anchor)

    def _store(self, plural: str, item: clusters.Item) -> Json:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        return self.api.store(plural, json.loads(item.on_the_wire().replace(clusters.THEN, now)))

    def _on_patch(self, item: Json) -> None:
        kind, name = item.get("kind"), item["metadata"]["name"]
        if kind == "Pod" or (kind == "Node" and name.startswith("roomy")):
            self.writes[kind] += 1
        if kind == "Pod" and not holding.is_held(item):
            self._lifts[name].put((time.monotonic(), item))


def wait_until_settled(controller: Controller, api: WritableApiServer) -> None:
    """Until a whole scan interval has changed no node."""
    before = -1
    while before != api.writes["nodes"]:
        before = api.writes["nodes"]
        controller.wait_for_passes(1)


def play_runs(cluster: clusters.Cluster, count: int) -> Played:
    """They arrive at random, whether or not the earlier ones have started, and so meet every part of a scan."""
    cluster["nodes"] += [ROOMY_NODE.copy(f"roomy-{index}") for index in range(count)]
    engine, dice = Engine(cluster), random.Random(1)
    with engine.api as api, controller_of(api, *FLAGS) as controller, ThreadPoolExecutor(count) as threads:
        wait_until_settled(controller, api)
        before, starting = api.writes.total(), []
        for run in range(FIRST_RUN, FIRST_RUN + count):
            time.sleep(dice.expovariate(RUNS_A_SECOND))
            starting.append(threads.submit(engine.start, run))
        runs = [each.result() for each in starting]
        for started in runs:
            engine.finish(started)
        controller.wait_for_passes(1)
        wait_until_settled(controller, api)
        assert controller.metric("stepdown_bookings_total", basis="spec") == count, controller.tail()
        assert not any(holding.is_closed(api.objects["nodes", "", f"roomy-{index}"]) for index in range(count))
        return Played([run.waited for run in runs], engine.writes, api.writes.total() - before - engine.writes.total())
