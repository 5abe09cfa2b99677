"""From the chart of release 0.1.0. Its pods run today's program, under that release's flags and rights."""

import json

import pytest
from release import NAMESPACE, ROOT, ci_build
from test_chart_scaling import GROUPS, QUICKLY

from tools.harness import wait_for

RELEASED = ROOT / "tests/compat/0.1.0/stepdown-0.1.0.tgz"
VALUES = {"webhook": {"sizing": "share", "replicas": 1},
          "controller": {"cloudProvider": "simulated", "cloudConfig": {"contents": json.dumps(GROUPS)},
                         "extraArgs": {**QUICKLY, "skip-nodes-with-local-storage": False, "v": 4}}}
CRD = ("CustomResourceDefinition", "profiles.stepdown.dev")


@pytest.mark.parametrize("reuse", [False, True], ids=["the same values", "--reuse-values"])
def test_an_upgrade_adds_the_crd_and_keeps_the_certificate(release, reuse):
    api = release.api
    wait_for(lambda: not api.find(*CRD), "an earlier test's CRD to go")
    release.helm("install", "--create-namespace", values=VALUES, chart=RELEASED)
    release.attach()
    certificate = api.get("Secret", "stepdown-webhook", NAMESPACE)["data"]

    release.helm("upgrade", "--reuse-values") if reuse else release.helm("upgrade", values=VALUES)
    release.wait_for_rollout()
    assert api.find(*CRD) and api.get("Secret", "stepdown-webhook", NAMESPACE)["data"] == certificate
    assert release.sizes()
    api.create(ci_build("after", cpu="3", nodeSelector={"pool": "ci"}))
    wait_for(lambda: api.get("Pod", "after", "default")["spec"].get("nodeName"), "a node to be bought", 90)
    wait_for(lambda: api.find("Lease", "stepdown-run-room", NAMESPACE), "the new rights to be used", 90)
