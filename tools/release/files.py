"""Where a release's files are, and what they are called."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
PACKAGES = Path(os.environ.get("PACKAGES") or BUILD / "packages")
VERSION: str = re.findall(r"project\(stepdown VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}  # as uname says, and as Kubernetes does


def file_for(machine: str, suffix: str) -> Path:
    return PACKAGES / f"stepdown-{VERSION}-linux-{machine}{suffix}"


def run(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout
