"""The marks with which stepdown holds a run and keeps its room."""

from .api import Json
from .objects import taint_keys

GATE = "stepdown.dev/room-for-run"
CLOSED = "status-taint.cluster-autoscaler.kubernetes.io/stepdown-booked"
OFFER = "stepdown-placement"  # the Lease without which the webhook holds nothing


def is_held(pod: Json) -> bool:
    return {"name": GATE} in pod["spec"].get("schedulingGates", [])


def is_closed(node: Json) -> bool:
    return CLOSED in taint_keys(node)
