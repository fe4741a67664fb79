"""Models of a learned class, against a fit of each of its members."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

NAMES = "abcd"
PAIRS = list(itertools.combinations(NAMES, 2))


def table(seed):
    cells = pd.DataFrame(itertools.product([0, 1], repeat=4), columns=list(NAMES))
    return cells.assign(n=np.random.default_rng(seed).integers(1, 400, 16))


def fitted(graph, data):
    return hd.fit(graph, data, weight="n", prior=0)


def chain_graphs(pairs):
    for signs in itertools.product(["->", "<-", "--"], repeat=len(pairs)):
        edges = [f"{a} {sign} {b}" for (a, b), sign in zip(pairs, signs, strict=True)]
        try:
            yield hd.Hypergraph("; ".join([*NAMES, *edges]))
        except hd.InputError:
            continue


def random_class(seed):
    rng = random.Random(seed)
    graphs = list(chain_graphs(rng.sample(PAIRS, rng.randint(2, 5))))
    largest = rng.choice(graphs).largest_chain_graph()
    return largest, [graph for graph in graphs if graph.markov_equivalent(largest)]


def with_undecided(graph, lines):
    return str(graph) + "".join(f"\nundecided {a} -- {b}" for a, b in lines)


def questions():
    for size in (1, 2):
        for treated in itertools.combinations(NAMES, size):
            for target in sorted(set(NAMES) - set(treated)):
                yield dict.fromkeys(treated, 1), target


def spread(models, target, **conditions):
    values = [model.query([target], **conditions)[target]["1"] for model in models]
    return min(values), max(values)


@pytest.mark.parametrize("seed", range(8))
def test_a_pattern_answers_just_what_its_dags_agree_on(seed):
    rng = random.Random(seed)
    order = rng.sample(NAMES, 4)
    arrows = rng.sample(list(itertools.combinations(order, 2)), 3 + seed % 2)
    pattern = hd.Hypergraph("; ".join([*NAMES, *map(" -> ".join, arrows)])).cpdag()
    model = fitted(pattern, table(seed))
    members = [fitted(dag, table(seed)) for dag in pattern.dags()]
    for do, target in questions():
        low, high = spread(members, target, do=do)
        if high - low > 1e-9:
            with pytest.raises(hd.NoAnswerError, match="undetermined"):
                model.query([target], do=do)
        else:
            assert spread([model], target, do=do)[0] == pytest.approx(low)
        shift = {name: {1: 1.0} for name in do}
        if np.ptp(spread(members, target, shift=shift)) > 1e-9:
            with pytest.raises(hd.NoAnswerError, match="undetermined"):
                model.query([target], shift=shift)


@pytest.mark.parametrize("seed", range(8))
def test_the_range_over_undecided_lines_is_that_of_the_equivalent_chain_graphs(seed):
    largest, graphs = random_class(seed)
    data, text = table(seed), with_undecided(largest, largest.lines)
    model, members = fitted(text, data), [fitted(graph, data) for graph in graphs]
    for do, target in questions():
        low, high = spread(members, target, do=do)
        if high - low < 1e-6:
            continue
        with pytest.raises(hd.NoAnswerError, match="undetermined"):
            model.query([target], do=do)
        effect = hd.effect(text, data, {target: 1}, do=do, weight="n", prior=0, bootstrap=0)
        assert tuple(end.treated for end in effect.range) == pytest.approx((low, high), abs=1e-5)


def test_undecided_hyperedges_give_a_range_and_declared_ones_a_number():
    lines = [("a", "b"), ("b", "c"), ("a", "c")]
    graph = hd.Hypergraph([((), pair) for pair in lines])
    asked = {"do": {"a": 1}, "weight": "n", "prior": 0, "bootstrap": 0}
    effect = hd.effect(with_undecided(graph, lines), table(0), {"b": 1}, **asked)
    mutual = fitted(graph, table(0))
    ends = sorted(mutual.query(["b"], do=do)["b"]["1"] for do in ({}, {"a": 1}))
    low, high = (end.treated for end in effect.range)
    assert len(effect.orientations) == 4
    assert low - 1e-6 <= ends[0] < ends[1] <= high + 1e-6
    assert hd.effect(graph, table(0), {"b": 1}, **asked).determined


def test_lines_that_cannot_be_arrows_are_still_not_taken_as_mutual():
    graph = hd.Hypergraph("c -> a -- b <- d")
    with pytest.raises(hd.NoAnswerError, match="'mutual'"):
        hd.effect(with_undecided(graph, graph.lines), table(0), {"b": 1}, "a", weight="n")


def test_nothing_that_leaves_the_model_forgets_what_is_undecided(tmp_path):
    model = fitted("pdag { a -- b; c; d }", table(0))
    model.save(tmp_path / "model.json")
    for same in [
        hd.load(tmp_path / "model.json"),
        fitted(model, table(1)),
        model.intervene({"c": 1}),
    ]:
        for cause, outcome in ["ab", "ba"]:
            with pytest.raises(hd.NoAnswerError, match="undecided"):
                same.query([outcome], do={cause: 1})
            with pytest.raises(hd.NoAnswerError, match="undecided"):
                same.intervene({cause: 1})
    for cause, outcome in ["ab", "ba"]:
        assert not model.effect({outcome: 1}, cause).determined
        with pytest.raises(hd.NoAnswerError, match="undecided"):
            model.counterfactual([outcome], do={cause: 1}, seen={outcome: 0})
    with pytest.raises(hd.InputError, match="undecided"):
        hd.identify(model, do=["a"], outcome=["b"])
    with pytest.raises(hd.InputError, match=r"Save as \.json"):
        model.save(tmp_path / "model.bif")


def test_a_ranking_gives_no_number_for_an_undecided_cause():
    model = fitted("pdag { a -- b; b -> d <- c }", table(0))
    with pytest.warns(UserWarning, match="undecided"):
        ranked = model.rank({"d": 1}).dropna(subset="expected")
    assert set(ranked["variable"]) - {"d"} == {"b", "c"}


def test_draws_do_not_take_an_undecided_line_as_mutual():
    model = fitted("a -- b; undecided a -- b", table(0))
    assert len(model.sample(5)) == 5
    with pytest.raises(hd.NoAnswerError, match="undecided"):
        model.sample(5, do={"a": 1})
    with pytest.raises(hd.NoAnswerError, match="need not be feedback"):
        model.feedback("a")


def test_bad_statements():
    with pytest.raises(hd.InputError, match="no edge joins them"):
        fitted("a -> b; undecided a -- c", table(0))
    with pytest.raises(hd.InputError, match="remove these statements"):
        hd.Hypergraph("a -- b; undecided a -- b")
    with pytest.raises(hd.NoAnswerError, match="no DAG"):
        fitted("pdag { a -- b -- c -- d -- a }", table(0))
