"""Plays a history or generated runs on a real API server and scheduler, faster than life, and prints the cost."""

import argparse
import json
import math
import re
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from tools.demo.stage import limit_namespace, start_webhook
from tools.harness import ControlPlane, Json, Kubelet, Neighbour, Process, Stepdown, free_port, stepdown_program

from .engines import Engines, define_kinds
from .estimate import estimate
from .history import read_builds
from .machines import Machines
from .runs import Engine, Run, floor_node_hours, generate, run_of

# Generated runs stop arriving this long before the end, in seconds, so that all can finish.
LAST_CALL = 1800
SECONDS = {"s": 1, "m": 60, "h": 3600}
# The defaults that are times are stated, so that they can be divided by the speed. Both programs have these.
TIMERS = ["--scan-interval=10s", "--scale-down-unneeded-time=10m", "--scale-down-delay-after-add=10m",
          "--scale-down-delay-after-failure=3m", "--node-delete-delay-after-taint=5s", "--max-node-provision-time=15m"]
OWN_FLAGS = ["--scale-down-linger-time=1m"]
# Cluster Autoscaler buys nothing until a pod is two real seconds old, which here would be a minute. No flag sets that
# time, but it waits not at all once it is told to bypass some scheduler. No pod here uses this one.
PEER_FLAGS = ["--unremovable-node-recheck-timeout=5m", "--bypassed-scheduler-names=unused"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench replay", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("history", type=Path,
                        help="CSV as `stepdown history` writes it, perhaps gzipped; or tekton or arc, to generate runs")
    parser.add_argument("--mixed", action="store_true", help="generate plain builds among the runs")
    parser.add_argument("--seed", type=int, default=1, help="of the generated runs")
    parser.add_argument("--beside", action="store_true", help="a stand-in autoscaler owns the nodes")
    parser.add_argument("--skip", type=float, default=0, help="seconds from the first arrival to the start")
    parser.add_argument("--minutes", type=float, default=210, help="how much to play")
    parser.add_argument("--speed", type=float, default=30, help="times faster than life")
    parser.add_argument("--cores", type=int, default=16, help="of a node, which has 4 GiB for each")
    parser.add_argument("--boot", type=float, default=90, help="seconds")
    parser.add_argument("--max-nodes", type=int, default=100, help="the group's maximum")
    parser.add_argument("--peer", type=Path, help="Cluster Autoscaler's program, to run in stepdown's place")
    parser.add_argument("--kill-every", type=float, default=math.inf, metavar="SECONDS",
                        help="kill -9 the autoscaler and start it again this often, in real time")
    parser.add_argument("--simulate", action="store_true", help="only ask `stepdown simulate` about the same builds")
    parser.add_argument("flags", nargs="*", help="after --, for the autoscaler; --NAME=1m is divided by the speed")
    return parser.parse_intermixed_args()


def sped_up(flag: str, speed: float) -> str:
    """Divides a flag such as --scan-interval=10s by the speed. Any other stays as it is."""
    if not (found := re.fullmatch(r"(--[\w-]+)=([\d.]+)([smh])", flag)):
        return flag
    return f"{found[1]}={float(found[2]) * SECONDS[found[3]] / speed:.3f}s"


def start_autoscaler(plane: ControlPlane, options: argparse.Namespace) -> Process:
    program = [options.peer, *PEER_FLAGS] if options.peer else [stepdown_program(), "controller", *OWN_FLAGS]
    mode = ["--retire-nodes", "--node-selector=pool=ci"] if options.beside else ["--cloud-provider=clusterapi"]
    argv = [*program, *TIMERS, f"--kubeconfig={plane.kubeconfig}", *mode, "--leader-elect=false",
            f"--namespace={plane.namespace('stepdown')}", f"--address=127.0.0.1:{free_port()}",
            "--kube-client-qps=150", "--kube-client-burst=300", *options.flags]
    return Process([sped_up(str(word), options.speed) for word in argv], plane.folder / "autoscaler.log")


def read_runs(options: argparse.Namespace) -> list[Run]:
    engines: list[Engine] = ["tekton", "arc"]
    for engine in engines:
        if str(options.history) == engine:
            length = max(options.minutes * 60 - LAST_CALL, options.minutes * 15)
            return generate(engine, length, options.mixed, options.seed)
    return [run_of(build) for build in read_builds(options.history, options.skip, options.minutes * 60)]


def play(plane: ControlPlane, machines: Machines | Neighbour, autoscaler: Process, runs: list[Run],
         options: argparse.Namespace) -> Json:
    began = restarted = time.monotonic()

    def clock() -> float:
        return (time.monotonic() - began) * float(options.speed)

    engines = Engines(plane.api, clock, options.speed, options.cores, marks=not options.beside)
    node_seconds = billed_to = 0.0
    while (now := clock()) < options.minutes * 60:
        if not autoscaler.running:
            raise SystemExit(f"the autoscaler exited:\n{autoscaler.tail()}")
        if time.monotonic() - restarted > options.kill_every:
            autoscaler.kill()
            autoscaler.start()
            restarted = time.monotonic()
        node_seconds, billed_to = node_seconds + len(machines.paid_for) * (now - billed_to), now
        while engines.started < len(runs) and runs[engines.started].arrival <= now:
            engines.start(runs[engines.started])
        engines.advance()
        if isinstance(machines, Machines):
            machines.reconcile()
        time.sleep(0.03)
    engines.close()
    delays = engines.delays_so_far() or [0]
    return {"runs": engines.started, "failed": engines.failed, "lost": engines.lost, "unfinished": len(engines.playing),
            "nodeHours": round(node_seconds / 3600, 1),
            "floorNodeHours": round(floor_node_hours(runs, options.minutes * 60, options.cores), 1),
            "meanDelaySeconds": round(statistics.mean(delays)),
            "p95DelaySeconds": round(delays[len(delays) * 95 // 100])}


def main() -> None:
    options = parse_arguments()
    if options.beside and options.peer:
        raise SystemExit("--beside has an autoscaler already, so it cannot go with --peer")
    if options.simulate:
        if options.beside or options.peer:
            raise SystemExit("--simulate plays stepdown alone, so it cannot go with --beside or --peer")
        return print(json.dumps(estimate(options)))
    runs = read_runs(options)
    with ExitStack() as stack:
        plane = stack.enter_context(ControlPlane(scheduler=True))
        stack.enter_context(Kubelet(plane.api))
        limit_namespace(plane)
        define_kinds(plane.api)
        if not options.peer:
            start_webhook(plane, stack.enter_context(Stepdown(plane)))
        boot = options.boot / options.speed
        machines: Machines | Neighbour = (
            stack.enter_context(Neighbour(plane.api, options.cores, 1, options.max_nodes, boot, 300 / options.speed,
                                          1 / options.speed))
            if options.beside else Machines(plane.api, options.cores, 4 * options.cores, options.max_nodes, boot))
        autoscaler = start_autoscaler(plane, options)
        stack.callback(autoscaler.kill)

        def is_ready() -> bool:
            if isinstance(machines, Machines):
                machines.reconcile()
            return bool(plane.api.names("Node") and plane.api.names("ConfigMap", "stepdown"))

        autoscaler.wait_until(is_ready, "a node, and the autoscaler's status")
        print(json.dumps(play(plane, machines, autoscaler, runs, options)))


main()
