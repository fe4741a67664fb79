import pytest


def test_separated_gives_the_route(hyperdo):
    assert hyperdo.json("separated", "a -> c <- b; d", "a,d", "b", "--given", "c") == {
        "statement": {"first": ["a", "d"], "second": ["b"], "given": ["c"]},
        "separated": False,
        "route": {
            "vertices": ["a", "c", "b"],
            "links": ["->", "<-"],
            "junctions": [{"kind": "collider", "vertices": ["c"], "opened_by": "c"}],
        },
    }
    assert hyperdo.json("separated", "a -> c <- b", "a", "b")["separated"]


def test_an_empty_separator_is_not_a_missing_one(hyperdo):
    assert hyperdo.json("separated", "a; b", "a", "b", "--find") == {"separator": []}
    assert hyperdo.json("separated", "a -- b", "a", "b", "--find") == {"separator": None}


@pytest.mark.parametrize(("limit", "complete"), [(2, False), (3, True)])
def test_a_list_says_when_it_is_cut_short(hyperdo, limit, complete):
    found = hyperdo.json("separated", "a; b; c", "--list", "local", "--limit", limit)
    assert (len(found["statements"]), found["complete"]) == (limit, complete)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["separated", "a -> b", "a"], "two sets"),
        (["separated", "a -> b", "a", "c"], "'c'"),
        (["separated", "a -> b", "a", "b", "--forbid", "a"], "--find"),
        (["separated", "a -> b", "a", "b", "--list", "local"], "--list"),
        (["separated", "a -> b", "--list", "global"], "'local' or 'pairwise'"),
        (["separated", "a -> b", "a", ""], "each side"),
        (["separated", "a -> c -> b", "a", "b", "--given", "c=yes"], "write c alone"),
        (["check"], "MODEL"),
        (["check", "examples/example2.json", "a -> b"], "the model goes last"),
        (["check", "examples/example2.json", "--tolerance", "tiny"], "--tolerance"),
        (["check", "a -> q", "examples/example2.json"], "'q'"),
    ],
)
def test_bad_usage(hyperdo, words, message):
    assert message in hyperdo.error(2, *words)


def test_check_finds_the_cancelling_paths(hyperdo):
    report = hyperdo.json("check", "examples/cancelling_paths.json")
    assert report["exhaustive"]
    assert report["faithful"]["statement"] == {"first": ["a"], "second": ["d"], "given": []}


def test_check_says_when_it_is_not_exhaustive(hyperdo, write_grid):
    model = write_grid(4)
    report = hyperdo.json("check", model)
    assert [report[key]["holds"] for key in ("markov", "minimal", "faithful")] == [True, True, None]
    assert "Not exhaustive" in hyperdo.text("check", model)
