import math
import pickle

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

KIDNEY = "size -> treatment; size -> success; treatment -> success"


@pytest.fixture
def kidney(pytestconfig):
    return pd.read_csv(pytestconfig.rootpath / "examples/kidney_stones.csv")


def counts(columns, *rows):
    return pd.DataFrame(rows, columns=[*columns, "n"])


def test_the_summary_agrees_with_the_counts(kidney):
    model = hd.fit("size; treatment -> success", kidney, weight="count", prior=0)
    summary = model.fit_summary
    n = kidney["count"]

    def total(*names):
        return kidney.groupby(list(names))["count"].transform("sum")

    fitted = total("size") / 700 * total("treatment", "success") / 700
    log_likelihood = (n * np.log(fitted)).sum()
    assert summary.log_likelihood == pytest.approx(log_likelihood)
    assert summary.deviance == pytest.approx(2 * (n * np.log(n / 700 / fitted)).sum())
    assert (summary.rows, summary.free_parameters, summary.df) == (700, 4, 3)
    assert summary.aic == pytest.approx(8 - 2 * log_likelihood)
    assert summary.bic == pytest.approx(4 * math.log(700) - 2 * log_likelihood)
    term = summary.interactions.loc["treatment=pcnl : success=yes"]
    assert term.estimate == pytest.approx(math.log(289 / 61 / (273 / 77)))
    assert term.standard_error == pytest.approx(math.sqrt(1 / 289 + 1 / 61 + 1 / 273 + 1 / 77))
    assert (term.order, term.states) == (2, {"treatment": "pcnl", "success": "yes"})
    assert f"{log_likelihood:.4f}" in repr(summary)
    assert repr(summary) in str(model)


def test_the_statistics_do_not_depend_on_the_prior(kidney):
    plain, shrunk = (hd.fit(KIDNEY, kidney, weight="count", prior=p, max_order=2) for p in (0, 50))
    assert shrunk.fit_summary.aic == pytest.approx(plain.fit_summary.aic)
    assert shrunk.fit_summary.df == 1
    assert "at maximum likelihood" in repr(shrunk.fit_summary)


def test_a_model_that_was_not_fitted(example2):
    assert example2.fit_summary is None
    answer = example2.query("d")
    assert (answer.data_gaps, answer.interval) == ([], None)
    with pytest.raises(hd.InputError, match="bootstrap"):
        example2.query("d", interval=0.95)
    with pytest.raises(hd.InputError, match="not fitted"):
        hd.likelihood_ratio(example2, example2)


def test_the_record_survives_saving_and_pickling(kidney, tmp_path):
    kidney.loc[0, "size"] = None
    model = hd.fit(KIDNEY, kidney, weight="count", bootstrap=40, seed=2**64 - 1)
    model.save(tmp_path / "model.json")
    for copy in (hd.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert copy.fit_summary.to_dict() == model.fit_summary.to_dict()
        assert copy.query(interval=0.9).interval == model.query(interval=0.9).interval
    assert pickle.loads(pickle.dumps(model.fit_summary)).seed == 2**64 - 1
    with pytest.warns(hd.FormatWarning, match="record of the fit"):
        model.save(tmp_path / "model.bif")


def test_intervals_match_the_binomial(kidney):
    model = hd.fit(KIDNEY, kidney, weight="count", prior=0, bootstrap=2000)
    answer = model.query("success", given={"treatment": "open"}, interval=0.95)
    level, resamples, lower, upper = answer.interval
    assert (level, resamples) == (0.95, 2000)
    reach = 1.96 * math.sqrt(0.78 * 0.22 / 350)
    ends = [lower["success"]["yes"], upper["success"]["yes"]]
    assert ends == pytest.approx([0.78 - reach, 0.78 + reach], abs=0.006)
    reach = 1.96 * math.sqrt(0.25 / 700)
    evidence = np.exp([lower.log_evidence, upper.log_evidence])
    assert evidence == pytest.approx([0.5 - reach, 0.5 + reach], abs=0.006)
    assert answer.to_frame().loc[1, ["lower", "upper"]].tolist() == ends
    assert f"{ends[0]:.6f}" in answer._repr_html_()
    assert repr(pickle.loads(pickle.dumps(answer))) == repr(answer)

    joint = model.query(["size", "success"], joint=True, interval=0.5).to_frame()
    assert ((joint.lower < joint.probability) & (joint.probability < joint.upper)).all()


def test_intervals_of_a_batch_and_an_explanation_are_those_of_single_queries(kidney):
    model = hd.fit(KIDNEY, kidney, weight="count", bootstrap=50)
    rows = [{"size": "small"}, {}, {"size": "large", "treatment": "open"}, {"size": "small"}]
    for limit in None, 40_000:  # The second takes the rows two at a time.
        batch = model.query_rows(rows, "success", interval=0.9, memory_limit=limit)
        for i, given in enumerate(rows):
            single = model.query("success", given=given, interval=0.9).interval
            for ours, theirs in zip(batch.interval[2:], single[2:], strict=True):
                assert list(ours["success"][i]) == pytest.approx(list(theirs["success"].values()))
                assert ours.log_evidence[i] == pytest.approx(theirs.log_evidence)
    assert f"{single.upper['success']['no']:.6f}" in repr(batch)

    query = {"targets": ["size", "success"], "given": {"treatment": "open"}, "interval": 0.9}
    best, joint = model.query(most_probable=True, **query), model.query(joint=True, **query)
    for ours, theirs in zip(best.interval[2:], joint.interval[2:], strict=True):
        assert ours.probability == pytest.approx(theirs[tuple(best.values())], abs=1e-4)
    assert f"Its interval: {best.interval.lower.probability:.6f}" in repr(best)
    for answer in batch, best:
        assert repr(pickle.loads(pickle.dumps(answer))) == repr(answer)


def test_likelihood_ratio(kidney):
    small = hd.fit("success <- size -> treatment", kidney, weight="count")
    test = hd.likelihood_ratio(hd.fit(KIDNEY, kidney, weight="count"), small)
    assert test.statistic == pytest.approx(small.fit_summary.deviance)
    assert (test.df, test.first_is_smaller) == (2, False)
    assert test.p_value == pytest.approx(math.exp(-test.statistic / 2))


def test_declared_states_keep_their_order():
    model = hd.fit("dose: lo, mid, hi", pd.DataFrame({"dose": ["hi", "mid", "lo", "hi"]}))
    assert list(model.query()["dose"]) == model.variables["dose"] == ["lo", "mid", "hi"]
    assert list(model.fit_summary.interactions.index) == ["dose=mid", "dose=hi"]


def test_a_binary_column_with_blanks():
    model = hd.fit("x;", pd.DataFrame({"x": [0, 1, None, 1]}), prior=0)
    assert model.query()["x"] == pytest.approx({"0": 1 / 3, "1": 2 / 3})
    summary = model.fit_summary
    assert (summary.missing_cells, summary.deviance) == (1, None)
    assert "missing at random" in repr(summary)
    assert "There is no deviance or df with missing cells." in summary.notes


def test_odd_states_stay_intact(tmp_path):
    states = ["None", "Mild", "C#", "(0, 5]", "é & <b>"]
    pd.DataFrame({"x": states}).to_csv(tmp_path / "data.csv", index=False)
    hd.fit("x;", tmp_path / "data.csv").save(tmp_path / "model.json")
    model = hd.load(tmp_path / "model.json")
    assert sorted(model.variables["x"]) == sorted(states)
    html = model.fit_summary._repr_html_()
    assert "&#60;b&#62;" in html
    assert "<b>" not in html


@pytest.mark.parametrize("prior", [0, 1])
def test_a_parent_state_that_was_never_seen(prior):
    model = hd.fit(
        "A: 0, 1; A -> B", counts("AB", (0, 0, 300), (0, 1, 700)), weight="n", prior=prior
    )
    assert "No data support {B}" in repr(model.fit_summary)
    assert model.fit_summary.components[1]["unseen"] == [{"A": "1"}]
    assert math.isnan(model.fit_summary.interactions.estimate["A=1 : B=1"])
    assert "undetermined" in repr(model.fit_summary)
    assert ("boundary" in repr(model.fit_summary)) == (prior == 0)
    for question in ({}, {"joint": True}, {"most_probable": True}):
        answer = model.query("B", do={"A": 1}, **question)
        for copy in (answer, pickle.loads(pickle.dumps(answer))):
            assert copy.data_gaps == [hd.DataGap(("B",), 1.0, {"A": "1"}, None)]
            assert "No data support" in repr(copy)
            assert "No data support" in copy._repr_html_()
    assert model.query("B", do={"A": 1})["B"] == pytest.approx({"0": 0.5, "1": 0.5})
    assert model.query("B", do={"A": 0}).data_gaps == []


@pytest.mark.parametrize("seed", range(10))
def test_a_prior_gives_no_number_to_terms_of_unseen_parents(seed):
    random = np.random.default_rng(seed)
    seen = [parents for parents in np.ndindex(3, 2, 3) if random.random() < 0.8]
    data = counts("ABCY", *((*ps, y, random.integers(1, 9)) for ps in seen for y in range(3)))
    structure = "Y: 0, 1, 2; A: 0, 1, 2; B: 0, 1; C: 0, 1, 2; C, A, B => Y"
    summaries = [hd.fit(structure, data, weight="n", prior=p).fit_summary for p in (0, 1)]
    plain, shrunk = (summary.interactions.estimate.isna() for summary in summaries)
    assert shrunk.equals(plain)
    assert shrunk.any() == (len(seen) < 18)


def test_a_sparse_table_has_no_test_of_fit():
    summary = hd.fit("a; b; c", {name: [0, 1] for name in "abc"}).fit_summary
    assert summary.df == 4
    assert "no chi-squared test" in repr(summary)


def test_gaps_in_a_batch_name_their_rows():
    model = hd.fit("A: 0, 1; A -> B", counts("AB", (0, 0, 300), (0, 1, 700)), weight="n")
    answer = model.query_rows([{"A": 0}, {"A": 1}, {}] * 30, "B")
    assert "row 2: B given states such as A=1" in repr(answer)
    assert [gap.row for gap in answer.data_gaps] == list(range(1, 90, 3))


def test_a_hidden_common_cause():
    data = counts("ABC", (0, 0, 0, 50), (1, 1, 1, 50))
    summary = hd.fit("hidden H; H: a, b; H -> A; H -> B; H -> C", data, weight="n").fit_summary
    assert summary.log_likelihood == pytest.approx(-69.31, abs=0.005)
    assert (summary.hidden, summary.deviance, summary.missing_cells) == (["H"], None, 0)
    assert "depend on the model assumed" in repr(summary)
    assert summary.interactions.empty


def test_intervened_rows_count_for_the_other_variables():
    data = counts(["A", "B", "set"], (0, 0, "", 3), (0, 1, "", 1), (1, 1, "", 4), (0, 1, "B", 8))
    model = hd.fit("A -> B", data, weight="n", intervened="set", prior=0)
    assert model.query("A")["A"][0] == pytest.approx(12 / 16)
    assert model.query("B", given={"A": 0})["B"][1] == pytest.approx(1 / 4)
    assert model.fit_summary.interventional_rows == 8
    assert pickle.loads(pickle.dumps(model)).fit_summary.regimes == [{"do": {"B": "1"}, "rows": 8}]


def test_approximations_and_assumptions_are_named(kidney):
    lines = "size -- treatment; treatment -- success"
    summary = hd.fit(lines, kidney, weight="count", estimator="pseudo").fit_summary
    assert (summary.log_likelihood, summary.aic) == (None, None)
    assert "pseudo-likelihood, an approximation: {size, treatment, success}" in repr(summary)
    assert summary.interactions.standard_error.isna().all()
    assert "bootstrap=" in repr(summary)
    resampled = hd.fit(lines, kidney, weight="count", estimator="pseudo", bootstrap=20).fit_summary
    assert resampled.interactions.standard_error.notna().all()
    halved = kidney.assign(count=kidney["count"] / 2)
    assert "taken as counts" in repr(hd.fit(lines, halved, weight="count").fit_summary)


def test_stopping_early_warns(kidney):
    kidney.loc[::3, "size"] = None
    with pytest.warns(hd.ConvergenceWarning):
        model = hd.fit(KIDNEY, kidney, weight="count", max_iterations=1)
    assert not model.fit_summary.converged
    assert "did not converge" in repr(model.fit_summary)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"prior": -1}, "prior"),
        ({"prior": "weak"}, "prior"),
        ({"bootstrap": True}, "bootstrap"),
        ({"seed": -1}, "seed"),
        ({"max_order": 1.5}, "max_order"),
        ({"estimator": "best"}, "auto, exact or pseudo"),
        ({"weight": "cuont"}, "count"),
    ],
)
def test_bad_options(kidney, options, expected):
    with pytest.raises(hd.InputError, match=expected):
        hd.fit(KIDNEY, kidney, **options)


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("ab", [0, 2.0, None], None),
        ("ab", [0, 1, 0], "may mean yes"),
        ("ab", [0, 2, 3], "not all variables"),
        ("xab", [0, 2, 0], "not all variables"),
        ("ab", [-1, 2, 0], "count from 1"),
    ],
)
def test_interventions_by_the_number_of_a_column(columns, cells, expected):
    data = {name: [0, 1, 1] for name in columns} | {"set": cells}
    if expected is None:
        summary = hd.fit("b -> a", data, intervened="set").fit_summary
        assert summary.regimes == [{"do": {"b": "1"}, "rows": 1}]
    else:
        with pytest.raises(hd.InputError, match=expected):
            hd.fit("b -> a", data, intervened="set")
