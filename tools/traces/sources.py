"""Where each public trace is kept, and how to read it."""

import csv
import gzip
import json
import math
import re
import struct
import zlib
from datetime import datetime, timezone
from typing import Callable, Iterable, Iterator, NamedTuple

CORES = (1, 2, 2, 4, 4, 6)
MEBIBYTES_A_CORE = 3000
HOUR = 3600


class Row(NamedTuple):
    """Its fields are the columns of a history. Times are in seconds."""
    arrival: float
    duration: int | None
    cpu: int | None
    memory_mib: int
    job: str = ""
    run: str = ""
    memory_peak_mib: int | None = None


def sized(arrival: float, duration: float, key: str, job: str = "", run: str = "") -> Row:
    """For a trace that records no requests. Builds with the same key get the same size."""
    cores = CORES[zlib.crc32(key.encode()) % len(CORES)]
    return Row(arrival, max(1, round(duration)), cores, cores * MEBIBYTES_A_CORE, job, run)


def firefox(data: bytes, since: float = 0, until: float = math.inf) -> Iterator[Row]:
    """A task is its arrival and its duration in milliseconds. It has no name, so its number stands in."""
    tasks = (task for task in struct.iter_unpack(">II", data) if since <= task[0] / 1000 < until)
    for number, (arrival, duration) in enumerate(tasks):
        yield sized(arrival / 1000, duration / 1000, str(number))


def busiest_firefox_day(data: bytes) -> Iterator[Row]:
    """Of the days that begin on the hour, this one has the most tasks."""
    return firefox(data, 17 * HOUR, 41 * HOUR)


def prow(data: bytes) -> Iterator[Row]:
    """The file is a script that assigns one array. A job that had not ended has no duration."""
    for job in json.loads(data.decode().partition("=")[2].strip().removesuffix(";")):
        if parts := re.findall(r"(\d+)([hms])", job["duration"]):
            started = datetime.strptime(f"2016 {job['started']}", "%Y %b %d %H:%M:%S").replace(tzinfo=timezone.utc)
            seconds = sum(int(count) * {"h": HOUR, "m": 60, "s": 1}[unit] for count, unit in parts)
            yield sized(started.timestamp(), seconds, job["job"], job["job"], f"{job['repo']}#{job['number']}")


def bitcoin(data: bytes) -> Iterator[Row]:
    """A job that was skipped or cancelled before it began has no log, or no duration."""
    for job in json.loads(gzip.decompress(data)):
        if job["duration"] > 0 and job["log_status_code"] == 200:
            yield sized(job["executingTimestamp"], job["duration"], job["name"], job["name"], str(job["build"]["id"]))


def sap(data: bytes) -> Iterator[Row]:
    """It has real requests and peaks of memory, but neither cpu nor durations."""
    for build in csv.DictReader(data.decode().splitlines(), delimiter=";"):
        arrival = datetime.fromisoformat(build["time"]).replace(tzinfo=timezone.utc).timestamp()
        job = "/".join(build[column] for column in ("component", "buildProfile", "targets"))
        peak = int(build["max_rss"]) // 2**20
        yield Row(arrival, None, None, int(build["memreq"]), job, memory_peak_mib=peak)


class Source(NamedTuple):
    repository: str  # on GitHub
    commit: str
    file: str
    read: Callable[[bytes], Iterable[Row]]


_MOZILLA = "taskcluster/taskcluster-provisioning-simulator", "fdff830"
SOURCES = {
    "firefox-builds": Source(*_MOZILLA, "sims/loadgen/firefox-ci/gecko-3-b-linux.dat", firefox),
    "firefox-tests": Source(*_MOZILLA, "sims/loadgen/firefox-ci/gecko-t-t-linux-large.dat", busiest_firefox_day),
    "kubernetes": Source("kubernetes/test-infra", "8fe3eac082", "prow/cmd/deck/static/data.js", prow),
    "bitcoin": Source("willcl-ark/bitcoin-core-ci-stats", "1d280fe", "tasks.json.gz", bitcoin),
    "sap": Source("Zmart64/SAPResourceOptimizer", "87a814e", "output_model_and_plots/simulation_data.csv", sap),
}


def history_of(rows: Iterable[Row]) -> list[Row]:
    """In the order of arrival, which counts whole seconds from the first."""
    ordered = sorted(rows, key=lambda row: row.arrival)
    return [row._replace(arrival=round(row.arrival - ordered[0].arrival)) for row in ordered]
