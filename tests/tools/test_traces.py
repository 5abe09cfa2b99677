"""Each public trace's format becomes a history, and a history has a floor."""

import gzip
import json
import struct
import subprocess
import sys
from pathlib import Path

from tools.replay.runs import Run, Task, floor_node_hours
from tools.traces.sources import HOUR, SOURCES, Row, history_of


def history(name, data):
    return history_of(SOURCES[name].read(data))


def tasks(*milliseconds):
    return b"".join(struct.pack(">II", *each) for each in milliseconds)


def test_firefox_counts_whole_seconds_from_the_first_task():
    assert history("firefox-builds", tasks((5000, 90_400), (65_900, 200))) == [
        Row(0, 90, 6, 18000), Row(61, 1, 6, 18000)]


def test_one_day_of_firefox_tests_is_kept():
    data = tasks(*((hour * HOUR * 1000, hour * 1000) for hour in (16, 17, 40, 41)))
    assert [row[:2] for row in history("firefox-tests", data)] == [(0, 17), (23 * HOUR, 40)]


def test_prow_is_put_in_order_without_the_jobs_that_had_not_ended():
    times = [("Oct 15 00:02:00", ""), ("Oct 15 00:01:00", "1h0m5s"), ("Oct 14 23:59:00", "9s")]
    jobs = [{"repo": "acme/shop", "number": 7, "job": "unit", "started": started, "duration": duration}
            for started, duration in times]
    first, second = history("kubernetes", f"var allBuilds = {json.dumps(jobs)};\n".encode())
    assert (first[:2], second[:2]) == ((0, 9), (120, 3605))
    assert first[2:] == second[2:] and (first.job, first.run) == ("unit", "acme/shop#7")


def test_bitcoin_leaves_out_the_jobs_that_never_ran():
    jobs = [{"name": "lint", "executingTimestamp": 9, "duration": duration, "log_status_code": log, "build": {"id": 3}}
            for duration, log in [(0, 200), (40, 200), (300, 500)]]
    [row] = history("bitcoin", gzip.compress(json.dumps(jobs).encode()))
    assert (row.duration, row.job, row.run) == (40, "lint", "3")


def test_sap_keeps_its_own_requests_and_peaks():
    data = b"time;component;buildProfile;targets;max_rss;memreq\n2025-04-01 10:00:00.5;db;debug;all,dist;2097152;64\n"
    assert history("sap", data) == [Row(0, None, None, 64, "db/debug/all,dist", "", 2)]


def test_another_folder_is_refused_with_what_to_clone(tmp_path):
    done = subprocess.run([sys.executable, "-m", "tools.traces", "kubernetes", tmp_path], capture_output=True,
                          text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 1 and not done.stdout and "github.com/kubernetes/test-infra" in done.stderr


def test_the_floor_has_whole_nodes_and_at_least_one_until_the_end():
    chain = Run(HOUR, "tekton", "ci", (Task("small", 17, HOUR), Task("large", 33, 9 * HOUR, ("small",))))
    assert floor_node_hours([chain], 4 * HOUR, 16) == 1 + 2 + 3 + 3
