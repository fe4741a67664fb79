import json

import pytest

MODEL = "examples/blood_pressure.json"


def test_json_answers_agree(hyperdo):
    asked = MODEL, "risk", "stiffness", "--do", "pressure=120", "--shift", "stiffness:-1"
    marginals = hyperdo.json("query", *asked)["marginals"]
    assert marginals["stiffness"] == pytest.approx({"mean": 6, "variance": 2})
    assert marginals["risk"] == pytest.approx({"mean": 6, "variance": 3})
    means = hyperdo.json("query", *asked, "--means")["means"]
    assert means == pytest.approx({"risk": 6, "stiffness": 6})
    mixture = hyperdo.json("query", *asked, "--joint")["mixture"]
    assert mixture["covariances"] == [pytest.approx([3, 2]), pytest.approx([2, 2])]
    assert mixture["parts"] == [{"states": {}, "weight": 1, "means": mixture["means"]}]


def test_an_intervened_file_answers_as_the_query_does(hyperdo, tmp_path):
    change = "--do", "stiffness=8", "--policy", "examples/less_salt_if_treated.json"
    hyperdo.text("intervene", MODEL, *change, "--output", tmp_path / "after.json")
    means = hyperdo.json("query", tmp_path / "after.json", "--means")["means"]
    assert means == pytest.approx(hyperdo.json("query", MODEL, *change, "--means")["means"])
    assert means["salt"] == pytest.approx(0.7 * 9 + 0.3 * 5)
    seen = hyperdo.json("query", tmp_path / "after.json", "drug", "--given", "salt=5")
    assert seen["marginals"]["drug"] == {"no": 0, "yes": 1}
    assert "impossible" in hyperdo.error(3, "query", tmp_path / "after.json", "--given", "salt=6")


def test_show_and_draw_give_the_edges_strengths(hyperdo):
    edges = hyperdo.json("show", MODEL)["edges"]
    assert {"from": "salt", "to": "pressure", "slope": pytest.approx(1.5)} in edges
    assert {"from": "drug", "to": "pressure", "differences": {"yes": -7.5}} in edges
    assert "r = 0.5" in hyperdo.text("draw", MODEL, "--dot")
    compared = hyperdo.text("draw", MODEL, "--do", "pressure=120", "--compare")
    assert "yes: &#45;7.5" in compared
    assert "pressure -> stiffness" in hyperdo.text("intervene", MODEL, "pressure=120")


def test_show_checks_the_precisions(hyperdo, tmp_path):
    document = {
        "format": "hyperdo",
        "version": 1,
        "variables": [{"name": name, "measurement": True} for name in "ab"],
        "hyperedges": [{"tail": [], "head": ["a", "b"], "precision": [1, 2, 2, 1]}],
    }
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(document))
    assert "a, b is not positive definite" in hyperdo.error(2, "show", path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--do", "salt=1,5"], "'1,5' is no number"),
        (["--shift", "salt=0.5"], "as in X:0.5"),
        (["--shift", "salt:much"], "as in X:0.5"),
        (["--likelihood", "salt=1,2"], "'salt' is a measurement"),
        (["drug", "--means"], "'drug' is a category"),
        (["--means", "--joint"], "takes no other question"),
        (["salt", "--most-probable"], "'salt' is a measurement"),
    ],
)
def test_bad_questions(hyperdo, words, message):
    assert message in hyperdo.error(2, "query", MODEL, *words)
