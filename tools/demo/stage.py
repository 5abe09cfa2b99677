"""What the demo sets up: a namespace for CI, the webhook, and a controller with simulated nodes."""

import base64
import json

from tools.harness import Api, ControlPlane, Json, Server, Stepdown, free_port, holding, objects, wait_for

NAMESPACE = "ci"
STEPS = ["fetch", "compile", "test", "publish"]
SLOTS = 4  # of a node, each for one build or one pipeline
NODE_CORES = 2 * SLOTS + 1  # the odd core is for the pipelines' assistants

# A second of the demo stands for a minute, so these are the default flags with their minutes turned into seconds.
FLAGS = ["--scan-interval=167ms", "--scale-down-unneeded-time=10s", "--scale-down-delay-after-add=10s",
         "--node-delete-delay-after-taint=83ms", "--scale-down-linger-time=1s", "--leader-elect=false",
         "--kube-client-qps=300", "--kube-client-burst=300"]


def steps() -> list[Json]:
    """They state no resources."""
    return [objects.container(f"step-{step}") for step in STEPS]


def as_stored(api: Api) -> Json:
    """A build, after every stage of admission."""
    build = objects.build("example", NAMESPACE, containers=steps())
    return api.request("POST", api.path("Pod", namespace=NAMESPACE) + "?dryRun=All", build)


def limit_namespace(plane: ControlPlane) -> None:
    limits = [{"type": "Container", "defaultRequest": {"cpu": "2", "memory": "4Gi"}}]
    plane.api.create(objects.manifest("v1", "LimitRange", "defaults", plane.namespace(NAMESPACE),
                                      spec={"limits": limits}))
    wait_for(lambda: "requests" in as_stored(plane.api)["spec"]["containers"][0]["resources"],
             "the LimitRange to apply")


def start_webhook(plane: ControlPlane, stepdown: Stepdown) -> Server:
    port = free_port()
    certificate, key = plane.certificate("webhook")
    server = stepdown.serve("webhook", f"--listen=127.0.0.1:{port}", f"--tls-cert-file={certificate}",
                            f"--tls-private-key-file={key}", "--namespace=stepdown")
    plane.api.create(objects.manifest(
        "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "stepdown", webhooks=[{
            "name": "sizing.stepdown.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "failurePolicy": "Ignore",
            "clientConfig": {"url": f"https://127.0.0.1:{port}/mutate",
                             "caBundle": base64.b64encode(plane.authority.read_bytes()).decode()},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        }]))
    wait_for(lambda: "annotations" in as_stored(plane.api)["metadata"], "the API server to call the webhook")
    return server


def start_controller(plane: ControlPlane, stepdown: Stepdown) -> Server:
    groups = plane.folder / "groups.json"
    groups.write_text(json.dumps({"groups": [
        {"name": "ci", "min": 1, "max": 30, "cpu": NODE_CORES, "memory": "32Gi", "bootTime": "1.5s"}]}))
    server = stepdown.serve("controller", "--cloud-provider=simulated", f"--cloud-config={groups}",
                            f"--namespace={plane.namespace('stepdown')}", *FLAGS)
    wait_for(lambda: server.status().get("nodes"), "the first node")
    wait_for(lambda: plane.api.find("Lease", holding.OFFER, "stepdown"), "the controller to offer room for runs")
    return server
