#!/usr/bin/env python3
"""Runs clang-tidy on the C++ files named, or on all of them.

Most of clang-tidy's time goes to the standard library's headers, so the files of one folder are
checked together as one translation unit. That needs no build.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("include", "src", "tests", "bench", "examples")
FLAGS = [
    "-std=c++20",
    '-DHYPERDO_VERSION="0"',
    # Highway's kernels are the same source for every instruction set.
    "-DHWY_COMPILE_ONLY_STATIC",
    *(f"-I{ROOT / folder}" for folder in ("include", "src", "tests")),
    *(f"-isystem{folder}" for folder in (nanobind.include_dir(), sysconfig.get_path("include"))),
    "-isystem/usr/include/eigen3",
    *("-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=5000"),
]


def unit_of(file: Path) -> Path:
    """The folder whose translation unit holds `file`. Public headers go with their layer."""
    public = ROOT / "include/hyperdo"
    is_public = file.is_relative_to(public)
    return ROOT / "src" / file.parent.relative_to(public) if is_public else file.parent


def run_together(files: list[Path]) -> subprocess.CompletedProcess[str]:
    # The static analyser follows included source files only from a file with this name.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        if files[0].is_relative_to(ROOT / "tests"):
            command.append("--checks=-clang-analyzer-*")
        command += [unit.name, "--", *FLAGS]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(files: list[Path]) -> str:
    """What clang-tidy has against `files`; empty if they pass."""
    result = run_together(files)
    if result.returncode == 0:
        return ""
    clashes = [line for line in result.stdout.splitlines() if "[clang-diagnostic-error]" in line]
    if not clashes or len(files) == 1:
        return result.stdout or result.stderr or f"clang-tidy failed on {files[0].parent}\n"
    print(f"note: checking one file at a time, which is slow, because of {clashes[0]}", flush=True)
    return "".join(findings([file]) for file in files)


def main(names: list[str]) -> int:
    files = [Path(name).resolve() for name in names] or [
        file for folder in FOLDERS for file in (ROOT / folder).rglob("*.[ch]pp")
    ]
    units = defaultdict(list)
    for file in sorted(files):
        units[unit_of(file)].append(file)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, sorted(units.values(), key=len, reverse=True)))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
