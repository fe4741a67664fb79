import pytest

EXAMPLE = "examples/example2.json"


def test_show_gives_the_formula_and_the_cost(hyperdo):
    text = hyperdo.text("show", EXAMPLE)
    assert "p(c, d, e | a, b) = ψ3(a, c, d) ψ4(a, b, d, e) / Z3(a, b)" in text
    assert "Cost of all marginals" in text


def test_show_redirects(hyperdo):
    summary = hyperdo.json("show", EXAMPLE, "--do", "d=yes")
    assert summary["do"] == {"d": "yes"}
    components = {"".join(c["variables"]): "".join(c["parents"]) for c in summary["components"]}
    assert components == {"a": "", "b": "", "c": "ad", "e": "abd"}


def test_show_costs_a_query_that_cannot_run(hyperdo, write_grid):
    grid = write_grid(40)
    cost = hyperdo.json("show", grid)["cost"]
    assert cost["bytes"] > 2**40
    assert not cost["within_limit"]
    cuts = [f"--do=v{i}_{j}=0" for i in range(0, 40, 4) for j in range(40)]
    assert hyperdo.json("show", grid, *cuts)["cost"]["within_limit"]


@pytest.mark.parametrize(
    ("size", "expected"), [("500MB", 5e8), ("1.5 gb", 1.5e9), ("2GiB", 2**31), ("3k", 3e3), (7, 7)]
)
def test_sizes(hyperdo, size, expected):
    assert hyperdo.json("show", EXAMPLE, "--memory-limit", size)["cost"]["memory_limit"] == expected


def test_show_is_short_unless_asked(hyperdo, long_chain):
    assert len(hyperdo.text("show", long_chain).splitlines()) < 200
    assert "p(x9999 | x9998) = " in hyperdo.text("show", long_chain, "--all")


@pytest.mark.parametrize(
    "name", ["stones.bif", "stones.json.gz", "stones.BIF.gz", "s.xdsl", "s.net.gz", "s.xmlbif"]
)
def test_a_converted_network_gives_the_same_answers(hyperdo, tmp_path, name):
    path = tmp_path / name
    assert hyperdo.json("convert", "examples/kidney_stones.json", path)["path"] == str(path)
    answer = hyperdo.json("query", path, "--do", "treatment=open")
    assert answer["marginals"]["success"]["yes"] == pytest.approx(0.8325462)


def test_convert_says_what_a_format_loses(hyperdo, tmp_path):
    result = hyperdo.run("convert", "examples/kidney_stones.json", tmp_path / "stones.uai")
    assert result.returncode == 0
    assert result.stderr.startswith("note: ")
    assert result.stdout.startswith("Wrote 3 variables")


def test_a_failed_conversion_writes_nothing(hyperdo, tmp_path):
    assert "bif" in hyperdo.error(2, "convert", EXAMPLE, tmp_path / "model.xyz")
    assert "absent" in hyperdo.error(2, "convert", EXAMPLE, tmp_path / "absent/model.json")
    assert not list(tmp_path.iterdir())


def test_convert_writes_the_graph_of_a_model_or_a_structure(hyperdo, tmp_path):
    path = tmp_path / "g.dagitty.gz"
    notices = hyperdo.json("convert", EXAMPLE, path)["notices"]
    assert "interventions inside components are not preserved" in notices[0]
    assert hyperdo.json("convert", "u -> t -> y; u -> y; hidden u", path)["notices"] == []
    assert hyperdo.json("convert", path, tmp_path / "g.txt")["variables"] == 3
    assert "hidden u" in (tmp_path / "g.txt").read_text()
    for source in path, "a -> b":
        assert "no numbers" in hyperdo.error(2, "convert", source, tmp_path / "m.net")


def test_convert_says_that_ties_and_the_numbers_of_measurements_are_lost(hyperdo, tmp_path):
    tied = tmp_path / "tied.json"
    units = ["--units", "examples/flu_people.csv"]
    hyperdo.text("network", "vaccinated -> ill", *units, "-o", tied)
    assert "keeps the ties" in " ".join(
        hyperdo.json("convert", tied, tmp_path / "m.uai")["notices"]
    )

    (tmp_path / "rows.csv").write_text("x,y\n0.5,1.5\n1.5,2.1\n2.5,4.7\n3.5,4.9\n")
    fitted = tmp_path / "fit.json"
    hyperdo.text("fit", "x -> y", tmp_path / "rows.csv", "--family", "gaussian", "-o", fitted)
    assert (
        "drops the numbers" in hyperdo.json("convert", fitted, tmp_path / "g.dagitty")["notices"][0]
    )


def test_too_many_edges_get_a_remedy_that_keeps_the_model(hyperdo, tmp_path):
    causes, effects = (", ".join(f"{stem}{i}" for i in range(1001)) for stem in "ab")
    message = hyperdo.error(3, "convert", f"{causes} -> {effects}", tmp_path / "g.txt")
    assert "one hyperedge for each effect" in message
