import copy
import gc
import pickle

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

SIZES = {"a": ["no", "yes"], "b": ["lo", "mid", "hi"]}


def test_variables_read_like_a_dict_and_cannot_change_the_model(example2):
    assert example2.variables == {name: ["no", "yes"] for name in "abcde"}
    assert "a" in example2.variables
    assert "z" not in example2.variables
    example2.variables["a"].append("maybe")
    assert example2.variables["a"] == ["no", "yes"]
    with pytest.raises(AttributeError):
        example2.variables = {}


@pytest.mark.parametrize(
    "table",
    [
        [1, 2, 3, 4, 5, 6],
        [[1, 2, 3], [4, 5, 6]],
        np.array([[1, 4], [2, 5], [3, 6]], dtype=np.int8).T,
        np.arange(1, 7, dtype=np.float32),
    ],
)
def test_a_table_is_row_major_however_it_is_held(table):
    [(tail, head, kept)] = hd.Model(SIZES, [("a", "b", table)]).potentials
    assert (tail, head, kept.tolist()) == (("a",), ("b",), [[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("variables", "potentials", "message"),
    [
        (["a"], [], "variables must be a dict"),
        ({"a": "yes"}, [], "the states of 'a' must be a list"),
        ({"a": {"no", "yes"}}, [], "the states of 'a' must be a list"),
        ({"a": [1, 1.0]}, [], "the state '1' twice"),
        ({"a": [0, None]}, [], "the states of 'a'.*not None"),
        (SIZES, 3, "potentials must be a list"),
        (SIZES, [("a", [1, 1])], r"\(tail, head, table\)"),
        (SIZES, [([], "A", [1, 1])], "did you mean 'a'"),
        (SIZES, [([], {"a", "b"}, [1] * 6)], "a head must be a list"),
        (SIZES, [("a", "b", np.ones((3, 2)))], r"a => b.*shape \(3, 2\); make it \(2, 3\)"),
        (SIZES, [("a", "b", [[1, 2, 3], [4]])], "a => b.*array of numbers"),
        (SIZES, [("a", "b", pd.DataFrame(np.ones((2, 3))))], "array of numbers"),
        (SIZES, [([], "a", np.array([1j, 1]))], "array of numbers"),
        (SIZES, [("a", "b", [1, 2])], "has 2 entries and needs 6"),
        (SIZES, [([], "a", [1, -1])], "not negative"),
        (SIZES, [("a", "b", [1] * 6), ("b", "a", [1] * 6)], "cycle"),
    ],
)
def test_a_bad_model_is_refused(variables, potentials, message):
    with pytest.raises(hd.InputError, match=message):
        hd.Model(variables, potentials)


def test_tables_are_read_only_and_outlive_the_model():
    source = np.array([1.0, 3.0])
    table = hd.Model(SIZES, [([], "a", source)]).potentials[0][2]
    source[0] = 9
    gc.collect()
    assert table.tolist() == [1, 3]
    assert not table.flags.writeable


def test_intervene_agrees_with_do_and_leaves_the_original(example2):
    assert example2.intervene({"c": "yes"}).query()["d"]["yes"] == pytest.approx(0.756784, abs=1e-6)
    assert example2.query()["c"]["yes"] < 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_clone_is_exact(clone):
    model = hd.Model({"é & <b>": ["(0, 5]", "None"]}, [([], "é & <b>", [1 / 3, 5e-324])])
    assert clone(model).variables == model.variables
    assert clone(model).potentials[0][2].tolist() == [1 / 3, 5e-324]


def test_a_model_describes_itself(example2):
    assert repr(example2) == "<Model: variables 5, hyperedges 4>"
    assert "p(c, d, e | a, b)" in str(example2)
