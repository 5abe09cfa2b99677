"""No flag of Cluster Autoscaler's is silently ignored. `plan` takes the controller's flags, and needs no cluster."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tools.harness import objects, stepdown_program

DOCS = (Path(__file__).parents[2] / "docs/from-cluster-autoscaler.md").read_text()


def plan(*flags):
    return subprocess.run([stepdown_program(), "plan", "-f", "-", *flags], input=json.dumps(objects.node("only")),
                          capture_output=True, text=True, timeout=60)


def documented(row):
    """The flags in that row of the page's table."""
    flags = re.findall(r"`(--[\w-]+)`", re.search(rf"^\| {row} \|.*$", DOCS, re.MULTILINE)[0])
    assert flags
    return flags


@pytest.mark.parametrize("row", ["Logging", "Profiling", "Saving work"])
def test_a_needless_flag_gets_a_warning_and_changes_nothing(row):
    flags = documented(row)

    done = plan(*(f"{flag}=1" for flag in flags))

    assert (done.returncode, done.stdout) == (0, plan().stdout)
    assert re.findall(r"(--[\w-]+) has no effect", done.stderr) == flags


def test_a_feature_that_stepdown_lacks_may_only_be_off():
    for flag in documented("Features"):
        refused, off = plan(flag), plan(f"{flag}=false")
        assert refused.returncode == 2
        assert f"{flag}=true: stepdown does not have this feature" in refused.stderr
        assert (off.returncode, off.stderr) == (0, "")


def test_any_other_flag_is_refused_by_name():
    for flag in documented("Any other"):
        done = plan(f"{flag}=1")
        assert (done.returncode, done.stderr) == (2, f"stepdown: unknown flag {flag} (see --help)\n")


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
