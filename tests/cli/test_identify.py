EFFECT = ("--do", "X", "--outcome", "Y")
M = "Z -> X; Z -> Y; X -> Y; X -> D; Y -> D; W -> Y"


def test_three_distinct_results(hyperdo):
    plain = hyperdo.json("identify", "X -> Y", *EFFECT)
    assert (plain["verdict"], plain["minimal"]) == ("identified", [])
    bow = hyperdo.json("identify", "X -> Y; X <-> Y", *EFFECT)
    assert (bow["verdict"], bow["formula"]) == ("not identified", None)
    assert (bow["hedge"]["vertices"], bow["hedge"]["core"]) == (["X", "Y"], ["Y"])
    assert "cycle" in hyperdo.error(2, "identify", "X -> Y -> W -> X", *EFFECT)


def test_unknown_is_no_answer(hyperdo):
    result = hyperdo.run("identify", "X -- Y; X <-> Y", *EFFECT)
    assert result.returncode == 3
    assert result.stdout.startswith("Unknown")


def test_a_confounded_mediator_is_no_front_door(hyperdo):
    text = "X -> M -> Y; X <-> Y; R -> M; R -> Y"
    found = hyperdo.json("identify", text, *EFFECT, "--front-door", "M")
    assert (found["verdict"], found["front_door_check"]["verdict"]) == ("identified", "invalid")
    assert hyperdo.json("identify", text + "; hidden R", *EFFECT)["verdict"] == "not identified"


def test_adjustment_sets(hyperdo):
    found = hyperdo.json("identify", M, *EFFECT, "--list", "all", "--adjust", "")
    assert (found["minimal"], found["optimal"], found["forbidden"]) == (["Z"], ["Z", "W"], ["D"])
    assert found["sets"] == [["Z"], ["Z", "W"]]
    assert found["adjustment_check"]["reason"] == "it leaves open X <- Z -> Y"


def test_bad_questions(hyperdo):
    assert "--outcome" in hyperdo.error(2, "identify", M, "--do", "X")
    assert "two of" in hyperdo.error(2, "identify", M, *EFFECT, "--given", "X")
    assert "hidden" in hyperdo.error(2, "identify", M + "; hidden X", *EFFECT)
    assert "minimal or all" in hyperdo.error(2, "identify", M, *EFFECT, "--list", "best")
    assert "hedge" in hyperdo.error(3, "identify", "X -> Y; X <-> Y", *EFFECT, "--latex")


def test_no_verb_leaks_an_unidentified_effect(hyperdo, tmp_path):
    data, model = tmp_path / "rows.csv", tmp_path / "model.json"
    data.write_text("X,Y\n" + "0,0\n" * 9 + "0,1\n" * 3 + "1,0\n" * 2 + "1,1\n" * 7)
    hyperdo.text("fit", "U -> X -> Y; U -> Y; hidden U; U: a, b", data, "--output", model)
    for verb, *words in [
        ("query", "Y", "--do", "X=1"),
        ("intervene", "X=1", "--output", tmp_path / "set.json"),
        ("draw", "--bars", "--do", "X=1", "--output", tmp_path / "bars.dot"),
    ]:
        assert "not identified" in hyperdo.error(3, verb, model, *words)
    assert "hidden (U)" in hyperdo.run("convert", model, tmp_path / "model.bif").stderr
