"""The gce and gke providers under the controller."""

import json

import pytest

from controller_support import passes
from tools.harness import holds_for, objects, wait_for

from .fake_google import GPU, GPU_LABEL, PROJECT, QUEUED, SPOT, ZONES, error
from .fake_server import LOST
from .steps import ci_build, is_turned_down, runs, three_builds_come_and_go

CI = {"team": "ci"}
CREATE, DELETE = "instanceGroupManagers.createInstances", "instanceGroupManagers.deleteInstances"
STOCK_OUT = "ZONE_RESOURCE_POOL_EXHAUSTED"
AUTOPROVISION = "--node-autoprovisioning-enabled"


def pool_config(machine="e2-standard-4", **more):
    return {"machineType": machine, "labels": CI, **more}


def gpu_build(name):
    return objects.build(name, containers=[objects.container("step", {"cpu": "1"}, {GPU: "1"})],
                         tolerations=[{"key": GPU, "operator": "Exists"}])


def test_gce_grows_from_zero_and_back_though_replies_are_lost(controller, google, api, kubelet):
    for other in ("web-1", "web-2", "web-3"):
        google.add_mig(other, labels=CI, zone=ZONES[1])
    mig = google.add_mig("ci-1", labels=CI, zone=ZONES[1])
    google.faults = {CREATE: [error(403, "rateLimitExceeded"), LOST], DELETE: [LOST]}
    controller("gce", "--node-group-auto-discovery=mig:namePrefix=ci-,min=0,max=5", "--regional")

    three_builds_come_and_go(api, kubelet, lambda: set(mig.instances))
    assert not any(google.faults.values())
    assert google.calls.count(DELETE) == 4


def test_gce_falls_back_after_a_stock_out(controller, google, api):
    small = google.add_mig("small", labels=CI, launch_error=STOCK_OUT)
    large = google.add_mig("large", labels=CI, machine="e2-standard-8")
    server = controller("gce", f"--nodes=0:5:{small.url}", f"--nodes=0:5:{large.url}", "--expander=least-waste")

    api.create(ci_build("build"))
    assert [runs(api, "build")] == list(large.instances)
    wait_for(lambda: not small.instances, "the failed instance to be deleted")
    assert server.metric("cluster_autoscaler_failed_scale_ups_total", reason="RESOURCE_POOL_EXHAUSTED") == 1


def test_gce_falls_back_after_a_failed_operation(controller, google, api):
    small, large = google.add_mig("small", labels=CI), google.add_mig("large", labels=CI, machine="e2-standard-8")
    google.operation_errors = ["QUOTA_EXCEEDED"]
    server = controller("gce", f"--nodes=0:5:{small.url}", f"--nodes=0:5:{large.url}", "--expander=least-waste")

    api.create(ci_build("build"))
    assert [runs(api, "build")] == list(large.instances)
    assert "QUOTA_EXCEEDED" in server.log()


def test_gce_gives_up_on_an_instance_that_stays_queued(controller, google, api):
    mig = google.add_mig("ci", labels=CI, launch_error=QUEUED)
    server = controller("gce", f"--nodes=0:5:{mig.url}", "--max-node-provision-time=2s")

    api.create(ci_build("build"))
    wait_for(lambda: CREATE in google.calls and "instanceGroupManagers.resize" in google.calls and not mig.instances,
             "the target to be lowered")
    assert server.metric("cluster_autoscaler_failed_scale_ups_total", reason="timeout") == 1


def test_a_cloud_that_hangs_holds_up_neither_passes_nor_the_end(controller, google, api):
    mig = google.add_mig("ci", labels=CI)
    server = controller("gce", f"--nodes=0:5:{mig.url}")
    google.stalled = {"instanceGroupManagers.list", CREATE}
    api.create(ci_build("build"))
    wait_for(lambda: CREATE in google.calls, "the call that hangs")

    passes(server, 7)
    assert google.calls.count(CREATE) == 1
    assert server.stop(seconds=20) == 0


def test_the_price_expander_buys_what_the_table_makes_cheaper(controller, google, api, tmp_path):
    usual = google.add_mig("usual", labels=CI)
    spot = google.add_mig("spot", labels=CI, machine="e2-standard-8")
    table = tmp_path / "prices.yaml"
    table.write_text("cpu: 0.022\nmemory: 0.003\nmachineTypes: {e2-standard-4: 0.134, e2-standard-8: 0.268}\n")
    server = controller("gce", f"--nodes=0:5:{usual.url}", f"--nodes=0:5:{spot.url}", "--expander=price",
                        f"--price-table={table}")
    api.create(ci_build("first"))
    assert [runs(api, "first")] == list(usual.instances)

    table.write_text(table.read_text() + f"groups:\n  {spot.url}: 0.02\n")
    server.restart()
    api.create(ci_build("second"))
    assert [runs(api, "second")] == list(spot.instances)


def test_gce_rides_out_an_outage_and_a_revoked_token(controller, google, api, tmp_path):
    mig = google.add_mig("ci", labels=CI)
    config = tmp_path / "gce.conf"
    config.write_text(f"[global]\nproject-id = {PROJECT}\nlocal-zone = {ZONES[0]}\ntoken-url = {google.url}/exchange\n"
                      f"token-body = {json.dumps(json.dumps({'as': 'control-plane'}))}\n")
    server = controller("gce", f"--cloud-config={config}", "--node-group-auto-discovery=mig:namePrefix=c,max=5")
    api.create(ci_build("first"))
    node = runs(api, "first")

    google.outages["instanceGroupManagers.listManagedInstances"] = error(503, "backendError")
    wait_for(lambda: "cannot read the node groups" in server.log(), "a read to fail")
    holds_for(lambda: server.verdict(node)["group"] == mig.url, "the node is in its group", 1)
    google.outages.clear()
    google.tokens.clear()
    api.create(ci_build("second"))
    runs(api, "second")
    assert len(mig.instances) == 2 and google.callers == {"control-plane"}


def test_a_dry_run_and_a_plan_only_read(controller, stepdown, google, api):
    mig = google.add_mig("ci", labels=CI)
    server = controller("gce", f"--nodes=0:5:{mig.url}", "--dry-run")
    api.create(ci_build("build"))
    wait_for(lambda: server.status().get("scaleUp"), "a plan to grow")
    plan = stepdown.run("plan", "--cloud-provider=gce", f"--nodes=0:5:{mig.url}", "-o", "json")
    assert json.loads(plan.stdout)["scaleUp"] == [{"group": mig.url, "add": 1, "pods": ["default/build"]}]
    holds_for(lambda: CREATE not in google.calls, "nothing is created", 1)


@pytest.fixture
def gkes_own_lease(api):
    """GKE's control plane holds this Lease even where no pool is autoscaled."""
    api.delete("Lease", "cluster-autoscaler", "kube-system")
    api.create(objects.manifest("coordination.k8s.io/v1", "Lease", "cluster-autoscaler", "kube-system",
                                spec={"holderIdentity": "gke-control-plane", "leaseDurationSeconds": 3600}))
    yield
    for name in ("cluster-autoscaler", "stepdown-autoscaler"):
        api.delete("Lease", name, "kube-system")


def test_gke_grows_from_zero_and_back_beside_its_own_autoscaler(gkes_own_lease, controller, google, api, kubelet):
    google.add_pool("fixed", pool_config())
    [theirs] = google.add_pool("theirs", pool_config(), autoscaling={"enabled": True, "maxNodeCount": 9})
    migs = google.add_pool("ci", pool_config(), ZONES)
    server = controller("gke", "--nodes=0:2:ci", "--nodes=0:9:theirs", "--namespace=kube-system", "--leader-elect")

    three_builds_come_and_go(api, kubelet, lambda: {*migs[0].instances, *migs[1].instances})
    assert set(google.pools) == {"fixed", "theirs", "ci"} and not theirs.instances
    assert server.log().count("GKE's own autoscaler scales the pool theirs") == 1
    assert api.get("Lease", "cluster-autoscaler", "kube-system")["spec"]["holderIdentity"] == "gke-control-plane"


def test_gke_grows_only_the_green_group_in_an_upgrade_and_shrinks_neither(controller, google, api, kubelet):
    [blue] = google.add_pool("ci", pool_config())
    server = controller("gke", "--nodes=0:5:ci")
    api.create(ci_build("first"))
    runs(api, "first")

    green = google.begin_blue_green("ci", "DRAINING_BLUE_POOL")
    api.create(ci_build("second"))
    assert [runs(api, "second")] == list(green.instances)
    kubelet.finish("first")
    kubelet.finish("second")
    passes(server, 8)
    assert DELETE not in google.calls

    google.pools["ci"]["updateInfo"]["blueGreenInfo"]["phase"] = "NODE_POOL_SOAKING"
    wait_for(lambda: not green.instances, "the green node to go")
    assert len(blue.instances) == 1


def test_gke_keeps_ordinary_builds_off_the_spot_pool_that_it_makes(controller, google, api):
    controller("gke", AUTOPROVISION, "--autoprovisioning-machine-types=e2-standard-4")
    api.create(objects.build("cheap", nodeSelector={SPOT: "true"}, tolerations=[{"key": SPOT, "operator": "Exists"}]))
    spot = runs(api, "cheap")

    api.create(objects.build("ordinary", cpu="100m"))
    assert runs(api, "ordinary") != spot


def test_gke_falls_back_after_a_stock_out_and_keeps_to_the_limits_of_the_cluster(controller, google, api):
    [small], [large] = google.add_pool("small", pool_config()), google.add_pool("large", pool_config("e2-standard-8"))
    small.launch_error = STOCK_OUT
    google.limits = [{"resourceType": "cpu", "maximum": "12"}]
    controller("gke", "--nodes=0:5:small", "--nodes=0:5:large", "--expander=least-waste")

    api.create(ci_build("build"))
    assert [runs(api, "build")] == list(large.instances)
    wait_for(lambda: not small.instances, "the failed instance to be deleted")
    assert google.calls.count(DELETE) == 1

    api.create(objects.build("over-the-limit", cpu="7"))
    is_turned_down(api, "over-the-limit")
    assert len(large.instances) == 1


def test_gke_makes_a_pool_for_a_gpu_pod_and_deletes_it_afterwards(controller, google, api, kubelet):
    google.add_pool("ci", pool_config(serviceAccount="nodes@builds"))
    google.faults["nodePools.create"] = [LOST]
    google.pool_seconds = 4  # longer than the controller waits for a view to show a command that is done
    server = controller("gke", "--nodes=0:5:ci", AUTOPROVISION, "--expander=least-waste")

    api.create(gpu_build("train"))
    node = runs(api, "train")
    [pool] = [pool for name, pool in google.pools.items() if name != "ci"]
    assert pool["name"].startswith("nap-g2-standard-4-gpu-") and "autoscaling" not in pool
    assert pool["config"]["serviceAccount"] == "nodes@builds" and google.calls.count("nodePools.create") == 2
    assert api.get("Node", node)["metadata"]["labels"][GPU_LABEL] == "nvidia-l4"

    server.restart()  # only the pool's label says that it is ours
    kubelet.finish("train")
    wait_for(lambda: set(google.pools) == {"ci"}, "the pool to be deleted")
    assert not api.names("Node")


def test_gke_makes_a_pool_in_another_zone_after_a_stock_out(controller, google, api):
    google.next_pool_error = STOCK_OUT
    controller("gke", AUTOPROVISION, "--autoprovisioning-machine-types=e2-standard-4")

    api.create(ci_build("build"))
    node = runs(api, "build")
    wait_for(lambda: len(google.pools) == 1, "the pool that failed to be deleted")
    assert [list(mig.instances) for mig in google.migs.values()] == [[node]]
    assert google.calls.count("nodePools.create") == 2


def test_gke_tries_another_pool_if_one_cannot_be_made_and_makes_no_more_than_allowed(controller, google, api):
    google.operation_errors = ["Insufficient quota"]
    server = controller("gke", AUTOPROVISION, "--max-autoprovisioned-node-group-count=1",
                        "--autoprovisioning-machine-types=e2-standard-8,g2-standard-4")

    api.create(ci_build("build"))
    runs(api, "build")
    [pool] = google.pools.values()
    assert (pool["config"]["machineType"], pool["config"]["labels"]["team"]) == ("e2-standard-8", "ci")
    assert "Insufficient quota" in server.log()

    api.create(gpu_build("train"))
    is_turned_down(api, "train")
    assert google.calls.count("nodePools.create") == 2
