import shlex
import subprocess

import pytest

GARDEN = ["examples/garden.csv", "--weight", "count"]


@pytest.fixture
def pair(tmp_path):
    """Counts from A -> B, with an effect of 0.6."""
    path = tmp_path / "pair.csv"
    path.write_text("A,B,n\n0,0,400\n0,1,100\n1,0,100\n1,1,400\n")
    return [path, "--weight", "n"]


@pytest.mark.parametrize("verb", ["learn", "compare"])
def test_the_examples_in_the_help_run(hyperdo, tmp_path, verb):
    for example in hyperdo.text(verb, "--help").split("Examples:\n")[1].splitlines():
        words = shlex.split(example)[1:]
        assert hyperdo.text(*(tmp_path / w if w.startswith("garden") else w for w in words))


def test_an_unknown_direction_gives_a_range_in_two_commands(hyperdo, tmp_path, pair):
    found = hyperdo.json("learn", *pair, "-o", tmp_path / "found.txt")
    assert (found["arrows"], found["undirected"]) == ([], [["A", "B"]])
    effect = hyperdo.json("effect", tmp_path / "found.txt", *pair, "B=1", "--treatment", "A")
    assert not effect["determined"]
    assert [effect["range"][end]["difference"] for end in ("lower", "upper")] == pytest.approx(
        [0, 0.6], abs=0.01
    )


def test_a_learned_model_sees_but_does_not_guess(hyperdo, tmp_path, pair):
    model = tmp_path / "model.json"
    hyperdo.text("learn", *pair, "-o", model)
    seen = hyperdo.json("query", model, "B", "--given", "A=1")
    assert seen["marginals"]["B"]["1"] == pytest.approx(0.8, abs=0.01)
    for cause, outcome in ["AB", "BA"]:
        assert "undetermined" in hyperdo.error(3, "query", model, outcome, "--do", f"{cause}=1")
        assert "undecided" in hyperdo.error(2, "intervene", model, cause)
    assert hyperdo.text("draw", model, "--dot").count("style=dotted") == 1

    for declared in [["--tiers", "A; B"], ["--mutual"]]:
        hyperdo.text("learn", *pair, *declared, "-o", model)
        assert hyperdo.json("query", model, "B", "--do", "A=1")["marginals"]["B"] == pytest.approx(
            seen["marginals"]["B"], abs=0.01
        )


def test_other_verbs_take_what_was_learned(hyperdo, tmp_path):
    found = tmp_path / "found.txt"
    hyperdo.text("learn", *GARDEN, "-o", found)
    assert "2 undecided edges" in hyperdo.text("fit", found, *GARDEN)
    assert not any(test["rejected"] for test in hyperdo.json("check", found, *GARDEN)["tests"])
    assert hyperdo.text("draw", found, "--dot").count("style=dotted") == 2
    assert "undecided" in hyperdo.error(2, "draw", found, "--do", "rain")
    assert hyperdo.json("compare", found, "rain, sprinkler -> wet -> slippery")["shd"] == 2


def test_a_pipe_needs_its_columns_named(hyperdo, pair):
    def run(*words):
        process = hyperdo.start("learn", "/dev/stdin", *pair[1:], *words, stdin=subprocess.PIPE)
        return "".join(process.communicate(pair[0].read_text()))

    assert "--columns" in run()
    assert run("--columns", "A,B") == hyperdo.text("learn", *pair)


def test_no_input_is_overwritten(hyperdo, tmp_path, pair):
    known = tmp_path / "known.txt"
    known.write_text("A -> B")
    for output in (pair[0], known):
        assert "is an input" in hyperdo.error(2, "learn", *pair, "--require", known, "-o", output)


def test_a_column_of_counts_is_not_taken_for_a_variable(hyperdo):
    assert "'weight'" in hyperdo.error(2, "learn", "examples/garden.csv")
    assert "'weight'" in hyperdo.error(2, "learn", "examples/kidney_stones.csv")
