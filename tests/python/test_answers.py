import html
import json
import pickle

import pytest
from pytest import approx

import hyperdo as hd

QUESTIONS = {
    "marginals": lambda model, targets: model.query(targets),
    "joint": lambda model, targets: model.query(targets, joint=True),
    "most probable": lambda model, targets: model.query(targets, most_probable=True),
    "rows": lambda model, targets: model.query_rows([{}, {}], targets),
}


@pytest.fixture(params=QUESTIONS)
def ask(request):
    return QUESTIONS[request.param]


def test_marginals_read_alike_in_every_form(example2):
    answer = example2.query(["e", "c", "d"], do={"c": "yes"})
    plain = answer.to_dict()
    assert plain["c"] == {"no": 0, "yes": 1}
    assert plain["e"]["yes"] == approx(0.701819, abs=1e-6)
    assert answer == plain == json.loads(json.dumps(dict(answer)))
    rows = [[name, state, p] for name in plain for state, p in plain[name].items()]
    assert answer.to_frame().to_numpy().tolist() == rows


def test_changing_what_was_read_changes_no_answer(example2):
    answer = example2.query()
    answer["a"].clear()
    answer.to_dict()["a"]["maybe"] = 1
    frame = answer.to_frame()
    frame.loc[0, "probability"] = 9
    assert answer["a"] == example2.query()["a"] == approx({"no": 0.6, "yes": 0.4})


def test_a_distribution_takes_any_spelling_of_a_state(confounded):
    distribution = confounded.query()["Z"]
    assert distribution[1] == distribution.get(1.0) == 0.5
    assert 1 in distribution
    assert 2 not in distribution
    with pytest.raises(hd.Error, match="its states are 0, 1"):
        distribution[2]
    assert pickle.loads(pickle.dumps(distribution)) == {"0": 0.5, "1": 0.5}


def test_a_joint_reads_alike_in_every_form():
    model = hd.Model({"a": [0, 1], "b": list("xyz")}, [([], ["a", "b"], [1, 2, 3, 4, 5, 5])])
    answer = model.query(["b", "a"], joint=True)
    assert answer.targets == ("b", "a")
    assert answer["y", 1] == answer.to_array()[1, 1] == approx(0.25)
    assert answer["z", 0] == approx(0.15)
    assert answer == answer.to_dict()
    assert answer.to_frame().to_numpy().tolist() == [[*key, p] for key, p in answer.items()]
    assert model.query("a", joint=True)[0] == approx(0.3)


def test_an_explanation_as_a_frame(confounded):
    frame = confounded.query(["Y", "X"], do={"X": 1}, most_probable=True).to_frame()
    assert frame.to_dict("list") == {"variable": ["Y", "X"], "state": ["1", "1"]}


@pytest.mark.parametrize("key", ["a", "nothing", None, ("no", "no", "no")])
def test_a_failed_look_up_is_a_key_error_and_an_error(example2, ask, key):
    answer = ask(example2, ["e", "d"])
    assert key not in answer
    assert answer.get(key) is None
    with pytest.raises(hd.Error):
        answer[key]


def test_answers_survive_pickling(example2, ask):
    answer = ask(example2, ["e", "b"])
    restored = pickle.loads(pickle.dumps(answer))
    assert restored == answer != ask(example2, ["e", "a"])
    assert repr(restored) == repr(answer)
    assert len(restored) == len(answer.to_dict())


def test_names_stay_text_in_notebooks(ask):
    answer = ask(hd.Model({"<script>": ["<b>", "&"]}), None)
    assert "<script>" in repr(answer)
    assert "<script>" not in answer._repr_html_()
    assert "<script>" in html.unescape(answer._repr_html_())
