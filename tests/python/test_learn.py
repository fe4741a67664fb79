import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hyperdo as hd

GARDEN = Path(__file__).parents[2] / "examples/garden.csv"
TRUTH = "rain <- season -> sprinkler; rain, sprinkler -> wet -> slippery"


@pytest.fixture
def garden():
    counts = pd.read_csv(GARDEN)
    return counts.loc[counts.index.repeat(counts.pop("count"))].reset_index(drop=True)


@pytest.fixture
def path():
    """Rows from A -> B -> C."""
    flips = np.random.default_rng(1).random((3, 3000)) < [[0.5], [0.15], [0.15]]
    return pd.DataFrame(dict(zip("ABC", flips.cumsum(axis=0) % 2, strict=True)))


@pytest.mark.parametrize("options", [{}, {"method": "hc", "criterion": "bic"}, {"method": "pc"}])
def test_finds_the_class(garden, options):
    found = hd.learn(garden, **options)
    assert found.arrows == [("rain", "wet"), ("sprinkler", "wet"), ("wet", "slippery")]
    assert found.undirected == [("rain", "season"), ("season", "sprinkler")]
    assert (found.kind, found.rows, found.lines, found.notes) == ("dag", len(garden), [], [])
    assert found == hd.Hypergraph(TRUTH).cpdag()


def test_every_form_of_the_table_gives_one_result(garden, tmp_path):
    expected = repr(hd.learn(GARDEN, weight="count", bootstrap=5))
    blanks = pd.DataFrame(None, index=range(50), columns=garden.columns)
    garden.to_csv(tmp_path / "rows.csv", sep=";")
    for table in [
        garden.astype("category"),
        garden[garden.columns[::-1]].sample(frac=1, random_state=0),
        pl.DataFrame(garden.to_dict("list")),
        pd.concat([blanks, garden]),
        tmp_path / "rows.csv",
    ]:
        assert repr(hd.learn(table, bootstrap=5)) == expected


def test_knowledge_in_each_form(garden, tmp_path):
    (tmp_path / "tiers.txt").write_text("# earliest first\nseason\nrain, sprinkler\n")
    for known in [
        {"require": "season -> rain, sprinkler"},
        {"require": [("season", "rain"), "Season -> sprinkler"]},
        {"require": hd.Hypergraph(TRUTH)},
        {"forbid": "rain -> season; sprinkler -> season; season -> wet -> rain"},
        {"tiers": ["season", {"rain", "sprinkler"}]},
        {"tiers": "season -> rain, sprinkler"},
        {"tiers": tmp_path / "tiers.txt"},
    ]:
        assert hd.compare(hd.learn(garden, **known), TRUTH, as_written=True).shd == 0, known
    assert ("season", "slippery") in hd.learn(garden, require="season -> slippery").arrows
    assert ("rain", "season") not in hd.learn(garden, forbid="season -- rain").undirected


@pytest.mark.parametrize("options", [{}, {"method": "pc"}, {"kind": "chain"}])
def test_a_forbidden_edge_invents_no_collider(path, options):
    found = hd.learn(path, forbid="A -- C", **options)
    assert (found.arrows, found.undirected) == ([], [("A", "B"), ("B", "C")])


def test_rows_under_an_intervention_direct_its_edges(path):
    path["set"] = ""
    path.loc[:999, "set"] = "C"
    path.loc[:999, "C"] = np.arange(1000) % 2
    found = hd.learn(path, intervened="set")
    assert (found.arrows, found.undirected) == ([("B", "C")], [("A", "B")])
    with pytest.raises(hd.InputError, match="can tell that edge's direction"):
        hd.fit("pdag { A -- B -- C }", path, intervened="set")
    assert hd.learn(path[1000:], intervened="set").arrows == []


def test_no_row_is_lost_to_a_missing_cell(path):
    gaps = path.astype(float).mask(np.arange(len(path))[:, None] % 3 == np.arange(3))
    gaps[:600] = path[:600]
    found = hd.learn(gaps)
    assert found.rows == len(path)
    assert found.undirected == [("A", "B"), ("B", "C")]
    assert "missing" in found.notes[0]


@pytest.mark.parametrize("kind", ["dag", "chain", "hypergraph"])
def test_identical_and_constant_columns(path, kind):
    table = path.assign(Z=path["B"], K="same")
    found = hd.learn(table, kind, bootstrap=4)
    assert found.undirected == [("A", "B"), ("B", "C"), ("B", "Z")]
    assert found.notes[0].endswith(": K")
    assert found.notes[1].endswith("Z copies B")
    try:
        hd.set_threads(1)
        assert repr(hd.learn(table[table.columns[::-1]], kind, bootstrap=4)) == repr(found)
    finally:
        hd.set_threads(0)


@pytest.mark.parametrize(
    "options", [{}, {"method": "pc"}, {"kind": "chain"}, {"kind": "hypergraph"}]
)
def test_neither_of_two_copies_is_given_the_effect(garden, options):
    table = garden.assign(wet2=garden["wet"])
    found = hd.learn(table, **options)
    assert ("wet", "wet2") in found.undirected
    model = hd.fit(found, table)
    for cause in ["wet", "wet2"]:
        with pytest.raises(hd.NoAnswerError, match="copy each other"):
            model.query(["slippery"], do={cause: "yes"})
        with pytest.raises(hd.NoAnswerError, match="copy each other"):
            model.effect({"slippery": "yes"}, cause)
        with pytest.raises(hd.NoAnswerError, match="undetermined"):
            hd.effect(found, table, {"slippery": "yes"}, cause, bootstrap=0)
    assert model.query(["wet2"], given={"wet": "no"})["wet2"]["no"] > 0.99
    assert hd.effect(found, table, {"wet2": "yes"}, "rain", bootstrap=0).range[1].difference > 0.4


def test_two_rows_tell_a_column_from_its_copy(path):
    table = path.assign(Z=path["B"])
    table.loc[[path["B"].idxmin(), path["B"].idxmax()], "Z"] = [1, 0]  # The totals stay equal.
    assert not hd.effect(
        "pdag { A -- B -- C; B -- Z }", table, {"C": 1}, "Z", bootstrap=0
    ).determined


@pytest.mark.parametrize(
    "known",
    [{"require": "season -> rain"}, {"forbid": "rain -> season"}, {"tiers": "season; rain"}],
)
def test_a_hypergraph_takes_an_order_with_gaps(garden, known):
    found = hd.learn(garden, "hypergraph", **known)
    assert ("season", "rain") in found.arrows
    assert (("rain", "sprinkler"), ("wet",)) in found.hyperedges
    assert (found.undirected, found.lines) == ([("season", "sprinkler"), ("slippery", "wet")], [])
    assert "refine a chain graph" in found.notes[0]


@pytest.mark.parametrize("options", [{"method": "pc"}, {"kind": "chain"}])
def test_edges_that_too_few_rows_leave_are_named(options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame((rng.integers(0, 5, (200, 1)) + rng.integers(0, 2, (200, 3))) % 5)
    found = hd.learn(table, **options)
    assert len(found.undirected) == 3
    assert "given a neighbour" in found.notes[0]


def test_stability_tells_a_strong_edge_from_a_weak_one():
    counts = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    shares = [
        hd.learn(counts | {"n": [n, 500 - n, 500 - n, n]}, weight="n", bootstrap=200).stability
        for n in (400, 275)
    ]
    assert shares[0].to_numpy().tolist() == [["a", "b", 1, 0, 0, 1]]
    # This G² is 10, about the price of an edge, so resamples fall on either side.
    assert 0.3 < shares[1].loc[0, "stability"] < 0.7


def test_stability_follows_the_direction(garden):
    table = hd.learn(garden, bootstrap=10).stability.set_index(["first", "second"])
    assert table.loc[("rain", "wet"), "forward"] > 0.7
    assert table.loc[("slippery", "wet"), "backward"] > 0.7
    with pytest.raises(hd.InputError, match="bootstrap=100"):
        _ = hd.learn(garden).stability


def test_declared_states_reach_the_model(path):
    path["A"] = path["A"].map({0: "lo", 1: "N/A"})
    with pytest.raises(hd.InputError, match="under 'require'"):
        hd.learn(path)
    found = hd.learn(path, require='A: lo, "N/A"')
    assert hd.fit(found, path).variables["A"] == ["lo", "N/A"]
    assert not hd.effect(found, path, {"B": 1}, "A", bootstrap=0).determined


def test_learned_hyperedges_are_mutual_only_when_declared(path):
    found = hd.learn(path, "hypergraph", bootstrap=5)
    assert found.hyperedges == [((), ("A", "B")), ((), ("B", "C"))]
    assert (found.undirected, found.lines) == ([("A", "B"), ("B", "C")], [])
    assert found.hyperedge_stability.loc[0].tolist() == [(), ("A", "B"), 1]
    assert hd.compare(found, "=> A, B; => B, C").hyperedges == (2, 2, 2, 1, 1)
    with pytest.raises(hd.NoAnswerError, match="undetermined"):
        hd.fit(found, path).query(["C"], do={"B": 1})
    ends = hd.effect(found, path, {"C": 1}, "B", bootstrap=0).range
    assert [end.difference for end in ends] == pytest.approx([0, 0.7], abs=0.03)

    for declared in [{"mutual": True}, {"blocks": "A; B, C"}, {"refine": "A -- B -- C -- A"}]:
        found = hd.learn(path, "hypergraph", **declared)
        assert (found.undirected, found.lines[-1]) == ([], ("B", "C"))
        answer = hd.fit(found, path).query(["C"], do={"B": 1})
        assert answer["C"]["1"] == pytest.approx(0.85, abs=0.03)


def test_a_learned_chain_graph_keeps_its_lines_undecided(garden):
    found = hd.learn(garden, "chain")
    assert found.undirected == [("rain", "season"), ("season", "sprinkler"), ("slippery", "wet")]
    assert found.complex_arrows == [("rain", "wet"), ("sprinkler", "wet")]
    with pytest.raises(hd.NoAnswerError, match="undetermined"):
        hd.fit(found, garden).query(["wet"], do={"rain": "yes"})
    with pytest.raises(hd.InputError, match="undecided"):
        hd.Hypergraph(found)
    declared = hd.learn(garden, "chain", blocks="season, rain, sprinkler; wet, slippery")
    assert (hd.Hypergraph(declared).lines, declared.undirected) == (found.undirected, [])


def test_views_and_pickling(path):
    found = hd.learn(path.rename(columns={"A": "<b>é"}))
    assert "<b>" not in found._repr_html_()
    assert found.draw().dot.count("style=dotted") == 2
    assert found.draw(around="C").dot.count("style=dotted") == 1
    again = pickle.loads(pickle.dumps(found))
    assert (again, repr(again)) == (found, repr(found))
    assert hd.Pattern.load(found.to_text()) == found


@pytest.mark.parametrize(
    ("extra", "options", "message"),
    [
        ({"id": range(3000)}, {}, "column 'id'.*'ignore'"),
        ({"id": pd.Categorical(range(3000))}, {}, "column 'id'.*'ignore'"),
        ({"x": np.linspace(0, 1, 3000)}, {}, "column 'x'.*--family gaussian.*--bins"),
        ({"x": None}, {}, "every cell of the column 'x' is missing"),
        ({"Freq": 2}, {}, "under 'weight'"),
        ({"w": 1 / 3000}, {"weight": "w"}, "scale any weights"),
        ({}, {"ignore": "D"}, "no column is named 'D'"),
        ({}, {"ignore": list("ABC")}, "no column is left"),
        ({}, {"columns": []}, "columns must be"),
        ({}, {"kind": "tree"}, "dag, chain or hypergraph"),
        ({}, {"alpha": 0.1}, "alpha applies only"),
        ({}, {"criterion": "bdeu", "sample_size": 0}, "above 0"),
        ({}, {"blocks": [["A", "B"]]}, "give them as tiers"),
        ({}, {"tiers": "A; B, A"}, "'A' twice"),
        ({}, {"tiers": "# none"}, "there is no name"),
        ({}, {"forbid": ""}, "there is no vertex"),
        ({}, {"tiers": "A B; C"}, "1:3: expected a comma"),
        ({}, {"require": "A -> Q"}, "in the required edges, no column is named 'Q'"),
        ({}, {"require": "A -> B -> C -> A"}, "cycle"),
        ({}, {"require": "A -> B", "tiers": "B; A"}, "is required, but"),
        ({}, {"forbid": "A, B => C"}, "only edges count"),
        ({}, {"kind": "chain", "require": "A -> B", "blocks": "A, B"}, "share a block"),
    ],
)
def test_bad_input_names_the_remedy(path, extra, options, message):
    with pytest.raises(hd.InputError, match=message):
        hd.learn(path.assign(**extra), **options)


def test_columns_can_be_chosen(path):
    table = path.assign(id=range(3000))
    assert hd.learn(table, ignore="ID") == hd.learn(path)
    assert hd.learn(table, columns=["C", "A"]).undirected == [("A", "C")]


def test_too_many_variables_are_refused():
    with pytest.raises(hd.LimitError, match="limit is 5000"):
        hd.learn(pd.DataFrame(np.zeros((2, 5001))))


def test_compare_counts_each_kind_of_error():
    distance = hd.compare("a -> b -> c; a -> d", "a -> b <- c; c -> e", as_written=True)
    assert distance.differences == [
        ("a", "d", "->", "none"),
        ("b", "c", "->", "<-"),
        ("c", "e", "none", "->"),
    ]
    assert (distance.shd, distance.unshared, distance.hyperedges) == (3, ["d", "e"], None)
    assert distance.adjacencies == (3, 3, 2, 2 / 3, 2 / 3)
    assert distance.arrows == (3, 3, 1, 1 / 3, 1 / 3)


def test_compare_takes_classes_by_default():
    assert hd.compare("a -> b -> c", "c -> b -> a").shd == 0
    assert hd.compare("a -> b -> c", "a -- b -- c").shd == 0
    assert hd.compare("a -> b -> c", "a -> b <- c").arrows == (0, 2, 0, None, 0)
    assert hd.compare("pdag { a -- b -- c -- d -- a }", "a -> b -> c -> d").shd == 1


def test_compare_hyperedges():
    distance = hd.compare("=> a, b; => b, c; => a, c; c => d", "=> a, b, c; => a, b; => c, d")
    assert (distance.shd, distance.hyperedges) == (0, (4, 2, 1, 1 / 4, 1 / 2))
    assert hd.compare("c => d", "=> c, d", as_written=True).hyperedges.both == 0
