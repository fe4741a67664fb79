from xml.etree import ElementTree

import pytest

MODEL = "examples/example2.json"


def test_json_equals_queries(hyperdo):
    options = ["--candidates", "a,c", "--candidates", "d=no", "--shift-by", "-1.5", "--lowest"]
    found = hyperdo.json("rank", MODEL, "d , e=yes", *options)
    expected = [row["expected"] for row in found["ranking"]]
    assert len(expected) == 5
    assert expected == sorted(expected)
    for row in found["ranking"]:
        shift = f"{row['variable']}={row['state']}:-1.5"
        marginals = hyperdo.json("query", MODEL, "--shift", shift)["marginals"]
        assert row["expected"] == pytest.approx(marginals["d"]["yes"] + marginals["e"]["yes"])
        assert row["change"] == pytest.approx(row["expected"] - found["baseline"])


def test_top_and_chart(hyperdo, tmp_path):
    found = hyperdo.json("rank", MODEL, "e=yes", "--top", 3, "--chart", tmp_path / "c.svg")
    labels = [node.text for node in ElementTree.parse(tmp_path / "c.svg").findall("{*}text")]
    assert [label for label in labels if " = " in label] == [
        f"{row['variable']} = {row['state']}" for row in found["ranking"]
    ]
    assert len(found["ranking"]) == 3


def test_no_distribution_is_no_number(hyperdo, write_model):
    model = write_model(([], "a", [1, 0]), ("a", "b", [1, 1, 0, 0]))
    last = hyperdo.json("rank", model, "b=1")["ranking"][-1]
    assert (last["state"], last["expected"], last["change"]) == ("1", None, None)
    assert last["reason"] in hyperdo.text("rank", model, "b=1")
    assert "no distribution" in hyperdo.error(
        3, "rank", model, "b=1", "--do", "a=1", "--candidates", "b"
    )


def test_a_fit_with_resamples(hyperdo, tmp_path):
    model = tmp_path / "fit.json"
    data = ["examples/kidney_stones.json", "examples/kidney_stones.csv", "--weight", "count"]
    hyperdo.text("fit", *data, "--bootstrap", 50, "--output", model)
    found = hyperdo.json("rank", model, "success=yes", "--interval", 0.9)
    assert found["interval"] == {"level": 0.9, "resamples": 50}
    assert sum(row["first"] for row in found["ranking"]) == pytest.approx(1)
    assert "95% percentile" in hyperdo.text("rank", model, "success=yes")
    assert "first" not in hyperdo.json("rank", model, "success=yes", "--no-interval")["ranking"][0]
    effect = ["effect", model, "success=yes", "--treatment", "treatment"]
    assert hyperdo.json(*effect, "--no-interval")["interval"] is None


def test_best_says_whether_it_was_exhaustive(hyperdo):
    assert hyperdo.json("rank", MODEL, "e=yes", "--best", 2)["exhaustive"]
    assert not hyperdo.json("rank", MODEL, "e=yes", "--best", 2, "--max-rankings", 1)["exhaustive"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no event"),
        (["e=yes", "--candidates", "z"], "'z'"),
        (["e=yes", "--candidates", ","], "is empty"),
        (["e=yes", "--interval", "--no-interval"], "clash"),
        (["e=yes", "--best", 9], "from 1 to 4"),
        (["e=yes", "--best", 2, "--top", 1], "single candidates"),
        (["e=yes", "--max-rankings", 5], "needs --best"),
        (["e=yes", "--interval"], "--bootstrap"),
    ],
)
def test_bad_usage(hyperdo, words, message):
    assert message in hyperdo.error(2, "rank", MODEL, *words)
