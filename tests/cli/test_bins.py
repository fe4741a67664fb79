import json

import pytest


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.csv"
    rows = (f"{i};{i},5;{'yes' if i >= 40 and i % 10 else 'no'};{i % 7},25\n" for i in range(80))
    path.write_text("id;age;ill;dose\n" + "".join(rows))
    return path


def cuts_in(path):
    return {each["name"]: each.get("cuts") for each in json.loads(path.read_text())["variables"]}


@pytest.mark.parametrize(
    ("bins", "cuts"),
    [("2", [40]), ("age=4", [20, 40, 60]), ("age=4,", [4]), ("age=-1,6.5", [-1, 6.5])],
)
def test_the_model_records_the_cuts(hyperdo, people, tmp_path, bins, cuts):
    hyperdo.text("fit", "age -> ill", people, "--bins", bins, "-o", tmp_path / "m.json")
    assert cuts_in(tmp_path / "m.json") == {"age": cuts, "ill": None}


def test_bins_serve_queries_and_later_tables(hyperdo, people, tmp_path):
    model, drawn = tmp_path / "m.json", tmp_path / "drawn.csv"
    hyperdo.text("fit", "age -> ill", people, "--bins", "age=2", "--prior", 0, "-o", model)
    answer = hyperdo.json("query", model, "ill", "--do", "age=over_40")
    assert answer["marginals"]["ill"]["yes"] == pytest.approx(0.9)
    drawn.write_text(hyperdo.text("sample", model, "-n", 50))
    for table in people, drawn:
        hyperdo.text("fit", model, table, "-o", tmp_path / "again.json")
        assert cuts_in(tmp_path / "again.json")["age"] == [40]


def test_bins_make_a_measurement_the_parent_of_a_category(hyperdo, people, tmp_path):
    words = "fit", "age -> ill -> dose", people, "--family", "gaussian"
    assert "'age'" in hyperdo.error(2, *words)
    hyperdo.text(*words, "--bins", "age=2", "-o", tmp_path / "m.json")
    assert cuts_in(tmp_path / "m.json") == {"age": [40], "ill": None, "dose": None}


@pytest.mark.parametrize("family", ["categorical", "gaussian"])
def test_learning_reports_the_cuts(hyperdo, people, tmp_path, family):
    words = people, "--ignore", "id", "--family", family, "--bins", "age=2"
    assert hyperdo.json("learn", *words)["cuts"] == {"age": [40]}
    assert "age at 40" in hyperdo.text("learn", *words, "-o", tmp_path / "m.json")
    assert cuts_in(tmp_path / "m.json")["age"] == [40]


def test_a_network_bins_its_units(hyperdo, people, tmp_path):
    ties = tmp_path / "ties.csv"
    ties.write_text("from,to\n" + "".join(f"{i},{i + 1}\n" for i in range(79)))
    words = "--units", people, "--ties", ties, "--bins", "dose=3,"
    assert "over_3" in hyperdo.text("network", "dose -> ill", *words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--family gaussian, or group them with --bins"),
        (["--bins", "age=18.5"], "for one cut, 'age=18,'"),
        (["--bins", "18,65"], "write a number of bins"),
        (["--bins", "age=65,18"], "lowest first"),
        (["--bins", "agee=3"], "no column is named 'agee'"),
    ],
)
def test_a_mistake_gets_its_remedy(hyperdo, people, words, message):
    assert message in hyperdo.error(2, "fit", "age -> ill", people, *words)
