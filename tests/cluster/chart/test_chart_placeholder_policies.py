"""What the API server lets a controller do that works beside another autoscaler. No server of ours runs here."""

import json

import pytest
from release import NAMESPACE, Release

from tools.harness import objects, wait_for

KARPENTER, AUTOSCALER = "karpenter.sh/do-not-disrupt", "cluster-autoscaler.kubernetes.io/safe-to-evict"


@pytest.fixture(scope="module")
def steering(audited_control_plane):
    with Release(audited_control_plane) as release:
        release.helm("install", "--create-namespace",
                     values={"webhook": {"replicas": 0}, "controller": {"replicas": 0, "retireNodes": True}})
        # Pod Security would refuse some of these pods before our policy had its say.
        relax = {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}
        release.api.patch("Namespace", NAMESPACE, relax)
        trial = release.api.path("Pod", "", NAMESPACE) + "?dryRun=All"
        wait_for(lambda: release.api.call("POST", trial, objects.pod("any", NAMESPACE))[0] < 300, "the new label")
        release.api.create(objects.pod("theirs", NAMESPACE, annotations={
            KARPENTER: "true", AUTOSCALER: "false", "stepdown.dev/protected": KARPENTER}))
        wait_for(lambda: refusal(release, "DELETE", "theirs") and
                 "only placeholder pods" in refusal(release, "POST", "", objects.pod("any", NAMESPACE)), "the policies")
        yield release
        release.helm("uninstall", "--no-hooks")
        audited_control_plane.clear()
        relax["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] = "restricted"
        release.api.patch("Namespace", NAMESPACE, relax)


def refusal(release, method, name, body=None):
    api = release.as_account("controller")
    status, reply = api.call(method, api.path("Pod", name, NAMESPACE) + "?dryRun=All", body,
                             "merge-patch+json" if method == "PATCH" else "json")
    return "" if status < 300 else json.loads(reply)["message"]


def placeholder(container=None, **spec):
    return objects.pod("placeholder", NAMESPACE, labels={"stepdown.dev/placeholder": "run"}, **{
        "priorityClassName": "stepdown-placeholder", "automountServiceAccountToken": False,
        "containers": [{**objects.container("main"), **(container or {})}], **spec})


@pytest.mark.parametrize("pod, message", [
    (placeholder(priorityClassName="stepdown-controller"), "their own low priority"),
    (placeholder(nodeName="any"), "their own low priority"),
    (placeholder(serviceAccountName="stepdown-webhook"), "no credentials"),
    (placeholder(automountServiceAccountToken=True), "no credentials"),
    (placeholder(volumes=[{"name": "key", "secret": {"secretName": "any"}}]), "no credentials"),
    (placeholder({"envFrom": [{"secretRef": {"name": "any"}}]}), "no credentials"),
    (placeholder(hostNetwork=True), "no privilege"),
    (placeholder({"securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}), "no privilege"),
])
def test_the_controller_may_create_only_harmless_placeholders(steering, pod, message):
    assert refusal(steering, "POST", "", placeholder()) == ""
    assert message in refusal(steering, "POST", "", pod)


def test_the_controller_may_delete_no_other_pod(steering):
    assert "may delete only placeholder pods" in refusal(steering, "DELETE", "theirs")


def test_the_controller_may_lift_only_the_protection_that_the_webhook_added(steering):
    def lifting(key):
        return refusal(steering, "PATCH", "theirs", {"metadata": {"annotations": {key: None}}})

    assert lifting(KARPENTER) == ""
    assert "only its own annotations" in lifting(AUTOSCALER)
