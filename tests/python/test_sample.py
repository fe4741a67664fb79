import pickle

import pandas as pd
import pytest

import hyperdo as hd


def test_a_sample_is_a_frame_of_categoricals(confounded, tmp_path):
    keywords = {"do": {"X": 1}, "given": {"D": 1}, "seed": 1}
    frame = confounded.sample(20_000, **keywords)
    assert frame.attrs["sampler"] == "exact"
    assert {name: list(frame[name].cat.categories) for name in frame} == confounded.variables
    assert (frame["Y"] == "1").mean() == pytest.approx(6 / 7, abs=0.01)
    assert confounded.save_sample(tmp_path / "rows.csv", 20_000, **keywords) == frame.attrs
    assert pd.read_csv(tmp_path / "rows.csv").equals(frame.astype("int64"))
    assert confounded.sample(0, "Y").shape == (0, 1)


def test_a_variable_with_many_states():
    model = hd.Model({"x": range(300)}, [([], "x", [0] * 298 + [1, 3])])
    shares = model.sample(4000)["x"].value_counts(normalize=True)
    assert shares.head(3).tolist() == pytest.approx([0.75, 0.25, 0], abs=0.03)
    assert list(shares.index[:2]) == ["299", "298"]


def test_a_rare_state_is_listed_and_has_an_error():
    model = hd.Model({"A": [0, 1]}, [([], "A", [1 - 1e-9, 1e-9])])
    assert model.sample(1000)["A"].value_counts().to_dict() == {"0": 1000, "1": 0}
    answer = model.query(method="sample")
    assert answer["A"] == {"0": 1, "1": 0}
    assert answer.sampling.standard_error["A"]["1"] > 1e-9


@pytest.mark.parametrize("joint", [False, True])
def test_a_sampled_answer_carries_its_errors(example2, joint):
    question = {"joint": joint, "do": {"c": "yes"}}
    exact = example2.query(["d", "e"], **question)
    answer = example2.query(["d", "e"], **question, method="sample", precision=0.002, seed=3)
    frame = answer.to_frame()
    misses = (frame["probability"] - exact.to_frame()["probability"]).abs()
    assert (misses < 4 * frame["standard_error"]).all()
    assert frame["standard_error"].max() <= 0.002
    assert list(answer.sampling.r_hat) == list(answer)
    assert exact.sampling is None
    assert "R-hat" in answer._repr_html_()
    assert repr(pickle.loads(pickle.dumps(answer))) == repr(answer)


def test_a_sampled_effect_has_an_error_for_each_measure(confounded):
    question = {"outcome": {"Y": 1}, "treatment": "X", "given": {"D": 1}}
    exact = confounded.effect(**question).to_frame()["causal"]
    runs = [confounded.effect(**question, method="sample", seed=k).to_frame() for k in range(60)]
    scores = pd.DataFrame([(run["causal"] - exact) / run["standard_error"] for run in runs])
    assert ((scores**2).mean() ** 0.5).tolist() == pytest.approx([1] * 5, abs=0.3)
    assert runs[0].loc["difference", "standard_error"] <= 0.005
    with pytest.raises(hd.InputError, match="pattern"):
        confounded.effect(**question, pattern=confounded.graph.cpdag(), method="sample")


@pytest.mark.parametrize("shift_by", [None, -1.5])
def test_a_sampled_ranking_agrees_with_the_exact_one(example2, shift_by):
    question = {"outcome": {("d", "e"): "yes"}, "shift_by": shift_by}
    exact = example2.rank(**question).set_index(["variable", "state"])["change"]
    found = example2.rank(**question, method="sample", precision=0.01)
    assert found["change"].is_monotonic_decreasing
    assert "two standard errors" in found.chart().svg
    rows = found.set_index(["variable", "state"]).loc[exact.index]
    assert ((rows["change"] - exact).abs() < 4 * rows["standard_error"]).all()
    assert rows["standard_error"].max() <= 0.01


def test_a_large_grid_is_sampled(grid):
    assert grid(40).sample(20).attrs["gibbs_variables"] == 1600


def test_feedback(example2, tmp_path):
    process = example2.feedback("d", do={"c": "yes"}, steps=12, at=5)
    shares = process.to_frame()
    assert process.after["d"]["yes"] == pytest.approx(0.756784)
    assert shares.loc[12, ("d", "yes")] == pytest.approx(0.756784, abs=0.03)
    assert shares.loc[4, ("c", "yes")] == pytest.approx(process.before["c"]["yes"], abs=0.03)
    assert set(process.paths().xs(5, level="step")["c"]) == {"yes"}
    process.save(tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").read_text() == process._repr_svg_()


def test_bad_arguments(example2):
    with pytest.raises(hd.InputError, match="rows must be a whole number"):
        example2.sample(-1)
    with pytest.raises(hd.LimitError, match="save_sample"):
        example2.sample(10**13)
    with pytest.raises(hd.InputError, match="add method"):
        example2.query(seed=1)
    with pytest.raises(hd.InputError, match="most_probable"):
        example2.query(method="sample", most_probable=True)


def test_sampling_refuses_what_the_data_do_not_identify():
    table = pd.DataFrame({"t": [0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1]})
    model = hd.fit("t -> y; u -> t; u -> y; hidden u; u: a, b", table)
    assert len(model.sample(5)) == 5
    with pytest.raises(hd.NoAnswerError, match="hedge"):
        model.sample(5, "y", do={"t": 1})
    with pytest.raises(hd.NoAnswerError, match="hedge"):
        model.query("y", do={"t": 1}, method="sample")


def test_a_candidate_that_cannot_matter_changes_nothing(confounded):
    rows = confounded.rank({"X": 1}, method="sample").set_index("variable")
    assert (rows.loc["Y", ["change", "standard_error"]] == 0).all(axis=None)
    assert rows["standard_error"].max() > 0


def test_feedback_says_what_the_data_leave_open():
    table = pd.DataFrame({"u": [0, 0, 0, 0, 1, 1], "x": [0, 0, 1, 1, 1, 1], "y": [0, 1] * 3})
    structure = "u -> x; u -> y; x -- y"
    with pytest.warns(UserWarning, match="u=1, x=0"):
        hd.fit(structure, table).feedback("y", do={"x": 0}, runs=16)
    hidden = hd.fit(f"{structure}; hidden u; u: a, b", table[["x", "y"]])
    with pytest.raises(hd.NoAnswerError, match="'u', which was hidden"):
        hidden.feedback("y")
