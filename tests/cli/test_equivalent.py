import pytest


def test_the_witness_in_json(hyperdo):
    assert hyperdo.json("equivalent", "a -> c -- d <- b", "a -- c -- d -- b") == {
        "sense": "markov",
        "equivalent": False,
        "witness": {
            "kind": "complex",
            "only_in": "first",
            "vertices": ["a", "c", "d", "b"],
            "separation": {"x": "a", "y": "b", "given": [], "holds_in": "first"},
        },
    }


def test_each_structure_has_its_own_intervened_set(hyperdo):
    pair = ["a -> b -> x", "y -> a -> b"]
    assert hyperdo.json("equivalent", *pair, "--do-first", "x", "--do-second", "y")["equivalent"]
    assert "Only the second has the vertex y" in hyperdo.text("equivalent", *pair, "--do-first=x")


def test_the_class_of_a_model(hyperdo):
    found = hyperdo.json("equivalent", "examples/example2.json")
    assert found["complexes"] == [["a", "d", "b"], ["a", "e", "b"]]
    assert (found["dag_count"], found["cpdag"]["undirected"]) == ("2", [["d", "e"]])


def test_listed_dags_are_equivalent(hyperdo):
    lines = hyperdo.text("equivalent", "a -> b -> c", "--list", "9").split("DAGs:\n")[1]
    dags = lines.strip().split("\n")
    assert len(set(dags)) == 3
    assert all(hyperdo.json("equivalent", dag, "a -- b -- c")["equivalent"] for dag in dags)


def test_a_published_network(hyperdo, shared):
    found = hyperdo.json("equivalent", shared / "data/networks/alarm.bif.gz", "--list", "100")
    assert [len(found["cpdag"][key]) for key in ("arrows", "undirected")] == [42, 4]
    assert (found["dag_count"], len(found["dags"])) == ("16", 16)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a <-> b"], "every vertex observed"),
        (["a -> b", "--do", "a"], "compare two structures"),
        (["a -> b", "a -> b", "--list", "1"], "give only one"),
        (["a -> b"] * 3, "one or two structures"),
        (["a -> b", "a -> b", "--do", "z"], "'z'"),
    ],
)
def test_refusals(hyperdo, words, message):
    assert message in hyperdo.error(2, "equivalent", *words)
