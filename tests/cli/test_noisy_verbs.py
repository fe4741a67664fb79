import json
from pathlib import Path

import pytest

FEVER = "examples/fever.json"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def full_tables(hyperdo, tmp_path_factory):
    path = tmp_path_factory.mktemp("noisy") / "fever.bif"
    assert "became full tables" in hyperdo.run("convert", FEVER, path).stderr
    return path


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return round(value, 9) if isinstance(value, float) else value


@pytest.mark.parametrize(
    "line",
    [
        "query --given absent=yes --do infection=local",
        "query --most-probable --given absent=yes",
        "query --shift fever=high:1.5 --shift flu=yes:-1 --given absent=no",
        "counterfactual --seen absent=yes --seen flu=yes --do flu=no",
        "counterfactual --cause infection=severe --versus none --effect absent=yes",
        "effect absent=yes --treatment infection=severe --versus infection=none",
        "effect flu,absent=yes --shift fever=high:1.5 --distribution",
        "check",
    ],
)
def test_verbs_answer_as_on_the_full_tables(hyperdo, full_tables, line):
    verb, *words = line.split()
    expected = hyperdo.json(verb, full_tables, *words)
    assert rounded(hyperdo.json(verb, FEVER, *words)) == rounded(expected)


def test_links_are_shown_drawn_and_saved(hyperdo, tmp_path):
    links = hyperdo.json("show", FEVER)["links"]
    assert [link["probability"] for link in links[-4:]] == [0.4, 0.3, 0.9, 0.05]
    hyperdo.text("draw", FEVER, "--output", tmp_path / "fever.dot")
    assert (tmp_path / "fever.dot").read_text().count("noisy") == 2
    hyperdo.text("convert", FEVER, tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(
        (ROOT / FEVER).read_text()
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"off": "none"', '"off": "mild"', "bad.json:13:55: the off state of 'fever' is 'mild'"),
        ("[0.2, 0.5, 0.3]", "0.8", "a probability for each of none, mild, high"),
        ('{"yes": 0.4}', "0.4", '"flu" must be an object'),
        ('"leak": 0.05', '"laek": 0.05', "leak"),
    ],
)
def test_mistakes_in_a_file_are_named(hyperdo, tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text((ROOT / FEVER).read_text().replace(old, new))
    assert message in hyperdo.error(2, "show", tmp_path / "bad.json")
