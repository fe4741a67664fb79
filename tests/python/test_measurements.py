import json
import pickle

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

K = np.array([[2.0, -1.0], [-1.0, 3.0]])
B = np.array([[0.5], [0.0]])
H = np.array([[0.0, 1.0], [2.0, 1.0]])


@pytest.fixture
def mixed():
    """t, x -> y -- z"""
    return hd.Model(
        {"t": ["no", "yes"], "x": float, "y": float, "z": float},
        [
            ([], "t", [0.75, 0.25]),
            ([], "x", hd.Linear(intercepts=1, variance=4)),
            (["t", "x"], ["y", "z"], hd.Gaussian(K, B, H)),
        ],
    )


def test_moments_follow_the_textbook(mixed):
    inverse = np.linalg.inv(K)
    means = (H + B.T) @ inverse
    within = inverse + 4 * inverse @ B @ B.T @ inverse
    gap = means[1] - means[0]
    joint = mixed.query(["y", "z"], joint=True)
    assert joint.covariance_within.to_numpy() == pytest.approx(within)
    assert joint.covariance.to_numpy() == pytest.approx(within + 0.75 * 0.25 * np.outer(gap, gap))
    assert joint.parts["t"].tolist() == ["no", "yes"]
    assert joint.parts["weight"].tolist() == pytest.approx([0.75, 0.25])
    assert joint.parts[["y", "z"]].to_numpy() == pytest.approx(means)
    assert joint.correlation.loc["y", "z"] == pytest.approx(
        joint.covariance.loc["y", "z"] / joint["y"].sd / joint["z"].sd
    )
    assert joint.to_frame()["mean"].to_dict() == pytest.approx(mixed.means(["y", "z"]))
    assert mixed.query("z")["z"] == pytest.approx(joint["z"])


def test_the_three_interventions(mixed):
    answer = mixed.query(["z"], do={"y": 1.0})
    assert (answer["z"].mean, answer["z"].variance) == pytest.approx((2 / 3, 1 / 3))
    assert mixed.means(shift={"x": 0.5})["x"] == pytest.approx(1.5)
    rule = hd.Linear({"x": 2}, intercepts={"yes": 4, "no": 0}, by="t", variance=1)
    assert mixed.query("y", policy={"y": rule})["y"] == pytest.approx({"mean": 3, "variance": 20})
    assert mixed.means(policy={"y": 1}) == mixed.means(do={"y": 1})
    assert mixed.intervene({"y": 1}).means() == pytest.approx(mixed.means(do={"y": "1"}))


def test_default_targets_suit_the_question(mixed):
    assert list(mixed.means()) == list(mixed.query(joint=True)) == ["x", "y", "z"]
    assert mixed.query(most_probable=True, given={"y": 9}) == {"t": "yes"}
    assert mixed.query("t", joint=True)["yes"] == pytest.approx(0.25)
    assert mixed.cost(joint=True).bytes > 0


def test_frames_and_display(mixed):
    frame = mixed.query(["x", "t"]).to_frame()
    assert list(frame) == ["variable", "state", "probability", "mean", "variance", "sd"]
    assert frame["variable"].tolist() == ["x", "t", "t"]
    assert frame.loc[0, ["mean", "variance", "sd"]].tolist() == [1, 4, 2]
    assert list(mixed.query("x").to_frame()) == ["variable", "mean", "variance", "sd"]
    assert "variance</th>" in mixed.query()._repr_html_()
    assert "A mixture of 2 normals" in mixed.query(joint=True)._repr_html_()


def test_rows(mixed):
    rows = pd.DataFrame({"y": [0.25, None, -1e-9], "t": [None, "yes", "no"]})
    answer = mixed.query_rows(rows, ["z", "t"])
    for i, seen in enumerate([{"y": 0.25}, {"t": "yes"}, {"y": -1e-9, "t": "no"}]):
        single = mixed.query(["z", "t"], given=seen)
        assert answer["z"][i].tolist() == [single["z"].mean, single["z"].variance]
        assert answer.to_frame()["t", "yes"][i] == single["t"]["yes"]
        assert mixed.query_rows([seen], "z").log_evidence[0] == single.log_evidence


def test_round_trips(mixed):
    assert mixed.variables == {"t": ["no", "yes"], "x": float, "y": float, "z": float}
    model = mixed.intervene(policy={"z": hd.Linear({"x": 0.1}, variance=0)})
    for again in pickle.loads(pickle.dumps(model)), hd.Model(model.variables, model.potentials):
        assert again.query() == model.query()
    for answer in mixed.query(), mixed.query(joint=True), mixed.query_rows([{"y": 1}]):
        again = pickle.loads(pickle.dumps(answer))
        assert again == answer
        assert repr(again) == repr(answer)
    binned = hd.Model({"age": ["young", "old"]}, cuts={"age": [40]})
    assert pickle.loads(pickle.dumps(binned)).cuts == {"age": [40]}
    assert binned.query(given={"age": 63})["age"]["old"] == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"do": {"y": "high"}}, "'y' is a measurement, and 'high' is no number"),
        ({"given": {"y": float("nan")}}, "the value of 'y' is nan"),
        ({"shift": {"y": {"yes": 1}}}, "the shift of 'y' must be a number"),
        ({"policy": {"y": [0.5, 0.5]}}, "a Linear or a number"),
        ({"policy": {"y": hd.Linear({"t": 1}, variance=1)}}, "'t' has a slope, and is a category"),
        ({"policy": {"t": hd.Linear(variance=1)}}, "'t' is a category"),
        ({"policy": [([], "y", [1, 0])]}, "'y' is a measurement, which has no table"),
        ({"policy": [("x", ["y", "z"], hd.Gaussian(K, B.T))]}, "in rows of 1"),
        ({"joint": True, "targets": ["t", "y"]}, "'t' is a category"),
        ({"joint": True, "interval": 0.9}, "takes no interval"),
    ],
)
def test_bad_questions(mixed, keywords, message):
    with pytest.raises(hd.InputError, match=message):
        mixed.query(**keywords)


def test_two_linear_mechanisms_do_not_add_up():
    with pytest.raises(hd.InputError, match="'x' has two linear mechanisms"):
        hd.Model({"x": float}, [([], "x", hd.Linear(variance=1))] * 2)


def test_a_picture_has_partial_correlations_slopes_and_means(mixed):
    dot = mixed.draw(bars=True, do={"y": 1}, compare=True).dot
    for label in f"r = {1 / 6**0.5:.3g}", "< 0.25 >", "yes: +1", "< 0.333 >", "1 ± 2", "do: 1":
        assert label in dot


def test_an_undecided_edge_stops_a_query(tmp_path):
    x = np.random.default_rng(0).normal(size=(50, 2)).cumsum(axis=1)
    path = tmp_path / "fitted.json"
    hd.fit("a -> b", pd.DataFrame(x, columns=["a", "b"]), family="gaussian").save(path)
    document = json.loads(path.read_text())
    document["fit"]["undecided"] = [["a", "b"]]
    path.write_text(json.dumps(document))
    model = hd.load(path)
    assert model.means(given={"a": 1})["b"] == pytest.approx(np.polyfit(*x.T, 1).sum())
    for ask in model.means, model.query, lambda **do: model.query(joint=True, **do):
        with pytest.raises(hd.NoAnswerError, match="undecided"):
            ask(do={"a": 1})
    assert "label=< " not in model.draw().dot
