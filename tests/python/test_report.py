import html
import re

import pandas as pd
import pytest
from pytest import approx

import hyperdo as hd


def test_a_report_has_the_models_answers(confounded):
    rows = confounded.sample(2000, seed=1)
    model = hd.fit(confounded.graph, rows, bootstrap=40)
    content = model.report({"Y": 1}, "X", data=rows, title="Trial").to_dict()
    assert content["title"] == "Trial"
    assert content["effect"]["difference"] == model.effect({"Y": 1}, "X").difference
    assert content["effect"]["interval"]
    assert len(content["checks"]["tests"]) == len(hd.check(model.graph, rows).tests) == 1
    (chosen,) = (each for each in content["interventions"] if each["setting"] == {"X": "1"})
    assert chosen["done"]["marginals"]["D"] == approx(model.query("D", do={"X": 1})["D"])
    assert chosen["seen"]["marginals"]["Z"] == approx(model.query("Z", given={"X": 1})["Z"])


def test_the_keywords_reach_the_library(confounded):
    report = confounded.report({"D": 1}, {"X": 0}, lowest=True, max_interventions=2)
    content = report.to_dict()
    assert (content["treatment"], content["versus"]) == ({"X": "0"}, {"X": "1"})
    assert content["ranking"]["lowest"]
    assert [each["setting"] for each in content["interventions"]] == [{"X": "0"}, {"X": "1"}]
    assert "Setting X=0 rather than X=1" in repr(report)


def test_near_certainty_is_not_rounded_to_one():
    model = hd.Model({"x": [0, 1], "y": [0, 1]}, [("x", "y", [1, 1, 3, 99_997])])
    assert "P(y=1): 0.99997," in repr(model.report())


def test_a_report_is_saved_and_shown(example2, tmp_path):
    report = example2.report()
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == report.html
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == report.html
    with pytest.raises(hd.InputError, match=r"ends in \.html"):
        report.save(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"title": 3}, "title"),
        ({"max_interventions": -1}, "max_interventions"),
        ({"weight": "count"}, "need data"),
        ({"data": pd.DataFrame({"other": [1]})}, "column"),
    ],
)
def test_bad_arguments_are_named(example2, keywords, expected):
    with pytest.raises(hd.InputError, match=expected):
        example2.report(**keywords)
