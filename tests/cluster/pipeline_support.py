"""Plays Tekton's part, and sets up the webhook that books room for runs."""

import time

import yaml
from controller_support import HOME
from webhook_support import Webhook

from tools.harness import pipelines, wait_for

MILLICORES = "stepdown.dev/run-millicores"
OFFER = "stepdown-run-room"


def booked_millicores(pod):
    """The API server writes 3000 as 3k."""
    return int(pod["spec"]["containers"][0]["resources"]["requests"].get(MILLICORES, "0").replace("k", "000"))


def would_book(api, anchor=None):
    path = api.path("Pod", namespace="default") + "?dryRun=All"
    return booked_millicores(api.request("POST", path, anchor or pipelines.assistant("trial")))


def start_webhook(cluster, stepdown, *flags):
    return Webhook(cluster, stepdown, f"--namespace={HOME}", *flags).register()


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
