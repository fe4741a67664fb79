import math

import pytest

STONES = "examples/kidney_stones.json"
POLICY = ["--policy", "examples/open_if_large.json"]
SUCCESS = (357 * 234 / 270 + 343 * 192 / 263) / 700


def test_query_and_intervene_agree(hyperdo, tmp_path):
    changed = tmp_path / "changed.json"
    hyperdo.text("intervene", STONES, *POLICY, "--output", changed)
    for words in ([STONES, *POLICY], [changed]):
        assert hyperdo.json("query", *words)["marginals"]["success"]["yes"] == pytest.approx(
            SUCCESS
        )


def test_shifts_add_up(hyperdo):
    shifts = ["--shift", "size=large:+2", "--shift", "size=large:-0.5"]
    answer = hyperdo.json("query", STONES, "size", *shifts)["marginals"]["size"]
    assert answer["large"] / answer["small"] == pytest.approx(343 / 357 * math.exp(1.5))


def test_the_other_verbs(hyperdo):
    assert "policy(treatment)" in hyperdo.text("draw", STONES, *POLICY, "--compare", "--dot")
    assert "4 hyperedges" in hyperdo.text("show", STONES, "--shift", "size=large:1")
    words = ["predict", STONES, "examples/kidney_stones.csv", "treatment", *POLICY]
    assert hyperdo.text(*words).splitlines()[1].startswith("pcnl,0,1,-inf")


def test_mistakes(hyperdo):
    assert "as in X=yes:-1.5" in hyperdo.error(2, "query", STONES, "--shift", "size=large")
    assert "did you mean" in hyperdo.error(2, "query", STONES, "--shift", "size=Large:1")
    assert "'size' is not among" in hyperdo.error(2, "query", "examples/example2.json", *POLICY)
    assert "need a model file" in hyperdo.error(2, "intervene", "size -> treatment", *POLICY)
    message = hyperdo.error(
        3, "query", STONES, *POLICY, "--given", "size=small", "--given", "treatment=open"
    )
    assert "under policy(treatment)" in message
