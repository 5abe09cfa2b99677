import pytest

from tools.harness import ControlPlane, Stepdown


@pytest.fixture(scope="module")
def plane():
    with ControlPlane(scheduler=True) as running:
        running.namespace("stepdown")
        yield running


@pytest.fixture
def stepdown(plane):
    with Stepdown(plane) as runner:
        yield runner
        for server in runner.servers:
            print(server.tail(80))  # pytest shows it with a failure
    plane.clear()
