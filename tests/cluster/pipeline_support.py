"""Plays Tekton's part, and sets up the two servers that hold runs."""

import time

import yaml
from controller_support import HOME
from webhook_support import Webhook, try_out

from tools.harness import holding, pipelines, wait_for

FAST_CLIENT = ["--kube-client-qps=100", "--kube-client-burst=100"]


def needs(cpu):
    """An anchor's annotations."""
    return {"stepdown.dev/run-cpu": cpu, "stepdown.dev/run-memory": "1Gi"}


def would_hold(api):
    return holding.is_held(try_out(api, pipelines.assistant("trial")))


def start_webhook(cluster, stepdown, *flags):
    return Webhook(cluster, stepdown, f"--namespace={HOME}", *flags).register()


class Pool:
    """Both servers, with a group of one to `most` nodes of 4 cores. Its pods are in the namespace "default"."""

    def __init__(self, cluster, stepdown, scene, *flags, most=9, **options):
        self._api, self._scene = cluster.api, scene
        self.webhook = start_webhook(cluster, stepdown)
        self.controller = scene.simulated(*FAST_CLIENT, *flags, group={"min": 1, "max": most}, **options)
        [self.first_node] = wait_for(scene.nodes, "the first node")
        wait_for(lambda: not scene.taints(self.first_node) and would_hold(self._api), "anchors to be held")

    def pod(self, name):
        return self._api.get("Pod", name, "default")

    def node_of(self, name):
        return self.pod(name)["spec"].get("nodeName")

    def is_held(self, name):
        return holding.is_held(self.pod(name))

    def why_held(self, name):
        """What Tekton and `kubectl describe` show."""
        [condition] = self.pod(name)["status"]["conditions"]
        assert (condition["type"], condition["reason"]) == ("PodScheduled", "SchedulingGated")
        return condition["message"]

    def closed_nodes(self):
        return {node["metadata"]["name"] for node in self._api.items("Node") if holding.is_closed(node)}

    def start(self, pod):
        """Returns the pod once it runs."""
        self._api.create(pod)
        self._scene.wait_running(pod["metadata"]["name"])
        return self.pod(pod["metadata"]["name"])

    def kill_webhook(self):
        """As the chart has it, the API server then admits pods unchanged."""
        [configuration] = self._api.items("MutatingWebhookConfiguration")
        hooks = [{**hook, "failurePolicy": "Ignore"} for hook in configuration["webhooks"]]
        self._api.patch("MutatingWebhookConfiguration", configuration["metadata"]["name"], {"webhooks": hooks})
        self.webhook.kill()
        trial = self._api.path("Pod", namespace="default") + "?dryRun=All"
        wait_for(lambda: self._api.call("POST", trial, pipelines.assistant("trial"))[0] == 201, "pods to be admitted")


def install_profiles(cluster, chart):
    rendered = cluster.run("helm", "template", "stepdown", chart, "--show-only=templates/profiles.yaml")
    cluster.api.create(yaml.safe_load(rendered))
    cluster.api.versions["Profile"] = "stepdown.dev/v1alpha1"
    wait_for(lambda: cluster.api.call("GET", cluster.api.path("Profile"))[0] == 200, "the CRD")


def run_to_its_end(api, pods, build):
    """Returns the seconds for which it waited for a node. `pods` is a Mirror."""
    name = build["metadata"]["name"]

    def seen(condition):
        wait_for(lambda: any(each["metadata"]["name"] == name and condition(each) for each in pods.items()), name, 180)
        return time.monotonic()

    created = time.monotonic()
    api.create(build)
    waited = seen(lambda pod: "nodeName" in pod["spec"]) - created
    seen(lambda pod: pod["status"]["phase"] == "Succeeded")
    return waited


def run_pipeline(api, pods, run, tasks=2, cpu="2", seconds=1.5):
    """Its tasks run in turn. Returns the seconds for which each waited."""
    api.create(pipelines.assistant(run, annotations={"stepdown.dev/run-cpu": cpu}))
    waits = [run_to_its_end(api, pods, pipelines.task(run, f"task-{index}", cpu=cpu, seconds=seconds))
             for index in range(tasks)]
    api.delete("Pod", run, "default")
    return waits
