"""Learning DAGs from measurements, against bnlearn."""

import math
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from harness import (
    PEER_SECONDS,
    REPEATS,
    figure,
    header,
    isolated,
    require_agreement,
    row,
    rscript,
    run_parts,
    timed,
    versus,
)
from learning import ROWS, Arcs, arcs_of, distance

import hyperdo as hd


def simulated(count: int, rows: int = ROWS) -> tuple[pd.DataFrame, hd.Hypergraph]:
    """Each variable has up to three parents, with slopes of 0.3 to 0.8 in either sign."""
    random = np.random.default_rng(count)
    names = [f"v{i}" for i in random.permutation(count)]
    values = random.normal(size=(count, rows))
    statements = names.copy()
    for child in range(count):
        for parent in random.choice(child, min(child, random.integers(4)), replace=False):
            values[child] += random.choice([-1, 1]) * random.uniform(0.3, 0.8) * values[parent]
            statements.append(f"{names[parent]} -> {names[child]}")
    frame = pd.DataFrame(dict(zip(names, values, strict=True)))
    return frame[sorted(names)], hd.Hypergraph("\n".join(statements))


def bnlearn(task: str, frame: pd.DataFrame, *questions: str) -> list[str] | None:
    """Its lines, or None past the cap, which allows for reading the table."""
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        command = [rscript(), str(Path(__file__).with_suffix(".R")), task, file.name, *questions]
        try:
            return subprocess.check_output(
                command, text=True, timeout=PEER_SECONDS + 5
            ).splitlines()
        except subprocess.TimeoutExpired:
            return None


def ours(frame: pd.DataFrame, **options: str) -> tuple[float, Arcs]:
    seconds, found = timed(hd.learn, frame, family="gaussian", **options)
    return seconds, arcs_of(found)


def agreement() -> None:
    frame, truth = simulated(20, 500)
    tests = hd.check(truth, frame, family="gaussian").tests
    questions = (" ".join([test.first, test.second, *test.given]) for test in tests)
    p_values = map(float, bnlearn("zf", frame, *questions) or [])
    require_agreement((test.p_value or 0 for test in tests), p_values, 1e-9)

    found = hd.learn(frame, family="gaussian", method="hc", criterion="bic")
    arrows = hd.fit(found, frame, family="gaussian").graph.shadow().arrows
    scores = map(float, bnlearn("bic-g", frame, *map(" ".join, arrows)) or [])
    # bnlearn divides a residual sum of squares by its degrees of freedom, and so falls short of the
    # maximum by an amount that depends only on the number of coefficients.
    n, parents = len(frame), Counter(child for _, child in arrows)
    sizes = [parents[name] + 1 for name in frame.columns]
    shortfall = sum(-n / 2 * math.log1p(-size / n) - size / 2 for size in sizes)
    require_agreement([(found.score or 0) - shortfall], scores, 1e-7)
    print(f"{len(tests)} p-values equal bnlearn's zf, and the score its bic-g.")


def race(count: int) -> None:
    frame, truth = simulated(count)
    arcs = arcs_of(truth.cpdag())
    title = f"{count} measurements, {len(truth.arrows)} edges, 20,000 rows"
    header(title, "Learner", "bnlearn's", "hyperdo / bnlearn, ms", "Distances to the true class")
    peers = {task: bnlearn(task, frame) for task in ("hc", "pc.stable")}
    for name, task, options in [
        ("Hill climbing, BIC", "hc", {"method": "hc", "criterion": "bic"}),
        ("Default", "hc", {}),
        ("PC-stable", "pc.stable", {"method": "pc"}),
    ]:
        runs = [ours(frame, **options) for _ in range(REPEATS)]
        seconds, wrong = math.inf, "failed"
        if lines := peers[task]:
            seconds = float(lines[0])
            wrong = str(distance({(a, b) for a, b in map(str.split, lines[1:])}, arcs))
        times = versus(median(run[0] for run in runs), seconds)
        row(name, f"`{task}`", times, f"{distance(runs[0][1], arcs)} / {wrong}")


def small() -> None:
    """A size that the peer finishes within its cap."""
    race(30)


def speed() -> None:
    race(100)


def on_random_dag(count: int, method: str) -> tuple[float, int, int]:
    frame, truth = simulated(count)
    seconds, arcs = ours(frame, method=method)
    return seconds, distance(arcs, arcs_of(truth.cpdag())), len(truth.arrows)


def wide() -> None:
    header("1,000 measurements, 20,000 rows", "Method", "Seconds", "MB", "Distance / edges")
    for method in "orders", "hc", "pc":
        if not (outcome := isolated(on_random_dag, 1000, method)):
            row(method, "failed")
            continue
        (seconds, wrong, edges), peak = outcome
        row(method, figure(seconds), figure(peak / 1e6), f"{wrong} / {edges}")


if __name__ == "__main__":
    run_parts(agreement, small, speed, wide)
