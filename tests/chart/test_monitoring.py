import json
import subprocess
from pathlib import Path

import yaml
from rendering import CHART, ROOT, render

from tools.harness import program

CASES = Path(__file__).with_name("alert_cases.yaml")
RULES = {rule["alert"]: rule for file in CHART.glob("alerts/*.yaml")
         for group in yaml.safe_load(file.read_text())["groups"] for rule in group["rules"]}


def rendered_rules(provider="clusterapi", **alerts):
    objects = render(controller={"cloudProvider": provider}, monitoring={"alerts": {"enabled": True, **alerts}})
    spec = objects["PrometheusRule/stepdown-alerts"]["spec"]
    return {rule["alert"]: rule for group in spec["groups"] for rule in group["rules"]}


def test_alerts_fire_when_they_should_and_only_then():
    done = subprocess.run([program("promtool"), "test", "rules", CASES], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_alert_is_seen_firing_and_is_documented():
    cases, page = CASES.read_text(), (ROOT / "docs/monitoring.md").read_text()
    assert [name for name in RULES if f'alertname="{name}"' not in cases or f"`{name}`" not in page] == []


def test_the_prometheus_rule_holds_the_tested_rules():
    assert rendered_rules() == RULES


def test_no_alert_is_critical_unless_the_controller_scales():
    assert {rule["labels"]["severity"] for rule in rendered_rules("none").values()} == {"warning", "info"}


def test_an_alert_can_be_left_out_or_changed():
    rules = rendered_rules(disabled=["StepdownWebhookSilent"],
                           overrides={"StepdownBuildLost": {"labels": {"team": "ci"}}})
    assert RULES.keys() - rules.keys() == {"StepdownWebhookSilent"}
    assert rules["StepdownBuildLost"] == {**RULES["StepdownBuildLost"], "labels": {"severity": "warning", "team": "ci"}}


def test_the_config_map_holds_the_dashboard():
    data = render(monitoring={"dashboard": {"enabled": True}})["ConfigMap/stepdown-dashboard"]["data"]
    assert json.loads(data["stepdown.json"]) == json.loads((CHART / "dashboards/stepdown.json").read_text())
