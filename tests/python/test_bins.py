"""Numbers in frames and files, seen through their bins."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hyperdo as hd


def shares(cells, bins=(1.5, 2.5), **options):
    model = hd.fit("x;", {"x": cells}, prior=0, bins={"x": bins}, **options)
    return [round(share, 4) for share in model.query("x")["x"].values()]


@pytest.mark.parametrize(
    "cells",
    [
        [1, None, 2, 3.0, 3],
        [1, "NA", 2.25, 3, 3],
        ["1,5", "n/a", " 2", "+3", "1.000,5"],
        [Decimal("1.5"), None, Decimal(2), Decimal(3), Decimal(3)],
        np.array([1, 2, 3, 3], dtype=">i2"),
        np.array([1, 0, np.nan, 0, 2, 0, 3, 0, 3], dtype=np.float32)[::2],
        np.ma.array([1, 9, 2, 3, 3], mask=[0, 1, 0, 0, 0]),
        pd.Series([1, None, 2, 3, 3], dtype="Int64"),
        pd.Series([1, pd.NA, 2, 3, 3], dtype=object),
        pd.Categorical([1, None, 2, 3, 3]),
        pl.Series([1, None, 2, 3, 3]),
        pl.Series(["1", None, "2", "3", "3"]),
        pl.Series([Decimal("1.5"), None, Decimal(2), Decimal(3), Decimal(3)]),
    ],
)
def test_every_kind_of_column_gives_its_numbers(cells):
    assert shares(cells) == [0.25, 0.25, 0.5]


def test_a_number_may_mark_a_missing_cell():
    assert shares(np.array([1, -99, np.inf, 2]), missing=[-99, "inf"]) == [0.5, 0.5, 0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.array([1, 2, -np.inf]), "row 3, column 'x': the cell is -inf"),
        ([1.5, 1.5, "<0.5"], "row 3, column 'x': '<0.5' is not a number"),
        (["1", "1", "1,234"], "row 3, column 'x': the comma in '1,234'"),
    ],
)
def test_a_bad_cell_is_named(cells, message):
    for bins in 2, {"x": [1]}:
        with pytest.raises(hd.InputError, match=message):
            hd.fit("x;", {"x": cells}, bins=bins)


def test_a_count_for_all_columns_spares_categories():
    frame = pd.DataFrame(
        {
            "number": [0.5, 1, 2, 3],
            "binary": [0, 1, 1, 0],
            "declared": [1, 2, 3, 4],
            "boolean": [True, False, True, True],
            "categorical": pd.Categorical([1, 2, 3, 4]),
            "text": ["1", "2", "3", "4"],
        }
    )
    model = hd.fit("; ".join(frame) + "; declared: 1, 2, 3, 4", frame, bins=2)
    assert model.variables == {
        "number": ["up_to_1", "over_1"],
        "binary": ["0", "1"],
        "boolean": ["False", "True"],
        **{name: ["1", "2", "3", "4"] for name in ("declared", "categorical", "text")},
    }


def test_quantiles_agree_with_pandas(tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=1000)})
    frame["bin"] = pd.qcut(frame.x, 4, labels=False)
    frame.to_csv(tmp_path / "rows.csv", sep=";", decimal=",")
    for data in frame, tmp_path / "rows.csv":
        model = hd.fit("x -> bin", data, bins={"x": 4}, prior=0)
        for number, state in enumerate(model.variables["x"]):
            assert model.query("bin", do={"x": state})["bin"][str(number)] == 1


@pytest.mark.parametrize("bins", [1, 2.5, [1, 2], "3", {"x": 2.5}, {"x": []}, {"x": ["a"]}])
def test_bad_bins_are_refused(bins):
    with pytest.raises(hd.InputError, match="bins"):
        hd.fit("x;", {"x": [1, 2, 3]}, bins=bins)


def test_learning_reports_the_cuts():
    x = np.arange(300)
    found = hd.learn({"x": x, "y": np.where(x % 100 < 90, x // 100, 0)}, bins=3)
    assert found.cuts == {"x": [99, 199]}
    assert found.undirected == [("x", "y")]
    assert hd.fit(found, {"x": [5, 250], "y": [0, 2]}).variables["x"][-1] == "over_199"


def test_the_counts_of_a_dask_frame_give_the_same_bins():
    dask = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"x": np.arange(100) ** 2 // 500 / 4})
    parts = dask.from_pandas(frame, npartitions=3)
    assert hd.fit("x;", parts, bins=3).variables == hd.fit("x;", frame, bins=3).variables
