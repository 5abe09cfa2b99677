"""Settings that cannot work stop the controller at once, before any call to a cloud."""

import pytest


@pytest.mark.parametrize("flags, words", [
    ("aws", "needs --nodes or --node-group-auto-discovery"),
    ("aws --nodes=5:1:ci", "5:1:ci"),
    ("aws --node-group-auto-discovery=mig:namePrefix=ci,max=1", "expected asg:tag="),
    ("aws --nodes=0:1:ci --regional", "--regional needs"),
    ("aws --nodes=0:1:ci --cloud-config=absent.conf", "absent.conf"),
    ("gce --nodes=0:1:ci", "is not a zonal instance group's URL"),
    ("gce --node-group-auto-discovery=mig:namePrefix=ci", "max must be at least 1"),
    ("gce --node-autoprovisioning-enabled", "needs --cloud-provider=gke"),
    ("gke --node-group-auto-discovery=mig:namePrefix=ci,max=1", "name pools with --nodes"),
    ("gke --autoprovisioning-machine-types=,", "expected one or more"),
])
def test_a_bad_setting_is_named(stepdown, clouds, flags, words):
    done = stepdown.run("controller", "--address=127.0.0.1:0", *f"--cloud-provider={flags}".split())
    assert done.returncode != 0 and words in done.stderr
    assert not clouds.google.calls and not clouds.aws.calls
