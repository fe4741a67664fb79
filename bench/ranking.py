"""Ranking every single intervention, against a pyAgrum loop and against hyperdo's own queries."""

import csv
import math
import random
from statistics import geometric_mean, median
from typing import Any

import agrum
import numpy as np
from agrum import Setup
from harness import (
    REPEATS,
    SHARED,
    figure,
    header,
    network_file,
    require_agreement,
    row,
    run_parts,
    timed,
    versus,
)

import hyperdo as hd

Expected = dict[tuple[str, str], float]
ADHD_SHIFT = -1.5195668541


def as_dict(ranking: Any) -> Expected:
    return {(row.variable, row.state): row.expected for row in ranking.itertuples()}


def deepest_outcome(model: hd.Model) -> tuple[str, list[str]]:
    """The variable with the most ancestors, and those."""
    parents = {head[0]: tail for tail, head in model.graph.hyperedges}
    above: dict[str, set[str]] = {}
    for (name,) in model.graph.components:
        above[name] = set(parents[name]).union(*(above[parent] for parent in parents[name]))
    target = max(model.variables, key=lambda name: len(above[name]))
    return target, sorted(above[target])


def agrum_loop(
    network: Any, target: str, variables: list[str], setup: Setup
) -> tuple[float, Expected]:
    """One engine serves all states of a variable. Its arcs are restored off the clock."""
    expected: Expected = {}

    def each_state(name: str, parents: list[str]) -> None:
        for parent in parents:
            network.eraseArc(parent, name)
        network.cpt(name).fillWith(1).normalize()
        engine = agrum.start(network, setup)
        engine.addTarget(target)
        for index, state in enumerate(network.variable(name).labels()):
            engine.updateEvidence({name: index})
            engine.makeInference()
            expected[name, state] = engine.posterior(target)[0]

    total = 0.0
    for name in variables:
        saved = agrum.library().Tensor(network.cpt(name))
        total += timed(each_state, name, saved.names[1:])[0]
        for parent in saved.names[1:]:
            network.addArc(parent, name)
        network.cpt(name).fillWith(saved)
    return total, expected


def networks() -> None:
    header(
        "Every single setting, cold, against pyAgrum's loop over the ancestors, ms",
        *("network", "ancestors", "the ancestors ranked", "all variables ranked"),
        "the latter in cold all-marginal queries",
    )
    ratios = []
    for name in ("andes", "pigs", "munin"):
        with network_file(name) as path:
            model = hd.load(path)
            target, ancestors = deepest_outcome(model)
            outcome = {target: model.variables[target][0]}
            found = as_dict(model.rank(outcome))
            same, every = (
                median(timed(hd.load(path).rank, outcome, candidates)[0] for _ in range(REPEATS))
                for candidates in (ancestors, None)
            )
            marginals = median(
                timed(lambda fresh: fresh.query().to_dict(), hd.load(path))[0]
                for _ in range(REPEATS)
            )
            network = agrum.library().loadBN(path)
        sample = ancestors[:: math.ceil(len(ancestors) / 8)]
        best = min(agrum.SETUPS, key=lambda setup: agrum_loop(network, target, sample, setup)[0])
        runs = [agrum_loop(network, target, ancestors, best) for _ in range(REPEATS)]
        require_agreement([found[key] for key in runs[0][1]], runs[0][1].values(), 1e-5)
        theirs = median(seconds for seconds, _ in runs)
        ratios.append((theirs / same, theirs / every))
        row(
            name,
            str(len(ancestors)),
            versus(same, theirs),
            versus(every, theirs),
            figure(every / marginals),
        )
    means = [f"**{figure(geometric_mean(column))}×**" for column in zip(*ratios, strict=True)]
    row("geometric mean", "", *means, "")


def ising(thresholds: dict[str, float], weights: dict[tuple[str, str], float]) -> hd.Model:
    singles = [([], [name], [1, math.exp(t)]) for name, t in thresholds.items()]
    pairs = [([], list(pair), [1, 1, 1, math.exp(w)]) for pair, w in weights.items() if w]
    return hd.Model({name: [0, 1] for name in thresholds}, singles + pairs)


def adhd() -> None:
    with (SHARED / "cases/adhd_isingfit.csv").open() as file:
        rows = {line[""]: line for line in csv.DictReader(file)}
    with (SHARED / "cases/adhd_expected_symptoms.csv").open() as file:
        truth = {line["target"]: line for line in csv.DictReader(file)}
    thresholds = {name: float(line["threshold"]) for name, line in rows.items()}
    weights = {(a, b): float(rows[a][b]) for a in rows for b in rows if a < b}
    numbers = np.random.default_rng(1).random(2**18)
    one_sum = median(timed(numbers.sum)[0] for _ in range(360))
    header("All 18 ADHD symptoms, cold", "intervention", "ms", "in NumPy sums over 2¹⁸ doubles")
    for column, state, amount in [("after_shift", 1, ADHD_SHIFT), ("after_do_0", 0, None)]:
        runs = [
            timed(ising(thresholds, weights).rank, {"all": 1}, {"all": state}, shift_by=amount)
            for _ in range(REPEATS)
        ]
        ranking = runs[0][1]
        published = [float(truth[name][column]) for name in ranking.variable]
        require_agreement(ranking.expected, published, 1e-9)
        seconds = median(seconds for seconds, _ in runs)
        row("shift" if amount else "set", figure(seconds * 1e3), figure(seconds / one_sum))


def sparse() -> None:
    header(
        "Symptoms joined at random, cold, ms",
        *("symptoms", "lines", "rank / a query for each candidate"),
    )
    for count, lines in [(100, 150), (100, 200), (1000, 1050)]:
        draw = random.Random(count + lines)
        names = [f"s{i}" for i in range(count)]
        weights = {(names[draw.randrange(i)], names[i]): draw.random() for i in range(1, count)}
        while len(weights) < lines:
            a, b = sorted(draw.sample(range(count), 2))
            weights[names[a], names[b]] = draw.random()
        thresholds = {name: draw.uniform(-3, -1) for name in names}
        runs = [
            timed(ising(thresholds, weights).rank, {"all": 1}, {"all": 0}, lowest=True)
            for _ in range(REPEATS)
        ]
        found, model = as_dict(runs[0][1]), ising(thresholds, weights)
        queries = [(name, *timed(model.query, do={name: 0})) for name in draw.sample(names, 10)]
        require_agreement(
            [found[name, "0"] for name, _, _ in queries],
            [sum(answer[name]["1"] for name in names) for _, _, answer in queries],
            1e-9,
        )
        loop = count * median(seconds for _, seconds, _ in queries)
        row(str(count), str(lines), versus(median(seconds for seconds, _ in runs), loop))


if __name__ == "__main__":
    run_parts(networks, adhd, sparse)
