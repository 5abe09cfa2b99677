"""Generated runs, in which a small pod decides where large ones go."""

import math
import random
from dataclasses import dataclass
from typing import Literal

from .history import Build

Engine = Literal["tekton", "arc", "plain"]


@dataclass(frozen=True)
class Task:
    name: str
    cores: float
    seconds: float
    after: tuple[str, ...] = ()
    mebibytes: float | None = None  # by default, 3 GiB for each core


@dataclass(frozen=True)
class Run:
    arrival: float  # in seconds
    engine: Engine
    kind: str
    tasks: tuple[Task, ...]  # each after those that it waits for

    def earliest_ends(self) -> dict[str, float]:
        """By task, in seconds from the arrival."""
        ends: dict[str, float] = {}
        for task in self.tasks:
            ends[task.name] = max((ends[name] for name in task.after), default=0) + task.seconds
        return ends

    def shortest_length(self) -> float:
        return max(self.earliest_ends().values())


_CLONE = Task("clone", 0.25, 30)
# Each kind's share of the runs, and its tasks at their median length.
_KINDS: dict[Engine, dict[str, tuple[int, list[Task]]]] = {
    "tekton": {
        "service": (4, [_CLONE, Task("lint", 1, 120, ("clone",)), Task("unit", 3, 300, ("clone",)),
                        Task("image", 4, 240, ("clone",)), Task("e2e", 6, 420, ("unit", "image"))]),
        "library": (3, [_CLONE, Task("compile", 4, 360, ("clone",)), Task("test", 2, 300, ("compile",))]),
        "docs": (2, [_CLONE, Task("render", 1, 180, ("clone",))]),
        "release": (1, [_CLONE, Task("compile", 8, 720, ("clone",)), Task("scan", 2, 240, ("compile",)),
                        Task("publish", 0.5, 120, ("compile",))]),
    },
    "arc": {"small": (3, [Task("job", 2, 360)]), "medium": (2, [Task("job", 4, 540)]),
            "large": (1, [Task("job", 6, 720)])},
}
_LONGEST_TASK = 1500


def run_of(build: Build) -> Run:
    return Run(build.arrival, "plain", build.job, (Task("job", build.cores, build.duration, (), build.mebibytes),))


def floor_node_hours(runs: list[Run], length: float, node_cores: int) -> float:
    """What it would cost if no task waited, and nodes were full and came and went at once. One node always stays."""
    changes = [(length, 0.0)]  # a time, and the cores that are needed from then on, less those before
    for run in runs:
        ends = run.earliest_ends()
        for task in run.tasks:
            end = run.arrival + ends[task.name]
            changes += [(min(length, end - task.seconds), task.cores), (min(length, end), -task.cores)]
    node_seconds = cores = since = 0.0
    for at, change in sorted(changes):
        node_seconds += max(1, math.ceil(round(cores, 3) / node_cores)) * (at - since)
        cores, since = cores + change, at
    return node_seconds / 3600


def generate(engine: Engine, length: float, mixed: bool, seed: int) -> list[Run]:
    """Pushes come in two rushes, and each starts one to five runs. With `mixed`, it starts a plain build too."""
    chance = random.Random(seed)
    busiest, spread = (2.1 / 60, 0.2) if engine == "tekton" else (3.5 / 60, 0.6)  # pushes a second

    def business(at: float) -> float:
        rushes = [(0.86, 0.22, 0.1), (0.48, 0.69, 0.08)]
        return 0.14 + sum(height * math.exp(-((at / length - peak) / width) ** 2) for height, peak, width in rushes)

    runs: list[Run] = []
    at = 0.0
    while (at := at + chance.expovariate(busiest)) < length:
        if chance.random() > business(at):
            continue
        for _ in range(chance.choice([1, 1, 1, 1, 2, 2, 5])):
            [kind] = chance.choices(list(_KINDS[engine]), [share for share, _ in _KINDS[engine].values()])
            runs.append(Run(at, engine, kind, tuple(
                Task(task.name, task.cores, min(_LONGEST_TASK, task.seconds * chance.lognormvariate(0, spread)),
                     task.after) for task in _KINDS[engine][kind][1])))
        if mixed:
            runs.append(Run(at, "plain", "test", (Task("job", 3, chance.uniform(120, 720)),)))
    return runs
