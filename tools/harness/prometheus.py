"""A real Prometheus on loopback."""

import json
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from typing import Self, Sequence
from urllib.parse import urlencode

from .api import Json
from .process import Process, free_port, http_get, program


class Prometheus:
    """Use it in a `with`. Scrapes every second. `backfill` is a file of past samples, in OpenMetrics."""

    def __init__(self, parent: Path, scrape_configs: Sequence[Json] = (), backfill: Path | None = None,
                 flags: Sequence[str] = ()) -> None:
        self._folder = Path(mkdtemp(dir=parent))
        self._config = {"global": {"scrape_interval": "1s"}, "scrape_configs": scrape_configs}
        self._port = free_port()
        self._backfill, self._flags = backfill, flags
        self.url = f"http://127.0.0.1:{self._port}"

    def __enter__(self) -> Self:
        (self._folder / "config.yml").write_text(json.dumps(self._config))
        if self._backfill:
            subprocess.run([program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "--quiet",
                            "--max-block-duration=1000h", self._backfill, self._folder / "data"], check=True)
        self._process = Process([program("prometheus"), f"--config.file={self._folder}/config.yml",
                                 f"--storage.tsdb.path={self._folder}/data",
                                 f"--web.listen-address=127.0.0.1:{self._port}", *self._flags], self._folder / "log")
        self._process.wait_until(lambda: self._get("/-/ready")[0] == 200, "Prometheus")
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()

    def query(self, expression: str) -> list[Json]:
        """The series of an instant query. Raises if the query is faulty."""
        status, text = self._get("/api/v1/query?" + urlencode({"query": expression}))
        if status != 200:
            raise RuntimeError(f"{expression}: {text}")
        return list(json.loads(text)["data"]["result"])

    def _get(self, path: str) -> tuple[int, str]:
        return http_get("127.0.0.1", self._port, path)
