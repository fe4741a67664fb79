"""Answers about a variable that was hidden in the fit."""

import itertools
import math
import pickle

import pandas as pd
import pytest

import hyperdo as hd

pytestmark = pytest.mark.filterwarnings(
    "error:hidden in the fit", "ignore::hyperdo.ConvergenceWarning", "ignore:taken as unobserved"
)


def two_classes():
    """Classes of 30% and 70%, each of which a, b, c and d show nine times in ten."""
    rows = [
        (*cells, sum(n * math.prod(0.9 if x == u else 0.1 for x in cells) for u, n in classes))
        for classes in [[(0, 30_000), (1, 70_000)]]
        for cells in itertools.product((0, 1), repeat=4)
    ]
    return pd.DataFrame(rows, columns=[*"abcdn"])


def fitted(structure, data=None, **options):
    data = two_classes() if data is None else data
    return hd.fit(f"hidden u; u: p, q; {structure}", data, weight="n", restarts=2, **options)


QUESTIONS = [
    lambda model: model.query("u"),
    lambda model: model.query(["a", "u"], joint=True),
    lambda model: model.query("u", most_probable=True),
    lambda model: model.query("u", method="sample", precision=0.05),
    lambda model: model.query("a", given={"u": "p"}),
    lambda model: model.query("a", likelihood={"u": [1, 2]}),
    lambda model: model.query_rows([{"b": 1}, {"u": "p"}], "a"),
    lambda model: model.log_evidence({"u": "p"}),
    lambda model: model.predict({"a": [0, 1]}, "u"),
    lambda model: model.sample(3, "u"),
]


def test_latent_classes_come_with_a_notice():
    model = fitted("u -> a, b, c")
    for ask in QUESTIONS:
        with pytest.warns(UserWarning, match="hidden in the fit: u.*arbitrary"):
            ask(model)
    with pytest.warns(UserWarning, match="arbitrary") as caught:
        assert sorted(model.query()["u"].values()) == pytest.approx([0.3, 0.7], abs=1e-3)
    assert caught[0].filename == __file__
    assert "labels are arbitrary" in model.draw(bars=True).dot
    assert "arbitrary" not in model.draw(bars="a").dot
    assert list(model.query_rows([{"b": 1, "u": None}], "a")) == ["a"]
    assert len(model.predict({"b": [0, 1]}, "a")) == 2


def test_too_many_parameters_give_no_number():
    model = pickle.loads(pickle.dumps(fitted("u -> a, b")))
    for ask in [*QUESTIONS, lambda model: model.draw(bars="u")]:
        with pytest.raises(hd.NoAnswerError, match=r"5 free parameters.*at most 3\."):
            ask(model)
    assert set(model.query()) == set(model.sample(2)) == {"a", "b"}
    assert "arbitrary" not in model.draw(bars=True).dot
    assert "no numbers for u" in repr(model.fit_summary)


@pytest.mark.parametrize(
    ("structure", "parameters", "cells"),
    [
        ("u -> a, b; c; d", 5, 3),
        ("u -> a, b; b -> c -> d", 5, 3),
        ("u -> a, c; a -> b -> c", 7, 5),
        ("a -> u -> b", 4, 2),
        ("u -- a; u -- b; c", 5, 3),
        ("c => a; u => a; u -> b", 6, 6),
        ("c => a; u => a", 4, 2),
        ("u, c -> a; noisy a", 4, 2),
        ("hidden v; v: p, q; u -> v, a; v -> b, c", 9, 7),
        ("hidden v; v: p, q; v -> d; u -> a, b, c", 7, 7),
    ],
)
def test_only_what_is_tied_to_the_variable_counts(structure, parameters, cells):
    model = fitted(structure, max_iterations=5)
    if parameters <= cells:
        with pytest.warns(UserWarning, match="arbitrary"):
            assert "u" in model.query()
    else:
        with pytest.raises(hd.NoAnswerError, match=rf"{parameters} free .*at most {cells}\."):
            model.query("u")


def test_an_experiment_adds_a_table():
    data = pd.concat([two_classes().assign(done=done) for done in ("", "a")])
    model = fitted("u -> a, b; a -> b", data, intervened="done", max_iterations=5)
    with pytest.raises(hd.NoAnswerError, match=r"7 free .*at most 5\."):
        model.query("u")
