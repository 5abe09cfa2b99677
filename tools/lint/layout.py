"""layout FILE...: fails on an include that the folders' CMakeLists.txt do not declare, and on a cycle among folders.

All headers share one include path, so the compiler notices neither.
"""

import graphlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .includes import direct_includes

UNIT_TESTS = Path("tests/unit")
# No stepdown_library builds these, and every test may include the first.
TEST_SUPPORT, FUZZ = UNIT_TESTS / "support", Path("tests/fuzz")


@dataclass(frozen=True)
class Links:
    """What one CMakeLists.txt declares, by the names of libraries."""
    uses: list[str]
    privately: list[str]
    tests_use: list[str]
    program_uses: list[str]  # for its main.cpp

    @staticmethod
    def parse(text: str) -> "Links":
        def arguments(command: str) -> list[str]:
            return " ".join(re.findall(rf"\b{command}\(([^)]*)\)", re.sub("#.*", "", text))).split()

        lists: dict[str, list[str]] = {"USES": [], "PRIVATELY": [], "TESTS_USE": []}
        keyword = "USES"
        for word in arguments("stepdown_library"):
            if word in lists:
                keyword = word
            else:
                lists[keyword].append(word)
        return Links(lists["USES"], lists["PRIVATELY"], lists["TESTS_USE"], arguments("target_link_libraries"))


def library_name(folder: Path) -> str:
    return "_".join(folder.parts)


class Layout:
    def __init__(self, root: Path, lists: Iterable[Path]) -> None:
        self._root = root
        self._links = {library_name(file.parent): Links.parse((root / file).read_text()) for file in lists}

    def cycles(self) -> Iterator[str]:
        graph = {name: links.uses + links.privately for name, links in self._links.items()}
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield "these folders form a cycle: " + " -> ".join(reversed(error.args[1]))

    def undeclared_includes(self, file: Path) -> Iterator[str]:
        if file.is_relative_to(TEST_SUPPORT) or file.is_relative_to(FUZZ):
            return
        owner, visible = self._owner(file), self._visible_from(file)
        for header in direct_includes(self._root, file):
            is_support = header.is_relative_to(TEST_SUPPORT) and file.is_relative_to("tests")
            if not is_support and self._owner(header) not in visible:
                yield f"{file}: includes {header}, but {owner} does not declare {self._owner(header)}"

    def _owner(self, file: Path) -> str:
        """The nearest folder with a CMakeLists.txt. A unit test belongs to the folder that it tests."""
        source = file.relative_to(UNIT_TESTS) if file.is_relative_to(UNIT_TESTS) else file
        return next(name for name in map(library_name, source.parents) if name in self._links)

    def _visible_from(self, file: Path) -> set[str]:
        owner = self._owner(file)
        links = self._links[owner]
        if file.is_relative_to(UNIT_TESTS):
            pending = [owner, "core_model", *links.tests_use]  # the tests' support uses core_model
        else:
            pending = [owner, *(links.program_uses if file.name == "main.cpp" else links.privately)]
        visible: set[str] = set()
        while pending:
            name = pending.pop()
            if name in self._links and name not in visible:
                visible.add(name)
                pending += self._links[name].uses
        return visible


def findings(root: Path, files: list[Path]) -> list[str]:
    """`files` are the project's sources and its CMakeLists.txt."""
    layout = Layout(root, (file for file in files if file.name == "CMakeLists.txt"))
    sources = (file for file in files if file.suffix in (".cpp", ".hpp"))
    return [*layout.cycles(), *(finding for file in sources for finding in layout.undeclared_includes(file))]


if __name__ == "__main__":
    sys.exit("\n".join(findings(Path.cwd(), [Path(name) for name in sys.argv[1:]])) or None)
