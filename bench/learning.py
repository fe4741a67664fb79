"""Learning DAGs, against bnlearn and pyAgrum."""

import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import mean, median

import agrum
import numpy as np
import pandas as pd
from fitting import labelled, load, sampled_codes
from harness import PEER_SECONDS, figure, header, isolated, row, rscript, run_parts, timed, versus

import hyperdo as hd

NETWORKS = "child", "alarm", "hailfinder", "hepar2", "win95pts", "andes"
SEEDS = range(1, 6)
ROWS = 20_000

# An undirected edge is there both ways.
Arcs = set[tuple[str, str]]
Learner = Callable[[pd.DataFrame], tuple[float, Arcs] | None]


def arcs_of(pattern: hd.Pattern) -> Arcs:
    return {*pattern.arrows, *pattern.undirected, *((b, a) for a, b in pattern.undirected)}


def distance(first: Arcs, second: Arcs) -> int:
    """The structural Hamming distance: how many pairs of variables are joined differently."""
    return len({frozenset(arc) for arc in first ^ second})


@cache
def true_arcs(name: str) -> Arcs:
    return arcs_of(load(name).graph.cpdag())


@cache
def table(name: str, seed: int) -> pd.DataFrame:
    """With its columns shuffled, since the file's order is a causal one."""
    model = load(name)
    frame = labelled(model, sampled_codes(model, ROWS, seed))
    frame = frame[np.random.default_rng(seed).permutation(frame.columns)]
    return frame.apply(lambda column: column.cat.remove_unused_categories())


@contextmanager
def as_file(frame: pd.DataFrame) -> Iterator[str]:
    """Peers refuse a column with one state."""
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        varied = frame.loc[:, frame.nunique() > 1]
        varied.apply(lambda column: column.cat.codes).to_csv(file.name, index=False)
        yield file.name


def ours(frame: pd.DataFrame, **options: str) -> tuple[float, Arcs]:
    seconds, found = timed(hd.learn, frame, **options)
    return seconds, arcs_of(found)


def bnlearn(function: str, frame: pd.DataFrame) -> tuple[float, Arcs] | None:
    with as_file(frame) as path:
        command = [rscript(), str(Path(__file__).with_suffix(".R")), function, path]
        try:
            output = subprocess.check_output(command, text=True, timeout=PEER_SECONDS + 5)
        except subprocess.TimeoutExpired:
            return None
    seconds, *lines = output.splitlines()
    return float(seconds), {(a, b) for a, b in map(str.split, lines)}


def agrum_arrows(choice: str, path: str) -> tuple[float, str]:
    agrum.library().setNumberOfThreads(1)  # With its default, MIIC is many times slower.
    learner = agrum.library().BNLearner(path)
    getattr(learner, choice)()
    seconds, dag = timed(learner.learnDAG)
    name = learner.nameFromId
    return seconds, "\n".join(f"{name(a)} -> {name(b)}" for a, b in dag.arcs())


def pyagrum(choice: str, frame: pd.DataFrame) -> tuple[float, Arcs] | None:
    with as_file(frame) as path:
        if not (outcome := isolated(agrum_arrows, choice, path)):
            return None
    (seconds, text), _ = outcome
    return seconds, arcs_of(hd.Hypergraph(text).cpdag())


def measured(learner: Learner, name: str) -> tuple[float, float]:
    """The median seconds and the mean distance from the true class, over the runs that finish.

    After two failures the other seeds are not tried. If none finished, the distance is NaN.
    """
    runs = []
    for tried, seed in enumerate(SEEDS):
        if tried - len(runs) < 2 and (run := learner(table(name, seed))):
            runs.append(run)
    if not runs:
        return math.inf, math.nan
    return median(s for s, _ in runs), mean(distance(arcs, true_arcs(name)) for _, arcs in runs)


def speed() -> None:
    columns = "Hill climbing / `hc`, ms", "Default / `hc`, ms", "PC-stable / `pc.stable`, ms"
    header("20,000 rows", "Network", *columns, "Distances, in the same order")
    ours(table("child", 1))  # Starts the threads.
    for name in NETWORKS:
        hc, pc = (measured(partial(bnlearn, function), name) for function in ("hc", "pc.stable"))
        pairs = [
            (measured(partial(ours, method="hc", criterion="bic"), name), hc),
            (measured(ours, name), hc),
            (measured(partial(ours, method="pc"), name), pc),
        ]
        distances = ", ".join(f"{mine[1]:.0f} / {peer[1]:.0f}" for mine, peer in pairs)
        row(name, *(versus(mine[0], peer[0]) for mine, peer in pairs), distances)


def accuracy() -> None:
    """A peer stops once its total passes the lowest so far. A failure adds nothing to it."""
    header("Mean structural Hamming distance to the true class", "Learner", *NETWORKS, "Total")
    peers = {"pyAgrum MIIC": partial(pyagrum, "useMIIC")}
    peers |= {
        f"bnlearn {f}": partial(bnlearn, f) for f in ("tabu", "hc", "h2pc", "mmhc", "pc.stable")
    }
    peers["pyAgrum greedy"] = partial(pyagrum, "useGreedyHillClimbing")
    lowest = math.inf
    for title, learner in [*peers.items(), ("hyperdo", ours)]:
        distances: list[float] = []
        for name in NETWORKS:
            if np.nansum(distances) <= lowest:
                distances.append(measured(learner, name)[1])
        total = np.nansum(distances)
        cells = ["failed" if math.isnan(d) else f"{d:.1f}" for d in distances]
        cells += [""] * (len(NETWORKS) - len(distances))
        row(title, *cells, f"{'over ' * bool({'', 'failed'} & set(cells))}{total:.1f}")
        lowest = min(lowest, total)


def on_random_dag(count: int, method: str) -> tuple[float, int, int]:
    """Each variable mostly follows one of its two parents. Seconds, distance and true edges."""
    random = np.random.default_rng(count)
    names = [f"v{i}" for i in random.permutation(count)]
    codes = random.integers(3, size=(count, ROWS), dtype=np.int8)
    arrows = []
    for child in range(2, count):
        parents = random.choice(child, 2, replace=False)
        followed = np.choose(random.integers(2, size=ROWS), codes[parents])
        codes[child] = np.where(random.random(ROWS) < 0.7, followed, codes[child])
        arrows += [f"{names[parent]} -> {names[child]}" for parent in parents]
    columns = (pd.Categorical.from_codes(column, ["a", "b", "c"]) for column in codes)
    seconds, arcs = ours(pd.DataFrame(dict(zip(names, columns, strict=True))), method=method)
    return seconds, distance(arcs, arcs_of(hd.Hypergraph("\n".join(arrows)).cpdag())), len(arrows)


def wide() -> None:
    header("Random DAGs, 20,000 rows", "Variables", "Method", "Seconds", "MB", "Distance / edges")
    for count in 100, 1000:
        for method in "orders", "hc", "pc":
            if not (outcome := isolated(on_random_dag, count, method)):
                row(str(count), method, "failed")
                continue
            (seconds, wrong, edges), peak = outcome
            row(str(count), method, figure(seconds), figure(peak / 1e6), f"{wrong} / {edges}")


if __name__ == "__main__":
    run_parts(speed, accuracy, wide)
