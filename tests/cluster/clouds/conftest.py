"""Every test in this folder runs with all of the clouds' endpoints and metadata addresses on loopback."""

import functools
import os
import subprocess
from types import SimpleNamespace

import pytest

from tools.harness import stepdown_program

from .fake_aws import FakeAws
from .fake_google import FakeGoogle
from .fake_server import Trap
from .moto import Moto

QUICK = ["--namespace=default", "--leader-elect=false", "--verbose", "--scan-interval=500ms",
         "--scale-down-unneeded-time=1s", "--scale-down-delay-after-add=0s", "--node-delete-delay-after-taint=0s",
         "--scale-down-linger-time=0s"]


@pytest.fixture(scope="session")
def start_moto(tmp_path_factory):
    """Called from within a test, so that moto too has the overrides."""
    start = functools.cache(lambda: Moto(tmp_path_factory.mktemp("moto")))
    yield start
    if start.cache_info().currsize:
        start().process.kill()


@pytest.fixture(autouse=True)
def clouds(monkeypatch, tmp_path, start_moto):
    google, aws, trap = FakeGoogle(), FakeAws(start_moto), Trap()
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "GCE_", "CLOUDSDK_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in {
        "GCE_METADATA_HOST": google.url.removeprefix("http://"),
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE": f"{google.url}/compute/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER": f"{google.url}/",
        "AWS_ENDPOINT_URL": aws.url,
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": aws.url,
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "credentials"),
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
        "HTTP_PROXY": trap.url,
        "HTTPS_PROXY": trap.url,
    }.items():
        monkeypatch.setenv(name, value)
    yield SimpleNamespace(google=google, aws=aws)
    for server in (google, aws, trap):
        server.close()


@pytest.fixture
def google(clouds):
    return clouds.google


@pytest.fixture
def aws(clouds):
    assert clouds.aws.moto  # started here, as it ends with the thread that starts it
    return clouds.aws


@pytest.fixture
def template():
    """Runs `stepdown template`, with further environment variables."""
    def run(arguments, **env):
        done = subprocess.run([stepdown_program(), "template", *arguments.split()], capture_output=True, text=True,
                              env={**os.environ, **env}, timeout=120)
        assert "SECRET" not in done.stderr.replace("AWS_SECRET_ACCESS_KEY", "")
        return done
    return run


@pytest.fixture
def controller(clouds, stepdown, api, kubelet):
    """Starts a controller that is quick to remove nodes. The fakes' instances become Nodes."""
    clouds.google.registrar.api = clouds.aws.registrar.api = api

    def start(provider, *flags, **env):
        return stepdown.serve("controller", f"--cloud-provider={provider}", *QUICK, *flags, env=env)
    yield start
    for server in stepdown.servers:
        server.kill()
    for fake in (clouds.google, clouds.aws):
        with fake.lock:
            fake.registrar.api = None  # a call still under way must not leave a Node to the next test
    for server in stepdown.servers:
        assert "SECRET" not in server.log()
    assert not kubelet.lost
