"""One control plane serves every test that asks for `cluster`, and is cleared after each."""

import re
from functools import partial

import pytest

from interceptor import Interceptor
from tools.harness import ControlPlane, Kubelet, Stepdown, custom_resources

pytest.register_assert_rewrite("controller_support", "pipeline_support", "simulate_support")
from controller_support import HOME, Scene  # noqa: E402
from pipeline_support import Pool  # noqa: E402
from simulate_support import simulate_in  # noqa: E402

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")


@pytest.fixture(scope="session")
def shared_control_plane():
    with ControlPlane(scheduler=True, controllers=["replicaset", "disruption"]) as plane:
        yield plane


@pytest.fixture
def cluster(shared_control_plane):
    yield shared_control_plane
    if not shared_control_plane.processes["kube-apiserver"].running:
        shared_control_plane.start_api_server()
    shared_control_plane.clear()


@pytest.fixture
def api(cluster):
    return cluster.api


@pytest.fixture
def kubelet(api):
    with Kubelet(api) as running:
        yield running


@pytest.fixture
def stepdown(cluster):
    with Stepdown(cluster) as runner:
        yield runner
    for server in runner.servers:
        assert not SANITIZER_REPORT.search(server.log()), server.log()


@pytest.fixture
def interceptor(cluster):
    with Interceptor(cluster) as running:
        yield running


@pytest.fixture
def scene(cluster, kubelet, interceptor, stepdown):
    return Scene(cluster, kubelet, stepdown, interceptor)


@pytest.fixture
def start_pool(cluster, stepdown, scene):
    return partial(Pool, cluster, stepdown, scene)


@pytest.fixture
def simulate(tmp_path):
    return partial(simulate_in, tmp_path)


@pytest.fixture
def pause(api):
    def set_to(value):
        api.patch("Namespace", HOME, {"metadata": {"annotations": {"stepdown.dev/paused": value}}})
    yield set_to
    set_to(None)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the servers' logs with a failure."""
    report = (yield).get_result()
    runner = item.funcargs.get("stepdown")
    if report.failed and isinstance(runner, Stepdown):
        report.sections += [(server.log_file.name, server.tail(80)) for server in runner.servers]


@pytest.fixture
def ephemeral_runners(api):
    custom_resources.define(api, "actions.github.com", "EphemeralRunner", "v1alpha1")
    yield
    custom_resources.remove_definition(api, "ephemeralrunners.actions.github.com")
