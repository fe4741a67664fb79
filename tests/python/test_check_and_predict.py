import math

import pandas as pd
import pytest

import hyperdo as hd


def test_counts_and_rows_give_one_report():
    counts = pd.DataFrame({"a": [0, 0, 1, 1, 1], "b": [0, 1, 0, 1, None], "n": [30, 5, 8, 25, 7]})
    report = hd.check("a; b", counts, weight="n")
    assert report == hd.check("a; b", counts.loc[counts.index.repeat(counts.n)])
    assert [(test.first, test.second, test.rows) for test in report.rejected] == [("a", "b", 68)]
    assert report.rows == 75
    assert "missing completely at random" in repr(report)
    assert report.to_frame().df.tolist() == [1]
    with pytest.raises(hd.InputError, match="not whole numbers"):
        hd.check("a; b", counts.assign(n=counts.n / 4), weight="n")


def test_a_statistic_is_the_deviance_of_its_statement(shared):
    data = shared / "data/tables/reinis.csv"
    [test] = hd.check("=> smoke, mental, phys; => smoke, mental, systol", data).tests
    summary = hd.fit("=> smoke, mental, phys; => smoke, mental, systol", data, prior=0).fit_summary
    assert (test.statistic, test.df) == pytest.approx((summary.deviance, summary.df), abs=1e-5)


def test_predictions_keep_the_index_and_hide_the_target(confounded):
    frame = pd.DataFrame(
        {"Z": [0, 0, 1], "X": [1, 1, None], "Y": [0, 1, 1], "D": None, "note": "x"}, index=[7, 3, 3]
    )
    found = confounded.predict(frame, "Y", impute=True)
    assert found.index.tolist() == [7, 3, 3]
    assert found["P(Y=1)"].tolist() == pytest.approx([0.3, 0.3, 0.82])
    assert found.Y_predicted.tolist() == ["0", "0", "1"]
    assert found[["X", "Y", "D"]].to_numpy().tolist() == [list("100"), list("111"), list("111")]
    assert found.attrs["log_likelihood"] == pytest.approx(math.log(0.07 * 0.03 * 0.41))


def test_a_set_cell_adds_nothing_to_the_likelihood_and_is_not_predicted(confounded):
    frame = pd.DataFrame({"Z": 0, "X": 1, "Y": 1, "set": ["X", None], "n": [2, 0.5]})
    with pytest.warns(UserWarning, match="no such column: D"):
        total = confounded.log_likelihood(frame, weight="n", intervened="set")
    assert total == pytest.approx(2 * math.log(0.15) + 0.5 * math.log(0.03))
    found = confounded.predict(frame, ["X", "D"], intervened="set")
    assert found.X_predicted.isna().tolist() == [True, False]


def test_imputed_cells_are_most_probable_together():
    model = hd.Model({"a": [0, 1], "b": [0, 1], "c": [0, 1]}, [([], ["a", "b"], [4, 0, 3, 3])])
    found = model.predict(pd.DataFrame({"a": [None], "b": [None], "c": [1]}), "a", impute=True)
    assert found.loc[0, ["a", "b", "a_predicted"]].tolist() == ["0", "0", "1"]


def test_an_unknown_state_is_placed(confounded):
    with pytest.raises(hd.InputError, match=r"row 2.*'X'"):
        confounded.predict(pd.DataFrame({"X": [0, 2]}))


def test_rows_that_the_fit_had_no_data_for_are_named():
    model = hd.fit("a: 0, 1; a -> b", {"a": [0, 0, 0], "b": [0, 1, 1]})
    with pytest.warns(UserWarning, match="no data support .* 2 rows, starting at row 3"):
        model.predict({"a": [0, None, 1, 1]}, "b")


def test_an_empty_frame_is_said_to_have_no_rows(confounded):
    with pytest.raises(hd.InputError, match="no rows"):
        confounded.predict(pd.DataFrame({"X": []}))
