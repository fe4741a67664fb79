import json
import math
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hyperdo as hd


def test_evidence_is_seen_after_the_intervention(confounded):
    answer = confounded.query(["Y"], do={"X": 1}, given={"D": 1})
    assert answer["Y"]["1"] == approx(6 / 7)
    assert answer.log_evidence == approx(math.log(0.56))
    assert confounded.log_evidence({"D": 1}, do={"X": 1}) == approx(math.log(0.56))


@pytest.mark.parametrize(
    ("targets", "names"),
    [(None, "ZXYD"), ([], "ZXYD"), ("Y", "Y"), ({"Y"}, "Y"), (np.array(["D", "Z"]), "DZ")],
)
def test_targets(confounded, targets, names):
    assert list(confounded.query(targets)) == list(names)


@pytest.mark.parametrize(
    "one", [1, 1.0, "1", "1.0", True, np.int8(1), np.float32(1), np.True_, np.str_("1"), Decimal(1)]
)
def test_spellings_of_a_label(confounded, one):
    assert confounded.query("Y", do={"X": one})["Y"][one] == approx(0.6)


def test_a_label_is_never_an_index():
    model = hd.Model({7: [1, 0], "word": ["no", "yes"]})
    assert model.query(7, given={7: 0})[7] == {"1": 0, "0": 1}
    for value in 1, True:
        with pytest.raises(hd.InputError, match="its states are no, yes"):
            model.query(given={"word": value})


@pytest.mark.parametrize(
    ("states", "label", "found"),
    [
        ([False, True], True, "True"),
        (["TRUE", "FALSE"], False, "FALSE"),
        (["1", "true"], True, "true"),
        ([0.1, 0.2], np.float32(0.1), "0.1"),
        ([2**53, 2**53 + 1], 2**53 + 1, "9007199254740993"),
        (["(0, 5]", "(5, 9]"], pd.Interval(5, 9), "(5, 9]"),
    ],
)
def test_labels_of_other_kinds(states, label, found):
    assert hd.Model({"x": states}).query(given={"x": label}).to_dict()["x"][found] == 1


@pytest.mark.parametrize("kind", [pd.Series, MappingProxyType])
def test_any_mapping_is_evidence(confounded, kind):
    assert confounded.query(given=kind({"X": 1})) == confounded.query(given={"X": 1})


@pytest.mark.parametrize(
    "weights", [(0.4, 0.6), np.array([0.4, 0.6]), {1: 0.6, 0: 0.4}, pd.Series([0.6, 0.4], [1, 0])]
)
def test_likelihood(weights):
    model = hd.Model({"A": [0, 1]}, [([], "A", [0.8, 0.2])])
    assert model.query(likelihood={"A": weights})["A"][1] == approx(3 / 11)


def test_joint_and_most_probable():
    model = hd.Model({"a": [0, 1], "b": [0, 1]}, [([], ["a", "b"], [4, 0, 3, 3])])
    assert model.query(["b", "a"], joint=True).to_array() == approx(np.array([[4, 3], [0, 3]]) / 10)
    best = model.query(most_probable=True)
    assert (best, best.probability) == ({"a": "0", "b": "0"}, approx(0.4))
    assert model.query("a", most_probable=True) == {"a": "1"}
    assert model.log_partition() == approx(math.log(10))
    assert model.log_partition({"a": 1}) == approx(math.log(6))


def test_the_cost_is_known_and_the_limit_holds(grid):
    model = grid(40)
    assert model.cost().bytes > 1e12
    with pytest.raises(hd.LimitError):
        model.query()
    with pytest.raises(hd.LimitError):
        grid(12).query(memory_limit=1000)
    assert grid(4).cost(joint=True).largest_table >= 2**16 > grid(4).cost().largest_table


def test_impossible_evidence(confounded):
    with pytest.raises(hd.NoAnswerError, match="impossible"):
        confounded.query("Z", do={"X": 1}, given={"X": 0})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": "y"}, "did you mean 'Y'"),
        ({"targets": ["Y", None]}, "each of targets must be a name"),
        ({"targets": {"X": 1}}, "targets must be a list"),
        ({"targets": ["Y", "Y"]}, "Y"),
        ({"given": "X=1"}, "given must be a dict"),
        ({"do": ["X"]}, "do must be a dict"),
        ({"given": {"X": 2}}, "its states are 0, 1"),
        ({"given": {"X": None}}, "the state of 'X' must be"),
        ({"given": {"X": math.nan}}, "the state of 'X' must be"),
        ({"given": {"X": [0, 1]}}, "the state of 'X' must be"),
        ({"given": {"X": "\ud800"}}, "Unicode text"),
        ({"likelihood": {"X": 0.5}}, "the likelihood of 'X' must be a list"),
        ({"likelihood": {"X": ["a", 1]}}, "must be a number"),
        ({"likelihood": {"X": {1: 0.5}}}, "one weight for each of 0, 1"),
        ({"likelihood": {"X": [1, 2, 3]}}, "X"),
        ({"memory_limit": "lots"}, "memory_limit must be"),
        ({"memory_limit": math.nan}, "memory_limit must be"),
        ({"joint": True, "most_probable": True}, "one at a time"),
    ],
)
def test_bad_arguments(confounded, arguments, message):
    for method in confounded.query, confounded.cost:
        with pytest.raises(hd.InputError, match=message):
            method(**arguments)


def test_the_enumerated_cases(shared):
    cases = [json.loads(line) for line in (shared / "cases/queries.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        model = hd.Model(
            {variable["name"]: variable["states"] for variable in case["model"]["variables"]},
            [(edge["tail"], edge["head"], edge["table"]) for edge in case["model"]["hyperedges"]],
        )
        answer = model.query(given=case["given"], do=case["do"])
        assert answer.log_evidence == approx(case["expect"]["log_evidence"], abs=1e-12)
        for name, expected in case["expect"]["marginals"].items():
            assert answer[name] == approx(expected, abs=1e-12)
