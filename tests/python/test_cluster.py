"""Counts from a database or a Dask cluster, and a bootstrap through an executor."""

import multiprocessing
import sqlite3
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import hyperdo as hd

STRUCTURE = "a -> b; b -- c"


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    a = random.integers(0, 3, 3000)
    b = random.random(3000) < 0.2 + 0.3 * a
    c = np.where(random.random(3000) < 0.3 + 0.4 * b, 1.0, 0.0)
    return pd.DataFrame(
        {
            "id": range(3000),
            "a": pd.Categorical.from_codes(a, ["lo", "mid", "hi"]),
            "b": np.where(b, "yes", "no"),
            "c": np.where(random.random(3000) < 0.1, np.nan, c),
            "set": random.choice(np.array([None, "b", "a;b"]), 3000),
            "count": random.integers(0, 4, 3000),
        }
    )


def assert_same_fit(found, expected):
    assert dict(found.variables) == dict(expected.variables)
    for figure in "rows", "missing_cells", "log_likelihood":
        wanted = getattr(expected.fit_summary, figure)
        assert getattr(found.fit_summary, figure) == pytest.approx(wanted)
    ours, theirs = (model.query("c", do={"a": "hi"}, interval=0.9) for model in (found, expected))
    assert ours["c"] == pytest.approx(theirs["c"], abs=1e-6)
    assert ours.interval.lower["c"] == pytest.approx(theirs.interval.lower["c"], abs=1e-5)
    assert ours.interval.upper["c"] == pytest.approx(theirs.interval.upper["c"], abs=1e-5)


def test_the_output_of_a_group_by(rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("people", database)
        counts = pd.read_sql("SELECT a, b, c, COUNT(*) FROM people GROUP BY a, b, c", database)
    found = hd.fit(f"a: lo, mid, hi; {STRUCTURE}", counts, weight="COUNT(*)", bootstrap=25)
    assert_same_fit(found, hd.fit(STRUCTURE, rows, bootstrap=25))


@pytest.mark.parametrize("options", [{}, {"weight": "count", "intervened": "set"}])
def test_a_dask_frame_and_bootstrap_on_a_cluster(client, rows, options):
    frame = dd.from_pandas(rows, npartitions=11)
    found = hd.fit(STRUCTURE, frame, bootstrap=25, executor=client.get_executor(), **options)
    assert_same_fit(found, hd.fit(STRUCTURE, rows, bootstrap=25, **options))
    ran = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
    assert {"counted", "summed", "fit_some"} <= set(ran)


def test_a_sum_on_the_cluster_hides_no_bad_weight(client, rows):
    frame = dd.from_pandas(rows.assign(count=rows["count"].mask(rows.id == 7, -1)), npartitions=3)
    with pytest.raises(hd.InputError, match="weight -1 at index 7"):
        hd.fit(STRUCTURE, frame, weight="count")
    with pytest.raises(hd.InputError, match="'n'"):
        hd.fit(STRUCTURE, frame, weight="n")
    with pytest.raises(hd.InputError, match=r"'z'.* id, a, b"):
        hd.fit("a -> z", frame)
    with pytest.raises(hd.InputError, match="cannot hold weights"):
        hd.fit("a -> count", frame, weight="count")
    with pytest.raises(hd.InputError, match=r"^column 'b'"):
        hd.fit("b: yes, maybe", frame)


@pytest.mark.parametrize(
    "structure",
    [
        "a -> b -> c",
        "a -> b -> c; a <-> c",
        "pdag { a -> b -> c }",
        hd.Pattern([("a", "b"), ("b", "c")]),
    ],
)
def test_an_effect_from_a_dask_frame(client, rows, structure):
    rows = rows[["a", "b", "c"]].dropna()
    arm = {"do": {"a": rows.a.iloc[0]}, "bootstrap": 0}
    found, expected = (
        hd.effect(structure, data, {"c": rows.c.iloc[0]}, **arm)
        for data in (dd.from_pandas(rows, npartitions=3), rows)
    )
    assert found.difference == pytest.approx(expected.difference)


def test_a_dask_frame_is_checked_but_not_predicted(client, rows):
    rows = rows[["a", "b", "c", "id"]].assign(set=2 * (rows.id % 2))
    frame = dd.from_pandas(rows.set_index("a", drop=False), npartitions=3, sort=False)
    found, expected = (hd.check(STRUCTURE, d, intervened="set").tests for d in (frame, rows))
    assert found[0].statistic == pytest.approx(expected[0].statistic)
    with pytest.raises(hd.InputError, match="not all variables"):
        hd.check("b; c", frame, intervened="set")
    with pytest.raises(hd.InputError, match="map_partitions"):
        hd.fit(STRUCTURE, rows).predict(frame)


@pytest.mark.parametrize("structure", [STRUCTURE, "hidden u; u: x, y; a -> u -> b; u -> c"])
def test_the_standard_executors(rows, structure):
    options = {"bootstrap": 25, "seed": 3, "restarts": 2, "tolerance": 1e-4}
    expected = hd.fit(structure, rows, **options)
    spawn = multiprocessing.get_context("spawn")
    for executor in ThreadPoolExecutor(2), ProcessPoolExecutor(2, spawn):
        with executor:
            assert_same_fit(hd.fit(structure, rows, executor=executor, **options), expected)


def test_an_executors_failure_reaches_the_caller(rows):
    with pytest.raises(hd.InputError, match="executor must be"):
        hd.fit(STRUCTURE, rows, bootstrap=5, executor=4)
    with ThreadPoolExecutor(1) as executor:
        pass
    with pytest.raises(RuntimeError, match="shutdown"):
        hd.fit(STRUCTURE, rows, bootstrap=5, executor=executor)
