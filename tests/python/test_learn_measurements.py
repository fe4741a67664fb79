import math

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

TRUTH = "a -> c <- b; c -> d -> e"
GAUSSIAN = {"family": "gaussian"}
LEARNERS = [{}, {"method": "hc", "criterion": "bic"}, {"method": "pc"}, {"kind": "chain"}]


def simulated(rows=1500, seed=0, **fixed):
    noise = np.random.default_rng(seed).normal(size=(5, rows))
    table = {}
    for (name, parents), own in zip(
        {"a": "", "b": "", "c": "ab", "d": "c", "e": "d"}.items(), noise, strict=True
    ):
        table[name] = own + (fixed[name] if name in fixed else 0.8 * sum(table[p] for p in parents))
    return pd.DataFrame(table)


def mixed(rows=1500):
    """The two categories act only together, on x and on y."""
    random = np.random.default_rng(1)
    g = random.integers(2, size=rows)
    h = np.where(random.random(rows) < 0.4, g, random.integers(3, size=rows))
    x, y, z = random.normal(size=(3, rows))
    x, y = x + 2 * g * h, y - 2 * g * h
    labels = np.array(["lo", "mid", "hi"])
    return pd.DataFrame({"g": labels[g], "h": labels[h], "x": x, "y": y, "z": z + y})


def blocked(rows=3000):
    """From a -> x -- y <- b and y -- z."""
    random = np.random.default_rng(2)
    a, b = random.normal(size=(2, rows))
    covariance = np.linalg.inv([[1, -0.5, 0], [-0.5, 1, -0.4], [0, -0.4, 1]])
    noise = random.multivariate_normal(np.zeros(3), covariance, rows).T
    x, y, z = covariance @ [a, b, 0 * a] + noise
    return pd.DataFrame({"a": a, "b": b, "x": x, "y": y, "z": z})


def with_gaps(frame):
    return frame.mask(np.random.default_rng(3).random(frame.shape) < 0.15)


@pytest.mark.parametrize("how", LEARNERS)
def test_the_class_is_found_whatever_the_order_units_and_gaps(how):
    frame = simulated()
    rescaled = (frame * [1e-6, -3, 1e7, 1, 0.1] + [0, 1e6, 5, -1e4, 0])[list("dbeac")]
    found = hd.learn(frame, **how, **GAUSSIAN)
    assert hd.compare(found, TRUTH).shd == 0
    assert hd.learn(rescaled, **how, **GAUSSIAN) == found
    assert hd.learn(with_gaps(frame), **how, **GAUSSIAN) == found


def test_the_score_is_the_bic_of_the_fit():
    frame = mixed()
    found = hd.learn(frame, criterion="bic", **GAUSSIAN)
    fitted = hd.fit(found, frame, prior=0, **GAUSSIAN)
    assert -2 * found.score == pytest.approx(fitted.fit_summary.bic)
    assert hd.learn(frame, method="pc", **GAUSSIAN).score is None


@pytest.mark.parametrize("how", LEARNERS)
@pytest.mark.parametrize("frame", [mixed(), with_gaps(mixed(3000))], ids=["complete", "gaps"])
def test_categories_are_parents_and_interact(how, frame):
    found = hd.learn(frame, **how, **GAUSSIAN)
    assert set(found.arrows) >= {("g", "x"), ("g", "y"), ("h", "x"), ("h", "y")}
    assert hd.compare(found, "g -> h; g, h -> x; g, h -> y; y -> z").shd == 0
    assert "Categories (g, h)" in found.notes[0]


@pytest.mark.parametrize("method", ["orders", "pc"])
@pytest.mark.parametrize("is_constant", [False, True])
def test_an_intervention_directs_an_edge(method, is_constant):
    experiment = simulated(seed=1, d=2.0)
    if is_constant:
        experiment = experiment.assign(d=2.0, e=experiment.e - 0.8 * (experiment.d - 2))
    frame = pd.concat([simulated(), experiment.assign(set="d")])[["c", "d", "e", "set"]]
    found = hd.learn(frame, method=method, intervened="set", **GAUSSIAN)
    assert found.arrows == [("c", "d"), ("d", "e")]
    report = hd.check("c -> d -> e", frame, intervened="set", **GAUSSIAN)
    assert (report.tests[0].rows, report.rejected) == (3000, [])


def test_weights_are_repeats():
    frame = simulated(200).assign(n=np.arange(200) % 4)
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    expected = hd.learn(repeated, **GAUSSIAN).score
    assert hd.learn(frame, weight="n", **GAUSSIAN).score == pytest.approx(expected)
    first = hd.check(TRUTH, frame, weight="n", **GAUSSIAN).to_frame()
    pd.testing.assert_frame_equal(first, hd.check(TRUTH, repeated, **GAUSSIAN).to_frame())


def test_stability_does_not_depend_on_threads_or_columns():
    frame = with_gaps(mixed(400))
    found = hd.learn(frame, bootstrap=6, **GAUSSIAN).stability
    assert found.set_index(["first", "second"]).stability["y", "z"] == 1
    hd.set_threads(1)
    try:
        again = hd.learn(frame[frame.columns[::-1]], bootstrap=6, **GAUSSIAN).stability
    finally:
        hd.set_threads(0)
    pd.testing.assert_frame_equal(found, again)


def test_knowledge_is_kept():
    found = hd.learn(simulated(), require="a -> e", forbid="c -- d", tiers="b; a", **GAUSSIAN)
    assert ("a", "e") in found.arrows
    assert not {("c", "d"), ("d", "c"), ("a", "b")} & {*found.arrows, *found.undirected}


@pytest.mark.parametrize("kind", ["chain", "hypergraph"])
@pytest.mark.parametrize("frame", [blocked(), with_gaps(blocked())], ids=["complete", "gaps"])
def test_a_chain_graph_has_its_zeros_in_k_and_b(kind, frame):
    found = hd.learn(frame, kind, blocks="a, b; x, y, z", **GAUSSIAN)
    assert (found.arrows, found.lines) == ([("a", "x"), ("b", "y")], [("x", "y"), ("y", "z")])


def test_a_hypergraph_without_an_order_is_the_moral_graph():
    found = hd.learn(simulated(), "hypergraph", **GAUSSIAN)
    assert ["".join(edge) for edge in found.undirected] == ["ab", "ac", "bc", "cd", "de"]


def test_categorical_parents_share_a_hyperedge():
    found = hd.learn(mixed(), "hypergraph", **GAUSSIAN)
    expected = [((), ("g", "h")), ((), ("y", "z")), (("g", "h"), ("x",)), (("g", "h"), ("y",))]
    assert sorted(found.hyperedges) == expected


def test_check_rejects_only_what_is_false_and_does_not_underflow():
    assert not hd.check("g -> h; g, h -> x; g, h -> y; y -> z", mixed(), **GAUSSIAN).rejected
    frame = mixed(20_000)
    tests = {(t.first, t.second): t for t in hd.check("g; y; z", frame, **GAUSSIAN).tests}
    z = math.atanh(frame.y.corr(frame.z)) * math.sqrt(len(frame) - 3)
    tail = -z * z / 2 - math.log(z * math.sqrt(math.pi / 2))
    assert tests["y", "z"].log_p_value == pytest.approx(tail)
    assert -1e5 < tests["g", "y"].log_p_value < -800


def test_check_takes_kinds_and_cuts_from_a_model(tmp_path):
    frame = simulated().round({"b": 0})
    how = {"bins": {"a": [-0.5, 1]}, **GAUSSIAN}
    model = hd.fit(f"{TRUTH}; a: low, mid, high", frame, **how)
    model.save(tmp_path / "model.json")
    expected = hd.check(TRUTH, frame, **how).tests
    assert {test.df for test in expected if test.first == "a"} == {2}
    for source in model, tmp_path / "model.json":
        found = hd.check(source, frame).tests
        assert [t.p_value for t in found] == pytest.approx([t.p_value for t in expected])


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (simulated().assign(e=0.1), "'e' is constant"),
        (simulated().eval("e = a - 2 * c + 7"), "'e' is collinear with 'a', 'c'"),
        (with_gaps(simulated().eval("e = 3 * d")), "'e' is collinear with 'd'"),
        (simulated().assign(b=mixed().h, c=mixed().h.map(len)), "'c' is collinear with 'b'"),
        (simulated().eval("e = e * 1e200"), "'e' spans"),
    ],
)
def test_a_measurement_needs_a_variance_of_its_own(frame, message):
    for how in LEARNERS:
        with pytest.raises(hd.InputError, match=message):
            hd.learn(frame, **how, **GAUSSIAN)
    with pytest.raises(hd.InputError, match=message):
        hd.check(TRUTH, frame, **GAUSSIAN)


def test_a_wide_table_is_no_error_but_a_copy_in_it_is():
    frame = pd.DataFrame(np.random.default_rng(5).normal(size=(30, 60))).add_prefix("v")
    assert len(hd.learn(frame, **GAUSSIAN).undirected) < 10
    with pytest.raises(hd.InputError, match=r"collinear with '(v9|w)'"):
        hd.learn(frame.assign(w=frame.v9), **GAUSSIAN)


@pytest.mark.parametrize(
    "known",
    [
        {"require": "x -> g"},
        {"tiers": "x; g"},
        {"kind": "chain", "blocks": "g, x"},
        {"kind": "hypergraph", "refine": "g -- x"},
    ],
)
def test_a_measurement_cannot_act_on_a_category(known):
    with pytest.raises(hd.InputError, match=r"measurement 'x' .* category 'g'.* [Bb]in 'x'"):
        hd.learn(mixed(), **known, **GAUSSIAN)


def test_a_binned_measurement_can():
    with pytest.raises(hd.InputError, match="measurement 'x' is a parent of the category 'g'"):
        hd.check("x -> g", mixed(), **GAUSSIAN)
    assert ("x", "g") in hd.learn(mixed(), tiers="x; g", bins={"x": 3}, **GAUSSIAN).arrows
    with pytest.raises(hd.InputError, match="bdeu is for categories"):
        hd.learn(mixed(), criterion="bdeu", **GAUSSIAN)
