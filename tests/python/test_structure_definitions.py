"""Seeded random structures against the definitions, written out plainly."""

import random
from itertools import combinations, product

import numpy as np
import pytest

import hyperdo as hd


def subsets(items):
    return [frozenset(s) for size in range(len(items) + 1) for s in combinations(items, size)]


class Case:
    """Arrows, lines and hyperedges that respect a random order of blocks."""

    def __init__(self, seed, *, with_graph=True, with_hyperedges=True, most=7):
        self.random = rng = random.Random(seed)
        self.vertices = list("abcdefg"[: rng.randint(2, most)])
        blocks = rng.randint(1, 4)
        block = {v: rng.randrange(blocks) for v in self.vertices}
        density = rng.uniform(0.2, 0.9) * with_graph
        pairs = [p for p in product(self.vertices, repeat=2) if rng.random() < density]
        self.arrows = {(u, v) for u, v in pairs if block[u] < block[v]}
        self.lines = {frozenset((u, v)) for u, v in pairs if block[u] == block[v] and u < v}
        self.explicit = []
        for _ in range(rng.randint(1, 5) * with_hyperedges):
            v = rng.choice(self.vertices)
            head = {v, *self.some(u for u in self.vertices if block[u] == block[v])}
            tail = self.some(u for u in self.vertices if block[u] < block[v])
            self.explicit.append((frozenset(tail), frozenset(head)))
        self.states = {v: rng.randint(1, 3) for v in self.vertices}
        statements = [f"{v}: {', '.join('xyz'[:k])}" for v, k in self.states.items()]
        statements += [f"{u} -> {v}" for u, v in sorted(self.arrows)]
        statements += sorted(" -- ".join(sorted(line)) for line in self.lines)
        statements += [f"{','.join(sorted(t))} => {','.join(sorted(h))}" for t, h in self.explicit]
        self.graph = hd.Hypergraph("; ".join(statements))
        self.targets = {rng.choice(self.vertices), *self.some(self.vertices, 0.2)}

    def some(self, items, chance=0.5):
        return [item for item in items if self.random.random() < chance]

    def shadow(self):
        arrows = {pair for tail, head in self.explicit for pair in product(tail, head)}
        lines = {frozenset(p) for _, head in self.explicit for p in combinations(head, 2)}
        return self.arrows | arrows, self.lines | lines


def reach(vertex, arrows, lines):
    steps = {*arrows, *(p for line in lines for p in product(line, repeat=2))}
    found = {vertex}
    while more := {v for u, v in steps if u in found} - found:
        found |= more
    return found


def components(vertices, arrows, lines):
    """Each component, with its parents."""
    found = {frozenset(reach(v, (), lines)) for v in vertices}
    return {members: {u for u, v in arrows if v in members} for members in found}


def moral(vertices, arrows, lines):
    families = components(vertices, arrows, lines).values()
    married = [pair for parents in families for pair in combinations(parents, 2)]
    return lines | set(map(frozenset, [*arrows, *married]))


def canonical(vertices, arrows, lines):
    for members, parents in components(vertices, arrows, lines).items():
        joined = lines | set(map(frozenset, [*arrows, *combinations(parents, 2)]))
        cliques = [
            s
            for s in subsets(members | parents)
            if all(frozenset(pair) in joined for pair in combinations(s, 2))
        ]
        for s in cliques:
            if s & members and len(s) > 1 and not any(s < other for other in cliques):
                yield s - members, s & members


def edges(graph):
    return [(frozenset(tail), frozenset(head)) for tail, head in graph.hyperedges]


def as_graph(graph):
    return set(graph.arrows), set(map(frozenset, graph.lines))


def test_canonical_hyperedges_are_the_maximal_cliques():
    for seed in range(400):
        case = Case(seed)
        expected = [*canonical(case.vertices, case.arrows, case.lines), *case.explicit]
        assert set(edges(case.graph)) == set(expected)
        assert len(edges(case.graph)) == len(expected)
        assert as_graph(case.graph.canonical_hypergraph().shadow()) == case.shadow()


def test_derived_structures():
    for seed in range(300):
        case = Case(seed)
        graph, (arrows, lines) = case.graph, case.shadow()
        assert as_graph(graph.shadow()) == (arrows, lines)
        assert as_graph(graph.moral_graph()) == (set(), moral(case.vertices, arrows, lines))
        parts = components(case.vertices, arrows, lines)
        assert set(map(frozenset, graph.components)) == set(parts)
        assert set(graph.canonical_dag().arrows) == {
            (", ".join(sorted(a)), ", ".join(sorted(b)))
            for a, b in product(parts, repeat=2)
            if a & parts[b]
        }
        listed = list(dict.fromkeys(edges(graph)))
        assert edges(graph.maximal_hyperedges()) == [
            (t, h) for t, h in listed if sum(t <= t2 and h <= h2 for t2, h2 in listed) == 1
        ]
        assert edges(graph.undirected_hypergraph()) == [(set(), t | h) for t, h in listed]


def check_relations(case):
    arrows, lines = case.shadow()
    reaches = {v: reach(v, arrows, lines) for v in case.vertices}
    married = moral(case.vertices, arrows, lines)
    definitions = {
        "parents": lambda u, v: (u, v) in arrows,
        "children": lambda u, v: (v, u) in arrows,
        "neighbours": lambda u, v: {u, v} in lines,
        "co_tails": lambda u, v: any({u, v} <= tail for tail, _ in edges(case.graph)),
        "boundary": lambda u, v: (u, v) in arrows or {u, v} in lines,
        "ancestors": lambda u, v: v in reaches[u] and u not in reaches[v],
        "descendants": lambda u, v: u in reaches[v] and v not in reaches[u],
        "markov_blanket": lambda u, v: {u, v} in married,
    }
    chosen, others = case.targets, set(case.vertices) - case.targets
    expected = {
        name: {u for u in others if any(holds(u, v) for v in chosen)}
        for name, holds in definitions.items()
    }
    expected["closure"] = chosen | expected["boundary"]
    expected["anterior"] = {u for u in case.vertices if reaches[u] & chosen}
    expected["non_descendants"] = others - expected["descendants"]
    for name, vertices in expected.items():
        assert getattr(case.graph, name)(chosen) == sorted(vertices), (name, str(case.graph))


def test_relations_of_sets():
    for seed in range(400):
        check_relations(Case(seed))


def test_procedures():
    for seed in range(300):
        case = Case(seed)
        graph, done, (arrows, lines) = case.graph, case.targets, case.shadow()
        turned = {(u, v) for line in lines for u in line & done for v in line}
        kept = {line for line in lines if not line & done}
        assert as_graph(graph.intervene(done, by="graph")) == (
            {(u, v) for u, v in arrows | turned if v not in done},
            kept,
        )
        deleted = graph.intervene(done, by="deletion")
        assert as_graph(deleted) == ({pair for pair in arrows if not done & set(pair)}, kept)
        assert deleted.states == {v: s for v, s in graph.states.items() if v not in done}
        left = [(t, h) for t, h in edges(graph) if h - done]
        assert edges(graph.intervene(done, by="hypergraph")) == [
            (t | (h & done), h - done) for t, h in left
        ]
        assert edges(graph.intervene(done, by="shrinking")) == [
            (t - done, h - done) for t, h in left
        ]


def reduced(graph, done):
    """Definition 3's normal form."""
    shrunk = {(t - done, h - done) for t, h in edges(graph) if h - done}
    shrunk |= {(frozenset(), frozenset(v)) for v in set(graph.vertices) - done}
    return {(t, h) for t, h in shrunk if sum(t <= t2 and h <= h2 for t2, h2 in shrunk) == 1}


@pytest.mark.parametrize("with_hyperedges", [False, True])
def test_figure_4_commutes_up_to_definition_3(with_hyperedges):
    procedures = ["as-written", "hypergraph", "shrinking"]
    procedures += [] if with_hyperedges else ["graph", "deletion"]
    for seed in range(200):
        case = Case(seed, with_hyperedges=with_hyperedges)
        graph, done = case.graph, case.targets
        for by in procedures:
            assert reduced(graph.intervene(done, by=by), done) == reduced(graph, done)
        assert graph.parameters(done).free == graph.intervene(done, "shrinking").parameters().free


def dimension(case):
    """The rank of the map from the log potentials to the conditionals' log odds."""
    listed = edges(case.graph)
    total = 0
    for members, parents in components(case.vertices, *case.shadow()).items():
        order = [*parents, *members]
        cells = np.indices([case.states[v] for v in order]).reshape(len(order), -1).T
        columns = []
        for scope in [t | h for t, h in listed if h <= members] or [members]:
            seen = cells[:, [v in scope for v in order]]
            columns += [(seen == cell).all(axis=1) for cell in np.unique(seen, axis=0)]
        size = np.prod([case.states[v] for v in members])
        design = np.array(columns, float).T.reshape(-1, size, len(columns))
        total += np.linalg.matrix_rank((design - design[:, :1]).reshape(-1, len(columns)))
    return total


@pytest.mark.parametrize("with_graph", [False, True])
def test_free_parameters_are_the_dimension_of_the_model(with_graph):
    for seed in range(200):
        case = Case(seed, with_graph=with_graph, most=6)
        assert case.graph.parameters().free == dimension(case), str(case.graph)
