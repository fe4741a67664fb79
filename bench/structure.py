"""Separation against pyAgrum and ciflypy, and how structural work grows with size."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import ciflypy
import pyagrum
from harness import figure, header, network_file, row, run_parts, timed, versus

import hyperdo as hd

Arrows = list[tuple[int, int]]
Question = tuple[list[int], list[int], list[int]]

# ciflypy is timed with each of three rule tables, and its best time counts. The first lists all
# that is connected, the second only what is hit in Y, and the third keeps to the ancestors.
LISTING = """EDGES --> <--
SETS X, Y, Z
START <-- AT X
OUTPUT ...
--> | <-- | current in Z
... | ... | current not in Z"""
HITTING = """EDGES --> <--
SETS X, Y, Z
COLORS on, hit
START <-- [on] AT X
OUTPUT ... [hit]
--> [on] | <-- [on] | current in Z
--> [on] | <-- [hit] | current in Z and next in Y
... [on] | ... [on] | current not in Z
... [on] | ... [hit] | current not in Z and next in Y"""
ANCESTORS = """EDGES --> <--
SETS X
START <-- AT X
OUTPUT ...
... | <-- | true"""
CONFINED = """EDGES --> <--
SETS X, A, Z
START <-- AT X
OUTPUT ...
--> | <-- | current in Z
... | ... | current not in Z and next in A"""


def random_arrows(size: int, reach: int) -> Arrows:
    """Each vertex draws two parents from the `reach` vertices before it."""
    draw = random.Random(1).randrange
    pairs = ((draw(max(0, v - reach), v), v) for v in range(1, size) for _ in range(2))
    return list(dict.fromkeys(pairs))


def as_structure(size: int, arrows: Arrows) -> hd.Hypergraph:
    return hd.Hypergraph([(f"v{u}", f"v{v}") for u, v in arrows], [f"v{v}" for v in range(size)])


def per_question(
    ask: Callable[..., bool], questions: Sequence[tuple[Any, ...]], expected: list[bool]
) -> float:
    """The best of the rounds that start within a second. Every answer is compared."""
    best, end = float("inf"), time.perf_counter() + 1
    while time.perf_counter() < end:
        seconds, answers = timed(lambda: [ask(*question) for question in questions])
        if answers != expected:
            sys.exit("the answers differ")
        best = min(best, seconds / len(questions))
    return best


def cifly_seconds(arrows: Arrows, questions: list[Question], expected: list[bool]) -> float:
    """Graphs, rule tables and sets are all parsed before the clock starts."""
    listing, hitting, ancestors, confined = (
        ciflypy.Ruletable(text, table_as_string=True)
        for text in (LISTING, HITTING, ANCESTORS, CONFINED)
    )
    graph, reach = ciflypy.Graph({"-->": arrows}, listing), ciflypy.reach
    parsed = [(ciflypy.Sets({"X": x, "Y": y, "Z": z}, listing), y[0]) for x, y, z in questions]
    pruned = [(ciflypy.Sets({"X": x + y + z}, ancestors), x, y[0], z) for x, y, z in questions]

    def in_two_steps(every: Any, x: list[int], y: int, z: list[int]) -> bool:
        return y not in reach(
            graph, {"X": x, "A": reach(graph, every, ancestors), "Z": z}, confined
        )

    return min(
        per_question(lambda sets, y: y not in reach(graph, sets, listing), parsed, expected),
        per_question(lambda sets, _: not reach(graph, sets, hitting), parsed, expected),
        per_question(in_two_steps, pruned, expected),
    )


def agrum_seconds(
    size: int, arrows: Arrows, questions: list[Question], expected: list[bool]
) -> float:
    # A DAG checks each new arc for a cycle by searching from its head, which has no children yet.
    dag = pyagrum.DAG()
    dag.addNodes(size)
    for parent, child in sorted(arrows, key=lambda arrow: arrow[1]):
        dag.addArc(parent, child)
    return per_question(dag.dSeparation, [tuple(map(set, sets)) for sets in questions], expected)


def compare(name: str, size: int, arrows: Arrows, count: int) -> None:
    """Half the questions give up to five random vertices, and half add the parents of one side."""
    rng = random.Random(2)
    parents: list[list[int]] = [[] for _ in range(size)]
    for parent, child in arrows:
        parents[child].append(parent)
    questions: list[Question] = []
    for i in range(count):
        x, y, *given = rng.sample(range(size), 2 + rng.randrange(6))
        questions.append(([x], [y], sorted({*given, *(parents[x] if i % 2 else [])} - {y})))
    graph = as_structure(size, arrows)
    named = [tuple([f"v{v}" for v in part] for part in question) for question in questions]
    expected = [graph.separated(*question) for question in named]
    ours = per_question(graph.separated, named, expected)
    peers = (
        agrum_seconds(size, arrows, questions, expected),
        cifly_seconds(arrows, questions, expected),
    )
    cells = (versus(ours * 1e3, theirs * 1e3) for theirs in peers)
    row(name, f"{sum(expected)} of {count}", *cells)


def separation() -> None:
    title = "Separation through Python, µs a question"
    header(title, "Structure", "Separated", "hyperdo / pyAgrum", "hyperdo / ciflypy")
    with network_file("munin") as path:
        munin = hd.load(path).graph
    number = {name: i for i, (name,) in enumerate(munin.components)}
    arrows = [(number[u], number[head[0]]) for tail, head in munin.hyperedges for u in tail]
    compare("munin", len(number), arrows, 1000)
    size = 100_000
    compare("100,000 vertices, parents from all before", size, random_arrows(size, size), 60)
    compare("100,000 vertices, parents from the last 100", size, random_arrows(size, 100), 16)


def grow(name: str, text: str, first: str, second: str, given: str) -> None:
    """The vertices are separated until `given` is given."""
    built, graph = timed(hd.Hypergraph, text)
    if not graph.separated(first, second) or graph.separated(first, second, given):
        sys.exit("the answers are wrong")
    seconds = [
        built,
        timed(graph.separated, first, second, given)[0],
        timed(graph.connecting_route, first, second, given)[0],
        timed(graph.minimal_separator, first, given)[0],
        timed(graph.intervene, given)[0],
        timed(lambda: graph.components)[0],
    ]
    row(name, *(figure(value * 1e3) for value in seconds))


def growth() -> None:
    columns = "Parse", "Separated", "Route", "Separator", "Redirect", "Components"
    header("Growth through Python, ms", "Structure", *columns)
    for size in 100_000, 1_000_000:
        # Arrows and lines alternate, and the only route runs through every vertex.
        steps = "\n".join(f"v{i} {'--' if i % 2 else '->'} v{i + 1}" for i in range(size))
        grow(f"a chain of {size:,}", f"{steps}\nw -> v{size}", "v0", "w", f"v{size}")
    for size in 1_000, 10_000, 100_000:
        steps = "\n".join(f"p{i} -> c{i} -- c{i + 1}" for i in range(size))
        grow(f"{size:,} parents on one component", steps, "p0", f"p{size - 1}", f"c{size}")


if __name__ == "__main__":
    run_parts(separation, growth)
