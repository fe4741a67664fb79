"""Files and frames give the same states and counts, seen through the fit of one variable."""

import gc
import gzip
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import hyperdo as hd


def shares(data, structure="x;", **options):
    """Each state of x in order, with its share of the cells that are not missing."""
    model = hd.fit(structure, data, prior=0, **options)
    return [(state, round(share, 4)) for state, share in model.query("x")["x"].items()]


@pytest.mark.parametrize(
    "cells",
    [
        [1, None, 0, 1, 1],
        ["1", "", " 0", "1.0", "NA", "1,0"],
        np.array([1, 0, 1, 1], dtype=np.uint8),
        np.array([1, 0, 1, 1], dtype=">i4"),
        np.array([1, 9, 0, 9, 1, 9, 1])[::2],
        np.array([1, np.nan, -0.0, 1, 1]),
        np.array(["1", "0", "1", "1"]),
        np.ma.array([1, 7, 0, 1, 1], mask=[0, 1, 0, 0, 0]),
        pd.Series([1, 0, 1, 1], index=[5, 5, 2, 1]),
        pd.array([1, pd.NA, 0, 1, 1], dtype="Int64"),
        pd.array([1, pd.NA, 0, 1, 1], dtype="Float32"),
        pd.array(["1", pd.NA, "0", "1", "1"], dtype="string"),
        pd.Categorical([1.0, None, 0.0, 1.0, 1.0]),
        pl.Series([1, 0, 1, 1]),
        pl.Series([1, None, 0, 1, 1]),
        pl.Series([1.0, None, float("nan"), 0.0, 1.0, 1.0]),
        pl.Series(["1", None, "0", "1", "1"]),
        pl.Series(["1", None, "0", "1", "1"], dtype=pl.Categorical),
    ],
)
def test_types_of_column(cells):
    frame = pl.DataFrame if isinstance(cells, pl.Series) else pd.DataFrame
    for data in {"x": cells}, frame({"x": cells}):
        assert shares(data) == [("0", 0.25), ("1", 0.75)]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_numbers_and_booleans(frame):
    assert shares(frame({"x": np.array([10, 2])})) == [("2", 0.5), ("10", 0.5)]
    assert shares(frame({"x": np.array([-1, 1000])})) == [("-1", 0.5), ("1000", 0.5)]
    assert shares(frame({"x": np.array([0.1], dtype=np.float32)})) == [("0.1", 1)]
    assert shares(frame({"x": [True, None, False]})) == [("False", 0.5), ("True", 0.5)]
    flags = frame({"x": np.array([True, True, True, False])})
    assert shares(flags, "x: TRUE, FALSE") == [("TRUE", 0.75), ("FALSE", 0.25)]
    assert shares(flags, "x: 0, 1") == [("0", 0.25), ("1", 0.75)]


def test_categories_keep_their_order():
    cells, order = ["hi", "lo", "hi", "hi"], ["lo", "mid", "hi"]
    for data in (
        pd.DataFrame({"x": pd.Categorical(cells, order)}),
        pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(order))}),
    ):
        assert shares(data) == [("lo", 0.25), ("mid", 0), ("hi", 0.75)]
        assert shares(data, "x: hi, lo") == [("hi", 0.75), ("lo", 0.25)]


def test_files_and_frames_agree(tmp_path):
    random = np.random.default_rng(1)
    size = 40_000
    frame = pd.DataFrame(
        {
            "x": random.choice(["None", "(0, 5]", "é & <b>"], size),
            "y": pd.Categorical(random.integers(200, size=size)),
            "n": random.integers(8, size=size) / 4,
        }
    )
    expected = frame.groupby("x")["n"].sum() / frame["n"].sum()
    path = tmp_path / "data.csv.gz"
    path.write_bytes(gzip.compress(frame.to_csv(sep=";", decimal=",").encode("cp1252"), 1))
    polars = pl.DataFrame({name: frame[name].tolist() for name in frame})
    structure = "x; y: " + ", ".join(map(str, range(200)))
    for data, options in (frame, {}), (polars, {}), (path, {"encoding": "cp1252"}):
        found = dict(shares(data, structure, weight="n", **options))
        assert found == approx(expected.to_dict(), abs=1e-4)


def test_options():
    data = {"x": ["a", "b", "?", -99], "n": ["1,5", 0.5, 1, 1], "unused": [[], {}, 0, 0]}
    assert shares(data, weight="n", missing=["?", -99]) == [("a", 0.75), ("b", 0.25)]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": ["a", None, "a", "A"]}, {}, "row 4, column 'x': 'a' and 'A' differ"),
        ({"x": [0, 1, 5]}, {"structure": "x: 0, 1"}, "row 3, column 'x': '5' is not one"),
        ({"x": np.arange(100) / 7}, {}, "column 'x': it has 100 distinct"),
        ({"x": [0, 1], "n": np.array([1, np.nan])}, {"weight": "n"}, "row 2, column 'n'"),
        ({"x": [0, 1], "n": [1, "1,200"]}, {"weight": "n"}, "row 2.*decimals or thousands"),
        ({"x": [0, 1], "y": [0]}, {}, "column 'y' has 1 cells"),
        ({"x": "01"}, {}, "column 'x' must be a list"),
        ({"x": [[0], [1]]}, {}, "column 'x' must hold names or numbers"),
        (pl.DataFrame({"x": [[0], [1]]}), {}, "column 'x' must hold names or numbers"),
        ({"y": [0]}, {}, "no column is named 'x'"),
        (pd.DataFrame([[0, 1]], columns=["x", "x"]), {}, "both named 'x'"),
        ({"x": [0]}, {"separator": ";"}, "only to files"),
        ("absent.csv", {"separator": "::"}, "separator must be one"),
        ("absent.csv", {}, "cannot read absent.csv"),
        ([0, 1], {}, "data must be"),
    ],
)
def test_bad_data(data, options, message):
    with pytest.raises(hd.InputError, match=message):
        shares(data, **options)


def test_a_model_does_not_keep_the_frame():
    frame = pd.DataFrame({"x": [0, 1]})
    model, alive = hd.fit("x;", frame), weakref.ref(frame)
    del frame
    gc.collect()
    assert alive() is None
    assert model.variables["x"] == ["0", "1"]


def test_measurements_read_in_place_are_neither_changed_nor_kept():
    x, noise = np.random.default_rng(1).normal(size=(2, 200))
    y = np.where(np.arange(200) % 5 == 0, np.nan, x + noise)
    before, alive = y.copy(), weakref.ref(y)
    model = hd.fit("x -> y", {"x": x, "y": y}, family="gaussian", bootstrap=3)
    found = hd.learn({"x": x, "y": y}, family="gaussian")
    np.testing.assert_array_equal(y, before)
    del y
    gc.collect()
    assert alive() is None
    assert (model.fit_summary.missing_cells, len(found.undirected)) == (40, 1)


@pytest.mark.parametrize(
    "labels", [("caf\u00e9", "cafe\u0301"), ("1", "\uff11"), ("yes", "yes\u200b"), ("a", "a\u3000")]
)
def test_labels_that_look_alike_are_not_silently_two_states(labels):
    data = {"x": list(labels)}
    with pytest.raises(hd.InputError, match="only in Unicode form"):
        hd.fit("x;", data)
    with pytest.raises(hd.InputError, match="only in Unicode form"):
        hd.fit(f'x: "{labels[0]}", other', data)
    assert hd.fit('x: "{}", "{}"'.format(*labels), data).variables["x"] == data["x"]


def test_a_column_is_found_in_either_unicode_form(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("cafe\u0301,other\na,1\nb,2\n", encoding="utf-8")
    assert hd.fit('"caf\u00e9"', path).fit_summary.rows == 2
