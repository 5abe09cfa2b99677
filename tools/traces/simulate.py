"""Plays whole histories in `stepdown simulate` under four settings, and prints a table of core-hours and mean waits."""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import geometric_mean
from typing import Sequence

from tools.harness import Json, stepdown_program

FIVE_SIZES = (4, 8, 16, 32, 64)
DAEMONS = ["--daemon-cpu=400m", "--daemon-memory=1536Mi"]
HEADROOM = ["--headroom=auto", "--scale-down-unneeded-time=1m", "--scale-down-delay-after-add=0s"]
# The cores of each group's nodes, and the flags. The rest are compared with the first.
SETTINGS: dict[str, tuple[Sequence[int], list[str]]] = {
    "Without retiring, on 16-core nodes": ([16], ["--retire-nodes=false"]),
    "stepdown": (FIVE_SIZES, []),
    "With `--headroom=auto` and short timers": (FIVE_SIZES, HEADROOM),
    "With `--trim-requests` too": (FIVE_SIZES, [*HEADROOM, "--trim-requests"]),
}


def simulate(history: Path, groups: list[Json], *flags: str) -> Json:
    done = subprocess.run([stepdown_program(), "simulate", "-f", history, "--cloud-config=/dev/stdin",
                           "--compare=false", "-o=json", *flags],
                          input=json.dumps({"groups": groups}), text=True, stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(done.returncode)
    return dict(json.loads(done.stdout))


def group_of(cores: int) -> Json:
    return {"name": f"c{cores}", "max": 2000, "cpu": cores, "memory": f"{4 * cores}Gi", "bootTime": "90s"}


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench whole", description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, metavar="FILE")
    histories = parser.parse_args().histories
    print_row("", *(history.stem for history in histories), "Relative cost", "Relative wait")
    print_row(*["---"] * (len(histories) + 3))
    first: list[float] = []
    for name, (sizes, flags) in SETTINGS.items():
        results = [simulate(history, [*map(group_of, sizes)], *DAEMONS, *flags) for history in histories]
        assert not any(each["buildsLost"] or each["buildsNotStarted"] for each in results), "some builds did not run"
        means = [geometric_mean(each[key] for each in results) for key in ("coreHours", "meanWaitSeconds")]
        first = first or means
        print_row(name, *(f"{each['coreHours']:,.0f} ({each['meanWaitSeconds']:.0f} s)" for each in results),
                  *(f"{mean / base:.2f}" for mean, base in zip(means, first)))


if __name__ == "__main__":
    main()
