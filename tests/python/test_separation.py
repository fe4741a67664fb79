import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest

import hyperdo as hd

EXAMPLES = Path(__file__).parents[2] / "examples"


def random_dag(rng, size):
    dag = nx.DiGraph()
    dag.add_nodes_from(rng.sample([f"v{i}" for i in range(size)], size))
    dag.add_edges_from(p for p in itertools.combinations(dag, 2) if rng.random() < 2.5 / size)
    return dag, hd.Hypergraph(list(dag.edges), list(dag))


def random_sets(rng, dag):
    chosen = rng.sample(list(dag), 3 + rng.randrange(5))
    cut = rng.randint(1, 2)
    return set(chosen[:cut]), set(chosen[cut:3]), set(chosen[3:])


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_networkx_on_dags(seed):
    rng = random.Random(seed)
    dag, graph = random_dag(rng, 8 + seed)
    for _ in range(30):
        x, y, z = random_sets(rng, dag)
        assert graph.separated(x, y, given=z) == nx.is_d_separator(dag, x, y, z)
        found = graph.minimal_separator(x, y, required=z)
        assert (found is None) == (nx.find_minimal_d_separator(dag, x, y, included=z) is None)
        if found is not None:
            assert nx.is_minimal_d_separator(dag, x, y, set(found), included=z)


def test_threads_share_a_structure():
    rng = random.Random(1)
    dag, graph = random_dag(rng, 300)
    questions = [random_sets(rng, dag) for _ in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda sets: graph.connecting_route(*sets), questions))
    assert answers == [graph.connecting_route(*sets) for sets in questions]


def test_a_route_has_its_parts():
    graph = hd.Hypergraph("a => c, d; b => e; d -- e; e -> z")
    assert graph.connecting_route("a", "b") is None
    route = graph.connecting_route("a", "b", given="z")
    assert (route.vertices, route.links) == (("a", "d", "e", "b"), ("->", "--", "<-"))
    assert route.junctions == (("complex", ("d", "e"), "z"),)


def test_hidden_causes_connect():
    graph = hd.Hypergraph("t -> m -> y; t <-> y")
    assert not graph.separated("t", "y", given="m")
    assert graph.minimal_separator("t", "y") is None


def test_statements_come_lazily():
    graph = hd.Hypergraph([], range(20_000))
    assert len(next(graph.markov_statements("pairwise")).given) == 19_998
    assert list(hd.Hypergraph("a -> b -> c").markov_statements()) == [(("c",), ("a",), ("b",))]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: graph.separated("smoke", "cancr"), "did you mean 'cancer'"),
        (lambda graph: graph.separated("smoke", ["cancer", None]), "each of second"),
        (lambda graph: graph.separated("smoke", "smoke"), "both sides"),
        (lambda graph: graph.minimal_separator("smoke", "cancer", required="u"), "hidden"),
        (lambda graph: graph.markov_statements("global"), "'local' or 'pairwise'"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(hd.InputError, match=message):
        call(hd.Hypergraph("smoke -> u -> cancer; hidden u"))


def test_check_against_other_structures():
    model = hd.load(EXAMPLES / "cancelling_paths.json")
    report = model.check("a -> b -> d; a -> c -> d; b -> c")
    assert report.markov
    assert not report.minimal
    assert report.minimal.edge == ("b", "->", "c")
    report = model.check(hd.Hypergraph("a; b"))
    # P(a=no, b=yes) is 0.08, and the product of the margins 0.2.
    assert report.markov.dependence == pytest.approx(0.6)
    assert (report.minimal.holds, report.summed_out) == (None, ["c", "d"])
    assert model.check("a; b", tolerance=0.7).markov
    with pytest.raises(hd.InputError, match="max_statements"):
        model.check(max_statements=-1)
