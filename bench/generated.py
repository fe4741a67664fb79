"""Models that the benchmarks make for themselves."""

import numpy as np

import hyperdo as hd

Potential = tuple[list[str], list[str], np.ndarray]


def figure1(states: int) -> hd.Model:
    """The paper's Figure 1, with a child e of d."""
    random = np.random.default_rng(0)
    edges = [("", "a"), ("", "b"), ("ab", "c"), ("ab", "d"), ("", "cd"), ("d", "e")]
    return hd.Model(
        {name: range(states) for name in "abcde"},
        [(list(t), list(h), 0.1 + random.random(states ** len(t + h))) for t, h in edges],
    )


def chain(length: int) -> hd.Model:
    stays = np.random.default_rng(0).uniform(0.05, 0.95, (length, 2)).tolist()
    return hd.Model(
        {f"x{i}": ["0", "1"] for i in range(length)},
        [([f"x{i}"], [f"x{i + 1}"], [p, 1 - p, 1 - q, q]) for i, (p, q) in enumerate(stays[1:])],
    )


def layered_components(count: int, width: int) -> list[list[Potential]]:
    """Components of 8 binary variables: a ring of pairs, two three-way terms, and 2 to 6 parents
    in the layer before, each in a pairwise or three-way hyperedge."""
    random = np.random.default_rng(0)

    def some(names: list[str], count: int) -> list[str]:
        return [names[i] for i in random.permutation(len(names))[:count]]

    components = []
    for layer, column in (divmod(i, width) for i in range(count)):
        own = [f"v{layer}_{column}_{i}" for i in range(8)]
        above = [f"v{layer - 1}_{c}_{i}" for c in range(width) for i in range(8)] if layer else []
        edges: list[tuple[list[str], list[str]]] = [([], [own[i - 1], own[i]]) for i in range(8)]
        edges += [([], some(own, 3)) for _ in range(2)]
        parents = some(above, int(random.integers(2, 7)))
        edges += [([parent], some(own, int(random.integers(1, 3)))) for parent in parents]
        components.append([(t, h, random.lognormal(size=[2] * len(t + h))) for t, h in edges])
    return components


def as_conditionals(
    component: list[Potential], do: dict[str, str]
) -> dict[str, tuple[list[str], np.ndarray]]:
    """The component under `do` as a Bayesian network, by variable elimination, so that each
    variable has few parents. An intervened variable becomes a root."""
    tables = {name: ([], np.ones(2) / 2) for _, head, _ in component for name in head if name in do}
    free = sorted({name for _, head, _ in component for name in head} - do.keys())
    factors = [(tail + head, table) for tail, head, table in component]

    def others(name: str) -> list[str]:
        return sorted({v for scope, _ in factors if name in scope for v in scope} - {name})

    while free:
        name = min(free, key=lambda name: len(others(name)))
        free.remove(name)
        parents = others(name)
        axes = [*parents, name]
        operands = [
            part
            for scope, table in factors
            if name in scope
            for part in (table, [axes.index(v) for v in scope])
        ]
        product = np.einsum(*operands, list(range(len(axes))))
        tables[name] = (parents, product / product.sum(-1, keepdims=True))
        factors = [f for f in factors if name not in f[0]] + [(parents, product.sum(-1))]
    return tables
