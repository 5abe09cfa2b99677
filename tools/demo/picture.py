"""Draws the pool on one line, with a group of characters for each node."""

from collections import defaultdict

from tools.harness import Json

from .engine import is_assistant, run_of
from .stage import SLOTS

FREE = {"unremovable": "·", "retiring": "▒", "unneeded": "░", "deleting": "░"}
HEADER = f"""\
  Each group of {SLOTS} is a node.  P a pipeline's task   p room booked for its next task   b a plain build
  · free   ▒ retiring: steered around until its work ends   ░ empty: goes when its timer runs out

             running     waiting
  minute     P     b     P     b  nodes"""


def letter_of(pod: Json, busy_runs: set[str]) -> str:
    """A pipeline is drawn once, for its assistant."""
    if not run_of(pod):
        return "b"
    return "" if not is_assistant(pod) else "P" if run_of(pod) in busy_runs else "p"


def work_by_node(pods: list[Json]) -> dict[str, str]:
    """The letters of the work on each node. That of the node "" waits for one."""
    busy_runs = {run_of(pod) for pod in pods if not is_assistant(pod) and "nodeName" in pod["spec"]}
    work: dict[str, str] = defaultdict(str)
    for pod in pods:
        work[pod["spec"].get("nodeName", "")] += letter_of(pod, busy_runs)
    return work


def is_shared(letters: str) -> bool:
    return {"P", "b"} <= set(letters)


def draw(minute: int, nodes: list[Json], work: dict[str, str]) -> str:
    def counts(letters: str) -> str:
        return f"{letters.upper().count('P'):6}{letters.count('b'):6}"

    in_order = sorted(nodes, key=lambda node: (list(FREE).index(node["state"]), node["name"]))
    drawn = ["".join(sorted(work[node["name"]], key="Ppb".index)).ljust(SLOTS, FREE[node["state"]])
             for node in in_order]
    return f"  {minute:6}{counts(''.join(drawn))}{counts(work[''])}  {' '.join(drawn)}"
