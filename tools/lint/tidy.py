"""tidy FILE...: runs clang-tidy on the translation units that hold these .cpp files.

A folder is one unit, so its headers are read once. A unit that has passed is skipped until one of its files changes.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .includes import direct_includes, with_all_includes

BUILD = Path("build-lint")
CONFIG = Path(".clang-tidy")
CLANG_TIDY = ["clang-tidy-19", "-p", str(BUILD), f"--config-file={CONFIG}", "--quiet", "--extra-arg=-Wno-everything"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stepdown/tidy"


@dataclass(frozen=True)
class Unit:
    file: Path  # what clang-tidy is given
    sources: tuple[Path, ...]

    def key(self, root: Path, version: str) -> str:
        """Holds no absolute path, so that every checkout of the same sources has the same."""
        digest = hashlib.sha256(f"{version} {CLANG_TIDY}".encode())
        for file in [CONFIG, *sorted(with_all_includes(root, self.sources))]:
            digest.update(b"\0%b\0%b" % (bytes(file), (root / file).read_bytes()))
        return digest.hexdigest()


def units_of(root: Path, sources: set[Path]) -> list[Unit]:
    """A source that is in no unity file, such as a fuzz target, is a unit by itself."""
    compiled = (Path(entry["file"]) for entry in json.loads((root / BUILD / "compile_commands.json").read_text()))
    units = [Unit(file, tuple(direct_includes(root, file))) for file in compiled if file.parent.name == "Unity"]
    alone = sources.difference(*(unit.sources for unit in units))
    return [unit for unit in units if sources.intersection(unit.sources)] + [Unit(one, (one,)) for one in sorted(alone)]


def passes(unit: Unit, version: str) -> bool:
    record = PASSED / unit.key(Path.cwd(), version)
    if record.exists():
        return True
    done = subprocess.run([*CLANG_TIDY, str(unit.file)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, flush=True)
        return False
    record.touch()
    return True


def main(sources: set[Path]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    # Later lines name the host's processor.
    version = subprocess.check_output([CLANG_TIDY[0], "--version"], text=True).splitlines()[0]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, version), units_of(Path.cwd(), sources)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main({Path(name) for name in sys.argv[1:]}))
