"""The report, as data and as a page in a browser."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx

KIDNEY = "examples/kidney_stones.json"
PRESSURE = "examples/blood_pressure.json"
TABLE = ["examples/kidney_stones.csv", "--weight", "count"]
QUESTION = ["--outcome", "success=yes", "--treatment", "treatment=open"]
TRAP = "</script><img src=x onerror=alert(1)> $a$ \\N"


def test_the_parts_are_those_of_the_other_verbs(hyperdo, tmp_path):
    fitted = tmp_path / "fit.json"
    chain = "size -> treatment -> success"
    fit = hyperdo.json("fit", chain, *TABLE, "--bootstrap", 50, "-o", fitted)
    report = hyperdo.json("report", fitted, *QUESTION, "--data", *TABLE)
    assert report["effect"] == hyperdo.json("effect", fitted, *QUESTION[1:])
    assert report["effect"]["interval"]
    assert report["ranking"] == hyperdo.json("rank", fitted, "success=yes")
    assert report["checks"] == hyperdo.json("check", fitted, *TABLE)
    assert report["fit"]["deviance"] == fit["deviance"]
    assert report["defaults"] == []
    assert "reject 1 of 1" in report["findings"][2]
    assert "700 rows" in report["assumptions"]["numbers"]


def test_the_assumptions_are_those_of_the_model(hyperdo):
    plain = hyperdo.json("report", KIDNEY, *QUESTION)["assumptions"]
    assert list(plain) == ["causes", "confounding", "numbers"]
    assert "by way of size" in plain["causes"]
    mutual = hyperdo.json("report", "examples/example2.json")
    assert "{c, d, e}" in mutual["assumptions"]["feedback"]
    assert len(mutual["defaults"]) == 2
    assert "noisy" in hyperdo.json("report", "examples/fever.json")["assumptions"]["mechanisms"]


@pytest.mark.parametrize(
    ("structure", "key"),
    [
        ("hidden u; u: 0, 1; u -> treatment -> success <- u", "unidentified"),
        ("treatment -> success; undecided treatment -- success", "undecided"),
    ],
)
def test_what_the_data_leave_open_has_no_number(hyperdo, tmp_path, structure, key):
    fitted = tmp_path / "fit.json"
    hyperdo.text("fit", structure, *TABLE, "-o", fitted)
    report = hyperdo.json("report", fitted, *QUESTION)
    assert "treatment" in report["assumptions"][key]
    for each in report["interventions"]:
        if "treatment" in each["setting"]:
            assert each["done"]["marginals"]["success"] is None
            assert each["done"]["expected"] is None
            assert each["done"]["reason"]
            assert each["seen"]["expected"] > 0
    assert report["effect"] is None or report["effect"]["difference"] is None
    assert "</html>" in hyperdo.text("report", fitted, *QUESTION)


def test_the_page_counts_the_interventions_that_change_nothing(hyperdo):
    page = hyperdo.text("report", KIDNEY, "--outcome", "treatment=open")
    ranking = page.split('<section id="ranking">')[1].split("</section>")[0]
    assert "size = large" in ranking
    assert "success" not in ranking
    assert "stays as it is: 2 interventions" in ranking


def test_noisy_causes_that_always_occur_together_leave_a_gap(hyperdo, tmp_path):
    rows, fitted = tmp_path / "rows.csv", tmp_path / "fit.json"
    rows.write_text("a,b,y,n\n0,0,0,270\n0,0,1,30\n1,1,0,90\n1,1,1,210\n")
    hyperdo.text("fit", "a -> b; a, b -> y; noisy y", rows, "--weight", "n", "-o", fitted)
    (gap,) = hyperdo.json("query", fitted, "y", "--do", "b=1")["data_gaps"]
    assert gap["probability"] == approx(0.5)
    for each in hyperdo.json("report", fitted)["interventions"]:
        assert bool(each["done"]["data_gaps"]) == ("b" in each["setting"])
        assert not each["seen"]["data_gaps"]

    # Each link is determined here, though no row has both causes.
    rows.write_text("a,b,y,n\n0,0,0,90\n0,0,1,10\n1,0,0,30\n1,0,1,70\n0,1,0,50\n0,1,1,50\n")
    structure = "a: 0, 1, 2; b: 0, 1, 2; a, b -> y; noisy y"
    hyperdo.text("fit", structure, rows, "--weight", "n", "-o", fitted)
    assert not hyperdo.json("query", fitted, "y", "--do", "a=1", "--do", "b=1")["data_gaps"]


def test_past_the_memory_limit_the_verbs_that_can_sample_are_named(hyperdo):
    reasons = hyperdo.json("report", KIDNEY, "--memory-limit", 10)["reasons"]
    assert "Query, effect and rank can also estimate" in reasons["effect"]


def test_the_labels_of_a_hidden_outcome_are_called_arbitrary(hyperdo, tmp_path):
    rows, fitted = tmp_path / "rows.csv", tmp_path / "fit.json"
    lines = [",".join(f"{i:03b}") + f",{100 if i in (0, 7) else 10}" for i in range(8)]
    rows.write_text("\n".join(["a,b,c,n", *lines]))
    hyperdo.text("fit", "hidden u; u: p, q; u -> a, b, c", rows, "--weight", "n", "-o", fitted)
    for outcome in "u=p", "b=1":
        for verb, *words in (
            ("effect", outcome, "--treatment", "a=1"),
            ("rank", outcome),
            ("report", "--outcome", outcome),
        ):
            assert ("are arbitrary" in hyperdo.text(verb, fitted, *words)) == (outcome == "u=p")


def test_a_small_gap_in_a_mean_is_not_overstated(hyperdo, tmp_path):
    rows, fitted = tmp_path / "rows.csv", tmp_path / "fit.json"
    lines = [f"{cells},{i % 7 + 0.5}" for cells in ("n,n", "n,y", "y,y") for i in range(70)]
    rows.write_text("\n".join(["a,b,y", *lines]))
    hyperdo.text("fit", "a -> b; a, b -> y", rows, "--family", "gaussian", "-o", fitted)
    report = hyperdo.json("report", fitted)
    assert 0 < report["baseline"]["data_gaps"][0]["probability"] < 0.01
    assert "1%" not in report["assumptions"]["gaps"]


def test_gaps_in_the_data_are_named(hyperdo, tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n0,0\n0,1\n")
    hyperdo.text("fit", "a: 0, 1; a -> b", tmp_path / "rows.csv", "-o", tmp_path / "fit.json")
    report = hyperdo.json("report", tmp_path / "fit.json")
    assert "how b would respond" in report["assumptions"]["gaps"]
    assert "No data support" in report["findings"][0]
    assert report["interventions"][1]["done"]["data_gaps"][0]["variables"] == ["b"]


def test_measurements_have_means_and_deviations(hyperdo):
    question = ["--outcome", "risk", "--treatment", "pressure=120"]
    report = hyperdo.json("report", PRESSURE, *question)
    assert report["effect"] == hyperdo.json("effect", PRESSURE, *question[1:])
    assert "responds linearly" in report["assumptions"]["mechanisms"]
    settings = [each["setting"] for each in report["interventions"]]
    assert [each["salt"] for each in settings if "salt" in each] == [7, 9, 11]
    assert {"pressure": 119} in settings
    for each in report["interventions"]:
        ((name, value),) = each["setting"].items()
        for key, option in ("done", "--do"), ("seen", "--given"):
            truth = hyperdo.json("query", PRESSURE, option, f"{name}={value}")["marginals"]
            found = report["baseline"]["marginals"] | each[key]["marginals"]
            assert all(found[other] == approx(truth[other]) for other in truth)
            assert each[key]["expected"] == approx(truth["risk"]["mean"])

    page = hyperdo.text("report", PRESSURE)
    content = json.loads(re.search('id="content">(.*?)</script>', page)[1])
    assert content["variables"][1] == {
        "name": "salt",
        "labels": ["mean", "sd"],
        "usual": "9.00 2.00",
    }


def test_a_fit_to_measurements_is_checked(hyperdo, tmp_path):
    rows, fitted = tmp_path / "rows.csv", tmp_path / "fit.json"
    hyperdo.text("sample", PRESSURE, "--rows", 200, "-o", rows)
    hyperdo.text("fit", PRESSURE, rows, "--family", "gaussian", "--bootstrap", 40, "-o", fitted)
    report = hyperdo.json("report", fitted, "--data", rows)
    assert report["checks"] == hyperdo.json("check", fitted, rows)
    assert report["checks"]["tests"]
    assert report["effect"]["interval"]


def test_a_large_model_offers_a_part_and_says_so(hyperdo, write_model):
    wide = write_model(([], ["y"], [1, 2]), states={"x": [str(i) for i in range(998)]})
    assert "offers 200 of 1,000 interventions" in hyperdo.text("report", wide)
    chain = write_model(*(([f"x{i}"], [f"x{i + 1}"], [1, 2, 4, 3]) for i in range(299)))
    page = hyperdo.text("report", chain, "--max-interventions", 4)
    assert "Of 300 variables, the 4 next to" in page


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-o", "model.json"], "ends in .html"),
        (["--weight", "count"], "need --data"),
        (["--outcome", "sucess=yes"], "did you mean 'success'?"),
        (["--versus", "size=small"], "no treatment"),
        (["--interval"], "--bootstrap"),
    ],
)
def test_bad_usage_names_the_cause(hyperdo, words, expected):
    assert expected in hyperdo.error(2, "report", KIDNEY, *words)


@pytest.fixture
def every_stroke(write_model):
    """A model with arrows, lines and each kind of junction. Nothing can make z=1 be seen."""
    return write_model(
        ([], ["a"], [3, 7]),
        (["a", TRAP], ["b"], [1, 2, 3, 1, 5, 1, 1, 4]),
        (["b"], ["c", "d"], [4, 1, 1, 2, 1, 3, 2, 9]),
        ([], ["c", "d", "e"], [1, 2, 3, 4, 5, 9, 2, 1]),
        (["a"], ["e"], [1, 2, 3, 1]),
        ([], ["p", "q"], [5, 1, 1, 3]),
        (["e"], ["z"], [1, 0, 1, 0]),
        states={TRAP: ["<i>", '"&amp;']},
    )


def drive(page, folder):
    """Makes every choice on the page in Chromium, and returns what it showed."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    driver = (Path(__file__).parent / "report_driver.js").read_text()
    path = folder / "driven.html"
    path.write_text(page.replace("</body>", f"<script>{driver}</script></body>"), "utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}/profile"]
    command = ["chromium", *options, *offline, "--dump-dom", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return json.loads(html.unescape(re.search('<pre id="seen">(.*)</pre>', dom.stdout)[1]))


def shadow(hyperedges):
    """Each ordered pair in which the first acts on the second."""
    return {
        (cause, effect)
        for edge in hyperedges
        for effect in edge["head"]
        for cause in edge["tail"] + edge["head"]
        if cause != effect
    }


def drawn_hyperedges(strokes, names):
    """Reads a picture's strokes, each (first, second, arrow at first, arrow at second)."""
    edges, junctions = [], {}
    for first, second, at_first, at_second in strokes:
        ends = [(first, at_first), (second, at_second)]
        if dot := next((end for end, _ in ends if end not in names), None):
            edge = junctions.setdefault(dot, {"tail": [], "head": []})
            ends = [end for end in ends if end[0] != dot]
        else:
            edges.append(edge := {"tail": [], "head": []})
        for end, has_arrow in ends:
            edge["head" if has_arrow else "tail"].append(names[end])
    edges += junctions.values()
    return [edge if edge["head"] else {"tail": [], "head": edge["tail"]} for edge in edges]


def check_column(hyperdo, model, usual, shown, column, condition):
    answer = hyperdo.run("query", model, "--json", *condition)
    cells = {(name, state): numbers[column] for name, state, *numbers in shown["cells"]}
    if answer.returncode == 3:
        assert set(cells.values()) == {"no number", ""}
        assert "impossible" in shown["notes"]
        return
    for name, states in json.loads(answer.stdout)["marginals"].items():
        for state, probability in states.items():
            if (name, state) in cells:
                assert float(cells[name, state][:-1]) == approx(100 * probability, abs=0.0501)
            elif name != shown["variable"]:
                assert probability == approx(usual[name][state], abs=0.001)


def test_the_page_shows_the_librarys_graphs_and_numbers(hyperdo, every_stroke, tmp_path):
    page = hyperdo.text("report", every_stroke, "--outcome", "d=1", "--title", TRAP)
    seen = drive(page, tmp_path)
    assert seen["title"] == seen["heading"] == TRAP
    assert seen["foreign"] == seen["requests"] == 0
    names = seen["vertices"]
    assert sorted(names.values()) == sorted([TRAP, *"abcdepqz"])
    assert len(seen["choices"]) == 18

    usual = hyperdo.json("query", every_stroke)["marginals"]
    for shown in seen["choices"]:
        setting = f"{shown['variable']}={shown['state']}"
        assert names[shown["set"]] == shown["variable"]
        hyperdo.text("intervene", every_stroke, setting, "-o", tmp_path / "after.json")
        after = json.loads((tmp_path / "after.json").read_text())["hyperedges"]
        assert shadow(drawn_hyperedges(shown["strokes"], names)) == shadow(after)
        check_column(hyperdo, every_stroke, usual, shown, 1, ["--do", setting])
        check_column(hyperdo, every_stroke, usual, shown, 2, ["--given", setting])
    assert any("impossible" in shown["notes"] for shown in seen["choices"])
    before = json.loads(every_stroke.read_text())["hyperedges"]
    assert shadow(drawn_hyperedges(seen["restored"], names)) == shadow(before)
