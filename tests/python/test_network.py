import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hyperdo as hd

SPILLOVER = """
=> l1 = -1; => l2 = 0.5; => l3 = -0.5
l1 -- l2 = 0.1; l1 -- l3 = 0.2; l2 -- l3 = 0.1
mean(l1) -- l1 = 0.1; mean(l2) -- l2 = 0.1; mean(l3) -- l3 = 0.1
=> a = 0
=> y = -0.3; a => y = -1; mean(a) => y = -0.9; mean(y) -- y = 0.3
l1 => y = 0.1; l2 => y = 0.1; l3 => y = -0.1
mean(l1) => y = 0.2; mean(l2) => y = 0.2; mean(l3) => y = -0.2
"""
FREE = re.sub(r" = \S+?(?=[;\n])", "", re.sub(r"(l\d) -- (l\d)", r"=> \1, \2", SPILLOVER))
SMALL = "=> a = 0; => y = -0.3; a => y = -1; mean(a) => y = -0.9; mean(y) -- y = 0.6"
PAIRS = [(i, (i + step) % 200) for i in range(200) for step in (1, 17)[: 1 + i % 2]]


@pytest.fixture
def ties(shared):
    return shared / "data/tables/autog_network800_edges.csv"


def test_the_published_spillover(ties):
    effects = hd.network(SPILLOVER, ties=ties).effects({"y": 1}, treatment={"a": 1}, share=0.7)
    published = {"average": 0.2081, "treated": 0.1551, "untreated": 0.3325, "baseline": 0.5035}
    published |= {"direct": -0.1774, "spillover": -0.1709, "overall": -0.2954}
    assert effects.to_frame()["estimate"].to_dict() == pytest.approx(published, abs=0.003)
    assert effects.precise


def test_the_published_parameters_are_recovered(ties):
    truth = hd.network(SPILLOVER, ties=ties)
    found = hd.network(FREE, truth.sample(seed=1), ties, bootstrap=60).parameters
    actual = truth.parameters["estimate"][found.index]
    assert len(found) == 20
    assert ((found["lower"] < actual) & (actual < found["upper"])).sum() >= 17
    assert (found["upper"] - found["lower"])["a=1 => y=1"] < 1


def test_the_fit_solves_the_score_equations():
    units = hd.network(SMALL, ties=PAIRS).sample(seed=2).rename(index=int).sort_index().astype(int)
    tied = np.zeros((200, 200))
    for i, j in PAIRS:
        tied[i, j] = tied[j, i] = 1
    degree = tied.sum(axis=1)
    along_lines = tied * 2 / np.add.outer(degree, degree)
    x = np.column_stack([np.ones(200), units.a, tied @ units.a / degree, along_lines @ units.y])
    fitted = hd.network("a, mean(a) -> y; mean(y) -- y", units, PAIRS).parameters["estimate"]
    residuals = units.y - 1 / (1 + np.exp(-x @ fitted))
    assert x.T @ residuals == pytest.approx(0, abs=1e-3)


def test_tables_in_any_form_agree():
    units = hd.network(SMALL, ties=PAIRS).sample().reset_index().astype(int)
    ties = pd.DataFrame(PAIRS)
    unit = "a, mean(a) -> y"
    expected = hd.network(unit, units, PAIRS).to_dict()
    assert hd.network(unit, units, ties.astype(float)).to_dict() == expected
    polars = pl.DataFrame(units.to_dict("list")), pl.DataFrame(PAIRS, orient="row")
    assert hd.network(unit, *polars).to_dict() == expected
    with pytest.raises(hd.InputError, match="row 2: the table of units has no '999'"):
        hd.network(unit, units, [(0, 1), (0, 999)])


def test_groups_are_ties_among_their_members():
    unit = "=> a = 0; => y = 0; mean(a{0}) => y = -2; mean(y{0}) -- y = 1"
    groups = {"id": ["p", "q", "r", "r", "s", "p"], "club": [1, 1, 1, 2, 2, None]}
    by_groups = hd.network(unit.format(" in club"), groups=groups)
    by_ties = hd.network(unit.format(""), ties=[("p", "q"), ("p", "r"), ("q", "r"), ("r", "s")])
    assert by_groups.sample(seed=5).equals(by_ties.sample(seed=5))
    with pytest.raises(hd.InputError, match="'r' is in several groups"):
        hd.network("=> y = 0; any(y in club) -- y = 1", groups=groups)


def test_results_display_and_pickle():
    network = hd.network(SMALL.replace(" a ", ' "<b>" ').replace("(a)", '("<b>")'), ties=PAIRS)
    effects = network.effects({"y": 1}, cut=PAIRS[:3], precision=0.01)
    assert list(effects) == ["named", "others", "overall", "cases"]
    assert "cutting 3 tie(s)" in repr(effects)
    assert "<table>" in effects._repr_html_()
    assert "<b>" not in network._repr_html_()
    assert pickle.loads(pickle.dumps(effects)) == effects
    assert len(pickle.loads(pickle.dumps(network.model())).variables) == 400
    with pytest.raises(hd.UnknownKeyError, match="there are named"):
        effects["direct"]


def test_a_level_alone_asks_for_intervals():
    units = hd.network(SMALL, ties=PAIRS).sample()
    found = hd.network("a -> y", units, interval=0.8).to_dict()
    assert (found["level"], found["resamples"]) == (0.8, 200)
    assert all(p["lower"] < p["estimate"] < p["upper"] for p in found["parameters"])


@pytest.mark.parametrize("constant", ["a", "y"])
def test_what_never_varies_has_no_effect_to_report(constant):
    units = hd.network(SMALL, ties=PAIRS).sample().assign(**{constant: 1})
    network = hd.network("a -> y", units)
    assert network.to_dict()["estimator"] == "pseudo"
    with pytest.raises(hd.NoAnswerError, match=f"'{constant}' is 1 wherever"):
        network.effects({"y": 1}, treatment={"a": 1}, share=0.5)


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_effects_and_rankings_on_the_tied_model(method):
    network = hd.network(SMALL, ties=[(0, 1), (1, 2), (2, 0), (2, 3)])
    cases = network.effects({"y": 1}, treatment={"a": 1}, named=[2], precision=0.004)["cases"]
    expected = pytest.approx(cases.estimate, abs=0.03)
    model, outcome = network.model(), {f"y[{i}]": 1 for i in range(4)}
    assert model.effect(outcome, "a[2]", method=method).difference == expected
    ranked = model.rank(outcome, method=method).set_index(["variable", "state"])["expected"]
    assert ranked["a[2]", "1"] - ranked["a[2]", "0"] == expected
