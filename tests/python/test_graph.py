import pickle

import pytest

import hyperdo as hd


def test_a_models_graph(example2):
    graph = example2.graph
    assert graph.vertices == list("abcde")
    assert graph.hyperedges[2:] == [(("a",), ("c", "d")), (("a", "b"), ("d", "e"))]
    assert sorted(graph.components) == [("a",), ("b",), ("c", "d", "e")]
    assert graph.components[-1] == ("c", "d", "e")
    assert "p(c, d, e | a, b)" in graph.factorisation()


@pytest.mark.parametrize("vertices", ["c", ["c"], {"c"}])
def test_intervention_redirects(vertices):
    graph = hd.Hypergraph([("a", ["c", "d"]), ("a", "c")])
    assert graph.intervene(vertices).hyperedges == [(("a", "c"), ("d",))]


def test_equality_ignores_order_but_not_direction():
    graph = hd.Hypergraph([(["a", "b"], "c")], vertices=["w"])
    same = hd.Hypergraph([(["b", "a"], "c")], vertices=["c", "w"])
    assert {graph} == {same}
    assert graph != hd.Hypergraph([("c", ["a", "b"])], vertices=["w"])
    assert graph != hd.Hypergraph([(["a", "b"], "c")])
    assert pickle.loads(pickle.dumps(same)).vertices == ["c", "w", "b", "a"]


@pytest.mark.parametrize(
    ("hyperedges", "message"),
    [(None, "must be a list"), ([("a",)], r"\(tail, head\)"), ([("a", "b"), ("b", "a")], "cycle")],
)
def test_a_bad_structure_is_refused(hyperedges, message):
    with pytest.raises(hd.InputError, match=message):
        hd.Hypergraph(hyperedges)
