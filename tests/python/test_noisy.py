import pickle

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

FEVER = hd.Noisy({"flu": {"yes": 0.8}, "cold": {"yes": 0.25}}, off="no", leak=0.5)


def with_fever(mechanism):
    states = {"flu": ["no", "yes"], "cold": ["no", "yes"], "fever": ["yes", "no"]}
    return hd.Model(states, [(["flu", "cold"], ["fever"], mechanism)])


def survey(rows, links, seed=0):
    random = np.random.default_rng(seed)
    causes = random.random((rows, len(links))) < 0.05
    on = (causes & (random.random(causes.shape) < links)).any(axis=1) | (random.random(rows) < 0.1)
    return pd.DataFrame(causes.astype(int)).add_prefix("x").assign(y=on.astype(int))


def test_a_model_keeps_its_links():
    model = pickle.loads(pickle.dumps(with_fever(FEVER)))
    assert repr(model.potentials[0][2]) == repr(FEVER)
    assert model.graph.noisy == ("fever",)
    assert pickle.loads(pickle.dumps(model.graph)) == model.graph
    assert model.graph != hd.Hypergraph("flu, cold => fever")
    both = {"flu": "yes", "cold": "yes"}
    assert model.query("fever", do=both)["fever"]["no"] == pytest.approx(0.2 * 0.75 * 0.5)


def test_a_policy_can_be_noisy():
    answer = with_fever([1] * 8).query("fever", policy={"fever": FEVER})
    assert answer["fever"]["no"] == pytest.approx(0.6 * 0.875 * 0.5)


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ({"flu": {"yes": 0.8}}, "'cold' has no link"),
        ({"flu": {"yes": 1.2}, "cold": {}}, "flu=yes must be a probability"),
        ({"flu": {"yes": [0.5, 0.6]}, "cold": {}}, "flu=yes is not a distribution"),
        ({"flu": {"yse": 0.8}, "cold": {}}, "no state 'yse'"),
        ({"flu": 0.8, "cold": {}}, "the links of 'flu', by state"),
        ({"flu": {}, "cold": {}, "fever": {}}, "name 'fever'"),
    ],
)
def test_bad_links_are_named(links, message):
    with pytest.raises(hd.InputError, match=message):
        with_fever(hd.Noisy(links, off="no"))


def test_a_fit_recovers_many_links(tmp_path):
    truth = np.linspace(0.3, 0.7, 40)
    frame = survey(10_000, truth)
    hd.fit(f"{', '.join(frame.columns[:-1])} -> y; noisy y", frame).save(tmp_path / "m.json")
    summary = hd.load(tmp_path / "m.json").fit_summary
    assert summary.free_parameters == 40 + 41
    links = summary.links
    assert list(links.cause[:2]) == ["x0", "x1"]
    assert (abs(links.probability - [*truth, 0.1]) < 4 * links.standard_error).all()
    assert links.standard_error.max() < 0.1


def test_off_states_are_never_guessed():
    frame = survey(500, [0.9]).replace({"y": {0: "well", 1: "ill"}})
    with pytest.raises(hd.InputError, match="noisy y off y="):
        hd.fit("x0 -> y; noisy y", frame)
    links = hd.fit("x0 -> y; noisy y off y=well", frame).fit_summary.links
    assert list(links.effect_state) == ["ill", "ill"]
    frame.loc[0, "y"] = "dead"
    with pytest.raises(hd.InputError, match="in no known order"):
        hd.fit("x0 -> y; noisy y off y=well", frame)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -- y; noisy y", "give it only arrows"),
        ("a -> y; noisy y off b=no", "off state for 'b'"),
        ("a -> y; noisy y; noisy y", "twice"),
    ],
)
def test_bad_statements_are_refused(text, message):
    with pytest.raises(hd.InputError, match=message):
        hd.Hypergraph(text)


def test_structures_count_links_and_lose_them_to_an_intervention():
    graph = hd.Hypergraph("a, b, noisy -> y; noisy y; y: 0, 1, 2")
    assert hd.Hypergraph(str(graph)) == graph
    assert graph.parameters().free == 3 + 4 * 2
    assert graph.intervene(["a"]).noisy == ("y",)
    assert graph.intervene(["y"]).noisy == ()


def test_rows_are_drawn_through_many_causes():
    causes = [f"x{i}" for i in range(60)]
    links = hd.Noisy({x: {1: 0.3} for x in causes}, off=0)
    priors = [([], [x], [0.98, 0.02]) for x in causes]
    model = hd.Model({name: [0, 1] for name in [*causes, "y"]}, [*priors, (causes, ["y"], links)])
    are_on = model.sample(20_000, causes, given={"y": 1}) == "1"
    assert are_on.any(axis=1).all()
    expected = 0.02 * (1 - 0.7 * 0.994**59) / (1 - 0.994**60)
    assert are_on.mean(axis=None) == pytest.approx(expected, abs=0.001)


def test_a_hidden_cause_acts_as_part_of_the_leak():
    frame = survey(20_000, [0.7, 0.9]).drop(columns="x1")
    model = hd.fit("x0, x1 -> y; noisy y; hidden x1; x1: 0, 1", frame)
    for state, share in frame.groupby("x0")["y"].mean().items():
        assert model.query("y", do={"x0": state})["y"]["1"] == pytest.approx(share, abs=0.003)
    with pytest.raises(hd.NoAnswerError, match="hidden"):
        model.query("y", do={"x1": 1})
