"""How well `learn` recovers hyperedges, how long it takes, and what it finds in public tables."""

import itertools
import math
import time
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
import pandas as pd
from harness import SHARED, figure, header, network_file, row, run_parts, timed

import hyperdo as hd

Term = tuple[int, ...]
Terms = dict[Term, npt.NDArray[np.float64]]
Edges = set[frozenset[str]]

ROWS = 20_000
SEEDS = 5
TABLES = SHARED / "data/tables"


def interaction(order: int, states: int, rng: np.random.Generator) -> npt.NDArray[np.float64]:
    """A log potential with no lower term, whose entries have a root mean square of 0.25 to 0.5."""
    table = rng.normal(size=[states] * order)
    for axis in range(order):
        table -= table.mean(axis=axis, keepdims=True)
    return np.asarray(table * rng.uniform(0.25, 0.5) / np.sqrt((table**2).mean()))


def random_terms(size: int, states: int, triples: int, rng: np.random.Generator) -> Terms:
    """As many hyperedges as variables, none within another, and a term for each variable."""
    terms: Terms = {}
    while len(terms) < size:
        order = 3 if len(terms) < triples else 2
        term = tuple(sorted(map(int, rng.choice(size, order, replace=False))))
        if not any(set(term) <= set(other) for other in terms):
            terms[term] = interaction(order, states, rng)
    return terms | {(v,): interaction(1, states, rng) for v in range(size)}


def sampled(terms: Terms, size: int, states: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each row is the end of its own Gibbs chain."""
    x = rng.integers(states, size=(size, ROWS), dtype=np.int8)
    terms_at = [[term for term in terms if v in term] for v in range(size)]
    for _, v in itertools.product(range(30 if size <= 100 else 8), range(size)):
        logits = np.zeros((states, ROWS))
        for term in terms_at[v]:
            table = np.moveaxis(terms[term], term.index(v), 0).reshape(states, -1)
            cell = np.zeros(ROWS, np.intp)
            for other in term:
                cell = cell if other == v else cell * states + x[other]
            logits += table.take(cell, axis=1)
        sums = np.exp(logits).cumsum(axis=0)
        x[v] = (sums < rng.random(ROWS) * sums[-1]).sum(axis=0)
    return pd.DataFrame(x.T, columns=[f"v{v}" for v in range(size)])


def scopes(found: hd.Learned) -> Edges:
    return {frozenset(tail + head) for tail, head in found.hyperedges}


def recover(size: int, states: int, triples: int, missing: float, seeds: int) -> None:
    right = listed = false_triples = 0
    seconds = 0.0
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        terms = random_terms(size, states, triples, rng)
        table = sampled(terms, size, states, rng)
        if missing:
            table = table.mask(rng.random(table.shape) < missing)
        start = time.process_time()
        found = scopes(hd.learn(table, "hypergraph"))
        seconds += time.process_time() - start
        truth = {frozenset(f"v{v}" for v in term) for term in terms}
        right += len(found & truth)
        listed += len(found)
        false_triples += sum(len(edge) > 2 for edge in found - truth)
    shares = (f"{share:.3f}" for share in (right / listed, right / size / seeds))
    case = map(str, (size, states, triples, f"{missing:.0%}", seeds))
    row(*case, *shares, str(false_triples), figure(seconds / seeds))


def recovery_header(title: str) -> None:
    case = "Variables", "States", "Triples", "Missing", "Seeds"
    header(title, *case, "Precision", "Recall", "False higher terms", "Processor seconds")


def recovery() -> None:
    recovery_header("Sparse random hypergraphs, 20,000 rows")
    for states, triples, missing in [(2, 7, 0), (3, 7, 0), (2, 7, 0.2), (2, 0, 0), (3, 0, 0)]:
        recover(20, states, triples, missing, SEEDS)


def scale() -> None:
    recovery_header("More variables")
    for size, triples in [(100, 33), (1000, 0), (1000, 333)]:
        recover(size, 2, triples, 0, 1)


def pairs(edges: Iterable[tuple[str, str]]) -> Edges:
    return set(map(frozenset, edges))


def adjacencies(found: hd.Learned) -> Edges:
    return pairs(found.arrows + found.lines + found.undirected)


def isingfit() -> None:
    weights = pd.read_csv(SHARED / "cases/adhd_isingfit.csv", index_col=0)
    theirs = {
        frozenset((a, b)): abs(weights[a][b])
        for a, b in itertools.combinations(weights.index, 2)
        if weights[a][b] != 0
    }
    title = f"ADHD symptoms, where IsingFit has {len(theirs)} edges"
    header(title, "Gamma", "Edges", "Also IsingFit's", "Share of its weight", "Seconds")
    for gamma in (0.5, 0.25, 0):
        table = TABLES / "adhd_symptoms.csv"
        seconds, found = timed(
            hd.learn, table, "hypergraph", ignore="group", max_order=2, gamma=gamma
        )
        ours = scopes(found)
        both = ours & theirs.keys()
        share = math.fsum(theirs[edge] for edge in both) / math.fsum(theirs.values())
        row(str(gamma), str(len(ours)), str(len(both)), f"{share:.0%}", figure(seconds))


def describe(name: str, found: hd.Learned) -> None:
    spelled = (f"{', '.join(tail)} => {', '.join(head)}".strip() for tail, head in found.hyperedges)
    orders = [len(edge) for edge in scopes(found)]
    counts = ", ".join(f"{orders.count(k)} of {k}" for k in sorted(set(orders)))
    row(name, counts, "; ".join(spelled))


def tables() -> None:
    header("Public tables", "Table", "Hyperedges by size", "Hyperedges")
    for name in ("reinis", "phq9_binary"):
        describe(name, hd.learn(TABLES / f"{name}.csv", "hypergraph"))
    votes = pd.read_csv(TABLES / "scotus_1994_2004.csv")
    justices = list(votes.columns[6:])
    for issue in ("judicial_power", "criminal"):
        blocks = [[issue], justices]
        describe(
            f"scotus, {issue}", hd.learn(votes[[issue, *justices]], "hypergraph", blocks=blocks)
        )

    cells = TABLES / "sachs_interventional.csv"
    hypergraph = hd.learn(cells, "hypergraph", intervened="INT")
    describe("sachs_interventional", hypergraph)
    with network_file("sachs") as path:
        truth = {(u, head[0]) for tail, head, _ in hd.load(path).potentials for u in tail}
    title = f"sachs_interventional against the {len(truth)} arrows of the published network"
    header(title, "Kind", "Adjacencies", "True", "Directed rightly", "Directed wrongly")
    for found in (hypergraph, hd.learn(cells, "dag", intervened="INT")):
        ours = adjacencies(found)
        reversed_arrows = {(v, u) for u, v in found.arrows}
        sets = ours, ours & pairs(truth), truth & set(found.arrows), truth & reversed_arrows
        row(found.kind, *(str(len(edges)) for edges in sets))


if __name__ == "__main__":
    run_parts(recovery, scale, isingfit, tables)
