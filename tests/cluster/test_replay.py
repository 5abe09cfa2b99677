"""`./dev bench replay`, on a history whose outcome is plain."""

import json
import subprocess
import sys
from pathlib import Path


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


def test_generated_runners_play_beside_another_autoscaler():
    result = replay("arc", "--beside", "--mixed", "--minutes=10", "--seed=3")
    assert result["runs"] > 0 and result["failed"] == 0 and result["nodeHours"] > 0
