"""What `stepdown simulate` makes of the builds and the group that a replay would play."""

import argparse
import csv
import tempfile
from dataclasses import astuple
from pathlib import Path

from tools.harness import Json
from tools.traces.simulate import simulate

from .history import read_builds


def estimate(options: argparse.Namespace) -> Json:
    builds = read_builds(options.history, options.skip, options.minutes * 60)
    group = {"name": "ci", "min": 1, "max": options.max_nodes, "cpu": options.cores,
             "memory": f"{4 * options.cores}Gi", "bootTime": f"{options.boot}s"}
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder:
        history = Path(folder) / "builds.csv"
        with history.open("w", newline="") as file:
            csv.writer(file).writerows([["arrival", "duration", "cpu", "memory_mib", "job"], *map(astuple, builds)])
        result = simulate(history, [group], f"--until={options.minutes}m", *options.flags)
    return {"runs": result["builds"], "lost": result["buildsLost"], "nodeHours": result["nodeHours"],
            "floorNodeHours": result["floorNodeHours"], "meanDelaySeconds": round(result["meanWaitSeconds"]),
            "p95DelaySeconds": round(result["p95WaitSeconds"])}
