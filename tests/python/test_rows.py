import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import hyperdo as hd


def test_rows_agree_with_single_queries(confounded):
    random = np.random.default_rng(1)
    records = [
        {name: random.integers(2) for name in random.permutation(list("ZYD")) if random.integers(3)}
        for _ in range(60)
    ]
    conditions = {"do": {"X": 1}, "likelihood": {"Z": [0.2, 0.7]}}
    answer = confounded.query_rows(records, ["Y", "Z"], **conditions)
    assert answer == confounded.query_rows(pd.DataFrame(records), ["Y", "Z"], **conditions)
    for row, given in enumerate(records):
        single = confounded.query(given=given, **conditions)
        assert answer.log_evidence[row] == approx(single.log_evidence)
        for name in answer:
            assert answer[name][row] == approx(list(single[name].values()))


@pytest.mark.parametrize(
    "cells",
    [
        [1, None, 0],
        ["1", "", "0"],
        [1.0, np.nan, 0.0],
        pd.array([1, pd.NA, 0], dtype="Int64"),
        pd.array([True, pd.NA, False], dtype="boolean"),
        pd.Categorical([1, None, 0], categories=[7, 1, 0]),
    ],
)
def test_missing_cells(confounded, cells):
    for rows in pd.DataFrame({"X": cells}), ({"X": cell} for cell in cells):
        assert confounded.query_rows(rows, "Z")["Z"][:, 1] == approx([0.8, 0.5, 0.2])


def test_the_frame_keeps_the_index(confounded):
    frame = confounded.query_rows(pd.DataFrame({"X": [0, 1]}, ["ann", "bo"]), ["Z"]).to_frame()
    assert frame["Z", "1"].to_dict() == approx({"ann": 0.2, "bo": 0.8})


def test_no_rows_and_no_columns(confounded):
    assert confounded.query_rows([]).to_frame().shape == (0, 8)
    assert confounded.query_rows(pd.DataFrame(index=range(3)))["Z"].tolist() == [[0.5, 0.5]] * 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"X": 0}, {"X": 0}, {"X": 5}], "row 3: variable 'X' has no state '5'"),
        (pd.DataFrame({"X": [0, None, 0, 5, 5]}), "row 4: variable 'X' has no state '5'"),
        (pd.DataFrame({"id": [1]}), "drop or rename a column.*'id'"),
        (pd.DataFrame({"X": [[0, 1]]}), "column 'X'"),
        ([{"X": 0}, [0]], "row 2: a row must be a dict"),
        ({"X": [0, 1]}, "a data frame or a list of dicts"),
        ("rows.csv", "rows must be"),
    ],
)
def test_bad_rows(confounded, rows, message):
    with pytest.raises(hd.InputError, match=message):
        confounded.query_rows(rows)


def test_an_impossible_row_is_named():
    model = hd.Model({"a": [0, 1]}, [([], "a", [1, 0])])
    with pytest.raises(hd.NoAnswerError, match="row 2"):
        model.query_rows([{"a": 0}, {"a": 1}])


def test_a_polars_frame(confounded):
    answer = confounded.query_rows(pl.DataFrame({"X": [1, None, 0]}), "Z")
    assert answer["Z"][:, 1] == approx([0.8, 0.5, 0.2])
