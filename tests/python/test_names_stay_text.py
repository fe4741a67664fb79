"""Whatever a variable or state is called, a notebook shows it so."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import hyperdo as hd

X, Y, Z = (f"{letter}</script><u>&amp;\"'$a$ \\(\\N%\n" for letter in "xyz")
LOW, HIGH = "<u>$lo$", "=cmd()<u>\\"
MODEL = hd.Model(
    {name: [LOW, HIGH] for name in (X, Y, Z)},
    [([X], [Y], [9, 1, 2, 8]), ([Y], [Z], [7, 1, 1, 5])],
)
PAIR = hd.Model({X: [LOW, HIGH], Y: [LOW, HIGH]}, [([], [X, Y], [9, 1, 2, 8])])


@pytest.fixture(scope="module")
def rows():
    return MODEL.sample(300, seed=1)


def quoted(name):
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name).replace("\n", r"\x0a") + '"'


def fitted_network(rows):
    units = rows.assign(id=range(len(rows)))
    return hd.network(f"{quoted(X)} -> {quoted(Y)}", units)


def measured(rows):
    numbers = {name: rows[name].cat.codes + rows.index % (3 + i) for i, name in enumerate(rows)}
    return hd.fit(" -> ".join(map(quoted, rows)), rows.assign(**numbers), family="gaussian")


RESULTS = {
    "marginals": lambda rows: MODEL.query(do={X: LOW}),
    "joint": lambda rows: MODEL.query([X, Y], joint=True),
    "explanation": lambda rows: MODEL.query(most_probable=True),
    "rows": lambda rows: MODEL.query_rows(rows[[X]].head(2), Z),
    "effect": lambda rows: MODEL.effect({Z: HIGH}, X, given={Y: LOW}),
    "range": lambda rows: MODEL.effect({Z: HIGH}, X, pattern=MODEL.graph.cpdag()),
    "ranking": lambda rows: MODEL.rank({Z: HIGH}),
    "chart": lambda rows: MODEL.rank({Z: HIGH}).chart(),
    "best set": lambda rows: MODEL.best_set({Z: HIGH}, 2),
    "counterfactual": lambda rows: MODEL.counterfactual(Y, seen={Y: LOW}, do={X: HIGH}),
    "causation": lambda rows: MODEL.causation({X: HIGH}, {Y: HIGH}),
    "feedback": lambda rows: PAIR.feedback(X),
    "fit": lambda rows: hd.fit(MODEL.graph, rows).fit_summary,
    "check": lambda rows: hd.check(MODEL.graph, rows),
    "learn": hd.learn,
    "compare": lambda rows: hd.compare(MODEL.graph, MODEL.graph.intervene([Y])),
    "network": fitted_network,
    "graph": lambda rows: MODEL.graph,
    "pattern": lambda rows: MODEL.graph.cpdag().draw(),
    "picture": lambda rows: MODEL.draw(bars=True),
    "coefficients": lambda rows: measured(rows).fit_summary,
    "measured ranking": lambda rows: measured(rows).rank(Z).chart(),
    "measured effect": lambda rows: measured(rows).effect(Z, X),
    "moments": lambda rows: measured(rows).query(do={X: 1}),
    "measured picture": lambda rows: measured(rows).draw(bars=True, do={X: 1}),
}


class Fragment(HTMLParser):
    def __init__(self, fragment):
        super().__init__()
        self.tags, self.runs, self.is_typeset = set(), [], True
        self.feed(fragment)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.is_typeset &= "mathjax_ignore" not in dict(attrs).get("class", "")

    def handle_data(self, data):
        self.runs.append(data)


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_shows_its_names(rows, kind):
    result = RESULTS[kind](rows)
    if hasattr(result, "_repr_svg_"):
        root = ElementTree.fromstring(result._repr_svg_())
        assert not [each for each in root.iter() if each.tag.endswith(("}u", "}script"))]
        assert "</script><u>&amp;" in "".join(root.itertext())
    if hasattr(result, "_repr_html_") or not hasattr(result, "_repr_svg_"):
        fragment = Fragment(result._repr_html_())
        assert not fragment.tags & {"u", "script"}
        assert "</script><u>&amp;" in "".join(fragment.runs)
        # MathJax looks for its delimiters within runs of text.
        assert not (fragment.is_typeset and any(re.search(r"\$.|\\\(", r) for r in fragment.runs))
