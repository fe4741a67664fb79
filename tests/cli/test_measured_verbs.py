import csv
import io
import json

import pytest

MODEL = "examples/blood_pressure.json"
TRIAL = ["therapy -> sleep; age -> mood; sleep -- mood", "examples/sleep_trial.csv"]


def test_measured_outcomes_add_up(hyperdo):
    def difference(*outcome):
        return hyperdo.json("effect", MODEL, *outcome, "--treatment", "drug")["difference"]

    # The first column of the inverse of K, times -0.15.
    assert [difference("pressure"), difference("stiffness")] == pytest.approx([-10, -1])
    assert difference("pressure", "stiffness") == difference("pressure,stiffness")
    assert difference("pressure", "stiffness") == pytest.approx(-11)
    assert "name it alone" in hyperdo.error(2, "effect", MODEL, "risk=0", "--treatment", "drug")
    assert "only one is a measurement" in hyperdo.error(2, "rank", MODEL, "risk", "drug=yes")


def test_an_arm_can_be_a_shift_or_a_linear_policy(hyperdo):
    def difference(*arm):
        return hyperdo.json("effect", MODEL, "pressure", *arm)["difference"]

    assert difference("--shift", "salt:-2") == pytest.approx(-4)
    assert difference("--policy", "examples/less_salt_if_treated.json") == pytest.approx(-2.4)


def test_candidates_take_values_and_shifts(hyperdo):
    words = ["--candidates", "salt=5", "--candidates", "salt=7", "--candidates", "drug=yes"]
    rows = hyperdo.json("rank", MODEL, "pressure", *words)["ranking"]
    assert [row["value"] for row in rows] == [7, None, 5]
    assert [row["change"] for row in rows] == pytest.approx([-4, -7, -8])
    shifted = ["rank", MODEL, "pressure", "--candidates", "salt", "--shift-by", -1]
    assert hyperdo.json(*shifted, "--best", 1)["best"] == {"salt": -1}
    assert "shifting a measurement by -1" in hyperdo.text(*shifted)


def test_csv_and_json_rows_hold_the_same_numbers(hyperdo):
    words = ["sample", MODEL, "-n", 20, "--given", "risk=12", "--seed", 4]
    rows = list(csv.DictReader(io.StringIO(hyperdo.text(*words))))
    read = [{k: v if k == "drug" else float(v) for k, v in row.items()} for row in rows]
    assert read == json.loads(hyperdo.text(*words, "--json"))["sample"]
    assert {row["risk"] for row in read} == {12}


def test_imputation_keeps_the_digits_of_the_cells(hyperdo, tmp_path):
    (tmp_path / "rows.csv").write_text("salt,drug\n1.2345678901234567,no\n,yes\n")
    lines = hyperdo.text("predict", MODEL, tmp_path / "rows.csv", "--impute").splitlines()
    assert [line.split(",")[1] for line in lines] == ["salt", "1.2345678901234567", "9"]


def test_a_fit_gives_intervals_for_means_and_variances(hyperdo, tmp_path):
    path = tmp_path / "trial.json"
    hyperdo.text("fit", *TRIAL, "--family", "gaussian", "--bootstrap", 80, "--output", path)
    answer = hyperdo.json("query", path, "sleep", "--do", "therapy=yes", "--interval")
    ends = answer["interval"]
    for number in ("mean", "variance"):
        lower, value, upper = (
            part["marginals"]["sleep"][number] for part in (ends["lower"], answer, ends["upper"])
        )
        assert 0.7 * value < lower < value < upper < 1.3 * value


def test_counterfactuals_and_feedback_are_refused(hyperdo):
    for words in (
        ["counterfactual", MODEL, "--do", "drug=yes"],
        ["counterfactual", MODEL, "--cause", "drug=yes", "--effect", "risk=1", "--interval"],
        ["feedback", MODEL, "pressure"],
    ):
        assert "takes only categories" in hyperdo.error(2, *words)
