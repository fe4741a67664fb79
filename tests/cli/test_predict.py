import csv
import gzip
import io
import math

import pytest

KIDNEY = "examples/kidney_stones.json"
PATIENTS = "examples/new_patients.csv"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def data(tmp_path):
    def write(text):
        (tmp_path / "data.csv").write_text(text)
        return tmp_path / "data.csv"

    return write


def test_csv_json_and_a_file_agree_with_a_query(hyperdo, tmp_path):
    text = hyperdo.text("predict", KIDNEY, PATIENTS, "success")
    found = hyperdo.json("predict", KIDNEY, PATIENTS, "success")
    query = hyperdo.json("query", KIDNEY, "success", "--given", "treatment=open")
    expected = pytest.approx(query["marginals"]["success"]["yes"])
    assert float(table(text)[2]["P(success=yes)"]) == expected
    assert found["predictions"][2]["P(success=yes)"] == expected
    total = sum(float(row["log_likelihood"]) for row in table(text))
    assert found["log_likelihood"] == pytest.approx(total)
    saved = hyperdo.json("predict", KIDNEY, PATIENTS, "success", "--output", tmp_path / "p.csv.gz")
    assert saved | {"predictions": found["predictions"]} == found
    assert gzip.decompress((tmp_path / "p.csv.gz").read_bytes()).decode() == text


def test_many_chunks_make_one_document(hyperdo, data):
    path = data("size\n" + "small\nlarge\n" * 200_000)
    assert len(hyperdo.json("predict", KIDNEY, path)["predictions"]) == 400_000
    assert hyperdo.text("predict", KIDNEY, path).count("log_likelihood") == 1


def test_an_impossible_row_costs_no_other(hyperdo, write_model, data):
    model = write_model((["a"], ["b"], [1, 0, 0, 1]), (["b"], ["c"], [3, 1, 1, 3]))
    result = hyperdo.run("predict", model, data("a,b\n0,0\n0,1\n1,1\n"), "c", "b")
    rows = table(result.stdout)
    assert [row["c_predicted"] for row in rows] == ["0", "", "1"]
    assert [row["b_predicted"] for row in rows] == ["0", "0", "1"]
    assert [float(row["log_likelihood"]) for row in rows] == pytest.approx(
        [math.log(0.5), -math.inf, math.log(0.5)]
    )
    assert "starting at row 2" in result.stderr


def test_an_empty_column_is_imputed_and_an_absent_one_is_noted(hyperdo, data):
    result = hyperdo.run("predict", KIDNEY, data("size,treatment\nlarge,\n"), "--impute")
    assert result.stdout.startswith("size,treatment,log_likelihood\nlarge,open,")
    assert "no such column: success" in result.stderr


def test_states_stay_text_in_a_spreadsheet(hyperdo, write_model, data):
    states = ["=1+1", "@x", "-2+3", "+cmd", 'a,"b"', "-1.5", "+", "-"]
    model = write_model(([], ["=v"], [1] * 8), states={"=v": states})
    quoted = ['"' + state.replace('"', '""') + '"' for state in states]
    text = hyperdo.text("predict", model, data("\n".join(["=v", *quoted])), "--impute")
    assert [row["'=v"] for row in table(text)] == ["'" + s for s in states[:4]] + states[4:]


def test_a_failure_leaves_the_files_as_they_were(hyperdo, data, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("old")
    path = data("size\nsmall\nhuge\n")
    message = hyperdo.error(2, "predict", KIDNEY, path, "--output", output)
    assert all(word in message for word in ("huge", "size", "3"))
    data("size,set\nsmall,\n,size\n")
    message = hyperdo.error(2, "predict", KIDNEY, path, "--intervened", "set", "--output", output)
    assert "row 2: 'size' is intervened on" in message
    hyperdo.error(2, "predict", KIDNEY, path, "--output", path)
    assert path.read_text().startswith("size,set")
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [path, output]
    assert "no column for any" in hyperdo.error(2, "predict", KIDNEY, data("x,y\n1,2\n"))


def test_the_output_may_not_replace_a_policy(hyperdo, tmp_path):
    policy = tmp_path / "policy.json"
    text = '{"hyperedges": [{"tail": [], "head": ["treatment"], "table": [1, 1]}]}'
    policy.write_text(text)
    words = ["predict", KIDNEY, PATIENTS, "--policy", policy, "-o", policy]
    assert "is an input" in hyperdo.error(2, *words)
    assert policy.read_text() == text
