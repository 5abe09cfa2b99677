import json
import os
import re
import subprocess

import pytest
import yaml
from rendering import CHART, EVERYTHING, ROOT, helm, render

from tools.harness import program, stepdown_program

SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"


def pod_of(objects, part):
    return objects[f"Deployment/stepdown-{part}"]["spec"]["template"]


def container_of(objects, part):
    return pod_of(objects, part)["spec"]["containers"][0]


def writes(objects, part):
    """All that the part's roles allow besides reading, as "verb resource [name]"."""
    roles = filter(None, (objects.get(f"{kind}/stepdown-{part}") for kind in ("ClusterRole", "Role")))
    return {f"{verb} {resource} {name}".strip() for role in roles for rule in role["rules"]
            for verb in set(rule["verbs"]) - {"get", "list", "watch"}
            for resource in rule["resources"] for name in rule.get("resourceNames", [""])}


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_it_lints_and_renders_the_same_every_time(values):
    linted = helm("lint", "--strict", values=values)
    assert linted.returncode == 0, linted.stdout
    assert len({helm("template", "stepdown", values=values).stdout for _ in range(3)}) == 1


def test_the_plain_manifest_is_current():
    fresh = subprocess.check_output([ROOT / "tools/render_manifests.sh"], env={**os.environ, "HELM": program("helm")})
    stored = (ROOT / "manifests/install.yaml").read_text()
    assert list(yaml.safe_load_all(stored)) == list(yaml.safe_load_all(fresh)), "run ./dev manifests"


def test_the_chart_installs_this_version():
    version = re.search(r"project\(stepdown VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert container_of(render(), "webhook")["image"] == f"stepdown:{version}"


def test_the_schema_describes_exactly_the_values():
    def compare(values, schema):
        assert schema["additionalProperties"] is False
        assert values.keys() == schema["properties"].keys() - {"global"}
        for key, value in values.items():
            if value and "properties" in schema["properties"][key]:
                compare(value, schema["properties"][key])

    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    compare({**defaults, "enabled": True}, json.loads((CHART / "values.schema.json").read_text()))


@pytest.mark.parametrize("values, cause", [
    ({"webhok": {}}, "webhok"),
    ({"webhook": {"replica": 3}}, "replica"),
    ({"webhook": {"certificate": {"sorce": "secret"}}}, "sorce"),
    ({"webhook": {"sizing": "max"}}, "sizing"),
    ({"webhook": {"stepPrefix": '") || true || ("'}}, "stepPrefix"),
    ({"webhook": {"hostNetwork": True}}, "10250 is the kubelet's"),
    ({"webhook": {"port": 8085}}, "must differ"),
    ({"webhook": {"certificate": {"source": "secret", "secretName": "mine"}}}, "caBundle"),
    ({"webhook": {"certificate": {"secretName": "mine"}}}, "source=secret"),
    ({"webhook": {"certificate": {"issuerRef": {"name": "mine"}}}}, "source=cert-manager"),
    ({"webhook": {"extraArgs": {"step-prefix": "task-"}}}, "set webhook.stepPrefix"),
    ({"webhook": {"guardEvictions": "two hours"}}, "guardEvictions"),
    ({"controller": {"bookRuns": True}}, "bookRuns needs"),
    ({"controller": {"replacement": {"maxNodeAge": "7 days"}}}, "maxNodeAge"),
    ({"controller": {"replacement": {"atOnce": "150%"}}}, "atOnce"),
    ({"controller": {"cloudProvider": "azure"}}, "cloudProvider"),
    ({"controller": {"extraArgs": {"cloud-provider": "aws"}}}, "set controller.cloudProvider"),
    ({"controller": {"extraArgs": {"cloud-provider_1": "aws"}}}, "set controller.cloudProvider"),
    ({"controller": {"extraArgs": {"status-config-map-name_1": "a"}}}, "cannot be repeated"),
    ({"controller": {"extraArgs": {"scan_interval": "5s"}}}, "scan_interval"),
    ({"controller": {"extraArgs": {"kubeconfig": "/etc/other"}}}, "the cluster that it is installed in"),
    ({"controller": {"cloudProvider": "aws", "expanderPriorities": {"high": ["ci"]}}}, "high"),
    ({"controller": {"cloudProvider": "aws", "expanderPriorities": {"10": ["ci"]}}}, "extraArgs.expander"),
    ({"controller": {"extraArgs": {"--scan-interval": "5s"}}}, "--scan-interval"),
    ({"controller": {"nodeGroups": [{"name": "ci", "min": 0, "max": 1}]}}, "need a controller.cloudProvider"),
    ({"controller": {"cloudProvider": "aws", "nodeGroups": [{"name": "ci", "min": 2, "max": 1}]}}, "ci has a min"),
    ({"controller": {"cloudProvider": "gce", "cloudConfig": {"contents": "a", "secretName": "b"}}}, "not both"),
    ({"webhook": {"serviceAccount": {"name": "one"}}, "serviceAccount": {"name": "one"}}, "must differ"),
    ({"serviceAccount": {"name": 'a"] || true'}}, "name"),
    ({"monitoring": {"clusterLabel": "k8s.cluster"}}, "clusterLabel"),
    ({"monitoring": {"alerts": {"enabled": True, "disabled": ["BuildLost"]}}}, "no alert BuildLost"),
])
def test_a_bad_value_is_refused_by_name(values, cause):
    done = helm("template", "stepdown", values=values)
    assert done.returncode != 0
    assert cause in done.stderr


@pytest.mark.parametrize("off, on", [("webhook", "controller"), ("controller", "webhook")])
def test_either_half_can_be_turned_off(off, on):
    objects = render(**{**EVERYTHING, off: {**EVERYTHING[off], "enabled": False}})
    assert f"Deployment/stepdown-{on}" in objects
    assert not [name for name in objects if name.endswith(off)]
    groups = objects["PrometheusRule/stepdown-alerts"]["spec"]["groups"]
    assert {group["name"] for group in groups} == {f"stepdown-{on}", "stepdown-watches"}


def test_the_webhook_writes_only_its_own_objects():
    assert writes(render(), "webhook") == {"create pods", "patch secrets stepdown-webhook",
                                           "create secrets stepdown-webhook",
                                           "patch mutatingwebhookconfigurations stepdown-webhook"}
    steering = {"retireNodes": True, "bookRuns": False}
    assert writes(render(webhook=EVERYTHING["webhook"], controller=steering), "webhook") == {"create pods"}


@pytest.mark.parametrize("webhook, controller, expected", [
    ({}, {}, {"patch pods", "patch nodes"}),
    ({"dryRun": True}, {}, set()),
    ({}, {"bookRuns": False}, set()),
    ({}, {"dryRun": True}, set()),
    ({}, {"enabled": False}, set()),
])
def test_the_webhook_may_lift_gates_only_where_it_adds_them(webhook, controller, expected):
    objects = render(webhook={**EVERYTHING["webhook"], **webhook}, controller={"cloudProvider": "aws", **controller})
    assert writes(objects, "webhook") - {"create pods"} == expected
    assert ("--book-runs=false" in container_of(objects, "webhook")["args"]) == bool(controller)


@pytest.mark.parametrize("values, version, may", [
    ({}, "1.30.0", True), ({}, "1.29.0", False), ({"installAdmissionPolicies": False}, "1.34.0", False),
    ({"webhook": {"dryRun": True}}, "1.34.0", False)])
def test_the_webhook_may_create_pods_only_where_a_policy_narrows_that(values, version, may):
    rendered = filter(None, yaml.safe_load_all(helm("template", "stepdown", values=values, version=version).stdout))
    objects = {f"{item['kind']}/{item['metadata']['name']}": item for item in rendered}
    assert ("create pods" in writes(objects, "webhook")) == may
    assert ("ValidatingAdmissionPolicyBinding/stepdown-trials" in objects) == may


@pytest.mark.parametrize("booked", [None, True])
def test_the_webhook_is_told_if_booking_was_asked_for_by_name(booked):
    objects = render(controller={"cloudProvider": "aws", "bookRuns": booked})
    assert ("--book-runs=true" in container_of(objects, "webhook")["args"]) == bool(booked)


def status_maps(name):
    return {f"update configmaps {name}", *(f"update configmaps {name}-journal-{page}" for page in range(25))}


ALWAYS = {"create events", "patch events", "create leases", "create configmaps"}
OBSERVING = ALWAYS | {"update leases stepdown-controller", *status_maps("stepdown-status")}
STEERING = {"patch nodes", "delete ephemeralrunners", "patch leases stepdown-placement",
            "delete leases stepdown-placement"}
BOOKING = {"patch pods", "patch pods/status"}
EVICTING = {"create pods/eviction"}
PLACEHOLDERS = {"create pods", "delete pods"}
MIGRATING = {"patch nodes/status", "delete leases stepdown-run-room"}
REMOVING = ALWAYS | STEERING | BOOKING | EVICTING
SCALING = REMOVING | {"update leases cluster-autoscaler", *status_maps("cluster-autoscaler-status")}
LEARNING = {"create profiles", "patch profiles", "delete profiles"}
RENAMED = {"leader-elect-resource-name": "lock", "status-config-map-name": "report"}


@pytest.mark.parametrize("controller, allowed, hook", [
    ({}, OBSERVING, None),
    ({"cloudProvider": "clusterapi", "dryRun": True}, OBSERVING, None),
    ({"cloudProvider": "simulated", "dryRun": True}, OBSERVING, None),
    ({"retireNodes": True, "dryRun": True}, OBSERVING, None),
    ({"retireNodes": True}, OBSERVING | STEERING | BOOKING | EVICTING | PLACEHOLDERS, ["untaint"]),
    ({"retireNodes": True, "bookRuns": False}, OBSERVING | STEERING | {"patch pods"}, ["untaint"]),
    ({"cloudProvider": "aws", "migrateBookings": True}, SCALING | MIGRATING, ["untaint", "--all"]),
    ({"cloudProvider": "aws", "migrateBookings": True, "dryRun": True}, OBSERVING, None),
    ({"cloudProvider": "aws", "bookRuns": False}, SCALING - BOOKING, ["untaint", "--all"]),
    ({"cloudProvider": "aws", "dryRun": True, "extraArgs": RENAMED}, OBSERVING, None),
    ({"cloudProvider": "aws", "extraArgs": RENAMED},
     REMOVING | {"update leases lock", *status_maps("report")},
     ["untaint", "--all"]),
    ({"cloudProvider": "aws"}, SCALING, ["untaint", "--all"]),
    ({"cloudProvider": "gke"}, SCALING, ["untaint", "--all", "--ignore-cluster-autoscaler-lease"]),
    ({"cloudProvider": "gce", "untaintOnUninstall": False}, SCALING, None),
    ({"cloudProvider": "clusterapi", "cloudConfig": {"secretName": "management"}}, SCALING, ["untaint", "--all"]),
    ({"cloudProvider": "clusterapi"}, SCALING | {"patch machines", "patch machinedeployments/scale",
                                                 "patch machinepools/scale", "patch machinesets/scale"},
     ["untaint", "--all"]),
])
def test_the_controllers_rights_follow_its_mode(controller, allowed, hook):
    objects = render(controller=controller)
    assert writes(objects, "controller") == allowed | (set() if controller.get("dryRun") else LEARNING)
    job = objects.get("Job/stepdown-untaint")
    assert (job and job["spec"]["template"]["spec"]["containers"][0]["args"]) == hook
    editing_pods = allowed & {"patch pods"}
    undoing = allowed & {"patch nodes", *MIGRATING} | editing_pods | {"delete leases stepdown-placement"}
    assert writes(objects, "untaint") == (undoing if hook else set())


@pytest.mark.parametrize("values", [
    {}, {"webhook": {"dryRun": True}}, {"webhook": {"enabled": False}}, {"fullnameOverride": "other"}], ids=str)
def test_a_policy_narrows_every_account_that_may_patch_pods(values):
    objects = render(controller={"cloudProvider": "aws"}, **values).values()
    patching = {f"system:serviceaccount:ci-tools:{role['metadata']['name']}" for role in objects
                for rule in role.get("rules", []) if "pods" in rule["resources"] and "patch" in rule["verbs"]}
    narrowed = {user for policy in objects if policy["kind"] == "ValidatingAdmissionPolicy"
                and "pods" in policy["spec"]["matchConstraints"]["resourceRules"][0]["resources"]
                for user in re.findall('"(.*?)"', policy["spec"]["matchConditions"][0]["expression"])}
    assert patching and narrowed == patching


@pytest.mark.parametrize("version, values, expected", [
    ("1.28.15", {}, {"FlowSchema v1beta3"}),
    ("1.29.8-eks-a737599", {}, {"FlowSchema v1"}),
    ("1.30.0-gke.1", {}, {"FlowSchema v1", "ValidatingAdmissionPolicy v1", "ValidatingAdmissionPolicyBinding v1"}),
    ("1.34.0", {"installAdmissionPolicies": False, "installFlowSchemas": False}, set()),
])
def test_only_the_kinds_that_the_cluster_serves_are_used(version, values, expected):
    done = helm("template", values={**values, "controller": {"cloudProvider": "aws"}}, version=version)
    kinds = {f"{item['kind']} {item['apiVersion'].rpartition('/')[2]}" for item in yaml.safe_load_all(done.stdout)}
    assert done.returncode == 0
    assert {kind for kind in kinds if kind.startswith(("FlowSchema", "ValidatingAdmission"))} == expected


@pytest.mark.parametrize("controller, name", [
    ({"cloudProvider": "gke"}, "stepdown-autoscaler"),
    ({"cloudProvider": "aws", "extraArgs": {"ignore-cluster-autoscaler-lease": True}}, "stepdown-autoscaler"),
    ({"cloudProvider": "aws"}, "cluster-autoscaler"),
])
def test_in_kube_system_the_rights_are_to_names_that_no_running_autoscaler_has(controller, name):
    allowed = writes(render(namespace="kube-system", controller=controller), "controller")
    assert allowed >= {f"update leases {name}", f"update configmaps {name}-status"}


def test_cluster_api_may_scale_another_cluster_and_the_hook_follows_it_there():
    kubeconfig = "/etc/stepdown/credentials/value"
    objects = render(controller={"cloudProvider": "clusterapi", "credentialsSecretName": "ci-kubeconfig",
                                 "extraArgs": {"kubeconfig": kubeconfig, "namespace": "kube-system"}})
    for pod in (pod_of(objects, "controller")["spec"], objects["Job/stepdown-untaint"]["spec"]["template"]["spec"]):
        assert f"--kubeconfig={kubeconfig}" in pod["containers"][0]["args"]
        assert pod["containers"][0]["volumeMounts"][0]["mountPath"] == "/etc/stepdown/credentials"
        assert pod["volumes"][0]["secret"] == {"secretName": "ci-kubeconfig"}
    assert container_of(objects, "controller")["args"][-1] == "--namespace=kube-system"


def test_values_reach_the_flags_as_they_were_typed():
    extra = {"max-nodes-total": 1000000, "scale-down-utilization-threshold": 0.65, "scale-down-enabled": False,
             "max-bulk-soft-taint-count": 0, "balancing-label": ["a", "b: #c"]}
    objects = render(webhook={"sizing": False},  # what YAML makes of `off`
                     controller={"cloudProvider": "aws", "retireNodes": False, "extraArgs": extra,
                                 "managedNodes": "pool in (ci, x)",
                                 "nodeGroups": [{"name": "a:b", "min": 0, "max": 9}]})
    assert "--sizing=off" in container_of(objects, "webhook")["args"]
    assert set(container_of(objects, "controller")["args"]) >= {
        "--retire-nodes=false", "--nodes=0:9:a:b", "--node-selector=pool in (ci, x)", "--max-nodes-total=1000000",
        "--scale-down-utilization-threshold=0.65", "--scale-down-enabled=false", "--max-bulk-soft-taint-count=0",
        "--balancing-label=a", "--balancing-label=b: #c"}


def test_a_numbered_key_repeats_its_flag():
    objects = render(controller={"extraArgs": {"balancing-label_1": "a", "balancing-label_2": "b"}})
    assert container_of(objects, "controller")["args"][-2:] == ["--balancing-label=a", "--balancing-label=b"]


def test_the_controller_goes_ahead_of_pending_builds_and_evicts_none():
    objects = render(controller={"cloudProvider": "aws"})
    ours = objects["PriorityClass/" + pod_of(objects, "controller")["spec"]["priorityClassName"]]
    assert (ours["value"], ours["preemptionPolicy"]) == (10**9, "Never")
    # The hook runs once the class is gone.
    assert "priorityClassName" not in objects["Job/stepdown-untaint"]["spec"]["template"]["spec"]
    assert pod_of(objects, "webhook")["spec"]["priorityClassName"] == ours["metadata"]["name"]
    assert pod_of(render(webhook={"priorityClassName": "mine"}), "webhook")["spec"]["priorityClassName"] == "mine"
    assert "priorityClassName" not in pod_of(render(controller={"enabled": False}), "webhook")["spec"]

    objects = render(controller={"priorityClassName": "mine"})
    assert pod_of(objects, "controller")["spec"]["priorityClassName"] == "mine"
    assert "PriorityClass/stepdown-controller" not in objects
    assert "priorityClassName" not in pod_of(objects, "webhook")["spec"]


@pytest.mark.parametrize("annotations, expected", [({}, "true"), ({"admissions.enforcer/disabled": "false"}, "false")])
def test_aks_is_told_to_leave_the_namespace_selector_alone(annotations, expected):
    objects = render(webhook={"configurationAnnotations": annotations})
    metadata = objects["MutatingWebhookConfiguration/stepdown-webhook"]["metadata"]
    assert metadata["annotations"]["admissions.enforcer/disabled"] == expected


def test_the_priority_expander_gets_its_ranking_with_numbers_as_keys():
    objects = render(controller={"cloudProvider": "aws", "extraArgs": {"expander": "priority,least-waste"},
                                 "expanderPriorities": {"10": [".*"], "50": ["spot: .*", "ci"]}})
    text = objects["ConfigMap/cluster-autoscaler-priority-expander"]["data"]["priorities"]
    assert yaml.safe_load(text) == {10: [".*"], 50: ["spot: .*", "ci"]}


def documented_values():
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]):
        for block in re.findall(r"(?ms)^```yaml\n((?:controller|webhook|monitoring):.*?)^```", page.read_text()):
            yield pytest.param(yaml.safe_load(block), id=page.stem)


@pytest.mark.parametrize("values", [EVERYTHING, *documented_values()])
def test_the_values_in_the_manual_give_flags_that_the_program_has(values):
    deployments = [item for item in render(**values).values() if item["kind"] == "Deployment"]
    assert deployments
    for deployment in deployments:
        command, *flags = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
        described = subprocess.check_output([stepdown_program(), command, "--help-all"], text=True)
        known = re.findall(r"--[a-z-]+", described)
        assert {flag.split("=")[0] for flag in flags} - set(known) == set()


def test_credentials_reach_the_controller_alone():
    role = {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/stepdown"}
    objects = render(controller={"cloudProvider": "aws", "credentialsSecretName": "keys",
                                 "env": [{"name": "A", "value": "1"}], "serviceAccount": {"annotations": role}})
    assert objects["ServiceAccount/stepdown-controller"]["metadata"]["annotations"] == role
    [volume] = pod_of(objects, "controller")["spec"]["volumes"]
    assert volume == {"name": "credentials", "secret": {"secretName": "keys"}}
    assert container_of(objects, "controller")["env"] == [{"name": "A", "value": "1"}]
    others = json.dumps([item for name, item in objects.items() if not name.endswith("controller")])
    assert not re.search(r'role-arn|"keys"|"env"', others)


@pytest.mark.parametrize("controller, expected", [
    ({"cloudProvider": "gce"}, "false"),
    ({"cloudProvider": "gce", "podAnnotations": {SAFE_TO_EVICT: "true"}}, "true"),
    ({"cloudProvider": "gce", "replicas": 2}, None),
    ({"retireNodes": True}, None),
])
def test_the_only_replica_that_scales_keeps_its_own_node(controller, expected):
    assert pod_of(render(controller=controller), "controller")["metadata"]["annotations"].get(SAFE_TO_EVICT) == expected


def test_a_new_cloud_config_restarts_the_controller():
    first, second = (render(controller={"cloudProvider": "gce", "cloudConfig": {"contents": text}}) for text in "ab")
    assert pod_of(first, "controller") != pod_of(second, "controller")


def test_a_users_selector_cannot_bring_back_the_excluded_namespaces():
    mine = {"key": "team", "operator": "Exists"}
    objects = render(webhook={"excludedNamespaces": ["cilium"], "namespaceSelector": {"matchExpressions": [mine]}})
    [webhook] = objects["MutatingWebhookConfiguration/stepdown-webhook"]["webhooks"]
    ours = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", "ci-tools", "cilium"]}
    assert webhook["namespaceSelector"]["matchExpressions"] == [ours, mine]
    assert "caBundle" not in webhook["clientConfig"]


def test_cert_managers_chain_leads_to_the_mounted_secret():
    objects = render(**EVERYTHING)
    configuration = objects["MutatingWebhookConfiguration/stepdown-webhook"]
    source = configuration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"]
    leaf = objects["Certificate/" + source.removeprefix("ci-tools/")]["spec"]
    service = configuration["webhooks"][0]["clientConfig"]["service"]
    assert leaf["dnsNames"] == [f"{service['name']}.{service['namespace']}.svc"]
    assert pod_of(objects, "webhook")["spec"]["volumes"][0]["secret"]["secretName"] == leaf["secretName"]
    authority = objects["Certificate/stepdown-ca"]["spec"]
    assert objects["Issuer/" + leaf["issuerRef"]["name"]]["spec"] == {"ca": {"secretName": authority["secretName"]}}
    assert objects["Issuer/" + authority["issuerRef"]["name"]]["spec"] == {"selfSigned": {}}


def test_the_service_monitor_finds_both_services_and_replaces_the_annotations():
    objects = render(**EVERYTHING)
    monitor = objects["ServiceMonitor/stepdown-metrics"]["spec"]
    for part in ("webhook", "controller"):
        service = objects[f"Service/stepdown-{part}"]
        assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["spec"]["ports"]]
        assert "prometheus.io/scrape" not in pod_of(objects, part)["metadata"].get("annotations", {})


def test_the_longest_release_name_gives_valid_and_distinct_names():
    names = [name.split("/")[1] for name in render("r" * 53, **EVERYTHING)]
    assert len(names) == len(render(**EVERYTHING))
    assert max(map(len, names)) <= 63


@pytest.mark.parametrize("part", ["controller", "webhook"])
def test_a_misspelt_flag_stops_the_install(part):
    flags = subprocess.check_output([stepdown_program(), "__flags", part], text=True)
    assert (CHART / f"flags/{part}.txt").read_text() == flags, "run ./dev manifests"
    values = {part: {"extraArgs": {"verbos": True}}}
    assert f"{part}.extraArgs: there is no flag --verbos" in helm("template", values=values).stderr
    assert helm("template", values={**values, "checkExtraArgs": False}).returncode == 0


def test_the_webhook_is_sent_the_pods_of_every_engine():
    labels = subprocess.check_output([stepdown_program(), "__marker-labels"], text=True)
    assert (CHART / "marker-labels.txt").read_text() == labels, "run ./dev manifests"
    rendered = helm("template", values={}).stdout
    assert labels and [label for label in labels.split() if f'"{label}"' not in rendered] == []
