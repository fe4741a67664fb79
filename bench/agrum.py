"""pyAgrum at its best, on the work of queries.py."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from harness import timed

Evidence = dict[str, str]
Tables = dict[str, tuple[list[str], np.ndarray]]
Timed = tuple[float, list[float]]


class Setup(NamedTuple):
    engine: str
    threads: int


SETUPS = [Setup(e, t) for e in ("LazyPropagation", "ShaferShenoyInference") for t in (1, 2)]


def library() -> Any:
    """Imported late, so that a process that measures hyperdo's memory does not hold it."""
    import pyagrum

    return pyagrum


def start(network: Any, setup: Setup) -> Any:
    engine = getattr(library(), setup.engine)(network)
    engine.setNumberOfThreads(setup.threads)
    return engine


def all_marginals(
    path: str, names: list[str], rows: Sequence[Evidence], setup: Setup
) -> list[Timed]:
    """One cold query, then a warm one for each further row."""
    network = library().loadBN(path)
    engines = []

    def query(evidence: Evidence) -> list[Any]:
        if engines:
            engines[0].updateEvidence(evidence)
        else:
            engines.append(start(network, setup))
            engines[0].setEvidence(evidence)
        engines[0].makeInference()
        return [engines[0].posterior(name) for name in names]

    results = []
    for evidence in rows:
        seconds, posteriors = timed(query, evidence)
        results.append((seconds, [p for posterior in posteriors for p in posterior.tolist()]))
    return results


def one_marginal(network: Any, target: str, evidence: Evidence, setup: Setup) -> list[float]:
    engine = start(network, setup)
    engine.setEvidence(evidence)
    engine.addTarget(target)
    engine.makeInference()
    return list(engine.posterior(target).tolist())


def do_query(network: Any, target: str, variable: str, state: str, setup: Setup) -> Timed:
    """Cuts the arcs in place, which is quicker than a copy, and restores them off the clock."""
    saved = library().Tensor(network.cpt(variable))
    parents = saved.names[1:]

    def query() -> list[float]:
        for parent in parents:
            network.eraseArc(parent, variable)
        network.cpt(variable).fillWith(1).normalize()
        return one_marginal(network, target, {variable: state}, setup)

    result = timed(query)
    for parent in parents:
        network.addArc(parent, variable)
    network.cpt(variable).fillWith(saved)
    return result


def binary_network(tables: Tables) -> Any:
    """From each variable's parents, and its table over them and then itself."""
    network = library().BayesNet()
    for name in tables:
        network.add(library().LabelizedVariable(name, name, ["0", "1"]))
    for name, (parents, table) in tables.items():
        for parent in reversed(parents):
            network.addArc(parent, name)
        network.cpt(name).fillWith(table.ravel().tolist())
    return network


def binary_queries(questions: list[tuple[Tables, str, Evidence]], setup: Setup) -> list[Timed]:
    """Each question's network is built off the clock."""
    return [timed(one_marginal, binary_network(t), v, seen, setup) for t, v, seen in questions]
