"""Whatever a variable or state is called, every picture, page, formula and CSV file shows it so."""

import csv
import io
import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

NAMES = [
    "</script><u>&amp;<!--",
    "=cmd()'\"]]>",
    "$x$ 5% \\N\\G\\",
    "@a\nb{_^~#}",
]
A, B, C, D = NAMES
STATES = ["+1+<u>\\l$", '-a"\n%s{}']


def shown(text):
    return text.replace("\n", "\\n")


@pytest.fixture
def model(write_model):
    return write_model(
        ([A], [B], [1, 2, 3, 1]),
        ([A, B], [C, D], [1, 2, 3, 4, 4, 1, 2, 2, 5, 1, 1, 3, 2, 6, 1, 1]),
        states=dict.fromkeys(NAMES, STATES),
    )


def svg_texts(svg):
    root = ElementTree.fromstring(svg)
    tags = {element.tag.split("}")[1] for element in root.iter()}
    assert tags <= {"svg", "g", "text", "path", "polygon", "polyline", "ellipse", "rect", "circle"}
    return "\n".join(root.itertext()).replace("\xa0", " ")


def test_svg_and_dot(hyperdo, model):
    words = ["draw", model, "--bars", "--compare", "--do", f"{B}={STATES[0]}"]
    words += ["--given", f"{A}={STATES[1]}", "--shift", f"{C}={STATES[0]}:1"]
    dot = hyperdo.text(*words, "--dot")
    laid_out = subprocess.check_output(["dot", "-Tsvg"], input=dot, encoding="utf-8")
    for svg in hyperdo.text(*words), re.sub("<title>.*</title>", "", laid_out):
        lines = svg_texts(svg).split("\n")
        assert {shown(name) for name in NAMES + STATES} <= set(lines)
        assert f"do: {shown(STATES[0])}" in lines


def test_charts(hyperdo, model, tmp_path):
    chart = tmp_path / "chart.svg"
    hyperdo.text("rank", model, f"{D}={STATES[0]}", "--chart", chart)
    texts = svg_texts(chart.read_text("utf-8"))
    assert f"P({shown(D)}={shown(STATES[0])})" in texts
    assert all(f"{shown(name)} = {shown(state)}" in texts for name in (A, B, C) for state in STATES)

    parents = ["--given", f"{A}={STATES[0]}", "--given", f"{B}={STATES[1]}"]
    hyperdo.text("feedback", model, C, *parents, "--chart", chart)
    texts = svg_texts(chart.read_text("utf-8"))
    assert all(shown(name) in texts for name in (C, D, STATES[1]))


class Page(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def test_the_report_has_the_elements_that_plain_names_give(hyperdo, model, tmp_path):
    awkward = hyperdo.text("report", model, "--title", A)
    plain = model.read_text()
    for i, name in enumerate(NAMES + STATES):
        plain = plain.replace(json.dumps(name), f'"name{i}"')
    model.write_text(plain)
    pages = Page(awkward), Page(hyperdo.text("report", model))
    first, second = ([tag for tag in page.tags if tag != ("span", [])] for page in pages)
    assert first == second
    assert all(shown(name) in pages[0].text for name in NAMES + STATES)
    content = json.loads(re.search('id="content">(.*?)</script>', awkward)[1])
    assert [each["name"] for each in content["variables"]] == [shown(name) for name in NAMES]


SIGNS = {r"{\backslash}": "\\", r"{\wedge}": "^", r"{\sim}": "~", "{<}": "<", "{>}": ">"}
SIGNS |= {f"\\{sign}": sign for sign in "#$%&_{}"}
LATEX_NAME = "(?:" + "|".join([r"\\text\{[^\\{}$%&#^_~<>]*\}", *map(re.escape, SIGNS)]) + ")+"


@pytest.mark.parametrize(
    "words",
    [["show"], ["intervene", A], ["identify", "--do", B, "--outcome", C, "--outcome", D]],
    ids=lambda words: words[0],
)
def test_latex(hyperdo, model, words):
    output = hyperdo.text(words[0], model, *words[1:], "--latex")
    formulas = re.findall(r"\\begin\{aligned\}(.*?)\\end\{aligned\}", output, re.S)
    for formula in formulas or [output]:
        assert "--" not in formula
        names = set()
        for written in re.findall(LATEX_NAME, formula):
            parts = re.finditer(r"\\text\{(.*?)\}|" + "|".join(map(re.escape, SIGNS)), written)
            name = "".join(part[1] or SIGNS[part[0]] for part in parts)
            names.add(json.loads(name) if name.startswith('"') else name)
        assert names == set(NAMES)
        rest = re.sub(LATEX_NAME, "", formula).replace("&=", "")
        assert not re.search("[$%&#~]", rest)
        assert rest.count("{") == rest.count("}")


def csv_output(hyperdo, *words):
    process = hyperdo.start(*words, encoding=None)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    rows = list(csv.reader(io.StringIO(output.decode(), newline="")))
    for cell in {cell for row in rows for cell in row}:
        assert not cell.startswith(tuple("=+-@")) or float(cell)
    return [[cell.removeprefix("'") for cell in row] for row in rows]


def test_csv(hyperdo, model, tmp_path):
    header, *rows = csv_output(hyperdo, "sample", model, "--rows", 20)
    assert header == NAMES
    assert len(rows) == 20
    assert {cell for row in rows for cell in row} == set(STATES)

    with open(tmp_path / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([NAMES, *([*row[:3], ""] for row in rows)])
    for words, column in ([B, D], f"{D}_predicted"), (["--impute"], D):
        header, *predicted = csv_output(hyperdo, "predict", model, file.name, *words)
        assert {len(row) for row in predicted} == {len(header)}
        assert {row[header.index(column)] for row in predicted} <= set(STATES)


def test_a_guarded_csv_file_is_read_back(hyperdo, model, tmp_path):
    hyperdo.text("sample", model, "--rows", 50, "-o", tmp_path / "rows.csv")
    assert hyperdo.json("fit", model, tmp_path / "rows.csv")["rows"] == 50


@pytest.mark.parametrize(("state", "cell"), [("--5", "'--5"), ("+-5", "'+-5"), ("-5", "-5")])
def test_only_one_sign_makes_a_number(hyperdo, write_model, state, cell):
    path = write_model(([], ["a"], [1]), states={"a": [state]})
    assert hyperdo.text("sample", path, "--rows", 1).split() == ["a", cell]
