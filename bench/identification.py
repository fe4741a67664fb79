"""Identification: its verdicts against y0's, and its time on large graphs."""

import random
import statistics
import sys
from collections import Counter
from collections.abc import Callable

import networkx
from harness import REPEATS, figure, header, isolated, row, run_parts, timed, versus
from y0.algorithm.identify import identify_outcomes
from y0.dsl import Variable
from y0.graph import NxMixedGraph

import hyperdo as hd

Pairs = list[tuple[str, str]]


def random_graph(
    draw: random.Random, size: int, reach: int, confounded: int
) -> tuple[list[str], Pairs, Pairs]:
    """Each vertex draws two parents from the `reach` before it; confounded pairs lie anywhere."""
    names = [f"v{i}" for i in range(size)]
    arrows = {
        (names[draw.randrange(max(0, i - reach), i)], names[i])
        for i in range(1, size)
        for _ in range(2)
    }
    pairs = [(a, b) for a, b in (draw.sample(names, 2) for _ in range(confounded))]
    return names, sorted(arrows), pairs


def as_structure(arrows: Pairs, pairs: Pairs) -> hd.Hypergraph:
    edges = [f"{a} -> {b}" for a, b in arrows] + [f"{a} <-> {b}" for a, b in pairs]
    return hd.Hypergraph("\n".join(edges))


def keeping_vertices(cut: Callable[..., NxMixedGraph]) -> Callable[..., NxMixedGraph]:
    """y0 0.2.11 loses a vertex whose last edge an intervention cuts, and then fails on it."""

    def repaired(graph: NxMixedGraph, vertices: set[Variable]) -> NxMixedGraph:
        result = cut(graph, vertices)
        for vertex in graph.nodes():
            result.add_node(vertex)
        return result

    return repaired


NxMixedGraph.remove_in_edges = keeping_vertices(NxMixedGraph.remove_in_edges)


def is_exchangeable(
    arrows: Pairs, pairs: Pairs, vertex: str, do: set[str], outcome: set[str], given: set[str]
) -> bool:
    """IDC's use of rule 2. y0's own test overlooks colliders on `<->`, so networkx decides."""
    dag = networkx.DiGraph(arrows + [(pair, end) for pair in pairs for end in pair])
    dag.remove_edges_from([*dag.in_edges(do), *dag.out_edges(vertex)])
    return bool(networkx.is_d_separator(dag, outcome, {vertex}, do | given - {vertex}))


def ask_y0(arrows: Pairs, pairs: Pairs, *sets: list[str]) -> tuple[float, bool]:
    do, outcome, given = map(set, sets)
    while moved := [v for v in given if is_exchangeable(arrows, pairs, v, do, outcome, given)]:
        do.add(moved[0])
        given.remove(moved[0])
    graph = NxMixedGraph.from_str_edges(directed=arrows, undirected=pairs)
    causes, effects = ({Variable(name) for name in names} for names in (do, outcome | given))
    seconds, formula = timed(identify_outcomes, graph, causes, effects)
    return seconds, formula is not None


def verdicts() -> None:
    draw = random.Random(1)
    tally: Counter[tuple[str, str]] = Counter()
    for _ in range(3000):
        size = draw.randint(6, 10)
        names, arrows, pairs = random_graph(draw, size, 4, draw.randint(1, size))
        chosen = draw.sample(names, 6)
        do, outcome = chosen[: draw.randint(1, 2)], chosen[2 : draw.randint(3, 4)]
        given = chosen[4 : draw.choice([4, 4, 5, 6])]
        ours = hd.identify(as_structure(arrows, pairs), do=do, outcome=outcome, given=given)
        if ours.identified != ask_y0(arrows, pairs, do, outcome, given)[1]:
            sys.exit(f"y0 disagrees on {arrows}, {pairs}, do {do}, {outcome} given {given}")
        tally["IDC" if given else "ID", ours.verdict] += 1
    header("Verdicts that agree with y0's", "algorithm", "verdict", "graphs")
    for (algorithm, verdict), count in sorted(tally.items()):
        row(algorithm, verdict, figure(count))


def speed() -> None:
    header("Identification, ms", "vertices", "`<->`", "treatments", "result", "hyperdo / y0")
    for size, confounded, treated in [
        (1000, 100, 1),
        (1000, 300, 10),
        (1000, 300, 50),
        (1000, 1000, 1),
        (1000, 1000, 10),
        (10_000, 3000, 10),
    ]:
        draw = random.Random(1)
        names, arrows, pairs = random_graph(draw, size, 10, confounded)
        # A treatment needs a directed path to the outcome, or there is nothing to do.
        ancestors = as_structure(arrows, []).ancestors(names[-1:])
        do, outcome = draw.sample(sorted(ancestors), treated), names[-1:]
        runs = [
            timed(hd.identify, as_structure(arrows, pairs), do=do, outcome=outcome)
            for _ in range(REPEATS)
        ]
        ours, found = statistics.median(seconds for seconds, _ in runs), runs[0][1]
        times = figure(ours * 1e3)
        if (size, treated) == (1000, 1):
            peer = isolated(ask_y0, arrows, pairs, do, outcome, [])
            if peer and peer[0][1] != found.identified:
                sys.exit("y0 disagrees")
            times = versus(ours, peer[0][0] if peer else float("inf"))
        row(figure(size), figure(confounded), str(treated), found.method or found.verdict, times)


if __name__ == "__main__":
    run_parts(verdicts, speed)
