import itertools
import math
import pickle

import pytest

import hyperdo as hd


def dag(arrows):
    return hd.Hypergraph("\n".join(f"v{a} -> v{b}" for a, b in arrows))


def test_an_answer_is_a_bool_with_a_witness():
    graph = hd.Hypergraph("a -> b -> c")
    same = graph.markov_equivalent(hd.Hypergraph("c -- b -- a"))
    assert same
    assert same.witness is None
    other = graph.markov_equivalent("a -> b -> c; a -> c")
    assert not other
    assert [same, other] == [True, False]
    assert other.witness[:3] == ("adjacency", "second", ("a", "c"))
    assert other.witness.separation == ("a", "c", ("b",), "first")


def test_factorisations_are_compared_without_the_intervened_vertices():
    full, pairwise = hd.Hypergraph("a -> c <- b"), "a => c; b => c"
    witness = full.factorisation_equivalent(pairwise).witness
    assert (witness.only_in, witness.tail, witness.head) == ("first", ("a", "b"), ("c",))
    assert full.factorisation_equivalent(pairwise, do=iter(["a"]))
    assert full.factorisation_equivalent(pairwise, do="a", other_do="b").witness.kind == "vertex"


def test_a_structure_with_no_equivalent_dag():
    graph = hd.Hypergraph("a -> c -- d <- b")
    assert (graph.count_dags(), list(graph.dags()), graph.immoralities()) == (0, [], [])
    with pytest.raises(hd.NoAnswerError, match="largest_chain_graph"):
        graph.cpdag()


def test_a_pattern_is_a_value_and_no_structure():
    found = hd.Hypergraph("a -> b -> d <- c").cpdag()
    assert found == hd.Pattern([("c", "d"), ("b", "d")], [("b", "a")])
    assert found != hd.Pattern([("c", "d"), ("b", "d"), ("b", "a")])
    assert {pickle.loads(pickle.dumps(found))} == {found}
    with pytest.raises(hd.InputError, match="other must be"):
        found.dag().markov_equivalent(found)
    with pytest.raises(hd.InputError, match="a pair of names"):
        hd.Pattern(["ab"])


SIZE = 50_000


@pytest.mark.parametrize(
    ("arrows", "count"),
    [
        (lambda: itertools.pairwise(range(SIZE)), SIZE),
        (lambda: ((0, i) for i in range(1, SIZE)), SIZE),
        (lambda: ((i, 0) for i in range(1, SIZE)), 1),
        (lambda: ((i, i + 1) for i in range(0, SIZE, 2)), 2 ** (SIZE // 2)),
        (lambda: itertools.combinations(range(200), 2), math.factorial(200)),
    ],
    ids=["chain", "star", "collider", "pairs", "complete"],
)
def test_large_classes(arrows, count):
    graph = dag(arrows())
    assert graph.count_dags() == count
    first = list(itertools.islice(graph.dags(), 2))
    assert len(set(first)) == min(count, 2)
    assert first[-1].markov_equivalent(graph.largest_chain_graph())


def test_too_many_complexes_need_a_limit():
    collider = dag((i, 0) for i in range(1, 10_000))
    assert len(collider.immoralities(limit=5)) == 5
    with pytest.raises(hd.LimitError, match="limit=1000000"):
        collider.complexes()


def test_counting_with_background_knowledge_has_a_limit():
    arrow, *rest = itertools.combinations(range(40), 2)
    with pytest.raises(hd.LimitError, match="not those of a CPDAG"):
        hd.Pattern([arrow], rest).count_dags()
