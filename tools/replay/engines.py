"""Plays the part of Tekton, of Actions Runner Controller in its kubernetes mode, and of an engine of plain builds."""

import math
import queue
from dataclasses import dataclass, field
from typing import Any, Callable

from tools.demo.stage import NAMESPACE
from tools.harness import Api, Json, Mirror, custom_resources, objects, pipelines, runners
from tools.harness.neighbour import millicores

from .runs import Run, Task

_RUNNER_START = 15  # seconds from a runner's start to its job's pod


@dataclass
class Playing:
    name: str
    run: Run
    began: float
    made: dict[str, Task] = field(default_factory=dict)  # by pod
    done: set[str] = field(default_factory=set)  # the tasks' names
    waited: float | None = None  # for the first pod's node
    anchor: Json | None = None  # a runner, once it has a node


def requests_of(task: Task) -> dict[str, Any]:
    mebibytes = task.cores * 3072 if task.mebibytes is None else task.mebibytes
    return {"cpu": f"{math.ceil(task.cores * 1000)}m", "memory": f"{math.ceil(mebibytes)}Mi"}


class Engines:
    """`clock` gives the seconds of the history. With `marks`, pods carry the annotation that a peer needs."""

    def __init__(self, api: Api, clock: Callable[[], float], speed: float, node_cores: int, marks: bool) -> None:
        self._api, self._clock, self._speed, self._node_cores = api, clock, speed, node_cores
        self._notes = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"} if marks else {}
        self._news: queue.SimpleQueue[tuple[float, str, Json]] = queue.SimpleQueue()
        self._run_of_pod: dict[str, Playing] = {}
        self._pods = Mirror(api, "Pod", lambda event, pod: self._news.put((clock(), event, pod)))
        self.playing: dict[str, Playing] = {}
        self.delays: list[float] = []  # of the runs that have ended well
        self.started = self.failed = 0
        self.lost = 0  # those of the failed runs that had a pod evicted, or its node removed

    def close(self) -> None:
        self._pods.close()

    def start(self, run: Run) -> None:
        self.started += 1
        name = f"run-{self.started}"
        playing = self.playing[name] = self._run_of_pod[name] = Playing(name, run, self._clock())
        if run.engine == "tekton":
            self._api.create(self._pipeline_run(playing))
            self._api.create(pipelines.assistant(name, run.kind, namespace=NAMESPACE, annotations=self._notes))
        elif run.engine == "arc":
            self._api.create(runners.runner(name, "100m", run.kind, namespace=NAMESPACE, annotations=self._notes))

    def advance(self) -> None:
        while not self._news.empty():
            self._hear(*self._news.get())
        for playing in list(self.playing.values()):
            self._make_pods(playing)

    def delays_so_far(self) -> list[float]:
        """A run that is under way counts with the delay that is certain."""
        def delay(playing: Playing) -> float:
            age = self._clock() - playing.began
            return max(age if playing.waited is None else playing.waited, age - playing.run.shortest_length())
        return sorted(self.delays + [delay(each) for each in self.playing.values()])

    def _hear(self, at: float, event: str, pod: Json) -> None:
        name = pod["metadata"]["name"]
        playing = self._run_of_pod.get(name)
        if not playing or playing.name not in self.playing or "nodeName" not in pod["spec"]:
            return
        if playing.waited is None:
            playing.waited, playing.anchor = at - playing.began, pod
        if name in playing.made and pod["status"]["phase"] == "Succeeded":
            playing.done.add(playing.made[name].name)
            del self._run_of_pod[name]
            self._api.delete("Pod", name, NAMESPACE)
        elif event == "DELETED" or pod["status"]["phase"] == "Failed":
            self.lost += event == "DELETED" or "deletionTimestamp" in pod["metadata"]
            self._end(playing, well=False)

    def _make_pods(self, playing: Playing) -> None:
        run = playing.run
        if len(playing.done) == len(run.tasks):
            return self._end(playing, well=True)
        if run.engine == "arc" and (playing.waited is None or
                                    self._clock() < playing.began + playing.waited + _RUNNER_START):
            return
        for task in run.tasks:
            if task not in playing.made.values() and playing.done.issuperset(task.after):
                pod = self._pod_of(playing, task)
                if self._kubelet_would_refuse(pod):
                    return self._end(playing, well=False)
                playing.made[pod["metadata"]["name"]] = task
                self._run_of_pod[pod["metadata"]["name"]] = playing
                self._api.create(pod)

    def _kubelet_would_refuse(self, pod: Json) -> bool:
        if not (node := pod["spec"]["nodeName"]):
            return False
        beside = self._api.items("Pod", fields=f"spec.nodeName={node},status.phase!=Succeeded")
        return sum(map(millicores, [pod, *beside])) > self._node_cores * 1000

    def _pod_of(self, playing: Playing, task: Task) -> Json:
        run = playing.run
        usual: Json = {"namespace": NAMESPACE, "seconds": task.seconds / self._speed, **requests_of(task)}
        if run.engine == "tekton":
            return pipelines.task(playing.name, task.name, run.kind, annotations=self._notes, **usual)
        if run.engine == "arc" and playing.anchor:
            return runners.job(playing.anchor, annotations=self._notes, **usual)
        notes = {**self._notes, "stepdown.dev/role": "build", **({"stepdown.dev/job": run.kind} if run.kind else {})}
        return objects.build(f"{playing.name}-job", annotations=notes, **usual)

    def _pipeline_run(self, playing: Playing) -> Json:
        tasks = [{"name": task.name, "runAfter": task.after, "workspaces": [{"name": "source"}],
                  "taskSpec": {"steps": [{"name": "run", "computeResources": {"requests": requests_of(task)}}]}}
                 for task in playing.run.tasks]
        return objects.manifest("tekton.dev/v1", "PipelineRun", playing.name, NAMESPACE,
                                spec={"pipelineSpec": {"tasks": tasks}})

    def _end(self, playing: Playing, well: bool) -> None:
        del self.playing[playing.name]
        if not well:
            self.failed += 1
        elif playing.run.engine == "plain":
            self.delays.append(playing.waited or 0)
        else:
            self.delays.append(self._clock() - playing.began - playing.run.shortest_length())
        for name in [playing.name, *playing.made]:
            if self._run_of_pod.pop(name, None) and (name in playing.made or playing.run.engine != "plain"):
                self._api.delete("Pod", name, NAMESPACE)
        if playing.run.engine == "tekton":
            self._api.delete("PipelineRun", playing.name, NAMESPACE)


def define_kinds(api: Api) -> None:
    """Before the controller starts, which would otherwise take a while to notice them."""
    custom_resources.define(api, "tekton.dev", "PipelineRun", "v1")
