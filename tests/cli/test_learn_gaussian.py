import json

GREENHOUSE = "examples/greenhouse.csv"


def test_a_learned_model_keeps_its_kinds_and_cuts_for_check(hyperdo, tmp_path):
    model = tmp_path / "model.json"
    how = ["--family", "gaussian", "--bins", "light=9,11"]
    found = hyperdo.json("learn", GREENHOUSE, *how, "-o", model)
    assert ["soil", "growth"] in found["arrows"]
    variables = {each["name"]: each for each in json.loads(model.read_text())["variables"]}
    assert variables["light"]["cuts"] == [9, 11]

    hyperdo.text("learn", GREENHOUSE, *how, "-o", tmp_path / "found.txt")
    expected = hyperdo.json("check", tmp_path / "found.txt", GREENHOUSE, *how)["tests"]
    assert expected
    assert hyperdo.json("check", model, GREENHOUSE)["tests"] == expected


def test_the_family_needs_a_table(hyperdo):
    assert "need one" in hyperdo.error(2, "check", "examples/fever.json", "--family", "gaussian")
