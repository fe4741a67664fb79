import csv
import gzip
import io
import xml.etree.ElementTree as ET

import pytest

EXAMPLE = "examples/example2.json"


def test_rows_are_the_same_as_csv_json_and_in_a_file(hyperdo, tmp_path):
    words = EXAMPLE, "c", "d", "-n", 5000, "--do", "c=yes", "--seed", 4
    text = hyperdo.text("sample", *words)
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["c"] for row in rows} == {"yes"}
    assert sum(row["d"] == "yes" for row in rows) / 5000 == pytest.approx(0.756784, abs=0.025)
    assert hyperdo.json("sample", *words) == {"sample": rows, "rows": 5000, "sampler": "exact"}
    path = tmp_path / "rows.csv.gz"
    assert "exact and independent" in hyperdo.text("sample", *words, "-o", path, "--threads", 1)
    assert gzip.decompress(path.read_bytes()).decode() == text
    assert hyperdo.text("sample", EXAMPLE, "-n", 0) == "a,b,c,d,e\n"
    assert hyperdo.json("sample", EXAMPLE, "-n", 0)["sample"] == []


def test_names_stay_text(hyperdo, write_model, tmp_path):
    model = write_model(([], ["=x", "<y>"], [0, 0, 1, 0]), states={"=x": ["a", "@b,&"]})
    assert hyperdo.text("sample", model, "-n", 1) == "'=x,<y>\n\"'@b,&\",0\n"
    hyperdo.text("feedback", model, "<y>", "--chart", tmp_path / "plot.svg")
    assert {"=x=@b,&", "<y>=1"} <= set(ET.parse(tmp_path / "plot.svg").getroot().itertext())


def test_the_exact_refusal_leads_to_a_sampled_answer(hyperdo, write_grid):
    small = "query", write_grid(8), "v3_3", "--memory-limit", "1kB"
    assert "--method sample" in hyperdo.error(3, *small)
    answer = hyperdo.json(*small, "--method", "sample", "--precision", 0.002)
    exact = hyperdo.json(*small[:3])["marginals"]["v3_3"]["1"]
    error = answer["standard_error"]["v3_3"]["1"]
    assert (answer["method"], answer["sampling"]["sampler"]) == ("sample", "gibbs")
    assert abs(answer["marginals"]["v3_3"]["1"] - exact) < 4 * error <= 0.008
    assert answer["r_hat"]["v3_3"]["1"] <= 1.01
    assert "Gibbs sampling" in hyperdo.run("sample", *small[1:]).stderr


def test_effect_takes_the_method(hyperdo):
    words = "effect", EXAMPLE, "e=yes", "--treatment", "c"
    found = hyperdo.json(*words, "--method", "sample", "--seed", 2)
    miss = abs(found["difference"] - hyperdo.json(*words)["difference"])
    assert miss < 4 * found["sampling"]["difference"]["standard_error"] <= 0.02


def test_rank_takes_the_method(hyperdo):
    words = "rank", EXAMPLE, "e=yes", "--candidates", "d"
    found = hyperdo.json(*words, "--method", "sample")
    assert found["method"] == "sample"
    for row, exact in zip(found["ranking"], hyperdo.json(*words)["ranking"], strict=True):
        assert abs(row["change"] - exact["change"]) < 4 * row["standard_error"] <= 0.02


def test_chains_that_do_not_mix_give_no_rows(hyperdo, write_model, tmp_path):
    model = write_model(([], ["a", "b"], [1e9, 1, 1, 1e9]))
    words = "sample", model, "--memory-limit", "1B", "--max-sweeps", 200
    assert "has not mixed" in hyperdo.error(3, *words)
    hyperdo.error(3, *words, "-o", tmp_path / "rows.csv")
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["query", "--method", "gibbs"], "exact or sample"),
        (["query", "--precision", "0.1"], "add --method sample"),
        (["query", "--method", "sample", "--most-probable"], "takes no"),
        (["query", "--method", "sample", "--precision", "0"], "precision is 0"),
        (["sample", "-o", EXAMPLE], EXAMPLE),
        (["sample", "a", "a"], "twice"),
        (["feedback", "a"], "no neighbours"),
        (["feedback", "d", "--given", "e=yes"], "not above"),
        (["feedback", "d", "--start", "a=yes"], "not in the component"),
        (["feedback", "d", "--at", "3"], "nothing is done"),
        (["feedback", "d", "--do", "c=yes", "--at", "41"], "from 1 to 40"),
    ],
)
def test_bad_requests(hyperdo, words, message):
    assert message in hyperdo.error(2, words[0], EXAMPLE, *words[1:])
