"""No flag of Cluster Autoscaler's is silently ignored. `plan` takes the controller's flags, and needs no cluster."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from controller_support import passes

from tools.harness import objects, stepdown_program

DOCS = (Path(__file__).parents[2] / "docs/from-cluster-autoscaler.md").read_text()


def plan(*flags):
    dump = [objects.node("only"), objects.pod("web", node="only")]
    return subprocess.run([stepdown_program(), "plan", "-f", "-", *flags], input=json.dumps(dump),
                          capture_output=True, text=True, timeout=60)


def documented(heading, row=".*"):
    """The flags in the page's table under that heading, or in one row of it."""
    section = DOCS.split(f"### {heading}\n")[1].split("\n#")[0]
    flags = re.findall(r"`(--[\w-]+)`", " ".join(re.findall(rf"^\| {row} \|.*$", section, re.MULTILINE)))
    assert flags
    return flags


def test_the_page_has_each_flag_of_cluster_autoscaler_once():
    flags = documented("Accepted") + documented("Accepted with a warning") + documented("Refused")

    # In 1.36.1: config/flags/flags.go, and those of leader election, feature gates, klog and the GCE provider.
    assert len(flags) == len(set(flags)) == 164


def test_an_accepted_flag_is_known_and_has_an_effect():
    # Each is given alone, since 1 is not a valid value for them all.
    complaint = re.compile("unknown flag|has no effect|does not have this feature")

    assert [flag for flag in documented("Accepted") if complaint.search(plan(f"{flag}=1").stderr)] == []


def test_a_needless_flag_gets_a_warning_and_changes_nothing():
    flags = documented("Accepted with a warning")

    done = plan(*(f"{flag}=1" for flag in flags))

    assert (done.returncode, done.stdout) == (0, plan().stdout)
    assert re.findall(r"(--[\w-]+) has no effect", done.stderr) == flags


@pytest.mark.parametrize("row, off", [("`false`", "false"), ("Empty", "")])
def test_a_feature_that_stepdown_lacks_may_only_be_off(row, off):
    for flag in documented("Refused", row):
        refused, accepted = plan(f"{flag}=true"), plan(f"{flag}={off}")
        assert refused.returncode == 2
        assert f"{flag}=true: stepdown does not have this feature" in refused.stderr
        assert (accepted.returncode, accepted.stderr) == (0, "")


def test_any_other_flag_is_refused_by_name():
    done = plan("--no-such-flag=1")

    assert (done.returncode, done.stderr) == (2, "stepdown: unknown flag --no-such-flag (see --help)\n")


@pytest.mark.parametrize("flags, cause", [
    ("--cloud-provider=azure", "--cloud-provider=azure: expected one of none|"),
    ("--expander=grpc", "no expander grpc"),
    ("--leader-elect-resource-lock=endpoints", "expected leases"),
    ("--nodes=0:3:ci", "--nodes needs a --cloud-provider"),
    ("--scale-down-enabled false", 'unexpected argument "false"'),
    ("--scale-down-unneeded-time=1d", "expected a duration"),
    ("--scale-down-unneeded-time=-1m", "must not be negative"),
    ("--scan-interval=0", "--scan-interval must be positive"),
    ("--cores-total=9:1", "the minimum is above the maximum"),
    ("--drain-priority-config=0:60 --max-grateful-termination-sec=9", "cannot be used with"),
    ("--leader-elect-renew-deadline=15s", "must be longer than --leader-elect-renew-deadline"),
    ("--leader-elect-retry-period=9s", "--leader-elect-retry-period must"),
])
def test_a_wrong_value_is_one_line_that_says_why(flags, cause):
    done = plan(*flags.split())

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_a_price_for_a_group_that_does_not_exist_gets_one_warning(scene, stepdown, tmp_path):
    prices = tmp_path / "prices.yaml"
    prices.write_text("{cpu: 0.03, memory: 0.004, groups: {ci: 0.1, ic: 0.2}}")
    flags = ["--expander=price", f"--price-table={prices}"]
    controller = scene.simulated(*flags)
    passes(controller)
    groups = tmp_path / "groups.yaml"
    groups.write_text("groups: [{name: ci, cpu: 4, memory: 16Gi}]")

    planned = stepdown.run("plan", "--cloud-provider=simulated", f"--cloud-config={groups}", *flags)

    for log in (controller.log(), planned.stderr):
        assert re.findall(r'a price for "(\w+)", but there is no such node group', log) == ["ic"]
