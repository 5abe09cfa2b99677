import argparse
import signal
import sys
import textwrap

from tools.harness import ControlPlane, Json, Kubelet, Stepdown, program, stepdown_program

from . import morning, stage


def heading(text: str) -> None:
    print(f"\n{text}\n", flush=True)


def show_sizing(plane: ControlPlane, stepdown: Stepdown) -> None:
    heading("1. A build of four steps, as the API server admits it under a LimitRange that defaults to 2 cores and 4Gi")
    stage.limit_namespace(plane)
    before = stage.as_stored(plane.api)
    stage.start_webhook(plane, stepdown)
    after = stage.as_stored(plane.api)

    def requests(container: Json) -> str:
        return "cpu {cpu}, memory {memory}".format(**container["resources"]["requests"])

    print(f"  {'':14}{'without the webhook':24}with it")
    for old, new in zip(before["spec"]["containers"], after["spec"]["containers"]):
        print(f"  {old['name']:14}{requests(old):24}{requests(new)}")
    print(f"\n  stepdown.dev/sized: {after['metadata']['annotations']['stepdown.dev/sized']}")


def show_scaling(plane: ControlPlane, stepdown: Stepdown) -> morning.Bill:
    heading(f"2. Pipelines and plain builds share one pool: a burst of {morning.BURST}, then one a minute.\n"
            "   A pipeline pins two such builds, in turn, to a tiny pod. That pod is held until a node has room for\n"
            "   them, and no plain build can take the room. The nodes are simulated, and a second is a minute")
    controller = stage.start_controller(plane, stepdown)
    plans: list[str] = []

    def plan_once(nodes: list[Json]) -> None:
        if not plans and len(nodes) > 4 and {"retiring", "unneeded"} <= {node["state"] for node in nodes}:
            plans.append(stepdown.run("plan", "--retire-nodes").stdout)

    bill = morning.play(plane.api, controller, plan_once)
    for plan in plans:
        heading("3. What `stepdown plan --retire-nodes` said when the first node became unneeded")
        print(textwrap.indent(plan, "  "), end="")
    return bill


def keep_running(plane: ControlPlane) -> None:
    heading("Everything is still running. In another terminal:")
    print(f"  export KUBECONFIG={plane.kubeconfig}\n  {program('kubectl')} get nodes\n  {stepdown_program()} plan")
    print("\nCtrl-C ends it.", flush=True)
    signal.pause()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev demo", description="Watch stepdown work on a real control plane.")
    parser.add_argument("--keep", action="store_true", help="leave it running at the end, and print its kubeconfig")
    keep = parser.parse_args().keep
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    print("Starting etcd, kube-apiserver and kube-scheduler on loopback.", flush=True)
    with ControlPlane(scheduler=True) as plane, Kubelet(plane.api) as kubelet, Stepdown(plane) as stepdown:
        show_sizing(plane, stepdown)
        bill = show_scaling(plane, stepdown)
        heading(f"{bill.pipelines} pipelines and {bill.builds} plain builds took {bill.node_hours:.1f} node-hours; "
                f"keeping the peak of {bill.peak_nodes} nodes would have taken "
                f"{bill.peak_nodes * bill.minutes / 60:.1f}.\n"
                f"Nodes that ran both kinds at once: {bill.shared_nodes}. Pipelines that started with their room "
                f"booked: {bill.booked}. Builds lost: {len(kubelet.lost)}.")
        if keep:
            keep_running(plane)
        return 1 if kubelet.lost else 0


try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit(130)
