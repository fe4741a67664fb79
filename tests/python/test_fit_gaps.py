"""What the data leave open gets no estimate and no tight interval."""

import pickle

import pandas as pd
import pytest

import hyperdo as hd

PAIRS = [(0, 0, 300), (0, 1, 100), (1, 0, 100), (1, 1, 200)]


def fitted(structure, columns, rows, **options):
    data = pd.DataFrame(rows, columns=[*columns, "n"])
    return hd.fit(structure, data, weight="n", bootstrap=40, **options)


def undetermined(model):
    estimates = model.fit_summary.interactions.estimate
    return {
        "".join(sorted(filter(str.isalpha, term))) for term in estimates[estimates.isna()].index
    }


def width(model, target, **conditions):
    answer = model.query(target, interval=0.9, **conditions)
    found = answer.interval.upper[target][1] - answer.interval.lower[target][1]
    assert found < 0.5 or "No data support" in repr(answer)
    return found


@pytest.mark.parametrize("options", [{}, {"prior": 0}, {"estimator": "pseudo"}])
def test_a_member_that_is_set_in_every_row(options):
    rows = [("a", *row) for row in PAIRS]
    model = fitted("a -- b", "sab", rows, intervened="s", **options)
    assert undetermined(model) == {"a"}
    assert width(model, "a") == width(model, "b") == 1
    assert "a, missing or intervened on in every row" in repr(model.query("b"))
    assert width(model, "b", do={"a": 1}) < 0.2
    assert model.query("b", do={"a": 1}).data_gaps == []


def test_experiments_on_each_member_determine_both():
    rows = [(name, *row) for name in "ab" for row in PAIRS]
    model = fitted("a -- b", "sab", rows, intervened="s")
    assert undetermined(model) == set()
    assert model.query().data_gaps == []


@pytest.mark.parametrize(("scale", "prior"), [(1, 1), (1, 0), (10_000, 1)])
def test_two_members_that_are_never_seen_together(scale, prior):
    rows = [(a, None, c, n) for a, c, n in PAIRS] + [(None, b, c, n) for b, c, n in PAIRS]
    rows = [(*cells, n * scale) for *cells, n in rows]
    model = fitted("=> a, b; => b, c; => a, c", "abc", rows, prior=prior, tolerance=1e-4)
    assert {"ab", "ac", "bc"} <= undetermined(model)
    assert width(model, "b", given={"a": 1}) == 1
    assert "no row shows how" in repr(model.fit_summary)


@pytest.mark.parametrize("structure", ["a -- b", "a -- b -- c", "a => b; c => b"])
def test_a_state_that_never_occurs(structure):
    model = fitted(f"a: 0, 1; {structure}", "abc", [(0, *row) for row in PAIRS])
    assert undetermined(model) == {"ab"}
    assert width(model, "b", do={"a": 1}) == 1
    assert width(model, "b") < 0.2
    with pytest.warns(UserWarning, match="no data support .* row 2"):
        model.predict({"a": [0, 1], "b": [0, 0], "c": [0, 0]})


@pytest.mark.parametrize("estimator", ["exact", "pseudo"])
def test_parents_that_move_together(estimator):
    rows = [(a, a, c, n) for a, c, n in PAIRS]
    model = fitted("a -> b; a => c; b => c", "abc", rows, estimator=estimator)
    assert undetermined(model) == {"ac", "bc"}
    assert width(model, "c", do={"a": 0, "b": 1}) == 1
    assert width(model, "c", do={"a": 1, "b": 1}) < 0.2


def test_extrapolation_from_determined_terms_keeps_its_interval():
    rows = [(a, 0, c, n) for a, c, n in PAIRS] + [(0, 1, 0, 200), (0, 1, 1, 200)]
    model = fitted("a => c; b => c", "abc", rows)
    assert undetermined(model) == set()
    assert model.query("c", do={"a": 1, "b": 1}).data_gaps
    assert width(model, "c", do={"a": 1, "b": 1}) < 0.2


def test_a_gap_widens_only_what_it_can_move():
    model = fitted("a -> b; c", "scab", [("a", row[1], *row) for row in PAIRS], intervened="s")
    ends = model.query(interval=0.9).to_frame().groupby("variable").first()
    assert (ends.upper - ends.lower == 1).to_dict() == {"a": True, "b": True, "c": False}
    batch = model.query_rows([{"a": 1}, {}], "b", interval=0.9).interval
    assert ((batch.upper["b"] - batch.lower["b"])[:, 0] == 1).tolist() == [False, True]
    assert batch.lower.log_evidence[0] == float("-inf")


def test_an_intervened_model_and_a_picture_keep_the_gaps():
    model = fitted("a: 0, 1; a -- b -- c", "abc", [(0, *row) for row in PAIRS])
    for state in 0, 1:
        expected = repr(model.query("c", do={"a": state}, interval=0.9))
        after = model.intervene({"a": 1 - state}).intervene({"a": state})
        for copy in after, pickle.loads(pickle.dumps(after)):
            assert repr(copy.query("c", interval=0.9)) == expected
        assert ("No data" in expected) == (state == 1)
        assert ("no data" in model.draw(bars=True, do={"a": state}).dot) == (state == 1)
    for change in {"shift": {"a": {1: 20}}}, {"policy": {"a": {0: 0.5, 1: 0.5}}}:
        expected = repr(model.query("c", interval=0.9, **change))
        assert "No data" in expected
        assert repr(model.intervene(**change).query("c", interval=0.9)) == expected
    assert "since the fit: a" in repr(after.fit_summary)
    with pytest.raises(hd.InputError, match="after its fit"):
        hd.likelihood_ratio(model, after)


@pytest.mark.parametrize("structure", ["X -> Y", "=> X, Y; => Y, Z; => X, Z"])
def test_em_settles_when_two_neighbours_are_never_seen_together(structure):
    data = {
        "X": [0, 1, 0, 1, None, None, None, None],
        "Y": [None, None, None, None, 0, 1, 0, 1],
        "Z": [0, 0, 1, 1, 0, 0, 1, 1],
        "n": [900, 300, 300, 500, 800, 400, 100, 700],
    }
    model = hd.fit(structure, data, weight="n")
    assert model.fit_summary.converged
    assert model.query("Y")["Y"][1] == pytest.approx(0.55, abs=1e-3)


EIGHT_OF_EIGHT = [(0, 0, 0, 60), (0, 0, 1, 20), (0, 1, 0, 50), (0, 1, 1, 30)]
EIGHT_OF_EIGHT += [(1, 0, 1, 4), (1, 1, 1, 4)]


@pytest.mark.parametrize("prior", [0, 1])
@pytest.mark.parametrize(
    ("structure", "options"),
    [
        ("a -> c", {}),
        ("a => c; b => c", {}),
        ("a -- c -- b", {}),
        ("a -- c -- b", {"estimator": "pseudo"}),
        ("=> a, b; => b, c; => a, c", {}),
        ("a, b -> c; noisy c", {}),
    ],
)
def test_eight_of_eight_is_not_certain(structure, options, prior):
    def ends(rows):
        data = pd.DataFrame(rows, columns=[*"abcn"])
        model = hd.fit(structure, data, weight="n", bootstrap=200, prior=prior, **options)
        interval = model.query("c", given={"a": 1}, interval=0.95).interval
        return interval.lower["c"][1], interval.upper["c"][1]

    lower, upper = ends(EIGHT_OF_EIGHT)
    assert 0.5 < lower < 0.8  # Clopper and Pearson's is 0.63.
    assert upper > 0.975
    assert ends(EIGHT_OF_EIGHT[::-1]) == pytest.approx((lower, upper), abs=1e-4)


def test_a_leak_that_never_showed_may_exist():
    rows = [(0, 0, 0, 8), (0, 1, 0, 50), (0, 1, 1, 50), (1, 0, 0, 50), (1, 0, 1, 50)]
    model = fitted("a, b -> c; noisy c", "abc", rows, prior=0)
    assert 0.1 < width(model, "c", do={"a": 0, "b": 0}) < 0.5


def test_rows_that_set_a_member_fill_no_cell_of_its_own():
    rows = [("", *row) for row in EIGHT_OF_EIGHT] + [("c", 1, 0, 0, 50)]
    model = fitted("a => c; b => c", "sabc", rows, intervened="s", prior=0)
    assert width(model, "c", do={"a": 1}) > 0.1


def test_a_state_that_no_row_shows_gets_few_rows_however_many_hyperedges_hold_it():
    others = "bcdefghi"
    rows = [(0, *(i >> bit & 1 for bit in range(8)), 1) for i in range(256)]
    model = fitted(
        "a: 0, 1; " + "; ".join(f"a -- {v}" for v in others), "a" + others, rows, prior=0
    )
    interval = model.query("a", interval=0.9).interval
    assert interval.lower["a"][1] < 1e-6
    assert 2 / 256 < interval.upper["a"][1] < 8 / 256
