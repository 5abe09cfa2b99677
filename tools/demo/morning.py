"""A burst of pipelines and the trickle after it, drawn as it happens."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from typing import Callable

from tools.harness import Api, Json, Server

from . import stage

BURST, TRICKLE_UNTIL = 48, 36
MARKS = {"unremovable": "█", "retiring": "▒", "unneeded": "░", "deleting": "░"}
LEGEND = "█ in use   ▒ retiring: steered around until its builds end   ░ empty: goes when its timer runs out"


@dataclass(frozen=True)
class Bill:
    builds: int
    minutes: float
    peak_nodes: int
    node_hours: float


def schedule() -> list[tuple[float, float]]:
    """When each build arrives, and how long it takes."""
    dice = random.Random(4)
    burst = [(dice.uniform(1, 4), min(dice.lognormvariate(2, 0.6), 22)) for _ in range(BURST)]
    trickle = [(minute + 0.5, dice.uniform(3, 8)) for minute in range(5, TRICKLE_UNTIL)]
    return sorted(burst + trickle)


def draw(minute: int, nodes: list[Json], phases: Counter[str]) -> str:
    states = Counter(node["state"] for node in nodes)
    bar = "".join(mark * 2 * states[state] for state, mark in MARKS.items())
    return f"  {minute:6} {phases['Running']:8} {phases['Pending']:8} {len(nodes):6}  {bar}"


def play(api: Api, controller: Server, on_status: Callable[[list[Json]], None]) -> Bill:
    """Returns once every build has ended and one node is left."""
    due = schedule()
    builds, peak, node_minutes, drawn = len(due), 0, 0.0, -1
    began, minute = time.monotonic(), 0.0
    print(f"  {LEGEND}\n\n  minute  running  waiting  nodes")
    while True:
        before, minute = minute, time.monotonic() - began
        while due and due[0][0] <= minute:
            stage.start_pipeline(api, f"run-{builds - len(due) + 1}", due.pop(0)[1])
        stage.end_finished_pipelines(api)
        status = controller.status()
        machines = status["groups"][0]["target"]
        peak, node_minutes = max(peak, machines), node_minutes + machines * (minute - before)
        on_status(status["nodes"])
        if int(minute) // 2 > drawn:
            drawn = int(minute) // 2
            tasks = api.items("Pod", stage.NAMESPACE, labels="tekton.dev/pipelineTask")
            phases = Counter(task["status"]["phase"] for task in tasks)
            print(draw(int(minute), status["nodes"], phases), flush=True)
            if not due and phases["Running"] + phases["Pending"] == 0 and len(status["nodes"]) == 1:
                return Bill(builds, minute, peak, node_minutes / 60)
        time.sleep(0.1)
