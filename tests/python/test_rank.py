import math
import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd


def texts_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall("{*}text")]


def counted(columns, counts):
    """A row for each count; the settings of the binary columns are in increasing order."""
    rows = [np.unravel_index(i, [2] * len(columns)) for i in range(len(counts))]
    return pd.DataFrame(np.repeat(rows, counts, axis=0), columns=list(columns))


def test_the_frame_equals_one_query_for_each_row(example2):
    ranking = example2.rank({"e": "yes"}, given={"b": "no"})
    baseline = example2.query("e", given={"b": "no"})["e"]["yes"]
    assert isinstance(ranking, pd.DataFrame)
    assert list(ranking.columns) == ["variable", "state", "expected", "change"]
    assert sorted(ranking.variable) == list("aaccdd")
    assert ranking.expected.is_monotonic_decreasing
    assert ranking.attrs["baseline"] == baseline
    for variable, state, expected, change in ranking.itertuples(index=False):
        truth = example2.query("e", given={"b": "no"}, do={variable: state})["e"]["yes"]
        assert (expected, change) == pytest.approx((truth, truth - baseline), abs=1e-13)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(ranking)), ranking)


@pytest.mark.parametrize(
    ("column", "state", "amount"), [("after_shift", 1, -1.5195668541), ("after_do_0", 0, None)]
)
def test_adhd_symptoms(shared, column, state, amount):
    fitted = pd.read_csv(shared / "cases/adhd_isingfit.csv", index_col=0)
    truth = pd.read_csv(shared / "cases/adhd_expected_symptoms.csv", index_col=0)
    names = list(fitted.index)
    potentials = [([], a, [1, math.exp(fitted.threshold[a])]) for a in names]
    pairs = [(a, b) for a in names for b in names if a < b and fitted[a][b]]
    potentials += [([], [a, b], [1, 1, 1, math.exp(fitted[a][b])]) for a, b in pairs]
    model = hd.Model({name: [0, 1] for name in names}, potentials)
    ranking = model.rank({"all": 1}, {"all": state}, shift_by=amount, lowest=True)
    assert list(ranking.variable) == list(truth[column][names].sort_values().index)
    assert list(ranking.expected) == pytest.approx(list(truth[column][ranking.variable]), abs=1e-9)
    assert ranking.attrs["baseline"] == pytest.approx(truth.after_shift["original"], abs=1e-9)


def test_candidates(example2):
    def tried(*candidates, **conditions):
        ranking = example2.rank({"e": "yes"}, *candidates, **conditions)
        return sorted(ranking.variable + "=" + ranking.state)

    assert tried("a") == ["a=no", "a=yes"]
    assert tried({"a": "no", "c": ["yes"]}) == ["a=no", "c=yes"]
    assert tried(["a", "b", "a"], do={"b": "no"}) == ["a=no", "a=yes"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outcome": {}}, "no event"),
        ({"outcome": {"e": "Yes"}}, "yes"),
        ({"candidates": []}, "candidates must be"),
        ({"candidates": "z"}, "'z'"),
        ({"candidates": "a", "do": {"a": "no"}}, "nothing to rank"),
        ({"shift_by": "much"}, "shift_by must be"),
        ({"shift_by": math.inf}, "shift"),
        ({"interval": 0.9}, "bootstrap"),
    ],
)
def test_bad_arguments(example2, arguments, message):
    with pytest.raises(hd.InputError, match=message):
        example2.rank(**{"outcome": {"e": "yes"}} | arguments)


def test_a_candidate_without_a_distribution_has_no_number():
    potentials = [([], "a", [1, 0]), ("a", "b", [1, 1, 0, 0])]
    model = hd.Model({"a": [0, 1], "b": [0, 1]}, potentials)
    with pytest.warns(UserWarning, match="No number for 1 candidate"):
        ranking = model.rank({"b": 1})
    assert list(ranking.expected.isna()) == [False, True]
    assert "no distribution" in ranking.reason[1]
    assert "no number" in texts_in(ranking.chart().svg)


def test_resamples_give_intervals_and_first_places():
    data = counted("aby", [30, 10, 22, 18, 20, 20, 12, 28])
    model = hd.fit("a -> y; b -> y", data, bootstrap=60)
    ranking = model.rank({"y": 1})
    assert ranking["first"].sum() == pytest.approx(1)
    assert 0.5 < ranking["first"][0] < 1
    assert list(ranking["first"][2:]) == [0, 0]
    assert (ranking.change_lower < ranking.change).all()
    assert (ranking.change < ranking.change_upper).all()
    for row in ranking.itertuples():
        ends = model.query("y", do={row.variable: row.state}, interval=0.95).interval
        assert (row.expected_lower, row.expected_upper) == pytest.approx(
            (ends.lower["y"][1], ends.upper["y"][1])
        )
    assert "first" in texts_in(ranking.chart().svg)
    assert "first" not in model.rank({"y": 1}, interval=False)
    assert list(model.rank({"a": 1})["first"]) == [0.25] * 4
    best = model.best_set({"y": 1}, 2)
    assert best.interval.lower < best.change < best.interval.upper


@pytest.mark.parametrize(
    ("structure", "done"), [("a -> b; a -> y; b -> y", {}), ("a -- b; a -- y; b -- y", {"a": 1})]
)
def test_data_gaps_are_those_of_each_query(structure, done):
    model = hd.fit(structure, counted("aby", [30, 10, 20, 20, 10, 30, 0, 0]), bootstrap=39)
    with pytest.warns(UserWarning, match="No data support"):
        ranking = model.rank({"y": 1}, ["a", "b", "y"], do=done)
    for row in ranking.itertuples():
        answer = model.query("y", do=done | {row.variable: row.state}, interval=0.95)
        assert row.data_gap == pytest.approx(max([0, *(g.probability for g in answer.data_gaps)]))
        assert (row.expected_lower, row.expected_upper) == pytest.approx(
            (answer.interval.lower["y"][1], answer.interval.upper["y"][1])
        )
    assert 0 < (ranking.data_gap > 0).sum() < len(ranking)
    best = model.best_set({"y": 1}, 2, {"a": 1, "b": 1})
    assert [gap.example for gap in best.data_gaps] == [{"a": "1", "b": "1"}]
    assert (best.interval.lower, best.interval.upper) == (-1, 1)


@pytest.mark.parametrize("lowest", [False, True])
def test_the_prior_wins_no_first_place(lowest):
    data = {"a": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [900, 100, 600, 400]}
    model = hd.fit("a: 0, 1, 2; a -> y", data, weight="n", bootstrap=39)
    with pytest.warns(UserWarning, match="first place open among 2 candidates"):
        ranking = model.rank({"y": int(not lowest)}, lowest=lowest)
    assert list(ranking.state) == ["2", "1", "0"]
    assert list(ranking["first"].fillna(-1)) == [-1, -1, 0]


def test_a_gap_too_small_to_change_the_order_keeps_the_first_places():
    data = counted("aby", [900, 100, 40, 10, 100, 900, 0, 0])
    model = hd.fit("a -> y; b -> y", data, bootstrap=39)
    with pytest.warns(UserWarning, match="No data support"):
        ranking = model.rank({"y": 1}, "a")
    assert ranking.data_gap[0] > 0
    assert list(ranking["first"]) == [1, 0]


def test_an_effect_that_is_not_identified_has_no_number():
    structure = "hidden u; u: 0, 1; u -> x; u -> y; x -> y; z -> y"
    model = hd.fit(structure, counted("xzy", [30, 10, 22, 18, 20, 20, 12, 28]))
    with pytest.warns(UserWarning, match="No number"):
        ranking = model.rank({"y": 1})
    assert set(ranking.dropna(subset="expected").variable) == {"z"}
    assert set(ranking.variable) == {"x", "z"}
    best = model.best_set({"y": 1}, 1)
    assert set(best.members) == {"z"}
    assert "no set of 1 whose effect is identified" in repr(best)


def test_a_fit_that_did_not_converge_is_noted():
    rows = counted("xy", [30, 10, 12, 28]).astype(float)
    rows.loc[::3, "x"] = None
    with pytest.warns(hd.ConvergenceWarning):
        model = hd.fit("x -> y", rows, max_iterations=1)
    with pytest.warns(UserWarning, match="did not converge"):
        model.rank({"y": 1})
    assert "did not converge" in repr(model.best_set({"y": 1}, 1))


@pytest.mark.parametrize("amount", [None, -0.7])
@pytest.mark.parametrize("given", [{}, {"z": 0}, {"z": 1}])
def test_a_noisy_model_ranks_as_its_full_tables_do(amount, given):
    def model(y, z):
        potentials = [([], "a", [3, 1]), ("a", "b", [1, 0, 1, 2])]
        potentials += [(["a", "b"], "y", y), (["b", "y"], "z", z)]
        return hd.Model({name: [0, 1] for name in "abyz"}, potentials)

    def table(first, second, leak):
        off = (1 - leak) * np.outer([1, 1 - first], [1, 1 - second]).ravel()
        return np.column_stack([off, 1 - off]).ravel()

    noisy = model(
        hd.Noisy({"a": {1: 0.3}, "b": {1: 0.8}}, off=0),
        hd.Noisy({"b": {1: 0.5}, "y": {1: 0.6}}, off=0, leak=0.1),
    )
    full = model(table(0.3, 0.8, 0), table(0.5, 0.6, 0.1))
    found, expected = (
        m.rank({("a", "y", "z"): 1}, shift_by=amount, given=given) for m in (noisy, full)
    )
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-12)


def test_best_set(example2):
    best = example2.best_set({"e": "yes"}, 2)
    assert best.exhaustive
    assert best.expected == pytest.approx(example2.query("e", do=best.members)["e"]["yes"])
    assert best.change == pytest.approx(best.expected - best.baseline)
    assert "was exhaustive" in repr(best)
    assert "not exhaustive" in example2.best_set({"e": "yes"}, 2, max_rankings=1)._repr_html_()
    with pytest.raises(hd.InputError, match="whole number"):
        example2.best_set({"e": "yes"}, 1.5)


def test_names_stay_text_in_the_chart(tmp_path):
    name = '</text><script>"&\x07'
    model = hd.Model({name: ["<b>", "é"], "y<": [0, 1]}, [([name], ["y<"], [1, 2, 3, 1])])
    ranking = model.rank({"y<": 1})
    chart = ranking.chart()
    assert '</text><script>"&\\x07 = <b>' in texts_in(chart._repr_svg_())
    assert "… and 1 more candidate" in texts_in(ranking.chart(top=1).svg)
    assert "<b>" not in "".join(texts_in(ranking[ranking.change < 0].chart().svg))
    chart.save(tmp_path / "chart.svg")
    assert (tmp_path / "chart.svg").read_text("utf-8") == chart.svg
    with pytest.raises(hd.InputError, match=r"\.svg"):
        chart.save(tmp_path / "chart.png")


@pytest.mark.parametrize("name", ["cause", "Größe"])
def test_text_is_the_same_with_and_without_arrow(monkeypatch, name):
    model = hd.Model({name: ["a", "longer"], "y": [0, 1]}, [([name], ["y"], [1, 3, 2, 1])])
    packed = model.rank({"y": 1})
    monkeypatch.setattr("hyperdo._ranking_frame.TEXT_IS_ARROW", False)
    pd.testing.assert_frame_equal(packed, model.rank({"y": 1}))
    packed.loc[0, "state"] = "edited"
    assert list(packed["state"]) == ["edited", "longer"]
