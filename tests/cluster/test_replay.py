"""`./dev bench replay`, on a history whose outcome is plain."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tools.demo.stage import NAMESPACE
from tools.harness import objects, wait_for
from tools.replay.engines import Engines
from tools.replay.runs import Run, Task


def replay(*arguments):
    return json.loads(subprocess.check_output([sys.executable, "-m", "tools.replay", *arguments],
                                              cwd=Path(__file__).parents[2]))


def test_three_builds_that_each_fill_a_node_all_get_one(tmp_path):
    (tmp_path / "builds.csv").write_text("arrival,duration,cpu\n" + "2025-03-09T07:05:00Z,3600,16\n" * 3)
    result = replay(tmp_path / "builds.csv", "--minutes=6")
    assert (result["runs"], result["failed"], result["lost"], result["floorNodeHours"]) == (3, 0, 0, 0.3)
    assert 0.1 < result["nodeHours"] <= 0.3 and result["p95DelaySeconds"] >= 90


def test_simulate_is_asked_about_only_the_builds_of_the_window(tmp_path):
    (tmp_path / "builds.csv").write_text("arrival,duration,cpu\n0,60,1\n" + "600,7200,16\n" * 3 + "9000,60,1\n")
    result = replay(tmp_path / "builds.csv", "--skip=600", "--minutes=60", "--simulate")
    assert result["runs"] == 3 and 2.9 <= result["nodeHours"] <= 3


def test_a_build_whose_node_is_removed_counts_as_lost(cluster, api, kubelet):
    cluster.namespace(NAMESPACE)
    api.create(objects.node("only"))
    engines = Engines(api, time.monotonic, speed=1, node_cores=4, marks=True)
    engines.start(Run(0, "plain", "unit", (Task("job", 1, 3600),)))
    wait_for(lambda: engines.advance() or engines.playing["run-1"].waited is not None, "the build to get its node")
    api.delete("Node", "only")
    wait_for(lambda: engines.advance() or not engines.playing, "the build to end")
    engines.close()
    assert (engines.failed, engines.lost) == (1, 1)


def test_generated_runners_play_beside_another_autoscaler():
    result = replay("arc", "--beside", "--mixed", "--minutes=10", "--seed=3")
    assert result["runs"] > 0 and result["failed"] == 0 and result["nodeHours"] > 0
