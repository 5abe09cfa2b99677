"""Reads a history in the form that `stepdown history` writes, or with seconds in place of dates."""

import csv
import gzip
import io
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True, order=True)
class Build:
    arrival: float  # these two in seconds
    duration: float
    cores: float
    mebibytes: float
    job: str


def seconds_of(cell: str) -> float:
    return datetime.fromisoformat(cell).timestamp() if ":" in cell else float(cell)


def read_builds(file: Path, skip: float, length: float) -> list[Build]:
    """Those that arrive within `length`, which begins `skip` after the first, and from which they are counted."""
    try:
        data = file.read_bytes()
    except OSError as error:
        raise SystemExit(f"cannot read {file}: {error.strerror}")
    with io.StringIO((gzip.decompress(data) if file.suffix == ".gz" else data).decode("utf-8-sig")) as text:
        rows = csv.DictReader(text)
        try:
            found = [(seconds_of(row["arrival"]), float(row["duration"]), float(row["cpu"]),
                      float(row.get("memory_mib") or 0), row.get("job", "")) for row in rows]
        except KeyError as column:
            raise SystemExit(f"{file} has no column {column}")
        except (TypeError, ValueError) as error:
            raise SystemExit(f"{file}: line {rows.line_num}: {error}")
    start = min((row[0] for row in found), default=0) + skip
    builds = sorted(Build(row[0] - start, *row[1:]) for row in found if 0 <= row[0] - start < length)
    if not builds:
        raise SystemExit(f"no build of {file} arrives in that time")
    return builds
