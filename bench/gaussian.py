"""Queries on large Gaussian chain graphs: square grids, with an arrow into each vertex of a grid
from its twin in the grid before. Every link has its own strength, so no two grids share a factor.
"""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    COMMAND,
    figure,
    header,
    isolated,
    require_agreement,
    resident_bytes,
    row,
    run_parts,
    timed,
)

import hyperdo as hd

# The number of grids, and their side.
SHAPES = (10, 32), (10, 100), (100, 32), (1, 317)
SLOPE = 0.2


def lines(grid: int, side: int) -> Iterator[tuple[int, int, float]]:
    weights = iter(np.random.default_rng(grid).uniform(0.5, 1, 2 * side * side).tolist())
    for i in range(side * side):
        for other in [i + 1] * (i % side < side - 1) + [i + side] * (i + side < side * side):
            yield grid * side * side + i, grid * side * side + other, next(weights)


def write_model(path: Path, grids: int, side: int) -> None:
    size = side * side
    edges: list[dict[str, Any]] = [
        {"tail": [], "head": [f"v{a}", f"v{b}"], "precision": [w, -w, -w, w]}
        for grid in range(grids)
        for a, b, w in lines(grid, side)
    ]
    for i in range(grids * size):
        parent = {"tail": [f"v{i - size}"], "slopes": [SLOPE]} if i >= size else {"tail": []}
        edges.append(parent | {"head": [f"v{i}"], "precision": [0.25], "intercepts": [0.1]})
    variables = [{"name": f"v{i}", "measurement": True} for i in range(grids * size)]
    document = {"format": "hyperdo", "version": 1, "variables": variables, "hyperedges": edges}
    path.write_text(json.dumps(document))


def question(grids: int, side: int) -> tuple[int, list[str]]:
    """A vertex in the middle of the first grid to set, and ten targets in the last."""
    size = side * side
    return size // 2 + side // 2, [f"v{(grids - 1) * size + i * size // 10}" for i in range(10)]


def largest_residual(means: dict[str, float], grids: int, side: int) -> float:
    """Of K x = h + B x, in the rows that are not set."""
    x = np.array(list(means.values()))
    residuals = 0.25 * x - 0.1
    residuals[side * side :] -= SLOPE * x[: -side * side]
    for grid in range(grids):
        for a, b, w in lines(grid, side):
            residuals[a] += w * (x[a] - x[b])
            residuals[b] += w * (x[b] - x[a])
    residuals[question(grids, side)[0]] = 0
    return float(abs(residuals).max())


def in_python(path: Path, grids: int, side: int) -> list[float]:
    vertex, targets = question(grids, side)
    loading, model = timed(hd.load, path)
    ctypes.CDLL(None).malloc_trim(0)  # Or the query would reuse what loading freed, unseen.
    before = resident_bytes()
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.

    def ask(value: float) -> dict[str, float]:
        means = model.means(do={f"v{vertex}": value})
        model.query(targets, do={f"v{vertex}": value})
        return means

    first, means = timed(ask, 5)
    memory = resident_bytes(peak=True) - before
    again = timed(ask, 6)[0]
    require_agreement([largest_residual(means, grids, side)], [0], 1e-9)
    return [loading, first, again, model.cost(do={f"v{vertex}": 5}).bytes, memory]


def by_command(*words: object) -> tuple[float, int]:
    """Seconds and peak bytes."""

    def run() -> int:
        process = subprocess.Popen([COMMAND, *map(str, words)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit("the command failed")
        return 1024 * usage.ru_maxrss

    return timed(run)


def measured(work: Any, *arguments: Any) -> Any:
    found = isolated(work, *arguments)
    return found[0] if found else sys.exit("the query failed")


def queries() -> None:
    columns = "Load, s", "First, s", "Again, s", "Factors, MB", "Query's peak, MB"
    commands = "Command, all means", "Command, ten variances"
    header("All means and ten variances under do", "Grids", *columns, *commands)
    for grids, side in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "grids.json")
            measured(write_model, path, grids, side)
            *seconds, factors, memory = measured(in_python, path, grids, side)
            vertex, targets = question(grids, side)
            runs = [
                by_command("query", path, *words, "--do", f"v{vertex}=5")
                for words in (["--means"], targets)
            ]
        row(
            f"{grids} of {side} × {side}",
            *map(figure, [*seconds, factors / 1e6, memory / 1e6]),
            *(f"{figure(time)} s, {figure(peak / 1e6)} MB" for time, peak in runs),
        )


def seeing(path: Path, share: float) -> float:
    model = hd.load(path)
    names = list(model.variables)
    random = np.random.default_rng(0)
    given = {name: random.normal() for name in names if random.random() < share}
    return timed(model.query, [name for name in names if name not in given][-10:], given=given)[0]


def all_variances(path: Path) -> float:
    return timed(hd.load(path).query)[0]


def evidence() -> None:
    shares = 0.01, 0.5, 0.9
    titles = (f"Ten variances, {share:.0%} seen" for share in shares)
    header("Evidence, and all variances, s", "Grids", "All variances", *titles)
    for grids, side in (10, 32), (1, 317):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "grids.json")
            measured(write_model, path, grids, side)
            seconds = [measured(all_variances, path), *(measured(seeing, path, s) for s in shares)]
        row(f"{grids} of {side} × {side}", *map(figure, seconds))


if __name__ == "__main__":
    run_parts(queries, evidence)
