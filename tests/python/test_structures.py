import pickle
from itertools import combinations

import pytest

import hyperdo as hd

FIGURE_2 = "a -> c; a -> d; a -> e; b -> d; b -> e; c -- d; d -- e"


@pytest.mark.parametrize("k", [2, 3, 10])
def test_figure_1_needs_cubic_tables_where_its_shadow_needs_a_quartic_one(k):
    graph = hd.Hypergraph(f"a, b => c; a, b => d; => c, d; a, b, c, d: {str([*range(k)])[1:-1]}")
    assert graph.shadow() == hd.Hypergraph("a, b -> c, d; c -- d")
    assert graph.parameters() == (2 * k + 2 * k**3 + k**2, (k - 1) * (2 + 2 * k**2 + k - 1))
    assert graph.shadow().parameters() == (2 * k + k**4, 2 * (k - 1) + k**2 * (k**2 - 1))


def test_figure_2_redirects_and_deletes():
    graph = hd.Hypergraph(FIGURE_2)
    assert graph.intervene("c") == hd.Hypergraph("a, b -> d, e; c -> d -- e")
    assert graph.intervene("c", by="deletion") == hd.Hypergraph("a, b -> d, e; d -- e")


def test_figure_3_gives_equation_9():
    graph = hd.Hypergraph(FIGURE_2).canonical_hypergraph()
    assert graph.hyperedges == [(("a",), ("c", "d")), (("a", "b"), ("d", "e"))]
    assert graph.intervene("c") == hd.Hypergraph("a, c => d; a, b => d, e")
    assert "= ψ3(a, c, d) ψ4(a, b, d, e) / Z3(a, c, b)" in graph.factorisation(do="c")


def test_figure_4_does_not_commute_edge_for_edge():
    graph = hd.Hypergraph("a -> d; c -- d")
    assert graph.intervene("c") == graph.intervene("c", by="graph") == hd.Hypergraph("a, c => d")
    assert graph.intervene("c", by="hypergraph") == hd.Hypergraph("a => d; c => d")


def test_the_slides_truncated_factorisation():
    graph = hd.Hypergraph("x1 -> x2 -> x3 -> x4; x1 -> x3")
    assert "= p(x1) p(x2 | x1) p(x3 | x1, x2) p(x4 | x3)\n" in graph.factorisation()
    assert "| do(x2)) = p(x1) p(x3 | x1, x2) p(x4 | x3)\n" in graph.factorisation(do="x2")
    assert graph.intervene("x2") == hd.Hypergraph("x1, x2 -> x3; x3 -> x4")


def test_the_slides_interventions_as_variables():
    graph = hd.Hypergraph("x -> t -> y; x => z; F_t; t: no, yes").intervene(["t", "z"], "regimes")
    assert graph == hd.Hypergraph("x, F_t_ -> t; t -> y; x => z; F_z => z; F_t")
    assert graph.states["F_t_"] == ["idle", "do_no", "do_yes"]


def test_descendants_follow_lines_after_an_arrow():
    graph = hd.Hypergraph("a -> b -- c -> d")
    assert graph.descendants("a") == ["b", "c", "d"]
    assert graph.descendants("b") == ["d"]


def test_hidden_causes_count():
    graph = hd.Hypergraph("t -> y; t <-> y")
    assert graph.parents("y") == ["t", "U_t_y"]
    assert graph.intervene("t") == hd.Hypergraph("t -> y")
    kept = hd.Hypergraph("t <-> y -- z").intervene("t")
    assert kept == hd.Hypergraph("t; U_t_y -> y -- z; hidden U_t_y")


@pytest.mark.parametrize(
    ("text", "sizes"),
    [("a -> b <- c", (2, 1, 1)), ("a -> b -- c", (2, None, None)), ("a;", (None, None, None))],
)
def test_uniformity(text, sizes):
    assert hd.Hypergraph(text).uniformity() == sizes


def test_text_files_and_models_are_interchangeable(tmp_path, example2):
    graph = example2.graph
    graph.save(tmp_path / "graph.txt")
    example2.save(tmp_path / "a--b, c.json")
    files = [tmp_path / "graph.txt", tmp_path / "a--b, c.json"]
    for source in [str(graph), graph, example2, *files, *map(str, files)]:
        assert hd.Hypergraph(source) == graph
        assert hd.Hypergraph(source).states == dict(example2.variables)
    mixed = hd.Hypergraph('b, a; a -> b; a <-> "c d"; hidden a; b: x, y')
    assert str(pickle.loads(pickle.dumps(mixed))) == str(mixed)


@pytest.mark.parametrize("name", ["graph", "graph.txt", "run--2.txt", "a,b.dag", "C:\\g", "m.json"])
def test_a_mistyped_file_name_is_no_structure(name):
    with pytest.raises(hd.InputError, match=r"(?i)no (such )?file"):
        hd.Hypergraph(name)


def test_latex_escapes_names():
    latex = hd.Hypergraph(r'"}\input{x}$" -> my_y').factorisation(latex=True)
    assert r"\input" not in latex
    assert r"p(\}{\backslash}\text{input}\{\text{x}\}\$)" in latex
    assert r"\sum_{\text{my}\_\text{y}}" in latex


def test_many_parents_on_one_component():
    parents = ", ".join(f"p{i}" for i in range(10_000))
    graph = hd.Hypergraph(f"{parents} -> c, d; c -- d -- e")
    assert [(len(tail), head) for tail, head in graph.hyperedges] == [
        (10_000, ("c", "d")),
        (0, ("d", "e")),
    ]
    assert len(graph.markov_blanket("p0")) == 10_001
    assert graph.parameters().free == float("inf")
    with pytest.raises(hd.LimitError, match="moral graph"):
        graph.moral_graph()
    with pytest.raises(hd.LimitError, match="shadow"):
        hd.Hypergraph(f"=> {parents}").shadow()


def test_exponentially_many_cliques_are_listed_only_on_request():
    pairs = combinations(range(90), 2)
    graph = hd.Hypergraph("; ".join(f"v{i} -- v{j}" for i, j in pairs if i // 3 != j // 3))
    assert len(graph.intervene("v0").children("v0")) == 87
    with pytest.raises(hd.LimitError, match="too many cliques"):
        graph.canonical_hypergraph()


def test_a_few_relatives_among_many_vertices_come_once_and_in_order():
    others = "; ".join(f"v{i}" for i in range(1000))
    graph = hd.Hypergraph(f"a; b; c; c, a, b -> d; b, a -> e; d -- e; f => d; g, a => h; {others}")
    assert graph.parents(["e", "d"]) == ["a", "b", "c", "f"]
    assert graph.closure(["e", "e"]) == ["a", "b", "d", "e"]
    assert graph.neighbours("d") == ["e"]
    assert graph.co_tails("a") == ["b", "c", "g"]
    assert graph.co_tails("f") == []
