"""Exact queries and loading, against pyAgrum. Prints the tables of docs/performance.md."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean, median

import agrum
import generated
from agrum import Evidence, Setup, Timed
from harness import (
    REPEATS,
    SHARED,
    figure,
    header,
    isolated,
    network_file,
    require_agreement,
    resident_bytes,
    row,
    run_parts,
    timed,
    versus,
)

import hyperdo as hd

SUITE = [
    *("alarm", "hepar2", "win95pts", "hailfinder", "pathfinder", "andes"),
    *("pigs", "water", "mildew", "diabetes", "barley", "munin"),
]
TOLERANCE = 1e-5  # pyAgrum reads files in single precision.
Pair = tuple[float, float]  # Our seconds, and the peer's.


class Network:
    """Draws queries on a network file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.model = hd.load(path)
        self.names = list(self.model.variables)
        self.families = {head[0]: (tail, table) for tail, head, table in self.model.potentials}
        parents = {name for tail, _ in self.families.values() for name in tail}
        self.leaves = [name for name in self.names if name not in parents]
        self.random = random.Random(Path(path).stem)

    def sampled_row(self) -> Evidence:
        drawn: dict[str, int] = {}
        for (name,) in self.model.graph.components:
            tail, table = self.families[name]
            weights = table[tuple(drawn[parent] for parent in tail)]
            [drawn[name]] = self.random.choices(range(len(weights)), weights)
        return {name: self.model.variables[name][state] for name, state in drawn.items()}

    def evidence(self, pool: list[str], count: int) -> list[Evidence]:
        """Rows on one tenth of the pool."""
        seen = self.random.sample(pool, max(1, round(len(pool) / 10)))
        rows = [self.sampled_row() for _ in range(count)]
        return [{name: drawn[name] for name in seen} for drawn in rows]

    def do_query(self) -> tuple[str, str, str]:
        """A target, one of its ancestors, and a state to set that to."""
        target = self.random.choice([name for name in self.names if self.families[name][0]])
        above = list(self.families[target][0])
        for name in above:
            above += [parent for parent in self.families[name][0] if parent not in above]
        variable = self.random.choice(above)
        return target, variable, self.random.choice(self.model.variables[variable])


def flat(marginals: dict[str, dict[str, float]]) -> list[float]:
    return [p for states in marginals.values() for p in states.values()]


def all_marginals(path: str, rows: Sequence[Evidence]) -> list[Timed]:
    """One cold query, then a warm one for each further row."""
    model = hd.load(path)
    results = [timed(lambda given: model.query(given=given).to_dict(), given) for given in rows]
    return [(seconds, flat(marginals)) for seconds, marginals in results]


def one_marginal(model: hd.Model, target: str, **conditions: Evidence) -> list[float]:
    return list(model.query([target], **conditions)[target].values())


def compared(ours: Sequence[Timed], theirs: Sequence[Sequence[Timed]]) -> Pair:
    """Our median, and that of the peer's best setup, once all the answers agree."""
    for results in theirs:
        for (_, mine), (_, peers) in zip(ours, results, strict=True):
            require_agreement(mine, peers, TOLERANCE)
    return median(t for t, _ in ours), min(median(t for t, _ in results) for results in theirs)


def cold_and_warm(network: Network, pool: list[str]) -> list[Pair]:
    draws = [network.evidence(pool, 2) for _ in range(REPEATS)]
    ours = [all_marginals(network.path, rows) for rows in draws]
    theirs = [
        [agrum.all_marginals(network.path, network.names, rows, setup) for rows in draws]
        for setup in agrum.SETUPS
    ]
    return [
        compared([draw[i] for draw in ours], [[draw[i] for draw in runs] for runs in theirs])
        for i in (0, 1)
    ]


def over_the_suite(
    title: str, columns: list[str], measure: Callable[[Network], list[Pair]]
) -> None:
    header(f"{title}: hyperdo / pyAgrum, ms", "Network", *columns)
    ratios = []
    for name in SUITE:
        with network_file(name) as path:
            pairs = measure(Network(path))
        row(name, *(versus(*pair) for pair in pairs))
        ratios.append([theirs / ours for ours, theirs in pairs])
    for label, summary in (("Geometric mean", geometric_mean), ("Worst", min)):
        row(label, *(f"**{figure(summary(column))}×**" for column in zip(*ratios, strict=True)))


def marginals() -> None:
    over_the_suite(
        "All marginals",
        [
            f"{state}, 10% of {pool}"
            for pool in ("leaves", "variables")
            for state in ("Cold", "Warm")
        ],
        lambda network: (
            cold_and_warm(network, network.leaves) + cold_and_warm(network, network.names)
        ),
    )


def loading(path: str) -> Pair:
    ours, theirs = (
        median(timed(load, path)[0] for _ in range(REPEATS))
        for load in (hd.load, agrum.library().loadBN)
    )
    return ours, theirs


def formats() -> None:
    """Both read the files that pyAgrum writes, since it cannot read all that XDSL can hold."""

    def measure(network: Network) -> list[Pair]:
        peer = agrum.library().loadBN(network.path)
        paths = [f"{network.path}.{extension}" for extension in ("xdsl", "net", "bifxml")]
        for path in paths:
            agrum.library().saveBN(peer, path)
            assert hd.load(path).variables.keys() == network.model.variables.keys()
        return [loading(path) for path in paths]

    over_the_suite("Loading other formats", ["XDSL", "NET", "XMLBIF"], measure)


def do_and_load() -> None:
    def measure(network: Network) -> list[Pair]:
        model = hd.load(network.path)
        peer = agrum.library().loadBN(network.path)
        drawn = [network.do_query() for _ in range(10 * REPEATS)]
        queries = {query[:2]: query for query in drawn}.values()  # No plan is used twice.
        ours = [timed(one_marginal, model, t, do={v: s}) for t, v, s in queries]
        theirs = [[agrum.do_query(peer, *q, setup) for q in queries] for setup in agrum.SETUPS]
        return [compared(ours, theirs), loading(network.path)]

    over_the_suite("One do-query, and loading", ["Do-query", "Loading BIF"], measure)


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def hard_network(name: str) -> None:
    with network_file(name) as path:
        network = Network(path)
        draws = [network.evidence(network.leaves, 1) for _ in range(REPEATS)]
        runs = {}

        def peer(draw: int, setup: Setup) -> tuple[list[Timed], int] | None:
            if (draw, setup) not in runs:
                runs[draw, setup] = isolated(
                    agrum.all_marginals, path, network.names, draws[draw], setup
                )
            return runs[draw, setup]

        def first_trial(setup: Setup) -> float:
            outcome = peer(0, setup)
            return outcome[0][0][0] if outcome else math.inf

        ours = [run for rows in draws if (run := isolated(all_marginals, path, rows))]
        assert len(ours) == REPEATS, "hyperdo failed"
        setup = min(agrum.SETUPS, key=first_trial)
        theirs = [peer(draw, setup) for draw in range(REPEATS)] if peer(0, setup) else []
    finished = [(mine, run) for mine, run in zip(ours, theirs, strict=False) if run]
    for mine, run in finished:
        require_agreement(mine[0][0][1], run[0][0][1], TOLERANCE)
    seconds = median(results[0][0] for results, _ in ours)
    peer_seconds = median([run[0][0][0] if run else math.inf for run in theirs] or [math.inf])
    row(
        name,
        versus(seconds, peer_seconds),
        megabytes(max(peak for _, peak in ours)),
        megabytes(max(run[1] for _, run in finished)) if finished else "",
        f"{len(finished)} of {REPEATS}",
    )


def hard() -> None:
    columns = "hyperdo / pyAgrum, ms", "hyperdo's peak", "pyAgrum's peak", "pyAgrum finished"
    header("Hard networks: all marginals, cold", "Network", *columns)
    for name in ("link", "munin1"):
        hard_network(name)


def layered() -> None:
    title = "1,000 variables in layered components: a do-query given 10 variables, cold"
    header(title, "Components in a layer", "hyperdo / pyAgrum, ms")
    for width in (2, 3, 4, 5):
        components = generated.layered_components(125, width)
        potentials = [potential for component in components for potential in component]
        names = sorted({name for _, head, _ in potentials for name in head})
        model = hd.Model({name: ["0", "1"] for name in names}, potentials)
        draw = random.Random(0)
        ours, questions = [], []
        for _ in range(REPEATS):
            target, variable, *seen = draw.sample(names, 12)
            do, given = {variable: draw.choice("01")}, {name: draw.choice("01") for name in seen}
            ours.append(timed(one_marginal, model, target, do=do, given=given))
            parts = [generated.as_conditionals(component, do) for component in components]
            questions.append(
                ({v: t for part in parts for v, t in part.items()}, target, do | given)
            )
        runs = [isolated(agrum.binary_queries, questions, setup) for setup in agrum.SETUPS]
        theirs = [run[0] for run in runs if run]
        pair = compared(ours, theirs) if theirs else (median(t for t, _ in ours), math.inf)
        row(str(width), versus(*pair))


def query_generated(
    make: Callable[[int], hd.Model], size: int, given: Evidence
) -> tuple[float, int]:
    """The seconds for all marginals, and the memory before the model was made."""
    before = resident_bytes()
    model = make(size)
    return timed(lambda: model.query(given=given).to_dict())[0], before


def scale() -> None:
    header("Size: all marginals, cold", "Model", "ms", "Peak of the process", "Model and query")
    for label, *arguments in (
        ("Figure 1 with 100 states", generated.figure1, 100, {"e": "7"}),
        ("A chain of 10,000", generated.chain, 10_000, {"x9999": "1"}),
        ("A chain of 100,000", generated.chain, 100_000, {"x99999": "1"}),
    ):
        runs = [run for _ in range(REPEATS) if (run := isolated(query_generated, *arguments))]
        assert len(runs) == REPEATS, "hyperdo failed"
        row(
            label,
            figure(1e3 * median(seconds for (seconds, _), _ in runs)),
            megabytes(max(peak for _, peak in runs)),
            megabytes(max(peak - before for (_, before), peak in runs)),
        )


def others() -> None:
    """Checks the answers on the public networks that no other part reads."""
    header("Other networks: all marginals, cold", "Network", "hyperdo / pyAgrum, ms")
    public = {path.name.split(".")[0] for path in (SHARED / "data/networks").glob("*.bif.gz")}
    for name in sorted(public - {*SUITE, "link", "munin1"}):
        with network_file(name) as path:
            network = Network(path)
            try:
                agrum.library().loadBN(path)
            except agrum.library().GumException:
                row(name, "pyAgrum cannot read it")
                continue
            row(name, versus(*cold_and_warm(network, network.leaves)[0]))


if __name__ == "__main__":
    print(f"hyperdo {hd.__version__}, pyAgrum {agrum.library().__version__}")
    run_parts(marginals, do_and_load, formats, hard, layered, scale, others)
