"""What a user of kubectl expects of the command line."""

import json
import subprocess

import pytest
import yaml

from tools.harness import objects, stepdown_program


def run(*arguments, dump=()):
    return subprocess.run([stepdown_program(), *arguments], input=json.dumps(dump), capture_output=True, text=True,
                          timeout=60)


@pytest.mark.parametrize("name", ["ci-1", "no", "1e3", "2026-01-01", "null", "a: b #c", "né\x1b", "x\ny "])
def test_yaml_holds_what_json_holds(name):
    dump = [objects.node(name), objects.build("build", node=name)]

    as_json, as_yaml = (run("explain", f"node/{name}", "-f-", "-o", form, dump=dump) for form in ("json", "yaml"))

    assert as_yaml.stdout.startswith("nodes:\n")
    assert yaml.safe_load(as_yaml.stdout) == json.loads(as_json.stdout)


def test_admit_sums_up_one_namespace():
    dump = [objects.build("build", namespace, containers=[objects.container("step-test")])
            for namespace in ("ci", "other")]

    everywhere, one = (run("admit", "-f-", *flags, dump=dump).stdout for flags in (["-A"], ["-n", "ci"]))

    assert ("\nother" in everywhere, "\nother" in one, "\nci" in one) == (True, False, True)


def test_help_is_short_and_help_all_has_the_rest():
    short, whole = (run("controller", flag).stdout for flag in ("--help", "--help-all"))

    assert short.count("\n") < 70 < whole.count("\n")
    assert "--max-drain-parallelism" in whole and "--max-drain-parallelism" not in short


def test_a_slip_gets_a_suggestion():
    assert "did you mean --retire-nodes?" in run("plan", "--retire-node").stderr
    assert "did you mean explain?" in run("explian").stderr


@pytest.mark.parametrize("words, offered", [("expl", ["explain"]), ("plan --retire-no", ["--retire-nodes"]),
                                            ("plan --output = y", ["yaml"])])
def test_bash_completes(words, offered):
    script = """source <("$0" completion bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _stepdown
                printf '%s\\n' "${COMPREPLY[@]}" """

    done = subprocess.run(["bash", "-c", script, stepdown_program(), *words.split()], capture_output=True, text=True)

    assert done.stdout.split() == offered


def test_every_line_of_the_log_is_json(scene):
    controller = scene.controller("--v=4", "--logging-format=json")
    controller.wait_until(lambda: "leading" in controller.log(), "it to lead")

    lines = [json.loads(line) for line in controller.log().splitlines()]

    assert {tuple(line) for line in lines} == {("time", "level", "msg")}
    assert {line["level"] for line in lines} == {"warning", "info"}
