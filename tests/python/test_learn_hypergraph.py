"""Learning hyperedges, and the model that is fitted to them."""

import itertools
import math

import pandas as pd
import pytest

import hyperdo as hd


@pytest.fixture(scope="module")
def counts():
    """a favours b = c, and d follows c."""
    table = pd.DataFrame(itertools.product([0, 1], repeat=4), columns=list("abcd"))
    agreements = (table.a == (table.b == table.c)).astype(int) + (table.c == table.d)
    return table.assign(n=20 * 3**agreements)


def test_undirected_hyperedges_answer_interventions_only_once_declared(counts):
    found = hd.learn(counts, "hypergraph", weight="n")
    assert found.hyperedges == [((), ("a", "b", "c")), ((), ("c", "d"))]
    assert (len(found.undirected), found.lines) == (4, [])
    model = hd.fit(found, counts, weight="n", prior=0)
    assert math.isclose(model.query(["d"], given={"c": 1})["d"]["1"], 0.75, abs_tol=1e-6)
    with pytest.raises(hd.NoAnswerError, match="undetermined"):
        model.query(["d"], do={"c": 1})

    for declared in ({"mutual": True}, {"blocks": "a; b, c, d"}, {"refine": "a => b, c, d"}):
        found = hd.learn(counts, "hypergraph", weight="n", **declared)
        model = hd.fit(found, counts, weight="n", prior=0)
        assert math.isclose(model.query(["d"], do={"c": 1})["d"]["1"], 0.75, abs_tol=1e-6)


def test_tiers_give_tails_but_leave_their_own_edges_undecided(counts):
    found = hd.learn(counts, "hypergraph", weight="n", tiers="a; b, c, d", bootstrap=5)
    assert found.hyperedges == [(("a",), ("b", "c")), ((), ("c", "d"))]
    assert found.undirected == [("b", "c"), ("c", "d")]
    assert list(found.hyperedge_stability.stability[:2]) == [1, 1]


def test_a_known_arrow_within_full_tiers(counts):
    found = hd.learn(counts, "hypergraph", weight="n", require="a -> d", tiers="a; b, c, d")
    assert ("a", "d") in found.arrows
    assert found.notes == []


def test_a_copy_keeps_the_edges_of_a_structure_to_refine(counts):
    table = counts.assign(z=counts.c)
    found = hd.learn(table, "hypergraph", weight="n", refine="c; z -> d")
    assert found.arrows == [("z", "d")]
