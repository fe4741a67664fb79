import pytest

MODEL = "examples/example2.json"
GRAPH = "a -> c, d, e; b -> d, e; c -- d -- e"


def test_show_describes_a_structure(hyperdo):
    summary = hyperdo.json("show", "a, b => c; a, b => d; => c, d")
    assert summary["components"][-1] == {"variables": ["c", "d"], "parents": ["a", "b"]}
    assert summary["factorisation"]["parameters"] == {"entries": 24, "free": 11}
    assert summary["factorisation"]["shadow_parameters"] == {"entries": 20, "free": 14}
    assert "count as binary" in hyperdo.text("show", GRAPH)
    assert "count as binary" not in hyperdo.text("show", MODEL, "--structure")


def test_show_lists_relatives(hyperdo):
    assert hyperdo.json("show", MODEL, "--vertex", "c")["boundary"] == ["a", "d"]
    assert hyperdo.json("show", MODEL, "--vertex", "c, d")["boundary"] == ["a", "b", "e"]
    assert hyperdo.json("show", '"c,d" -> e', "--vertex", "c,d")["children"] == ["e"]


@pytest.mark.parametrize(
    "form", ["text", "shadow", "hypergraph", "moral", "components", "maximal", "undirected"]
)
def test_each_form_reads_back(hyperdo, tmp_path, form):
    (tmp_path / "form").write_text(hyperdo.text("show", MODEL, "--as", form))
    again = hyperdo.json("show", tmp_path / "form", "--as", "text")
    assert again == hyperdo.json("show", MODEL, "--as", form)


def test_what_is_past_a_limit_gets_no_number(hyperdo, tmp_path):
    (tmp_path / "wide").write_text("=> " + ", ".join(f"v{i}" for i in range(7000)))
    facts = hyperdo.json("show", tmp_path / "wide")["factorisation"]
    assert facts["shadow_parameters"] is None
    assert "limit" in facts["notes"][0]
    assert "limit" in hyperdo.error(3, "show", tmp_path / "wide", "--as", "shadow")


@pytest.mark.parametrize("by", ["as-written", "graph", "hypergraph", "deletion", "shrinking"])
def test_each_procedure_leaves_the_same_parameters(hyperdo, by):
    result = hyperdo.json("intervene", GRAPH, "c", "--by", by)
    assert result["procedure"] == by
    assert result["before"]["parameters"]["free"] == 18
    assert result["after"]["parameters"]["free"] == 14


def test_intervene_says_which_procedure_it_used(hyperdo):
    assert "for chain graphs" in hyperdo.text("intervene", GRAPH, "c")
    assert "redirecting hyperedges" in hyperdo.text("intervene", MODEL, "--do", "c")


def test_intervene_writes_a_model_or_a_structure(hyperdo, tmp_path):
    hyperdo.text("intervene", MODEL, "--do", "c=yes", "--output", tmp_path / "done.json")
    marginals = hyperdo.json("query", tmp_path / "done.json")["marginals"]
    assert marginals["d"]["yes"] == pytest.approx(0.756784, abs=1e-6)
    result = hyperdo.json("intervene", GRAPH, "c", "--output", tmp_path / "done.txt")
    assert hyperdo.json("show", tmp_path / "done.txt", "--as", "text") == result["structure"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["show", "grpah.txt"], "no file 'grpah.txt'"),
        (["show", "a -> b", "--as", "shadwo"], "did you mean 'shadow'?"),
        (["show", "a -> b", "--do", "a=1"], "hyperdo intervene"),
        (["show", "# a -> b"], "no vertex"),
        (["intervene", GRAPH], "at least one"),
        (["intervene", GRAPH, "c=yes"], "write c alone"),
        (["intervene", GRAPH, "c", "--output", "OUT"], "no numbers"),
        (["intervene", MODEL, "c", "--output", "OUT"], "X=STATE"),
        (["intervene", MODEL, "c=yes", "c=no"], "twice"),
        (["intervene", MODEL, "c=yes", "--by", "graph", "--output", "OUT"], "not a model"),
    ],
)
def test_bad_usage(hyperdo, tmp_path, words, expected):
    words = [tmp_path / "out.json" if word == "OUT" else word for word in words]
    assert expected in hyperdo.error(2, *words)
    assert not list(tmp_path.iterdir())
