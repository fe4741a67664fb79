import pickle

import pandas as pd
import pytest

import hyperdo as hd


def test_answers_are_read_by_label_and_survive_pickling(confounded):
    answer = confounded.counterfactual("Y", seen={"X": 1, "Y": 1, "Z": 1}, do={"X": 0})
    bounds = pickle.loads(pickle.dumps(answer))["Y"][1]
    assert bounds[:4] == (None, pytest.approx(4 / 9), pytest.approx(5 / 9), True)
    assert list(answer.to_frame()) == [
        "variable",
        "state",
        "probability",
        "lower",
        "upper",
        "sharp",
    ]
    assert "0.444444" in answer._repr_html_()
    assert "X" not in answer
    assert 2 not in answer["Y"]
    assert confounded.counterfactual(seen={"X": 1, "Y": 1}, do={"X": 1})["Y"][1].probability == 1


def test_a_cause_with_three_states_needs_a_comparison():
    model = hd.Model({"X": [0, 1, 2], "Y": [0, 1]}, [("X", "Y", [1, 0, 1, 1, 0, 1])])
    with pytest.raises(hd.InputError, match="versus"):
        model.causation({"X": 1}, {"Y": 1})
    assert model.causation({"X": 1}, {"Y": 1}, versus=0).necessity.probability == 1
    found = model.causation({"X": 1}, {"Y": 1}, versus=2)
    assert found.sufficiency is None
    assert list(found.to_frame()["probability"]) == [0, 0]


def counts(*rows):
    return pd.DataFrame(rows, columns=[*"ZXY", "n"])


def test_a_gap_is_weighed_given_what_was_seen():
    # Z=0 is rare overall, but is all there is among the untreated, and was never treated.
    data = counts((0, 0, 0, 4), (0, 0, 1, 4), (1, 1, 0, 900), (1, 1, 1, 900))
    model = hd.fit("Z -> X -> Y; Z -> Y", data, weight="n")
    answer = model.counterfactual("Y", seen={"X": 0}, do={"X": 1})
    assert [(gap.variables, gap.example) for gap in answer.data_gaps] == [
        (("Y",), {"Z": "0", "X": "1"})
    ]
    assert "No data support" in repr(model.causation({"X": 1}, {"Y": 1}))


def test_each_end_gets_an_interval():
    data = counts((0, 0, 0, 60), (0, 0, 1, 40), (0, 1, 0, 20), (0, 1, 1, 80))
    model = hd.fit("X -> Y", data, weight="n", bootstrap=50)
    bounds = model.causation({"X": 1}, {"Y": 1}, interval=0.9).necessity
    assert bounds.lower_interval[0] < bounds.lower < bounds.lower_interval[1]
    assert bounds.upper_interval[0] < bounds.upper < bounds.upper_interval[1]


def test_intervals_widen_where_the_data_say_nothing():
    # A quarter of the untreated have Z=0, which was never treated.
    data = counts((0, 0, 0, 1000), (1, 0, 0, 3000), (1, 0, 1, 50), (1, 1, 0, 900), (1, 1, 1, 900))
    model = hd.fit("Z -> X -> Y; Z -> Y", data, weight="n", bootstrap=50)

    def width(target="Y", **seen):
        answer = model.counterfactual(["Z", "Y"], seen=seen, do={"X": 1 - seen["X"]}, interval=0.9)
        low, high = answer[target][1].upper_interval
        return high - low

    assert width(X=0, Z=0) == 1
    assert width(X=0, Z=1) < 0.1
    assert width(X=0) == pytest.approx(0.5, abs=0.06)
    assert width("Z", X=0) < 0.1
    # The gap is in the world that was seen.
    assert width(X=1, Z=0, Y=1) == 1
    found = model.causation({"X": 1}, {"Y": 1}, seen={"Z": 0}, interval=0.9)
    assert found.necessity_and_sufficiency.lower_interval == (0, 1)
    assert "widened" in repr(found)


def test_nothing_rests_on_a_hidden_variable():
    data = counts(*((i // 4, i // 2 % 2, i % 2, 10 + 7 * i % 30) for i in range(8)))
    model = hd.fit("U: a, b; hidden U; U -> Z -> X -> Y; U -> X", data, weight="n")
    assert model.counterfactual("Y", seen={"X": 1, "Y": 1}, do={"X": 0})["Y"][1].sharp
    with pytest.raises(hd.NoAnswerError, match="'U', which was hidden"):
        model.counterfactual("Y", seen={"Z": 1}, do={"Z": 0})
    with pytest.raises(hd.NoAnswerError):
        model.causation({"Z": 1}, {"X": 1})


@pytest.mark.parametrize(
    ("name", "cause", "effect"), [("alarm", "INTUBATION", "BP"), ("andes", "GOAL_2", "SNode_151")]
)
def test_public_networks_are_within_tian_and_pearls_bounds(shared, name, cause, effect):
    model = hd.load(shared / f"data/networks/{name}.bif.gz")
    (x, other), y = model.variables[cause][:2], model.variables[effect][0]
    found = model.causation({cause: x}, {effect: y}, versus=other).necessity_and_sufficiency
    with_it, without = (model.query(effect, do={cause: state})[effect][y] for state in (x, other))
    assert max(0, with_it - without) - 1e-12 <= found.lower < found.upper
    assert found.upper <= min(with_it, 1 - without) + 1e-12
