"""The project's own checks can fail."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run_script(name, *arguments):
    command = [sys.executable, ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("file", "header", "complaint"),
    [
        ("src/infer/a.cpp", '"hyperdo/core/ids.hpp"', None),
        ("src/io/a.cpp", "<nlohmann/json.hpp>", None),
        ("include/hyperdo/graph/a.hpp", "<string_view>", None),
        ("src/core/a.cpp", '"hyperdo/graph/hypergraph.hpp"', "core may not use graph"),
        ("src/graph/deep/a.hpp", '"table/strides.hpp"', "graph may not use table"),
        ("src/io/a.cpp", "<hyperdo/infer/engine.hpp>", "io may not use infer"),
        ("src/python/a.cpp", '"cli/run.hpp"', "python may not use cli"),
        ("src/core/a.cpp", '"../io/disk.hpp"', "without '..'"),
        ("include/hyperdo/io/a.hpp", "<nlohmann/json.hpp>", "only public and standard"),
        ("include/hyperdo/io/a.hpp", '"io/disk.hpp"', "only public and standard"),
        ("src/misc/a.cpp", "<vector>", "not in a layer"),
    ],
)
def test_the_layer_rule(tmp_path, file, header, complaint):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {header}\n")
    result = run_script("layers.py", tmp_path)
    assert result.returncode == (1 if complaint else 0)
    if complaint:
        assert file in result.stderr
        assert complaint in result.stderr


def test_tidy_sees_into_every_file_of_a_combined_unit(tmp_path):
    (tmp_path / "a.hpp").write_text("class badly_named {};\n")
    (tmp_path / "b.cpp").write_text("int crash() { int* none = nullptr; return *none; }\n")
    result = run_script("tidy.py", *tmp_path.iterdir())
    assert result.returncode == 1
    assert "readability-identifier-naming" in result.stdout
    assert "clang-analyzer-core.NullDereference" in result.stdout


def test_tidy_passes_files_that_cannot_be_combined(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.cpp").write_text("namespace { struct Local {}; }\n")
    result = run_script("tidy.py", *tmp_path.iterdir())
    assert result.returncode == 0
    assert "one file at a time" in result.stdout
