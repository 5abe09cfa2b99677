"""Which of the project's files a C++ file includes. Every path is relative to the project's root."""

import re
from collections.abc import Iterable
from pathlib import Path

INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def direct_includes(root: Path, file: Path) -> list[Path]:
    """A unity file, which CMake writes, names its sources by their absolute paths."""
    named = ((root / name).resolve() for name in INCLUDE.findall((root / file).read_text()))
    return [path.relative_to(root.resolve()) for path in named if path.is_file()]


def with_all_includes(root: Path, files: Iterable[Path]) -> set[Path]:
    found: set[Path] = set()
    pending = list(files)
    while pending:
        file = pending.pop()
        if file not in found:
            found.add(file)
            pending += direct_includes(root, file)
    return found
