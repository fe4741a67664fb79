import math

import pytest

EXAMPLE = "examples/example2.json"
STONES = "examples/kidney_stones.json"


def test_doing_leaves_the_parents_alone(hyperdo):
    answer = hyperdo.json("query", EXAMPLE, "d", "e", "a", "--do", "c=yes")
    assert list(answer) == ["marginals", "log_evidence", "method"]
    yes = [(name, states["yes"]) for name, states in answer["marginals"].items()]
    assert yes == [
        ("d", pytest.approx(0.756784, abs=1e-6)),
        ("e", pytest.approx(0.701819, abs=1e-6)),
        ("a", pytest.approx(0.4)),
    ]
    assert (answer["log_evidence"], answer["method"]) == (0, "exact")


def test_seeing_is_answered_for_every_variable_as_a_table(hyperdo):
    lines = hyperdo.text("query", EXAMPLE, "--given", "c=yes").splitlines()
    assert [line.split()[0] for line in lines[1:11:2]] == list("abcde")
    assert lines[2].split() == ["yes", "0.704275"]
    assert lines[8].split() == ["yes", "0.822362"]
    assert lines[-1].startswith("Probability of the evidence: 0.")


@pytest.mark.parametrize(
    ("option", "treatment", "success"),
    [
        ("--given", "open", 273 / 350),
        ("--given", "pcnl", 289 / 350),
        ("--do", "open", 0.8325462),
        ("--do", "pcnl", 0.778875),
    ],
)
def test_kidney_stones_reverse(hyperdo, option, treatment, success):
    answer = hyperdo.json("query", STONES, "success", option, f"treatment={treatment}")
    assert answer["marginals"]["success"]["yes"] == pytest.approx(success)


def test_alarm(hyperdo, shared):
    alarm = shared / "data/networks/alarm.bif.gz"
    answer = hyperdo.json("query", alarm, "BP", "--do", "CO=LOW", "--given", "HR=HIGH")
    expected = {"LOW": 0.818991, "NORMAL": 0.149699, "HIGH": 0.031310}  # From pyAgrum.
    assert answer["marginals"] == {"BP": pytest.approx(expected, abs=1e-6)}


def test_options_and_targets_mix_in_any_order(hyperdo):
    usual = hyperdo.text("query", EXAMPLE, "d", "e", "--do", "c=yes", "--given", "b=no")
    assert hyperdo.text("query", "--do", "c=yes", EXAMPLE, "d", "--given=b=no", "e") == usual
    words = ["--threads", 1, "--given", "b=no", "--do", "c=yes", "--", EXAMPLE, "d", "e"]
    assert hyperdo.text("query", *words) == usual


def test_joint(hyperdo):
    joint = hyperdo.json("query", STONES, "treatment", "size", "--joint")["joint"]
    assert [variable["name"] for variable in joint["variables"]] == ["treatment", "size"]
    assert joint["table"] == pytest.approx([87 / 700, 263 / 700, 270 / 700, 80 / 700])


def test_marginal_map_sums_out_the_rest(hyperdo):
    words = ["query", STONES, "--given", "success=no", "--most-probable"]
    answer = hyperdo.json(*words, "size")
    assert answer["most_probable"] == {"size": "large"}
    assert answer["log_probability"] == pytest.approx(math.log(96 / 138))
    assert hyperdo.json(*words)["log_probability"] == pytest.approx(math.log(71 / 138))


def test_the_probability_of_the_evidence_alone(hyperdo):
    words = ["query", STONES, "--given", "treatment=open", "--log-evidence"]
    assert hyperdo.text(*words) == "Probability of the evidence: 0.500000 (natural log -0.693147)\n"
    assert hyperdo.json(*words)["log_evidence"] == pytest.approx(math.log(0.5))


def test_log_partition(hyperdo, write_model):
    words = ["query", write_model(("", "ab", [1, 2, 3, 4])), "--log-partition"]
    assert hyperdo.json(*words)["log_partition"] == pytest.approx(math.log(10))
    assert hyperdo.json(*words, "--given", "a=1")["log_partition"] == pytest.approx(math.log(7))
    assert "Markov" in hyperdo.error(2, "query", EXAMPLE, "--log-partition")


def test_several_records_of_evidence_are_one_batch(hyperdo, tmp_path):
    path = tmp_path / "stones.evid"
    path.write_text("3\n1 1 0\n2 0 1 1 1\n0\n")
    words = ["query", STONES, "--evidence", path]
    rows = hyperdo.json(*words, "success")["rows"]
    assert [row["marginals"]["success"]["yes"] for row in rows] == pytest.approx(
        [0.78, 55 / 80, 562 / 700]
    )
    rows = hyperdo.json(*words, "--log-evidence")["rows"]
    assert [math.exp(row["log_evidence"]) for row in rows] == pytest.approx([0.5, 80 / 700, 1])
    assert "3 records" in hyperdo.error(2, *words, "--joint")


def test_an_evidence_file_with_two_readings_needs_its_layout(hyperdo, tmp_path):
    path = tmp_path / "stones.evid"
    path.write_text("2 0 1 2 1")
    words = ["query", STONES, "treatment", "--evidence", path]
    assert "layout" in hyperdo.error(2, *words)
    single = hyperdo.json(*words, "--evidence-layout", "single")
    assert single["marginals"]["treatment"]["open"] == pytest.approx(192 / 247)
    assert len(hyperdo.json(*words, "--evidence-layout", "samples")["rows"]) == 2


@pytest.mark.parametrize("name", ["a=b", "-x", "--do", "[0,5]", "p, q", "é & <b>", "query", "++"])
@pytest.mark.parametrize("state", [">=5", "-1", "(0, 5]"])
def test_odd_names(hyperdo, write_model, name, state):
    model = write_model(([], [name], [1, 1]), states={name: ["other", state]})
    answer = hyperdo.json("query", model, "--given", f"{name}={state}", "--", name)
    assert answer["marginals"] == {name: {"other": 0, state: 1}}


def test_a_likelihood_on_an_odd_name(hyperdo, write_model):
    model = write_model(([], ["a=1,2"], [1, 1]))
    answer = hyperdo.json("query", model, "--likelihood", "a=1,2=1, 3e0")
    assert answer["marginals"]["a=1,2"]["1"] == pytest.approx(0.75)


def test_a_setting_with_two_readings_is_refused(hyperdo, write_model):
    model = write_model(states={"a": ["b=c"], "a=b": ["c"]})
    assert "'a' or 'a=b'" in hyperdo.error(2, "query", model, "--do", "a=b=c")


def test_control_characters_never_reach_the_terminal(hyperdo, write_model):
    model = write_model(([], ["a\x1b[2J"], [1, 1]), states={"a\x1b[2J": ["\x07", "\x9b"]})
    for words in (["query"], ["query", "--json"], ["show"], ["show", "--json"], ["query", "b"]):
        result = hyperdo.run(words[0], model, *words[1:])
        shown = (result.stdout + result.stderr).replace("\n", "")
        assert "[2J" in shown
        assert shown.isprintable()
