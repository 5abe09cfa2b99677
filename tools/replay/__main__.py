"""Plays a build history against a real API server and scheduler, faster than life, and prints what it cost."""

import argparse
import json
import math
import statistics
import time
from pathlib import Path

from tools.demo.stage import NAMESPACE, limit_namespace, start_webhook
from tools.harness import ControlPlane, Json, Kubelet, Mirror, Process, Stepdown, free_port, objects, stepdown_program

from .history import Build, read_builds
from .machines import Machines

# The defaults that are times, in seconds. Both programs have these.
TIMERS = {"scan-interval": 10, "scale-down-unneeded-time": 600, "scale-down-delay-after-add": 600,
          "scale-down-delay-after-failure": 180, "node-delete-delay-after-taint": 5, "max-node-provision-time": 900}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench replay", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("history", type=Path, help="CSV as `stepdown history` writes it, perhaps gzipped")
    parser.add_argument("--skip", type=float, default=0, help="seconds from the first arrival to the start")
    parser.add_argument("--minutes", type=float, default=210, help="how much to play")
    parser.add_argument("--speed", type=float, default=30, help="times faster than life")
    parser.add_argument("--cores", type=int, default=16, help="of a node, which has 4 GiB for each")
    parser.add_argument("--boot", type=float, default=90, help="seconds")
    parser.add_argument("--max-nodes", type=int, default=100, help="the group's maximum")
    parser.add_argument("--peer", type=Path, help="Cluster Autoscaler's program, to run in stepdown's place")
    parser.add_argument("flags", nargs="*", help="after --, for the autoscaler; divide times by the speed")
    return parser.parse_intermixed_args()


def start_autoscaler(plane: ControlPlane, options: argparse.Namespace) -> Process:
    own = {"unremovable-node-recheck-timeout": 300} if options.peer else {"scale-down-linger-time": 60}
    timers = [f"--{flag}={seconds / options.speed:.3f}s" for flag, seconds in (TIMERS | own).items()]
    return Process([*([options.peer] if options.peer else [stepdown_program(), "controller"]), *timers,
                    f"--kubeconfig={plane.kubeconfig}", "--cloud-provider=clusterapi", "--leader-elect=false",
                    f"--namespace={plane.namespace('stepdown')}", f"--address=127.0.0.1:{free_port()}",
                    "--kube-client-qps=150", "--kube-client-burst=300", *options.flags],
                   plane.folder / "autoscaler.log")


def pod_of(name: str, build: Build, speed: float) -> Json:
    notes = {"stepdown.dev/role": "build", "cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}
    if build.job:
        notes["stepdown.dev/job"] = build.job
    return objects.build(name, NAMESPACE, build.duration / speed, notes,
                         cpu=f"{math.ceil(build.cores * 1000)}m", memory=f"{math.ceil(build.mebibytes)}Mi")


def play(plane: ControlPlane, machines: Machines, autoscaler: Process, builds: list[Build],
         options: argparse.Namespace) -> Json:
    began = time.monotonic()
    created: dict[str, float] = {}
    bound: dict[str, float] = {}
    ended: list[str] = []

    def clock() -> float:
        return (time.monotonic() - began) * float(options.speed)

    def on_pod(event: str, pod: Json) -> None:
        if "nodeName" in pod["spec"]:
            bound.setdefault(pod["metadata"]["name"], clock())
        if event != "DELETED" and pod["status"]["phase"] == "Succeeded":
            ended.append(pod["metadata"]["name"])

    pods = Mirror(plane.api, "Pod", on_pod)
    node_seconds = billed_to = 0.0
    while (now := clock()) < options.minutes * 60:
        if not autoscaler.running:
            raise SystemExit(f"the autoscaler exited:\n{autoscaler.tail()}")
        node_seconds, billed_to = node_seconds + len(machines.paid_for) * (now - billed_to), now
        while len(created) < len(builds) and (build := builds[len(created)]).arrival <= now:
            name = f"build-{len(created)}"
            created[name] = clock()
            plane.api.create(pod_of(name, build, options.speed))
        while ended:
            plane.api.delete("Pod", ended.pop(), NAMESPACE)
        machines.reconcile()
        time.sleep(0.03)
    pods.close()
    waits = sorted(bound.get(name, now) - at for name, at in created.items())
    return {"builds": len(waits), "nodeHours": round(node_seconds / 3600, 1),
            "meanWaitSeconds": round(statistics.mean(waits)), "p95WaitSeconds": round(waits[len(waits) * 95 // 100])}


def main() -> None:
    options = parse_arguments()
    builds = read_builds(options.history, options.skip, options.minutes * 60)
    with ControlPlane(scheduler=True) as plane, Kubelet(plane.api) as kubelet, Stepdown(plane) as stepdown:
        limit_namespace(plane)
        if not options.peer:
            start_webhook(plane, stepdown)
        machines = Machines(plane.api, options.cores, 4 * options.cores, options.max_nodes,
                            options.boot / options.speed)
        autoscaler = start_autoscaler(plane, options)

        def is_ready() -> bool:
            machines.reconcile()
            return bool(plane.api.names("Node") and plane.api.names("ConfigMap", "stepdown"))

        try:
            autoscaler.wait_until(is_ready, "a node, and the autoscaler's status")
            print(json.dumps({**play(plane, machines, autoscaler, builds, options), "buildsLost": len(kubelet.lost)}))
        finally:
            autoscaler.kill()


main()
