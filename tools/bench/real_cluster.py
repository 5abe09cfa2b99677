"""Measures the controller, and perhaps Cluster Autoscaler, on a real API server that holds a large cluster."""

import argparse
import base64
import json
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Iterator
from urllib.parse import urlsplit

from tools.harness import ControlPlane, Json, Process, free_port, objects, wait_for

from . import clusters
from .controller import Autoscaler
from .figures import Figure, report
from .usage import processor_seconds

# Both judge every node on every pass, and neither changes anything.
FLAGS = ["--leader-elect=false", "--namespace=default", "--scan-interval=5s", "--scale-down-unneeded-time=10h",
         "--max-bulk-soft-taint-count=0", "--max-scale-down-parallelism=10000", "--kube-client-qps=150",
         "--kube-client-burst=300"]
PEER_FLAGS = ["--cloud-provider=kwok", "--scale-down-delay-after-add=0s", "--unremovable-node-recheck-timeout=1s",
              "--scale-down-non-empty-candidates-count=0"]
# Cluster Autoscaler judges only the nodes of a group. Its kwok provider makes one of the nodes that are marked so.
KWOK_GROUP = "cluster-autoscaler.kwok.nodegroup/"
KWOK_NODE = clusters.Template(objects.node(
    "<name>", "32", "128Gi", {clusters.ZONE: "<zone>", "pool": "all"},
    {"kwok.x-k8s.io/node": "fake", KWOK_GROUP + "name": "all", KWOK_GROUP + "max-count": "100000"},
    providerID="kwok:<name>"))
KWOK_SETTINGS = {"apiVersion": "v1alpha1", "readNodesFrom": "cluster", "nodegroups": {"fromNodeLabelKey": "pool"},
                 "nodes": {"skipTaint": True}}
PASS_SECONDS = "cluster_autoscaler_function_duration_seconds_sum"
PUTS_AT_ONCE = 128  # the most that etcd takes in a transaction


def put_of(plural: str, item: clusters.Item) -> Json:
    parts = ["/registry", "minions" if plural == "nodes" else plural, item.values.get("ns"), item.values["name"]]
    texts = {"key": "/".join(filter(None, parts)), "value": item.on_the_wire()}
    return {"requestPut": {field: base64.b64encode(text.encode()).decode() for field, text in texts.items()}}


class FilledControlPlane(ControlPlane):
    """The objects are written straight to etcd, which is many times faster than creating them."""

    def __init__(self, cluster: clusters.Cluster) -> None:
        super().__init__()
        self._cluster = cluster

    def _start_etcd(self) -> str:
        url = super()._start_etcd()

        def commit(puts: list[Json]) -> bool:
            with closing(HTTPConnection(urlsplit(url).netloc)) as etcd:
                etcd.request("POST", "/v3/kv/txn", json.dumps({"success": puts}))
                return etcd.getresponse().status == 200

        self.processes["etcd"].wait_until(lambda: commit([]), "etcd")
        for plural, items in self._cluster.items():
            for first in range(0, len(items), PUTS_AT_ONCE):
                if not commit([put_of(plural, item) for item in items[first:first + PUTS_AT_ONCE]]):
                    raise SystemExit(f"etcd refused the {plural}:\n{self.processes['etcd'].tail(5)}")
        return url


class Peer(Autoscaler):
    def __init__(self, program: Path, plane: ControlPlane) -> None:
        plane.api.create(objects.manifest("v1", "ConfigMap", "kwok-provider-config", "default",
                                          data={"config": json.dumps(KWOK_SETTINGS)}))
        self.port = free_port()
        env = {"KWOK_PROVIDER_MODE": "local", "KUBECONFIG": str(plane.kubeconfig), "POD_NAMESPACE": "default"}
        Process.__init__(self, [program, f"--kubeconfig={plane.kubeconfig}", f"--address=127.0.0.1:{self.port}", *FLAGS,
                                *PEER_FLAGS], plane.folder / "peer.log", env)


def measure(autoscaler: Autoscaler, api_server: Process) -> Iterator[Figure]:
    """Of one that has just been started. Ends it."""
    began, spent = time.monotonic(), processor_seconds(api_server)
    try:
        autoscaler.wait(lambda: autoscaler.metric("cluster_autoscaler_unneeded_nodes_count") > 0, "a first verdict")
        yield Figure("real time to the first verdict", time.monotonic() - began, "s")
        yield Figure("its processor time until then", processor_seconds(autoscaler), "s")
        yield Figure("the API server's processor time until then", processor_seconds(api_server) - spent, "s")
        autoscaler.wait_for_passes(1)
        before = autoscaler.passes(), autoscaler.metric(PASS_SECONDS, function="main")
        autoscaler.wait_for_passes(3)
        seconds = autoscaler.metric(PASS_SECONDS, function="main") - before[1]
        yield Figure("real time of a pass", seconds / (autoscaler.passes() - before[0]), "s")
        yield Figure("unneeded nodes found", autoscaler.metric("cluster_autoscaler_unneeded_nodes_count"))
        yield Figure("peak memory", autoscaler.mebibytes("VmHWM"), "MiB")
    finally:
        autoscaler.kill()


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench cluster", description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000, help="each has 30 pods; by default 5,000, and at least 50")
    parser.add_argument("--peer", type=Path, help="Cluster Autoscaler's program, built with its kwok provider")
    options = parser.parse_args()
    if options.nodes < 50:
        parser.error("--nodes must be at least 50")
    cluster = clusters.services(options.nodes)
    for node in cluster["nodes"]:
        node.template = KWOK_NODE
    with FilledControlPlane(cluster) as plane:
        wait_for(lambda: plane.api.call("GET", "/api/v1/pods?resourceVersion=0&labelSelector=none")[0] == 200,
                 "the API server to fill its cache", seconds=600)
        api_server = plane.processes["kube-apiserver"]
        ours = Autoscaler(["controller", f"--kubeconfig={plane.kubeconfig}", *FLAGS], plane.folder, None)
        report("stepdown", measure(ours, api_server))
        if options.peer:
            report("Cluster Autoscaler", measure(Peer(options.peer, plane), api_server))


main()
