import pytest

STONES = "examples/kidney_stones.json"


def test_json_has_a_probability_only_where_the_bounds_meet(hyperdo):
    words = "--seen size=small --seen treatment=open --seen success=yes --do treatment=pcnl"
    found = hyperdo.json("counterfactual", STONES, *words.split())["counterfactual"]
    assert found["size"]["small"] == {"probability": 1, "lower": 1, "upper": 1, "sharp": True}
    seen, asked = 81 / 87, 234 / 270
    assert found["success"]["yes"] == {
        "probability": None,
        "lower": pytest.approx((seen + asked - 1) / seen),
        "upper": pytest.approx(asked / seen),
        "sharp": True,
    }


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("success --seen treatment=open", "--do"),
        ("--cause treatment=open", "--effect"),
        ("size --cause treatment=open --effect success=yes", "no targets"),
        ("--cause treatment=open --effect success=yes --versus open", "itself"),
        ("--cause size=small --effect success=yes --seen treatment=open", "subgroup"),
        ("--do treatment=open --seen success=Yes", "did you mean 'yes'?"),
        ("--do treatment=open --interval", "--bootstrap"),
    ],
)
def test_bad_usage_names_the_remedy(hyperdo, line, expected):
    assert expected in hyperdo.error(2, "counterfactual", STONES, *line.split())
