import subprocess
from pathlib import Path

import pytest

TRIAL = Path(__file__).parents[2] / "examples/sleep_trial.csv"
CHAIN = "therapy -> sleep; age -> mood; sleep -- mood"
GAUSSIAN = ("--family", "gaussian")


def test_show_has_the_summary_of_a_saved_fit(hyperdo, tmp_path):
    words = (CHAIN, TRIAL, *GAUSSIAN, "--bootstrap", 5)
    text = hyperdo.text("fit", *words, "-o", tmp_path / "fit.json")
    assert text in hyperdo.text("show", tmp_path / "fit.json")
    assert hyperdo.json("show", tmp_path / "fit.json")["fit"] == hyperdo.json("fit", *words)


def test_decimal_commas_give_the_same_fit(hyperdo, tmp_path):
    path = tmp_path / "commas.csv"
    path.write_text(TRIAL.read_text().replace(",", ";").replace(".", ","))
    fits = [hyperdo.json("fit", CHAIN, table, *GAUSSIAN) for table in (path, TRIAL)]
    assert fits[0] == fits[1]


def test_a_pipe_serves_both_fits_of_a_test(hyperdo):
    words = (*GAUSSIAN, "--against", f"{CHAIN}; therapy -> mood")
    process = hyperdo.start("fit", CHAIN, "/dev/stdin", *words, stdin=subprocess.PIPE)
    assert process.communicate(TRIAL.read_text())[0] == hyperdo.text("fit", CHAIN, TRIAL, *words)


def test_the_threads_and_the_order_of_rows_leave_the_resamples_alone(hyperdo, tmp_path):
    header, *rows = TRIAL.read_text().splitlines()
    (tmp_path / "reversed.csv").write_text("\n".join([header, *reversed(rows)]))
    ends = []
    for table, threads in (TRIAL, 1), (tmp_path / "reversed.csv", 2):
        path = tmp_path / f"{threads}.json"
        hyperdo.text(
            "fit", CHAIN, table, *GAUSSIAN, "--bootstrap", 39, "--threads", threads, "-o", path
        )
        ends.append(hyperdo.text("query", path, "mood", "--interval"))
    assert ends[0] == ends[1]


@pytest.mark.parametrize(
    ("structure", "family", "message"),
    [("age -> therapy", "gaussian", "--bins"), (CHAIN, "normal", "categorical or gaussian")],
)
def test_errors_give_the_remedy(hyperdo, structure, family, message):
    assert message in hyperdo.error(2, "fit", structure, TRIAL, "--family", family)


def test_a_model_file_brings_its_family(hyperdo, tmp_path):
    path = tmp_path / "fit.json"
    hyperdo.text("fit", CHAIN, TRIAL, *GAUSSIAN, "-o", path)
    for verb, *rest in ["fit"], ["effect", "mood", "--treatment", "therapy", "--bootstrap", 39]:
        words = (verb, path, TRIAL, *rest)
        assert hyperdo.text(*words) == hyperdo.text(*words, *GAUSSIAN)
    assert "measurements" in hyperdo.error(2, "fit", path, TRIAL, "--family", "categorical")
