"""Each command whose input can grow, on some input and on ten times as much."""

import json
import tempfile
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Callable, ContextManager, Iterable, Iterator, NamedTuple

from tools.harness.prometheus import Prometheus

from . import clusters, histories, tekton
from .api_server import ApiServer
from .clusters import Cluster, Item, Template
from .figures import Figure
from .usage import Cost, cost_of
from .webhook import profiles

MOST_GROWTH = 15
TRIES = 3
Flags = list[str | Path]


class Case(NamedTuple):
    what: str  # the input, of which there are `size`, and then ten times as many
    size: int
    given: Callable[[int], ContextManager[Flags]]
    commands: list[str]


@contextmanager
def file_of(pieces: Iterable[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder:
        with (Path(folder) / "input").open("w") as file:
            file.writelines(pieces)
        yield Path(file.name)


@contextmanager
def in_file(pieces: Iterable[str], *more: str | Path) -> Iterator[Flags]:
    with file_of(pieces) as file:
        yield ["-f", file, *more]


def dumped(cluster: Cluster) -> ContextManager[Flags]:
    return in_file(clusters.as_list(cluster, Item.on_the_wire))


@contextmanager
def served(cluster: Cluster) -> Iterator[Flags]:
    with ApiServer(cluster) as api, file_of([api.kubeconfig()]) as kubeconfig:
        yield ["--kubeconfig", kubeconfig]


@contextmanager
def to_simulate(count: int, hours: int) -> Iterator[Flags]:
    groups = [{"name": f"c{cores}", "max": 5000, "cpu": cores, "memory": f"{4 * cores}Gi", "bootTime": "90s"}
              for cores in (16, 32)]
    with file_of([json.dumps({"groups": groups})]) as settings:
        with in_file(histories.as_csv(histories.builds(count, hours)), "--cloud-config", settings) as flags:
            yield flags


@contextmanager
def in_prometheus(count: int) -> Iterator[Flags]:
    with file_of(histories.as_samples(histories.builds(count, 24))) as samples:
        with Prometheus(samples.parent, backfill=samples) as store:
            yield [f"--prometheus={store.url}", "--since=2d"]


def busy_cluster(nodes: int) -> Cluster:
    """Services and builds run side by side, and one build is pending for each ten nodes."""
    cluster = clusters.services(nodes)
    running = [clusters.build(number, f"node-{number % nodes}") for number in range(3 * nodes)]
    pending = [clusters.build(number, template=clusters.PENDING_BUILD, millicores=4000 + number % 28 * 1000)
               for number in range(3 * nodes, 3 * nodes + nodes // 10)]
    cluster["pods"] += running + pending
    return cluster


def tasks(count: int) -> Cluster:
    pod = Template(tekton.task_pod("<name>"))
    return defaultdict(list, limitranges=[Template(tekton.LIMIT_RANGE).copy("defaults")],
                       pods=[pod.copy(f"build-{number}") for number in range(count)])


CASES = [
    Case("nodes in a file", 300, lambda nodes: dumped(busy_cluster(nodes)), [
        "plan", "plan -o json", "plan -o yaml", "explain node node-1", "explain node node-1 -o json",
        "explain pod team-1/build-1-pod", "explain pod team-1/build-1-pod -o json", "explain pods",
        "explain pods -o json"]),
    Case("nodes of pipelines", 300, lambda nodes: dumped(clusters.pipelines(nodes, held=nodes // 10)), [
        "plan --retire-nodes --book-runs"]),
    Case("nodes in a cluster", 300, lambda nodes: served(busy_cluster(nodes)), ["plan", "explain pods"]),
    Case("pods in a file", 500, lambda pods: dumped(tasks(pods)), ["admit", "admit -o json", "admit -o yaml"]),
    Case("pods in a cluster", 1000, lambda pods: served(tasks(pods)), ["admit -A", "admit -A -o json"]),
    Case("profiles", 500, lambda count: served(profiles(count)), ["recommend", "recommend -o json"]),
    Case("builds in a file", 20_000, lambda count: in_file(histories.as_csv(histories.builds(count, 720))), [
        "recommend", "recommend -o json", "recommend --backtest", "recommend --backtest -o json"]),
    Case("ended pods", 5000, lambda count: served(histories.as_pods(histories.builds(count, 24))), ["history"]),
    Case("builds in Prometheus", 1000, in_prometheus, ["history"]),
    Case("builds, at 100 an hour", 400, lambda count: to_simulate(count, count // 100), [
        "simulate", "simulate -o json --report /dev/null", "simulate --compare=false --pin-runs", "simulate --tune"]),
    Case("builds in four hours", 1000, lambda count: to_simulate(count, 4), [
        "simulate", "simulate --compare=false --pin-runs", "simulate --compare=false --headroom=auto"]),
]


def growth(command: str, small_input: Flags, large_input: Flags) -> Iterator[Figure]:
    """Time may grow as much faster than the input as the output does. The machine is noisy, so a miss is run again."""
    smalls, larges = list[Cost](), list[Cost]()
    for _ in range(TRIES):
        smalls.append(cost_of(*command.split(), *small_input))
        larges.append(cost_of(*command.split(), *large_input))
        small, large = (min(costs, key=lambda cost: cost.seconds) for costs in (smalls, larges))
        limit = MOST_GROWTH * max(1, len(large.output) // len(small.output) // 10)
        if large.seconds <= limit * small.seconds:
            break
    yield Figure(f"  {command}: time, to {large.seconds:.2f} s", large.seconds / small.seconds, "times", limit)
    yield Figure(f"  {command}: memory, to {large.mebibytes:.0f} MiB", large.mebibytes / small.mebibytes, "times",
                 MOST_GROWTH)


def commands() -> Iterator[Figure]:
    for case in CASES:
        yield Figure(f"from {case.size:,} {case.what} to", 10 * case.size)
        with ExitStack() as stack:
            small, large = (stack.enter_context(case.given(size)) for size in (case.size, 10 * case.size))
            for command in case.commands:
                yield from growth(command, small, large)
