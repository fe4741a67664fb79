import json
import math

import pandas as pd
import pytest

import hyperdo as hd


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ({"X": [0.75, 0.25]}, 0.375),
        ({"X": (0.75, 0.25)}, 0.375),
        ({"X": {1: 0.25, 0: 0.75}}, 0.375),
        ({"X": 1}, 0.6),
        ({"X": ("Z", {0: 1, 1: 0})}, 0.4),
        ({"X": (["Z"], {(1,): [1, 0], (0,): {0: 0, 1: 1}})}, 0.4),
        ({"X": ("Z", [[0, 1], [1, 0]])}, 0.4),
        ([("Z", "X", [0, 1, 1, 0])], 0.4),
    ],
)
def test_the_forms_of_a_policy(confounded, policy, expected):
    assert confounded.query("Y", policy=policy)["Y"][1] == pytest.approx(expected)
    assert confounded.intervene(policy=policy).query("Y")["Y"][1] == pytest.approx(expected)


def test_a_policy_file(confounded, tmp_path):
    path = tmp_path / "policy.json"
    document = {"hyperedges": [{"tail": ["Z"], "head": ["X"], "table": [0, 1, 1, 0]}]}
    path.write_text(json.dumps(document))
    assert confounded.query("Y", policy=path)["Y"][1] == pytest.approx(0.4)
    path.write_text(json.dumps(document | {"variables": [{"name": "X", "states": ["1", "0"]}]}))
    with pytest.raises(hd.InputError, match=r"policy\.json:1.*'X' has the states 0, 1"):
        confounded.query("Y", policy=str(path))


def test_every_question_takes_a_shift(confounded):
    shift = {"Z": {1: math.log(3)}}
    rows = pd.DataFrame({"Z": [1]})
    assert confounded.query("Z", shift={"Z": (1, math.log(3))})["Z"][1] == pytest.approx(0.75)
    assert confounded.log_evidence({"Z": 1}, shift=shift) == pytest.approx(math.log(0.75))
    assert confounded.query_rows(rows, shift=shift).log_evidence[0] == pytest.approx(math.log(0.75))
    with pytest.warns(UserWarning, match="column"):
        assert confounded.log_likelihood(rows, shift=shift) == pytest.approx(math.log(0.75))
    assert "shift: 1 -2" in confounded.draw(shift={"Z": {1: -2}}, compare=True).dot


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"shift": {"X": -1.5}}, "amounts by state"),
        ({"shift": {"X": {1: math.inf}}}, "shift of X=1 is inf"),
        ({"policy": {"X": {1: 0.25}}}, "one weight for each of 0, 1"),
        ({"policy": {"X": ("Z", {0: 1})}}, "one rule for each setting of Z"),
        ({"policy": {"X": [1, 2, 3]}}, "policy for X.*3 entries and needs 2"),
        ({"policy": {"X": ("D", {0: 0, 1: 1})}}, "cycle: (D -> X -> D|X -> D -> X|. -> . -> .)"),
    ],
)
def test_mistakes(confounded, arguments, message):
    with pytest.raises(hd.InputError, match=message):
        confounded.query("Y", **arguments)


def test_intervals_and_gaps_follow_the_policy():
    rows = pd.DataFrame({"a": [0] * 40, "b": [0, 1] * 20})
    model = hd.fit("a: 0, 1; a -> b", rows, bootstrap=50)
    assert model.query("b", policy={"a": [0.5, 0.5]}).data_gaps
    answer = model.query("b", do={"a": 1}, policy={"b": [0.9, 0.1]}, interval=0.9)
    assert not answer.data_gaps
    assert answer.interval.lower["b"][1] == pytest.approx(0.1)
