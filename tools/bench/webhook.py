"""The real webhook beside as many profiles as the controller keeps, each with all the builds that it holds."""

import subprocess
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from tools.harness import Server, free_port, objects

from .api_server import ApiServer
from .clusters import THEN, Cluster, Template


def profile_name(job: str) -> str:
    """As ProfileKey::object_name gives it for a short name of letters, digits and dashes."""
    digest = 0xcbf29ce484222325
    for letter in job.encode():
        digest = (digest ^ letter) * 0x100000001b3 % 2**64
    return f"job-{job}-{digest:016x}"


def profiles(count: int) -> Cluster:
    builds = [{"duration": f"7m{index % 60}.125s", "requested": [4000, 8192 + index % 4], "given": [1720, 3271],
               "used": [1000 + index, 2000 + index], "pod": 4_000_000_000 + index} for index in range(100)]
    spec = {"subject": "Job", "name": "<job>", "engine": "tekton", "updated": THEN, "builds": builds}
    template = Template(objects.manifest("stepdown.dev/v1alpha1", "Profile", "<name>", "<ns>", spec=spec))
    return defaultdict(list, profiles=[template.copy(profile_name(f"unit-{index}"), job=f"unit-{index}",
                                                     ns=f"team-{index % 100}") for index in range(count)])


@contextmanager
def webhook_on(cluster: Cluster) -> Iterator[Server]:
    """Has listed the profiles."""
    with tempfile.TemporaryDirectory(prefix="stepdown-") as name, ApiServer(cluster) as api:
        folder = Path(name)
        (folder / "kubeconfig").write_text(api.kubeconfig())
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=bench",
                        "-keyout", folder / "key", "-out", folder / "crt"], check=True, capture_output=True)
        webhook = Server(["webhook", f"--kubeconfig={folder}/kubeconfig", f"--listen=127.0.0.1:{free_port()}",
                          f"--tls-cert-file={folder}/crt", f"--tls-private-key-file={folder}/key"], folder, None)
        try:
            webhook.wait_until(lambda: "profiles" in api.watched, "the profiles to be listed", seconds=600)
            assert webhook.metric("stepdown_watch_undecodable_total") == 0, webhook.tail(3)
            yield webhook
        finally:
            webhook.kill()
