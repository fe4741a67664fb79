"""Small queries of the kinds that other libraries get wrong."""

import math

import pytest


def rows(*chances):
    return [entry for chance in chances for entry in (1 - chance, chance)]


@pytest.fixture
def confounded(write_model):
    return write_model(
        ("", "Z", rows(0.5)),
        ("Z", "X", rows(0.2, 0.8)),
        ("XZ", "Y", rows(0.1, 0.5, 0.3, 0.9)),
        ("XY", "D", rows(0.1, 0.4, 0.2, 0.8)),
    )


@pytest.mark.parametrize(
    ("target", "conditions", "expected"),
    [
        ("Y", "--do X=1 --given D=1", 6 / 7),
        ("Y", "--do X=1 --do Z=0", 0.3),
        ("Y", "--do Z=1", 0.82),
        ("X", "--do X=1", 1),
    ],
)
def test_interventions_with_evidence(hyperdo, confounded, target, conditions, expected):
    answer = hyperdo.json("query", confounded, target, *conditions.split())
    assert answer["marginals"][target]["1"] == pytest.approx(expected)


def test_evidence_against_an_intervention_is_impossible(hyperdo, confounded):
    assert "impossible" in hyperdo.error(3, "query", confounded, "X", "--do=X=1", "--given=X=0")


def test_setting_a_collider_says_nothing_of_its_parents(hyperdo, write_model):
    model = write_model(("AB", "C", rows(0.1, 0.5, 0.7, 0.9)))
    assert hyperdo.json("query", model, "A", "--do", "C=0")["marginals"]["A"]["1"] == pytest.approx(
        0.5
    )


@pytest.mark.parametrize("target", "ABC")
def test_impossible_evidence_whatever_the_target(hyperdo, write_model, target):
    model = write_model(("A", "B", rows(0, 1)), ("B", "C", rows(0.3, 0.6)))
    assert "impossible" in hyperdo.error(3, "query", model, target, "--given=A=0", "--given=B=1")


def test_many_observations_do_not_underflow(hyperdo, write_model):
    children = [("C", [f"x{i}"], rows(0.1, 0.2) if i % 2 else rows(0.2, 0.1)) for i in range(400)]
    words = ["query", write_model(("", "C", rows(0.7)), *children), "C"]
    words += [f"--given=x{i}=1" for i in range(400)]
    answer = hyperdo.json(*words)
    assert answer["marginals"]["C"]["1"] == pytest.approx(0.7)
    assert answer["log_evidence"] / math.log(10) == pytest.approx(-339.794)
    assert "evidence: 1.607e-340" in hyperdo.text(*words)


@pytest.mark.parametrize("target", ["rain", "mud"])
def test_a_zero_normaliser_whatever_the_target(hyperdo, write_model, target):
    model = write_model((["rain"], ["mud"], [1, 1, 0, 0]), states={"rain": ["no", "yes"]})
    message = hyperdo.error(3, "query", model, target)
    assert "mud" in message
    assert "rain=yes" in message


@pytest.mark.parametrize(
    ("hyperedges", "expected"),
    [
        ([("", "a", rows(0.45)), ("a", "b", rows(0.5, 0))], {"a": "1", "b": "0"}),
        ([("", "ab", [0.4, 0, 0.3, 0.3])], {"a": "0", "b": "0"}),
    ],
)
def test_the_best_explanation_is_not_the_marginal_modes(hyperdo, write_model, hyperedges, expected):
    answer = hyperdo.json("query", write_model(*hyperedges), "--most-probable")
    assert answer["most_probable"] == expected


def test_a_huge_grid_is_refused_with_its_size(hyperdo, write_grid):
    message = hyperdo.error(3, "query", write_grid(40), "--memory-limit", "2GB")
    assert "2 GB" in message
    assert "fewer variables" in message
    assert "--memory-limit" in hyperdo.error(3, "query", write_grid(14), "--memory-limit", "10kB")


def test_a_mistyped_state_gets_the_choices_and_a_suggestion(hyperdo, write_model):
    model = write_model(states={"smoker": ["yes", "no"]})
    message = hyperdo.error(2, "query", model, "--given", "smoker=Yes")
    assert "yes, no; did you mean 'yes'?" in message


def test_likelihood_evidence(hyperdo, write_model):
    answer = hyperdo.json("query", write_model(("", "A", rows(0.2))), "--likelihood", "A=.4,.6")
    assert answer["marginals"]["A"]["1"] == pytest.approx(3 / 11)


@pytest.mark.parametrize(
    ("entries", "place"),
    [
        ("1, 1, 1, -1", "hyperedge 1 (a => b)"),
        ("1, 1, 1", "hyperedge 1 (a => b)"),
        ("1, 1, 1, NaN", "hyperedge 1: entry 4"),
        ("1, 1, 1, 1e999", "hyperedge 1: entry 4"),
    ],
)
def test_a_bad_table_is_located(hyperdo, write_model, entries, place):
    model = write_model(("a", "b", ["ENTRIES"]))
    model.write_text(model.read_text().replace('"ENTRIES"', entries))
    assert place in hyperdo.error(2, "query", model)
