"""Fitting measurements, against bnlearn's bn.fit and ggm's fitConGraph.

Each side starts from a frame of rows and a parsed graph. Our time includes the deviance and the
standard errors. ggm comes from Debian's r-cran-ggm, for the Rscript on the path.
"""

import itertools
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from harness import (
    REPEATS,
    SHARED,
    figure,
    header,
    require_agreement,
    row,
    rscript,
    run_parts,
    timed,
    versus,
)

import hyperdo as hd

Edges = Sequence[tuple[int, int]]


def run_r(program: str, task: str, frame: pd.DataFrame, edges: Edges) -> list[np.ndarray]:
    """The median seconds, and the answers."""
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "rows"), Path(folder, "edges")
        frame.to_numpy(float).tofile(files[0])
        np.savetxt(files[1], edges, "%d")
        command = [program, Path(__file__).with_suffix(".R"), task, frame.shape[1], *files, REPEATS]
        output = subprocess.check_output(list(map(str, command)), text=True)
    return [np.array(line.split(), float) for line in output.splitlines()]


def graph_of(frame: pd.DataFrame, edges: Edges, sign: str) -> hd.Hypergraph:
    names = list(frame)
    return hd.Hypergraph("\n".join(names + [f"{names[a]} {sign} {names[b]}" for a, b in edges]))


def fitted(graph: hd.Hypergraph, frame: pd.DataFrame, **options: Any) -> tuple[float, hd.Model]:
    model = hd.fit(graph, frame, family="gaussian", **options)
    runs = (timed(hd.fit, graph, frame, family="gaussian", **options) for _ in range(REPEATS))
    return median(seconds for seconds, _ in runs), model


def frame_of(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({f"v{i}": column for i, column in enumerate(values.T)})


def random_dag(width: int, rows: int) -> tuple[pd.DataFrame, Edges]:
    """Each variable has three earlier ones as its parents."""
    random = np.random.default_rng(1)
    values = random.normal(size=(width, rows))
    edges = [(a, b) for b in range(width) for a in random.permutation(b)[:3]]
    for a, b in edges:
        values[b] += random.uniform(-0.6, 0.6) * values[a]
    return frame_of(values.T), edges


def random_grid(side: int, rows: int) -> tuple[pd.DataFrame, Edges]:
    """With partial correlations of 0.15 to 0.25."""
    random = np.random.default_rng(1)
    cells = np.arange(side * side).reshape(side, side)
    edges = [pair for line in [*cells, *cells.T] for pair in itertools.pairwise(line)]
    precision = np.eye(cells.size)
    for a, b in edges:
        precision[a, b] = precision[b, a] = -random.uniform(0.15, 0.25)
    root = np.linalg.inv(np.linalg.cholesky(precision))
    return frame_of(random.normal(size=(rows, cells.size)) @ root), edges


def dag() -> None:
    header("A DAG, from a pandas frame", "Variables", "Rows", "hyperdo / bn.fit, ms")
    for width, rows in (100, 20_000), (100, 200_000), (1000, 20_000):
        frame, edges = random_dag(width, rows)
        ours, model = fitted(graph_of(frame, edges, "->"), frame)
        (theirs,), slopes = run_r(rscript(), "network", frame, edges)
        found = model.fit_summary.coefficients["estimate"]
        require_agreement(found[[f"v{a} -> v{b}" for a, b in edges]], slopes, 1e-10)
        row(f"{width:,}", f"{rows:,}", versus(ours, theirs))


def undirected() -> None:
    header(
        "Lines, from the rows",
        *("Data", "Lines", "Deviance, hyperdo", "ggm"),
        *("hyperdo / fitConGraph to 1e-10, ms", "to its default of 1e-6"),
    )
    symptoms = pd.read_csv(SHARED / "data/tables/wenchuan_ptsd_ordinal.csv").dropna()
    rings = [(i, (i + step) % 17) for step in (1, 3) for i in range(17)]
    for name, (frame, edges) in {
        "Wenchuan, 17 by 344": (symptoms, rings),
        "A grid, 100 by 1,000": random_grid(10, 1000),
        "A grid, 100 by 20,000": random_grid(10, 20_000),
    }.items():
        ours, model = fitted(graph_of(frame, edges, "--"), frame)
        theirs, answers = run_r("Rscript", "lines", frame, edges)
        found = [model.fit_summary.deviance, model.fit_summary.df]
        require_agreement(found, answers, 1e-7)
        deviances = f"{found[0]:.7f}", f"{answers[0]:.7f}"
        row(name, str(len(edges)), *deviances, *(versus(ours, seconds) for seconds in theirs))


def scale() -> None:
    header("Larger and harder fits", "Task", "ms")
    frame, edges = random_grid(31, 5000)
    row("A grid, 961 by 5,000", figure(1e3 * fitted(graph_of(frame, edges, "--"), frame)[0]))
    frame, edges = random_dag(10_000, 1000)
    row("A DAG, 10,000 by 1,000", figure(1e3 * fitted(graph_of(frame, edges, "->"), frame)[0]))
    for rows in 2000, 20_000:
        frame, edges = random_grid(5, rows)
        graph, random = graph_of(frame, edges, "--"), np.random.default_rng(2)
        for task, table, options in [
            ("10% missing", frame.mask(random.random(frame.shape) < 0.1), {}),
            (
                "one set in each row",
                frame.assign(do=random.choice(list(frame), rows)),
                {"intervened": "do"},
            ),
            ("200 resamples", frame, {"bootstrap": 200}),
        ]:
            row(f"A grid, 25 by {rows:,}, {task}", figure(1e3 * fitted(graph, table, **options)[0]))


def coverage() -> None:
    """Of `t -> y; x -> z; y -- z`, where y's whole effect of t is 1 / (1 - 0.25)."""
    header("95% intervals in 300 tables of 150 rows", "Missing", "Bootstrap", "Standard errors")
    random = np.random.default_rng(1)
    covariance = np.linalg.inv([[1, -0.5], [-0.5, 1]])
    truth = pd.Series({"t=b -> y": 1, "x -> z": 0.7, "y -- z": 0.5})
    for missing in 0, 0.1:
        by_resamples, by_errors = [], []
        for seed in range(300):
            t, x = random.integers(2, size=150), random.normal(size=150)
            noise = random.multivariate_normal([0, 0], covariance, 150)
            y, z = (np.column_stack([t, 0.7 * x]) @ covariance + noise).T
            frame = pd.DataFrame({"x": x, "y": y, "z": z}).mask(random.random((150, 3)) < missing)
            frame["t"] = np.where(t, "b", "a")
            model = hd.fit(
                "t -> y; x -> z; y -- z", frame, family="gaussian", bootstrap=199, seed=seed
            )
            ends = model.query("y", do={"t": "b"}, interval=0.95).interval
            by_resamples.append(ends.lower["y"].mean <= 4 / 3 <= ends.upper["y"].mean)
            found = model.fit_summary.coefficients.loc[truth.index]
            by_errors.extend(abs(found["estimate"] - truth) <= 1.96 * found["standard_error"])
        row(f"{missing:.0%}", f"{np.mean(by_resamples):.1%}", f"{np.mean(by_errors):.1%}")


if __name__ == "__main__":
    run_parts(dag, undirected, scale, coverage)
