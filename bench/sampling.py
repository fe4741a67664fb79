"""Forward sampling against bnlearn, Gibbs sampling against a plain loop, and errors' coverage."""

import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from harness import (
    REPEATS,
    figure,
    header,
    network_file,
    require_agreement,
    row,
    rscript,
    run_parts,
    timed,
    versus,
)

import hyperdo as hd

HERE = Path(__file__).parent
Pairs = list[tuple[int, int, float]]


def timed_sample(model: hd.Model, rows: int, threads: int) -> tuple[float, Any]:
    """The median seconds, and the last frame. The first run also imports pandas."""
    hd.set_threads(threads)
    seconds = []
    for seed in range(REPEATS):
        taken, frame = timed(model.sample, rows, seed=seed)
        seconds.append(taken)
    return median(seconds), frame


def forward() -> None:
    header("Rows in a frame", "Network", "Rows", "hyperdo / bnlearn, ms", "On one thread")
    for name, rows in ("alarm", 10**6), ("hepar2", 500_000), ("andes", 200_000), ("munin", 50_000):
        with network_file(name) as path:
            model = hd.load(path)
            command = [rscript(), str(HERE / "sampling.R"), path, str(rows), str(REPEATS)]
            lines = subprocess.check_output(command, text=True).splitlines()
        seconds, shares = (list(map(float, line.split())) for line in lines)
        runs = [timed_sample(model, rows, threads) for threads in (0, 1)]
        ours = [(column.cat.codes == 0).mean() for _, column in runs[0][1].items()]
        require_agreement(ours, shares, 4 / rows**0.5)
        row(name, f"{rows:,}", *(versus(taken, median(seconds)) for taken, _ in runs))


def sparse_model(size: int, ties: int, seed: int = 1) -> tuple[hd.Model, list[float], Pairs]:
    """Binary variables with about `ties` random neighbours each, and the same as plain lists."""
    random = np.random.default_rng(seed)
    ends = {tuple(sorted(pair)) for pair in random.integers(size, size=(size * ties // 2, 2))}
    pairs = [(int(a), int(b), random.uniform(-0.4, 0.6)) for a, b in sorted(ends) if a != b]
    biases = random.uniform(-1.5, 0.5, size).tolist()
    potentials: list[Any] = [([], i, [1, np.exp(bias)]) for i, bias in enumerate(biases)]
    potentials += [([], [a, b], [1, 1, 1, np.exp(weight)]) for a, b, weight in pairs]
    return hd.Model({i: [0, 1] for i in range(size)}, potentials), biases, pairs


def plain_gibbs(biases: list[float], pairs: Pairs, sweeps: int) -> tuple[float, float]:
    """The median seconds for a million updates, and the mean state."""
    numbers = [len(biases), len(pairs), sweeps, *biases, *(n for pair in pairs for n in pair)]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "plain_gibbs")
        flags = ["-std=c++20", "-O3", "-march=native", "-o", str(program)]
        subprocess.check_call([os.environ.get("CXX", "g++"), *flags, HERE / "plain_gibbs.cpp"])
        text = " ".join(map(str, numbers))
        runs = [subprocess.check_output([program], input=text, text=True) for _ in range(REPEATS)]
    seconds, means = np.array([run.split() for run in runs], float).T
    return float(np.median(seconds)) * 1e6 / (sweeps * len(biases)), float(means[0])


def gibbs() -> None:
    """Only the sweeps between kept rows count as work, but the whole call is timed."""
    title = "A million Gibbs updates, ten ties each"
    header(title, "Variables", "hyperdo / plain loop, ms", "On one thread")
    for size in 1000, 10_000:
        model, biases, pairs = sparse_model(size, 10)
        theirs, mean = plain_gibbs(biases, pairs, 10**7 // size)
        cells = []
        for threads in 0, 1:
            rows = 2 * 10**8 // size
            seconds, frame = timed_sample(model, rows, threads)
            shares = [column.cat.codes.mean() for _, column in frame.items()]
            require_agreement([float(np.mean(shares))], [mean], 0.002)
            cells.append(versus(seconds * 1e6 / (rows * size * frame.attrs["spacing"]), theirs))
        row(f"{size:,}", *cells)


def coverage() -> None:
    """One estimate from each of many models, under an intervention and evidence."""
    header("Estimates within 1.96 errors of the exact answer", "Sampler", "Models", "Share")
    for sampler, limit in ("exact", None), ("Gibbs", 1):
        hits = []
        for seed in range(1000):
            model = sparse_model(16, 5, seed)[0]
            question: Any = {"do": {1: 1}, "given": {2: 0}}
            answer = model.query(0, **question, method="sample", seed=seed, memory_limit=limit)
            miss = abs(answer["0"]["1"] - model.query(0, **question)["0"]["1"])
            hits.append(miss <= 1.96 * answer.sampling.standard_error["0"]["1"])
        row(sampler, f"{len(hits):,}", figure(float(np.mean(hits))))


if __name__ == "__main__":
    run_parts(forward, gibbs, coverage)
