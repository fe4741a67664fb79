import pickle

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

STONES = "size -> treatment -> success <- size"
SUCCESS = {"success": "yes"}
OPEN = {"treatment": "open"}


@pytest.fixture
def stones(request):
    return pd.read_csv(request.config.rootpath / "examples/kidney_stones.csv")


def exact_counts(model, names, rows=10_000):
    joint = model.query(list(names), joint=True).to_frame()
    return joint.assign(count=joint.pop("probability") * rows)


def test_the_arms(confounded):
    effect = confounded.effect({"Y": 1}, "X")
    assert (effect.treated, effect.baseline, effect.odds_ratio) == pytest.approx((0.6, 0.3, 3.5))
    assert effect.observed.difference == pytest.approx(0.6)
    assert effect.to_frame().loc["ratio", "causal"] == pytest.approx(2)
    assert pickle.loads(pickle.dumps(effect)) == effect
    assert "<table>" in effect._repr_html_()
    assert confounded.effect({"Y": True}, {"X": 0}).difference == pytest.approx(-0.3)
    assert confounded.effect({"Y": 1}, do={"X": 1}).baseline == pytest.approx(0.48)
    soft = confounded.effect(
        {"Y": 1}, policy={"X": [3, 1]}, versus_policy={"X": ("Z", {0: 1, 1: 0})}
    )
    assert (soft.treated, soft.baseline, soft.observed) == (
        pytest.approx(0.375),
        pytest.approx(0.4),
        None,
    )


def test_a_subgroup_that_the_treatment_changes_is_noted(confounded):
    assert "can change D" in repr(confounded.effect({"Y": 1}, "X", given={"D": 1}))
    assert "can change" not in repr(confounded.effect({"Y": 1}, "X", given={"Z": 1}))


def test_kidney_stones_reverse(stones):
    effect = hd.effect(STONES, stones, SUCCESS, OPEN, weight="count", prior=0, bootstrap=200)
    assert (effect.treated, effect.baseline) == pytest.approx((0.8325462, 0.778875), abs=1e-6)
    assert effect.observed.difference < 0 < effect.difference
    model = hd.fit(STONES, stones, weight="count", prior=0, bootstrap=200)
    interval = model.query("success", do=OPEN, interval=0.95).interval
    assert effect.interval.lower.treated == pytest.approx(interval.lower["success"]["yes"])
    assert model.effect(SUCCESS, OPEN).interval == effect.interval
    assert effect.interval.lower.difference < effect.difference < effect.interval.upper.difference


def test_what_has_no_data_is_said():
    rows = pd.DataFrame({"A": [0] * 40, "B": [0, 1] * 20})
    effect = hd.effect("A: 0, 1; A -> B", rows, {"B": 1}, "A", bootstrap=50)
    assert effect.data_gaps == [hd.DataGap(("B",), 1, {"A": "1"}, None)]
    assert "No data support" in repr(effect)
    lower, upper = effect.interval.lower, effect.interval.upper
    assert (lower.treated, upper.treated, lower.ratio, upper.odds_ratio) == (0, 1, 0, None)
    assert 0.2 < lower.baseline < upper.baseline < 0.8
    assert (lower.difference, upper.difference) == pytest.approx(
        (-upper.baseline, 1 - lower.baseline)
    )


def test_an_undefined_ratio_leaves_the_other_intervals():
    rows = pd.DataFrame({"A": [0, 1] * 30, "B": [0, 1] + [0] * 58})
    effect = hd.effect("A -> B", rows, {"B": 1}, "A", prior=0, bootstrap=100)
    assert (effect.ratio, effect.interval.lower.ratio) == (None, None)
    assert effect.interval.lower.difference < 0 < effect.interval.upper.difference


def test_a_hidden_cause_goes_through_identification():
    model = hd.Model(
        {name: [0, 1] for name in "uxmy"},
        [
            ([], "u", [2, 1]),
            ("u", "x", [4, 1, 1, 3]),
            ("x", "m", [5, 1, 1, 2]),
            (["u", "m"], "y", [9, 1, 2, 1, 1, 1, 1, 7]),
        ],
    )
    counts = exact_counts(model, "xmy")
    truth = model.effect({"y": 1}, "x")
    for cause in ("x <-> y", "hidden u; x <- u -> y"):
        found = hd.effect(
            f"x -> m -> y; {cause}", counts, {"y": 1}, "x", weight="count", bootstrap=50
        )
        assert found.difference == pytest.approx(truth.difference)
        assert found.observed == pytest.approx(truth.observed)
        assert found.interval.lower.difference < found.difference < found.interval.upper.difference
        assert found.formulas
    with pytest.raises(hd.NoAnswerError, match="identif"):
        hd.effect("x -> y; x <-> y", counts, {"y": 1}, "x", weight="count")
    with pytest.raises(hd.InputError, match="a shift or a policy"):
        hd.effect("x -> y; x <-> y", counts, {"y": 1}, shift={"x": {1: 1}}, weight="count")

    fitted = hd.fit(
        "x -> y; hidden u; u: a, b; x <- u -> y", counts, weight="count", tolerance=1e-3
    )
    for arm in ({"do": {"x": 1}}, {"shift": {"x": {1: 1}}}, {"policy": {"x": [1, 1]}}):
        for ask in (fitted.effect, fitted.score_distribution):
            with pytest.raises(hd.NoAnswerError, match=r"identif|determine"):
                ask({"y": 1}, **arm)


def test_the_direction_of_one_edge_is_undetermined(tmp_path):
    model = hd.Model({"A": [0, 1], "B": [0, 1]}, [("A", "B", [8, 2, 3, 7])])
    pattern = model.graph.cpdag()
    pattern.save(tmp_path / "found.txt")
    assert hd.Pattern.load(tmp_path / "found.txt") == hd.Pattern.load(pattern.to_text()) == pattern
    counts = exact_counts(model, "AB")
    for effect in (
        model.effect({"B": 1}, "A", pattern=pattern),
        hd.effect(
            tmp_path / "found.txt", counts, {"B": 1}, "A", weight="count", prior=0, bootstrap=50
        ),
    ):
        assert (effect.determined, effect.difference, effect.interval) == (False, None, None)
        assert [end.difference for end in effect.range] == pytest.approx([0, 0.5])
        assert effect.to_frame().difference.to_dict() == pytest.approx({"A -> B": 0.5, "B -> A": 0})


def test_what_a_pattern_cannot_answer():
    copy = hd.Model(
        {name: [0, 1] for name in "ZXY"}, [("Z", "X", [1, 0, 0, 1]), (["Z", "X"], "Y", range(1, 9))]
    )
    pattern = copy.graph.cpdag()
    with pytest.raises(hd.NoAnswerError, match="never occur together"):
        copy.effect({"Y": 1}, "X", pattern=pattern)
    with pytest.raises(hd.InputError, match="'X' may affect"):
        copy.effect({"Y": 1}, policy={"X": ("Z", {0: 1, 1: 0})}, pattern=pattern)
    rows = pd.DataFrame({"A": [0, 1], "B": [0, 1], "set": ["A", "none"]})
    with pytest.raises(hd.InputError, match="can tell the direction"):
        hd.effect("pdag { A -- B }", rows, {"B": 1}, "A", intervened="set")


def test_adhd_symptoms(shared):
    fit = pd.read_csv(shared / "cases/adhd_isingfit.csv", index_col=0)
    names = list(fit.index)
    potentials = [([], name, np.exp([0, fit.threshold[name]])) for name in names]
    potentials += [
        ([], [a, b], np.exp([0, 0, 0, fit[a][b]]))
        for a in names
        for b in names
        if a < b and fit[a][b]
    ]
    model = hd.Model({name: [0, 1] for name in names}, potentials)
    expected = pd.read_csv(shared / "cases/adhd_expected_symptoms.csv", index_col=0)
    for name in names:
        effect = model.effect({"all": 1}, shift={name: {1: -1.5195668541}}, versus={name: 0})
        assert [effect.treated, effect.baseline] == pytest.approx(
            list(expected.loc[name]), abs=1e-9
        )
    mean = np.dot(model.score_distribution({"all": 1}), range(19))
    assert mean == pytest.approx(expected.after_shift["original"], abs=1e-9)


@pytest.mark.parametrize("structure", ["x -> y", "x -> y; hidden u; u -> y"])
def test_eight_of_eight_is_not_certain(structure):
    data = {"x": [0, 0, 1], "y": [0, 1, 1], "n": [4, 4, 8]}
    found = hd.effect(structure, data, outcome={"y": 1}, treatment={"x": 1}, weight="n")
    assert 0.6 < found.interval.lower.treated < 0.8  # Clopper and Pearson's end is 0.63.
    assert found.interval.upper.treated >= found.treated


def test_cells_may_be_missing_by_a_column_outside_the_formula():
    # y follows m in 9 of 10 rows, and is missing in 4 of 5 where m=1.
    rows = [(0, 0, 450), (0, 1, 50), (1, 0, 10), (1, 1, 90), (1, None, 400)]
    data = pd.DataFrame([(x, *row) for x in (0, 1) for row in rows], columns=[*"xmyn"])
    found = hd.effect("x -> m -> y; m <-> y", data, outcome={"y": 1}, treatment="x", weight="n")
    assert found.treated == pytest.approx(0.5, abs=1e-6)


@pytest.fixture
def never_treated():
    return pd.DataFrame({"A": [0] * 40, "B": [0, 0, 0, 1] * 10})


@pytest.mark.parametrize("edge", ["A -> B", "B -> A"])
def test_a_pattern_finds_the_gaps_of_a_fitted_model(never_treated, edge):
    model = hd.fit(f"A: 0, 1; {edge}", never_treated, bootstrap=39)
    effect = model.effect({"B": 1}, "A", pattern="pdag { A -- B }")
    assert effect.data_gaps == [hd.DataGap(("B",), 1, {"A": "1"}, None)]
    ends = {each.arrows[0]: each.interval for each in effect.orientations}
    assert (ends["A", "B"].lower.treated, ends["A", "B"].upper.treated) == (0, 1)
    assert 0 < ends["B", "A"].lower.treated < ends["B", "A"].upper.treated < 0.6


def test_a_pattern_has_the_same_gaps_from_a_model_as_from_its_data():
    rows = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 4)), columns=list("abxy"))
    rows = rows.query("a == 0 or b + y == 0")
    structure = "a -> x <- b; a -> y <- b; x -> y"
    pattern = hd.Hypergraph(structure).cpdag()
    model = hd.fit(structure, rows)
    for question in [({"x": 1}, "y"), ({"y": 1}, "x"), ({"x": 1}, "a")]:
        found = model.effect(*question, pattern=pattern).data_gaps
        expected = hd.effect(pattern, rows, *question, bootstrap=0).data_gaps
        assert [(gap.variables, gap.example) for gap in found] == [
            (gap.variables, gap.example) for gap in expected
        ]
        assert [gap.probability for gap in found] == pytest.approx(
            [gap.probability for gap in expected]
        )


def test_evidence_that_no_row_shows_is_a_gap(never_treated):
    rows = never_treated.assign(T=[0, 1] * 20)
    model = hd.fit("A: 0, 1; T -> B -> A", rows, bootstrap=39)
    effect = model.effect({"B": 1}, "T", given={"A": 1})
    assert "the evidence A=1, which no row shows" in repr(effect)
    assert (effect.interval.lower.difference, effect.interval.upper.difference) == (-1, 1)
    seen = model.effect({"B": 1}, "A").observed_interval
    assert (seen.lower.treated, seen.upper.treated) == (0, 1)
    assert model.effect({"B": 1}, "T", given={"A": 0}).data_gaps == []
    assert model.query("T", given={"A": 1, "B": 0}).data_gaps == []


def test_a_distribution_has_intervals_on_request(never_treated):
    model = hd.fit("A: 0, 1; A -> B", never_treated, bootstrap=39)
    assert "treated_lower" not in model.effect({"B": 1}, "A", distribution=True).distribution
    effect = model.effect({"B": 1}, "A", distribution=True, interval=0.9)
    ends = effect.distribution
    assert (ends["treated_lower"], ends["treated_upper"]) == ([0, 0], [1, 1])
    assert ends["baseline_lower"][1] == pytest.approx(effect.interval.lower.baseline)
    assert repr(effect).count("90% interval") == 4
    with pytest.warns(UserWarning, match="No data support"):
        model.score_distribution({"B": 1}, do={"A": 1})


def test_intervals_are_named_and_can_be_skipped(stones):
    def shown(structure, **options):
        return repr(hd.effect(structure, stones, SUCCESS, OPEN, weight="count", **options))

    hidden = "size -> treatment -> success; size <-> success"
    assert "Bayesian bootstrap" in shown(hidden, bootstrap=39)
    assert "percentile bootstrap" in shown(STONES, bootstrap=39)
    assert "nterval" not in shown(hidden, interval=False) + shown(STONES, interval=False)
