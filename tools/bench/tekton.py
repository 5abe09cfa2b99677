"""A task's pod with all that Tekton adds to it, as an API server would send it to the webhook."""

import base64

from tools.harness import Json, objects

from .clusters import managed_fields

NAMESPACE = "ci"
STEPS = ["fetch", "compile", "test", "publish"]
SCRIPT = "#!/bin/sh\nset -eu\ncd /workspace/source\nmake --jobs=4 --keep-going TARGET=linux-amd64 all\n"
DEFAULTS = {"defaultRequest": {"cpu": "1", "memory": "2Gi"}, "default": {"cpu": "4", "memory": "8Gi"}}
LIMIT_RANGE = objects.manifest("v1", "LimitRange", "defaults", NAMESPACE,
                               spec={"limits": [{"type": "Container", **DEFAULTS}]})
_SHARED = ["bin", "scripts", "downward", "steps", "results", "home", "workspace"]
_VOLUMES = [*_SHARED, *(f"run-{index}" for index in range(len(STEPS)))]


def _container(name: str, volumes: list[str], *arguments: str) -> Json:
    return {"name": name, "resources": {},
            "image": f"registry.example.com/ci/{name}@sha256:{'0' * 64}", "imagePullPolicy": "IfNotPresent",
            "command": ["/tekton/bin/entrypoint"], "args": arguments, "terminationMessagePath": "/tekton/termination",
            "terminationMessagePolicy": "File",
            "volumeMounts": [{"name": f"tekton-internal-{each}", "mountPath": f"/tekton/{each}"} for each in volumes]}


def task_pod(name: str) -> Json:
    steps = [_container(f"step-{step}", _VOLUMES, "-wait_file", f"/tekton/run/{index - 1}/out", "-post_file",
                        f"/tekton/run/{index}/out", "-termination_path", "/tekton/termination", "-step_metadata_dir",
                        f"/tekton/run/{index}/status", "-entrypoint", f"/tekton/scripts/script-{index}", "--")
             for index, step in enumerate(STEPS)]
    scripts = base64.b64encode(SCRIPT.encode() * len(STEPS)).decode()
    init = [_container("prepare", ["bin", "steps"], "init", *STEPS),
            _container("place-scripts", ["bin", "scripts"], "-c", scripts)]
    labels = {"app.kubernetes.io/managed-by": "tekton-pipelines", "tekton.dev/pipeline": "ci",
              "tekton.dev/pipelineRun": name, "tekton.dev/pipelineTask": "build", "tekton.dev/taskRun": name}
    defaulted = "; ".join(f"cpu, memory {part} for {'container' if each in steps else 'init container'} {each['name']}"
                          for each in steps + init for part in ("request", "limit"))
    pod = objects.build(f"{name}-pod", NAMESPACE, labels=labels, containers=steps, initContainers=init,
                        annotations={"kubernetes.io/limit-ranger": f"LimitRanger plugin set: {defaulted}"},
                        volumes=[{"name": f"tekton-internal-{each}", "emptyDir": {}} for each in _VOLUMES])
    task_run = {"apiVersion": "tekton.dev/v1", "kind": "TaskRun", "metadata": {"name": name, "uid": name}}
    pod = objects.owned(pod, task_run)
    # The LimitRange gives its defaults after the fields' owners are noted, which is how the webhook knows them.
    pod["metadata"]["managedFields"] = [{"manager": "controller", "operation": "Update", "fieldsType": "FieldsV1",
                                         "fieldsV1": managed_fields(pod)}]
    for container in init + steps:
        container["resources"] = {"requests": DEFAULTS["defaultRequest"], "limits": DEFAULTS["default"]}
    return pod


def review() -> Json:
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "1", "kind": {"group": "", "version": "v1", "kind": "Pod"}, "operation": "CREATE",
        "resource": {"group": "", "version": "v1", "resource": "pods"}, "namespace": NAMESPACE,
        "userInfo": {"username": "system:serviceaccount:tekton-pipelines:tekton-pipelines-controller"},
        "object": task_pod("build")}}
