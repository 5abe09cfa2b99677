"""A burst of pipelines and plain builds, and the trickle after it, drawn as it happens."""

import random
import time
from dataclasses import dataclass
from typing import Callable

from tools.harness import Api, Json, Server

from . import picture, stage
from .engine import Engine

BURST, TRICKLE_UNTIL = 48, 36


@dataclass(frozen=True)
class Bill:
    pipelines: int
    booked: int  # of the pipelines
    builds: int
    shared_nodes: int
    minutes: float
    peak_nodes: int
    node_hours: float


def schedule() -> list[tuple[float, float]]:
    """When each piece of work arrives, and how long it takes."""
    dice = random.Random(4)
    burst = [(dice.uniform(1, 4), min(dice.lognormvariate(2, 0.6), 22)) for _ in range(BURST)]
    trickle = [(minute + 0.5, dice.uniform(3, 8)) for minute in range(5, TRICKLE_UNTIL)]
    return sorted(burst + trickle)


def play(api: Api, controller: Server, on_status: Callable[[list[Json]], None]) -> Bill:
    """Returns once all work has ended and one node is left."""
    engine, due = Engine(api), schedule()
    pipelines, builds, peak, node_minutes, drawn = 0, 0, 0, 0.0, -1
    shared: set[str] = set()
    began, minute = time.monotonic(), 0.0
    print(picture.HEADER)
    while True:
        before, minute = minute, time.monotonic() - began
        while due and due[0][0] <= minute:
            if pipelines == builds:
                pipelines += 1
                engine.start_pipeline(f"pipeline-{pipelines}", due.pop(0)[1])
            else:
                builds += 1
                engine.start_build(f"build-{builds}", due.pop(0)[1])
        engine.advance(minute)
        status = controller.status()
        machines = status["groups"][0]["target"]
        peak, node_minutes = max(peak, machines), node_minutes + machines * (minute - before)
        on_status(status["nodes"])
        if int(minute) // 2 > drawn:
            drawn = int(minute) // 2
            pods = api.items("Pod", stage.NAMESPACE, fields="status.phase!=Succeeded")
            work = picture.work_by_node(pods)
            shared |= {node for node, letters in work.items() if picture.is_shared(letters)}
            print(picture.draw(int(minute), status["nodes"], work), flush=True)
            if not due and not pods and len(status["nodes"]) == 1:
                booked = int(controller.metric("stepdown_bookings_total"))
                return Bill(pipelines, booked, builds, len(shared), minute, peak, node_minutes / 60)
        time.sleep(0.1)
