import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FULL = "size -> treatment -> success <- size"
NO_EFFECT = "success <- size -> treatment"
KIDNEY = ("examples/kidney_stones.csv", "--weight", "count")
KEPT = ROOT / "tests/io/fitted_version1.json"


@pytest.fixture
def fitted(hyperdo, tmp_path):
    path = tmp_path / "fitted.json"
    hyperdo.text("fit", FULL, *KIDNEY, "--prior", 0, "--bootstrap", 100, "-o", path)
    return path


def test_a_fit_answers_queries_and_show_has_its_summary(hyperdo, fitted):
    answer = hyperdo.json("query", fitted, "success", "--do", "treatment=open")
    assert answer["marginals"]["success"]["yes"] == pytest.approx(0.8325462)
    assert answer["data_gaps"] == []
    words = (FULL, *KIDNEY, "--prior", 0, "--bootstrap", 100)
    assert hyperdo.json("show", fitted)["fit"] == hyperdo.json("fit", *words)
    assert hyperdo.text("fit", *words) in hyperdo.text("show", fitted)


def test_a_model_file_brings_its_states(hyperdo, tmp_path):
    hyperdo.text("fit", "examples/kidney_stones.json", *KIDNEY, "--output", tmp_path / "m.json.gz")
    assert hyperdo.json("show", tmp_path / "m.json.gz")["variables"][0]["states"] == [
        "small",
        "large",
    ]
    (tmp_path / "d.csv").write_text("size,treatment,success\nsmall,open,no\nhuge,open,no\n")
    message = hyperdo.error(2, "fit", "examples/kidney_stones.json", tmp_path / "d.csv")
    assert all(part in message for part in ["huge", "size", "3"])


def test_intervals(hyperdo, fitted):
    answer = hyperdo.json("query", fitted, "--interval", "size")
    assert answer == hyperdo.json("query", fitted, "size", "--interval", ".95")
    interval = answer["interval"]
    assert (interval["level"], interval["resamples"]) == (0.95, 100)
    ends = [interval[end]["marginals"]["size"]["small"] for end in ("lower", "upper")]
    assert ends == pytest.approx([0.51 - 0.037, 0.51 + 0.037], abs=0.015)
    assert f"0.510000  {ends[0]:.6f}  {ends[1]:.6f}" in hyperdo.text("query", fitted, "--interval")

    joint = hyperdo.json("query", fitted, "size", "--joint", "--interval")
    assert joint["interval"]["upper"]["joint"]["table"][1] == pytest.approx(ends[1])
    words = (fitted, "--log-evidence", "--given", "size=small", "--interval")
    evidence = hyperdo.json("query", *words)["interval"]["lower"]["log_evidence"]
    assert math.exp(evidence) == pytest.approx(ends[0], abs=1e-4)
    assert f"Its interval: {math.exp(evidence):.6f} to" in hyperdo.text("query", *words)
    best = hyperdo.json("query", fitted, "size", "--most-probable", "--interval")["interval"]
    assert math.exp(best["upper"]["log_probability"]) == pytest.approx(ends[1], abs=1e-4)
    assert "0.95" in hyperdo.error(2, "query", fitted, "--interval", 95)
    assert "--bootstrap" in hyperdo.error(2, "query", fitted, "--interval=0.999")


def test_intervals_for_a_file_of_evidence(hyperdo, fitted, tmp_path):
    (tmp_path / "two.evid").write_text("2\n1 0 0\n1 0 1\n")
    words = (
        fitted,
        "--evidence",
        tmp_path / "two.evid",
        "--evidence-layout",
        "samples",
        "--interval",
    )
    single = hyperdo.json("query", fitted, "success", "--given", "size=small", "--interval")
    lower = single["interval"]["lower"]
    found = hyperdo.json("query", fitted, "success", *words[1:])
    assert found["interval"]["lower"]["rows"][1]["marginals"]["success"] == pytest.approx(
        lower["marginals"]["success"]
    )
    assert f"{math.exp(lower['log_evidence']):.6f}" in hyperdo.text(
        "query", *words, "--log-evidence"
    )


def test_a_pipe_serves_both_fits_of_a_test(hyperdo):
    options = (*KIDNEY[1:], "--against", FULL)
    process = hyperdo.start("fit", NO_EFFECT, "/dev/stdin", *options, stdin=subprocess.PIPE)
    output, errors = process.communicate((ROOT / KIDNEY[0]).read_text())
    assert output == hyperdo.text("fit", NO_EFFECT, KIDNEY[0], *options), errors


def test_the_seed_decides_the_resamples_and_the_threads_do_not(hyperdo, tmp_path):
    def resamples(*words):
        hyperdo.text("fit", FULL, *KIDNEY, "--bootstrap", 9, "-o", tmp_path / "m.json", *words)
        return json.loads((tmp_path / "m.json").read_text())["fit"]["resamples"]

    assert resamples("--threads", 1) == resamples("--threads", 3) != resamples("--seed", 1)


def test_against_a_structure_or_a_fitted_model(hyperdo, fitted):
    for rival in (FULL, fitted, "examples/kidney_stones.json"):
        summary = hyperdo.json("fit", NO_EFFECT, *KIDNEY, "--against", rival)
        test = summary["against"]
        assert (test["statistic"], test["df"]) == (pytest.approx(summary["deviance"]), 2)
        assert test["p_value"] == pytest.approx(math.exp(-summary["deviance"] / 2))
    assert "different rows" in hyperdo.error(2, "fit", NO_EFFECT, KIDNEY[0], "--against", fitted)
    other = "size -> treatment -> success"
    assert "not nested" in hyperdo.error(2, "fit", NO_EFFECT, *KIDNEY, "--against", other)


def test_no_input_is_overwritten(hyperdo, fitted, tmp_path):
    table = shutil.copy(ROOT / KIDNEY[0], tmp_path)
    (tmp_path / "link.json").symlink_to(table)
    before = fitted.read_bytes(), Path(table).read_bytes()
    for words in (
        [fitted, table, "-o", fitted],
        [FULL, table, "-o", tmp_path / "link.json"],
        [FULL, table, "--against", fitted, "-o", fitted],
    ):
        assert "is an input" in hyperdo.error(2, "fit", *words)
    assert (fitted.read_bytes(), Path(table).read_bytes()) == before


def test_missing_cells_and_a_state_named_na(hyperdo, tmp_path):
    table = tmp_path / "data.csv"
    table.write_text("x;y\na;NA\nNA;EU\n;NA\nb;?\n")
    summary = hyperdo.json("fit", 'x; y: NA, EU, "?"', table)
    assert (summary["rows"], summary["missing_cells"]) == (4, 2)
    assert hyperdo.json("fit", "y: NA, EU", table, "--missing", "?")["missing_cells"] == 1


def test_an_answer_says_where_it_has_no_data(hyperdo, tmp_path):
    (tmp_path / "data.csv").write_text("A,B\n0,0\n0,1\n")
    model = tmp_path / "model.json"
    assert "A=1" in hyperdo.text("fit", "A: 0, 1; A -> B", tmp_path / "data.csv", "-o", model)
    assert "No data support" in hyperdo.text("query", model, "B", "--do", "A=1")
    assert hyperdo.json("query", model, "B", "--do", "A=1")["data_gaps"] == [
        {"variables": ["B"], "probability": 1, "example": {"A": "1"}}
    ]
    assert "No data" not in hyperdo.text("query", model, "B", "--do", "A=0")
    hyperdo.text("intervene", model, "A=1", "--output", tmp_path / "after.json")
    assert "No data support" in hyperdo.text("query", tmp_path / "after.json", "B")


@pytest.mark.parametrize("edges", ["A -> B <- U", "U -> B <- A", "A -> U -> B"])
def test_a_hidden_variable_hides_no_gap(hyperdo, tmp_path, edges):
    (tmp_path / "data.csv").write_text("A,B\n0,0\n0,1\n2,0\n2,1\n")
    model = tmp_path / "model.json"
    structure = f"{edges}; hidden U; U: p, q; A: 0, 1, 2"
    hyperdo.text("fit", structure, tmp_path / "data.csv", "-o", model)
    (gap,) = hyperdo.json("query", model, "B", "--do", "A=1")["data_gaps"]
    assert (gap["probability"], gap["example"]["A"]) == (pytest.approx(1), "1")
    for state in (0, 2):
        assert hyperdo.json("query", model, "B", "--do", f"A={state}")["data_gaps"] == []


def test_a_fitted_model_brings_its_hidden_variables(hyperdo, tmp_path):
    table, model = tmp_path / "data.csv", tmp_path / "model.json"
    table.write_text("A,B\n" + "0,0\n1,1\n" * 50)
    hyperdo.text("fit", "hidden U; U: p, q; A <- U -> B", table, "-o", model)
    again = hyperdo.json("fit", model, table)
    assert again["hidden"] == ["U"]
    assert again["log_likelihood"] == pytest.approx(100 * math.log(0.5), abs=0.01)


def test_a_gap_without_parents_names_its_cause(hyperdo, tmp_path):
    table, model = tmp_path / "trial.csv", tmp_path / "model.json"
    table.write_text("A,B,set\n0,0,A\n1,1,A\n")
    hyperdo.text("fit", "A -> B", table, "--intervened", "set", "-o", model)
    assert "A, missing or intervened on in every row" in hyperdo.text("query", model, "B")


def test_a_kept_file_is_still_read_and_written(hyperdo, tmp_path):
    hyperdo.text("convert", KEPT, tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(KEPT.read_text())
    assert "record of the fit" in hyperdo.run("convert", KEPT, tmp_path / "copy.bif").stderr


def test_the_record_goes_by_names(hyperdo, tmp_path):
    document = json.loads(KEPT.read_text())
    document["variables"].reverse()
    (tmp_path / "m.json").write_text(json.dumps(document))
    assert hyperdo.json("show", tmp_path / "m.json")["fit"] == hyperdo.json("show", KEPT)["fit"]


@pytest.mark.parametrize(
    ("place", "value", "expected"),
    [
        (["rows"], 0, '"rows" must be more than 0'),
        (["prior"], None, '"prior" must be a number'),
        (["converged"], 1, "true or false"),
        (["seed"], "-1", "whole number"),
        (["hidden"], ["C"], "'C' is not among"),
        (["state_totals", "A"], [1], "one total for each state"),
        (["components"], [], "all the model's components"),
        (["components", 1, "variables"], ["A"], "listed once"),
        (["components", 1, "parents"], [], "parents"),
        (["components", 1, "method"], "guess", "closed_form"),
        (["components", 1, "unseen"], [3], "increasing positions"),
        (["components", 1, "unseen"], [], "length"),
        (
            ["components", 1, "coverage"],
            [{"variable": "B", "given": ["A"], "seen": [3]}],
            "positions",
        ),
        (["regimes"], [{"do": {"A": "7"}, "rows": 1}], "states"),
        (["interactions", 0, "estimates"], [], "one for each"),
        (["interactions", 0, "standard_errors"], ["1"], "numbers and nulls"),
        (["resamples", 0, 0], [1], "like those of the hyperedges"),
        (["resamples", 0, 0, 0], -1, "not negative"),
    ],
)
def test_a_damaged_record_is_refused(hyperdo, tmp_path, place, value, expected):
    document = json.loads(KEPT.read_text())
    owner = document["fit"]
    for key in place[:-1]:
        owner = owner[key]
    owner[place[-1]] = value
    (tmp_path / "m.json").write_text(json.dumps(document))
    message = hyperdo.error(2, "show", tmp_path / "m.json")
    assert "m.json:1:" in message
    assert expected in message


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--prior", "weak"], "write a number"),
        (["--prior", "-1"], "prior"),
        (["--bootstrap", "1.5"], "whole number"),
        (["--estimator", "best"], "auto, exact or pseudo"),
        (["-o", "model.txt"], ".json"),
        (["--intervened", "absent"], "absent"),
    ],
)
def test_bad_options(hyperdo, words, expected):
    assert expected in hyperdo.error(2, "fit", FULL, *KIDNEY, *words)


def test_a_hidden_variable_gets_a_note_or_no_number(hyperdo, tmp_path):
    table, model = tmp_path / "data.csv", tmp_path / "model.json"
    table.write_text("A,B,C\n" + "0,0,0\n1,1,1\n" * 50)
    hyperdo.text("fit", "hidden U; U: p, q; U -> A, B, C", table, "-o", model)
    for words in [], ["U", "--json"], ["U", "--method", "sample"], ["A", "--given", "U=p"]:
        assert "arbitrary" in hyperdo.run("query", model, *words).stderr
    assert not hyperdo.run("query", model, "A").stderr
    hyperdo.text("fit", "hidden U; U: p, q; U -> A, B", table, "-o", model)
    assert set(hyperdo.json("query", model)["marginals"]) == {"A", "B"}
    assert "5 free parameters" in hyperdo.error(3, "query", model, "U")
    assert "5 free parameters" in hyperdo.error(3, "predict", model, table, "U")
