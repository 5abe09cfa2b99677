"""What a real API server stores when it calls the webhook, and what `stepdown admit` says of it."""

import json
import random

import pytest
from webhook_support import NAMESPACE, Webhook, cpu_requests, give_defaults, limit_range, task, try_out

from tools.harness import ApiError, objects, wait_for

FOUR_STEPS = task(None, None, None, None)


def test_defaults_are_shared_on_create_and_on_apply(cluster, api, stepdown):
    give_defaults(cluster)
    server = Webhook(cluster, stepdown).register()
    stored = api.create(task(None, "1", None, None))
    assert cpu_requests(stored) == ["250m", "1", "250m", "250m"]
    assert stored["metadata"]["annotations"]["stepdown.dev/sized"].startswith("share: pod requests cpu 4 to 1750m")
    assert server.metric("stepdown_given_back_cpu_cores_total") == 2.25

    # An annotation that was copied from another pod says nothing of this one.
    copy = task(None, None, name="copy", annotations=stored["metadata"]["annotations"])
    applied = api.request("PATCH", api.path("Pod", "copy", NAMESPACE) + "?fieldManager=test", copy, "apply-patch+yaml")
    assert cpu_requests(applied) == ["500m", "500m"]

    api.patch("LimitRange", "defaults", limit_range(defaultRequest={"cpu": "2"}), NAMESPACE)
    wait_for(lambda: cpu_requests(try_out(api, task(None, None, None, name="next"))) == ["666m"] * 3, "the new default")


def test_the_mode_comes_from_the_pod_then_the_namespace_then_the_flag(cluster, api, stepdown):
    give_defaults(cluster)
    Webhook(cluster, stepdown, "--sizing=off").register()
    untouched = try_out(api, FOUR_STEPS)
    assert cpu_requests(untouched) == ["1"] * 4
    assert "stepdown.dev/sized" not in untouched["metadata"]["annotations"]

    api.patch("Namespace", NAMESPACE, {"metadata": {"annotations": {"stepdown.dev/sizing": "peak"}}})
    wait_for(lambda: cpu_requests(try_out(api, task("2", "2"))) == ["1", "1"], "the namespace's mode")
    assert cpu_requests(try_out(api, task("2", None, annotations={"stepdown.dev/sizing": "share"}))) == ["2", "500m"]
    assert cpu_requests(try_out(api, task("2", None, annotations={"stepdown.dev/sizing": "off"}))) == ["2", "1"]

    assert cpu_requests(try_out(api, task("2", None, annotations={"stepdown.dev/sizing": "pe\nak"}))) == ["2", "1"]
    assert len(api.warnings) == 1 and "not share, peak, measured or off" in api.warnings[0]


@pytest.mark.parametrize("flag, prepare", [("--size-init-containers", "300m"), ("--size-init-containers=false", "1")])
def test_a_defaulted_init_container_is_lowered_on_request(cluster, api, stepdown, flag, prepare):
    give_defaults(cluster)
    Webhook(cluster, stepdown, flag).register()
    inits = [objects.container("prepare"), {**objects.container("sidecar-db"), "restartPolicy": "Always"}]
    assert cpu_requests(try_out(api, task("100m", "200m", initContainers=inits)), "initContainers") == [prepare, "1"]


def test_a_repair_gets_the_pod_admitted_and_warns_the_caller(cluster, api, stepdown):
    give_defaults(cluster, default={"cpu": "2"}, maxLimitRequestRatio={"cpu": "4"})
    with pytest.raises(ApiError):
        try_out(api, task("250m", "3"))
    Webhook(cluster, stepdown).register()
    assert cpu_requests(try_out(api, task("250m", "3"))) == ["500m", "3"]
    first, second = api.warnings
    assert "step-0: cpu request raised from 250m to 500m" in first
    assert "step-1: cpu limit raised from 2 to 3" in second


def test_a_dry_run_counts_and_logs(cluster, api, stepdown):
    give_defaults(cluster)
    server = Webhook(cluster, stepdown, "--dry-run").register()
    assert cpu_requests(api.create(FOUR_STEPS)) == ["1"] * 4
    assert server.metric("stepdown_given_back_cpu_cores_total") == 3
    assert server.metric("stepdown_webhook_dry_run") == 1
    assert "sizing/build: would be sized by share: pod requests cpu 4 to 1" in server.log()


def test_admit_surveys_the_unfinished_pods(cluster, api, stepdown):
    give_defaults(cluster)
    for pod in (FOUR_STEPS, task("2", "2", name="stated"), objects.pod("web", NAMESPACE),
                {**task(None, None, name="finished"), "status": {"phase": "Succeeded"}}):
        api.create(pod)
    [row] = json.loads(stepdown.run("admit", "-A", "-o", "json").stdout)["namespaces"]
    assert (row["namespace"], row["pods"], row["requests"]["cpu"]) == (NAMESPACE, 2, "8")
    assert {mode: back["cpu"] for mode, back in row["givenBack"].items()} == {"share": "3", "peak": "5"}
    assert stepdown.run("admit", "-A").stdout.splitlines()[1].split()[:5] == [NAMESPACE, "2", "8.00", "3.00", "(38%)"]

    dump = cluster.folder / "dump.yaml"
    dump.write_text(cluster.run("kubectl", "get", "pods,limitranges", "-A", "-o", "yaml", "--show-managed-fields"))
    assert json.loads(stepdown.run("admit", "-A", "-f", dump, "-o", "json").stdout)["namespaces"] == [row]
    dump.write_text(cluster.run("kubectl", "get", "pods,limitranges", "-A", "-o", "yaml"))
    assert "--show-managed-fields" in stepdown.run("admit", "-f", dump).stdout


def random_range(rng, namespace):
    def maybe(field, *choices):
        return {field: {"cpu": rng.choice(choices)}} if rng.random() < 0.45 else {}

    whole = {**maybe("min", "500m", "1500m"), **maybe("maxLimitRequestRatio", "4030m", "6")}
    return limit_range(namespace, whole, defaultRequest={"cpu": rng.choice(["777m", "1"])},
                       **maybe("default", "1", "2", "4030m"), **maybe("min", "10m", "200m"), **maybe("max", "8"),
                       **maybe("maxLimitRequestRatio", "4030m", "10"))


def random_pod(rng, namespace, name):
    def amount(chance, *choices):
        return {"cpu": rng.choice(choices)} if rng.random() < chance else None

    def container(name):
        return objects.container(name, amount(0.3, "0", "250m", "1", "3"), amount(0.2, "1", "3"))

    inits = [{**container(f"init-{i}"), "restartPolicy": rng.choice([None, "Always"])} for i in range(rng.randrange(3))]
    containers = [container(f"step-{i}") for i in range(rng.randint(1, 5))] + [container("db")] * rng.randrange(2)
    own = {"requests": amount(0.1, "2", "8"), "limits": amount(0.1, "8", "16")}
    return task(name=name, namespace=namespace, annotations={"stepdown.dev/sizing": rng.choice(["share", "peak"])},
                containers=containers, initContainers=inits, resources=own if any(own.values()) else None)


def test_admit_predicts_the_api_server_with_and_without_the_webhook(cluster, api, stepdown):
    def stored_or_none(pod):
        try:
            return try_out(api, pod)
        except ApiError as error:
            assert error.status in (403, 422) and "cpu" in str(error).lower(), error
            return None

    rng = random.Random(1)
    give_defaults(cluster)
    ranges = [random_range(rng, cluster.namespace(f"sizing-{i}")) for i in range(20)]
    pods = [random_pod(rng, f"sizing-{i % 20}", f"build-{i}") for i in range(300)]
    for each in ranges:
        api.create(each)
    for i in range(20):
        wait_for(lambda: (stored_or_none(task(None, namespace=f"sizing-{i}")) or {}).get("status", {}).get("qosClass")
                 != "BestEffort", "the LimitRange to apply")
    file = cluster.folder / "pods.json"
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": ranges + pods}))
    previews = json.loads(stepdown.run("admit", "-f", file, "--size-init-containers", "-o", "json").stdout)["pods"]

    admitted = [stored_or_none(pod) is not None for pod in pods]
    Webhook(cluster, stepdown, "--size-init-containers").register()
    for pod, preview, was_admitted in zip(pods, previews, admitted, strict=True):
        stored = stored_or_none(pod)
        assert was_admitted == ("refused" not in preview["before"]), (pod, preview)
        assert (stored is not None) == ("refused" not in preview["after"]), (pod, preview)
        assert stored or not was_admitted, (pod, preview)
        if stored:
            assert stored["status"]["qosClass"] == preview["after"]["qosClass"]
            by_name = {c["name"]: c for c in stored["spec"]["containers"] + stored["spec"].get("initContainers", [])}
            for change in preview["changes"]:
                assert by_name[change["container"]]["resources"][change["field"]]["cpu"] == change["after"]
    rules = {change["rule"] for preview in previews for change in preview["changes"]}
    assert rules == {"share", "admissible", "repair", "peak", "init"}
    assert 50 < sum(admitted) < 280
