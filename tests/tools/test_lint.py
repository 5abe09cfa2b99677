"""Our own parts of the lint, on small made-up projects."""

import json
from pathlib import Path

import pytest

from tools.lint.layout import findings
from tools.lint.tidy import units_of

PROJECT = {
    "base/CMakeLists.txt": "stepdown_library()",
    "base/api/base.hpp": "",
    "inner/CMakeLists.txt": "stepdown_library()",
    "inner/inner.hpp": "",
    "mid/CMakeLists.txt": "stepdown_library(\n  USES base  # not app\n  PRIVATELY inner fmt::fmt)",
    "mid/mid.hpp": '#include "base/api/base.hpp"',
    "mid/mid.cpp": '#include "mid/mid.hpp"\n#include "inner/inner.hpp"',
    "app/CMakeLists.txt": "stepdown_library(USES mid TESTS_USE inner)",
    "app/app.hpp": "",
    "app/app.cpp": '#include "base/api/base.hpp"',
    "tests/unit/support/print.hpp": "",
    "tests/unit/app/app_test.cpp": '#include "inner/inner.hpp"\n#include "tests/unit/support/print.hpp"',
    "tests/fuzz/one.cpp": '#include "inner/inner.hpp"',
    "CMakeLists.txt": "",
    ".clang-tidy": "",
}


def write_project(root, changes):
    files = {**PROJECT, **changes}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return [Path(name) for name in files]


@pytest.mark.parametrize("changes, expected", [
    ({}, []),
    ({"app/app.cpp": '#include "inner/inner.hpp"'},
     ["app/app.cpp: includes inner/inner.hpp, but app does not declare inner"]),
    ({"base/api/base.hpp": '#include "app/app.hpp"'},
     ["base/api/base.hpp: includes app/app.hpp, but base does not declare app"]),
    ({"tests/unit/mid/mid_test.cpp": '#include "inner/inner.hpp"'},
     ["tests/unit/mid/mid_test.cpp: includes inner/inner.hpp, but mid does not declare inner"]),
    ({"cli/CMakeLists.txt": "target_link_libraries(cli PRIVATE mid)",
      "cli/main.cpp": '#include "mid/mid.hpp"\n#include "app/app.hpp"'},
     ["cli/main.cpp: includes app/app.hpp, but cli does not declare app"]),
])
def test_an_include_needs_a_declared_link(tmp_path, changes, expected):
    assert findings(tmp_path, write_project(tmp_path, changes)) == expected


def test_a_cycle_is_named(tmp_path):
    [finding] = findings(tmp_path, write_project(tmp_path, {"inner/CMakeLists.txt": "stepdown_library(USES app)"}))
    assert all(link in finding for link in ("app -> mid", "mid -> inner", "inner -> app"))


def units_in(root, changes, *sources):
    unity = "build-lint/mid/Unity/unity_0_cxx.cxx"
    write_project(root, {"mid/more.cpp": "", unity: f'#include "{root}/mid/mid.cpp"\n#include "{root}/mid/more.cpp"',
                         "build-lint/compile_commands.json": json.dumps([{"file": str(root / unity)}]), **changes})
    return units_of(root, set(map(Path, sources)))


def test_every_source_is_in_one_unit(tmp_path):
    units = units_in(tmp_path, {}, "mid/mid.cpp", "mid/more.cpp", "tests/fuzz/one.cpp")
    assert [list(map(str, unit.sources)) for unit in units] == [["mid/mid.cpp", "mid/more.cpp"], ["tests/fuzz/one.cpp"]]


def test_a_units_key_follows_what_it_includes_and_not_where_it_is(tmp_path):
    def key(checkout, changes):
        [unit] = units_in(tmp_path / checkout, changes, "mid/more.cpp")
        return unit.key(tmp_path / checkout, "19")

    assert key("a", {}) == key("b", {"app/app.hpp": "// not included"})
    for name in ("base/api/base.hpp", "mid/more.cpp", ".clang-tidy"):
        assert key("c", {name: "// changed"}) != key("a", {})
