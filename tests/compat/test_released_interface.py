"""The flags, files, JSON and Helm values of each release. These need no cluster."""

import json
import subprocess
import tarfile

import pytest
import yaml
from released import FIXTURES, RELEASES, fixture, folder, lines, missing_fields

from tools.harness import program, stepdown_program

CHART = FIXTURES.parents[2] / "helm/stepdown"


def run(*arguments):
    return subprocess.run([stepdown_program(), *arguments], cwd=FIXTURES, capture_output=True, text=True, timeout=60)


def output(*arguments):
    done = run(*arguments, "-o", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("release, name", [(release, file.stem) for release in RELEASES
                                           for file in sorted(folder(release).glob("flags/*"))])
def test_every_flag_is_still_accepted(release, name):
    shared = lines("flags/controller.txt", release) if name in ("plan", "explain-node", "simulate") else []
    # Values are parsed before the first unknown flag is reported, and then the command does not run.
    done = run(*name.split("-"), *lines(f"flags/{name}.txt", release), *shared, "--no-more-flags")

    assert done.stderr.splitlines()[-1] == "stepdown: unknown flag --no-more-flags (see --help)"


@pytest.mark.parametrize("part", ["controller", "webhook"])
def test_every_flag_that_extra_args_could_name_is_still_there(part):
    with tarfile.open(folder("0.2.0") / "stepdown-0.2.0.tgz") as chart:
        released = chart.extractfile(f"stepdown/flags/{part}.txt").read().decode().split()

    assert released and set(released) - set(run("__flags", part).stdout.split()) == set()


@pytest.mark.parametrize("name, arguments", [
    ("plan", "--retire-nodes -f cluster.yaml"),
    ("explain node", "candidate -f cluster.yaml"),
    ("explain pod", "default/huge -f cluster.yaml"),
    ("admit", "-f sizing.yaml"),
    ("admit -A", "-f sizing.yaml"),
])
def test_every_json_field_is_still_there(name, arguments):
    assert missing_fields(output(*name.split(), *arguments.split()), name) == set()


def test_taints_and_annotations_keep_their_meaning():
    plan = output("plan", "--retire-nodes", "--max-build-age=0s", "-f", "cluster.yaml")  # its build is years old
    nodes = {node["name"]: node for node in plan["nodes"]}

    assert {name: [node["state"], *(each["reason"] for each in node["blockers"])] for name, node in nodes.items()} == {
        "roomy": ["unremovable"], "kept": ["unremovable"], "candidate": ["unneeded"],
        "retiring": ["retiring", "RunningBuild"], "unsafe": ["unremovable", "NotSafeToEvictAnnotation"],
        "undisturbed": ["unremovable", "DoNotDisruptAnnotation"], "evictable": ["unneeded"], "scratch": ["unneeded"],
        "daemon": ["unneeded"]}
    assert nodes["candidate"]["since"] == nodes["retiring"]["since"] == "2023-11-14T22:13:20Z"


def test_the_marks_of_a_replacement_and_a_removal_keep_their_meaning():
    plan = output("plan", "--retire-nodes", "-f", folder("0.2.0") / "cluster.yaml")
    nodes = {node["name"]: node for node in plan["nodes"]}

    assert {name: node["state"] for name, node in nodes.items()} == {
        "asked": "unneeded", "candidate": "unneeded", "draining": "deleting", "deleting": "deleting"}
    assert nodes["asked"]["replacement"]["cause"] == "requested"
    assert nodes["asked"]["since"] == nodes["candidate"]["since"] == "2023-11-14T22:13:20Z"
    # The cloud may already be deleting the other.
    assert [removal["node"] for removal in plan["remove"]] == ["draining"]


def test_sizing_annotations_keep_their_meaning():
    pods = output("admit", "-f", "sizing.yaml")["pods"]

    assert {pod["pod"]: (pod["outcome"], pod["after"]["requests"]["cpu"]) for pod in pods} == {
        "default/plain": ("sized", "1"), "default/peak": ("sized", "2"), "default/opted-out": ("off", "2"),
        "default/sized": ("already_sized", "1")}


@pytest.mark.parametrize("release", RELEASES)
def test_every_metric_is_still_in_the_reference(release):
    page = (FIXTURES.parents[2] / "docs/monitoring.md").read_text()
    names = [name.removeprefix("cluster_autoscaler_") for name in lines("metrics.txt", release)]

    assert [name for name in names if f"`{name}`" not in page] == []


@pytest.mark.parametrize("controller", [{}, {"retireNodes": True}, {"cloudProvider": "aws"}], ids=str)
@pytest.mark.parametrize("release", RELEASES)
def test_every_helm_value_is_still_accepted_and_the_selectors_are_the_same(release, controller):
    values = fixture("values.yaml", release)
    values["controller"].update(controller)

    rendered = subprocess.check_output([program("helm"), "template", "stepdown", CHART, "--kube-version=1.34.0", "-f-"],
                                       input=json.dumps(values), text=True)

    # An upgrade cannot change a Deployment's selector.
    selectors = {item["metadata"]["name"]: item["spec"]["selector"]["matchLabels"]
                 for item in yaml.safe_load_all(rendered) if item and item["kind"] == "Deployment"}
    assert selectors == {f"stepdown-{part}": {"app.kubernetes.io/name": "stepdown", "app.kubernetes.io/component": part,
                                              "app.kubernetes.io/instance": "stepdown"}
                         for part in ("webhook", "controller")}
