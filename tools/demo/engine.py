"""Stands in for the CI system: starts plain builds, and takes each pipeline through its tasks as Tekton does."""

from tools.harness import Api, Json, objects, pipelines

from .stage import NAMESPACE, steps

TASKS = ["compile", "test"]
DEMAND = {"stepdown.dev/run-cpu": "2", "stepdown.dev/run-memory": "4Gi"}
# Between two tasks, when only the booking keeps a plain build from taking the pipeline's room.
GAP_SECONDS = 0.7


def run_of(pod: Json) -> str:
    """Empty for a plain build."""
    return str(pod["metadata"].get("labels", {}).get("tekton.dev/pipelineRun", ""))


def is_assistant(pod: Json) -> bool:
    return bool(run_of(pod) == pod["metadata"]["name"])


class Engine:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._to_come: dict[str, list[Json]] = {}  # each pipeline's tasks that have no pod yet
        self._next_task_at: dict[str, float] = {}

    def start_build(self, name: str, seconds: float) -> None:
        self._api.create(objects.build(name, NAMESPACE, seconds, {"stepdown.dev/job": "unit"}, containers=steps()))

    def start_pipeline(self, run: str, seconds: float) -> None:
        self._api.create(pipelines.assistant(run, namespace=NAMESPACE, annotations=DEMAND))
        self._to_come[run] = [pipelines.task(run, task, namespace=NAMESPACE, seconds=seconds / len(TASKS),
                                             containers=steps()) for task in TASKS]
        self._api.create(self._to_come[run].pop(0))

    def advance(self, now: float) -> None:
        """Deletes what has ended, and starts the tasks that are due."""
        for pod in self._api.items("Pod", NAMESPACE, fields="status.phase=Succeeded"):
            self._api.delete("Pod", pod["metadata"]["name"], NAMESPACE)
            if (run := run_of(pod)) and self._to_come[run]:
                self._next_task_at[run] = now + GAP_SECONDS
            elif run:
                self._api.delete("Pod", run, NAMESPACE)
        for run in [run for run, due in self._next_task_at.items() if due <= now]:
            del self._next_task_at[run]
            self._api.create(self._to_come[run].pop(0))
