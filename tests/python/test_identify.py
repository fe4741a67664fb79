import itertools

import pandas as pd
import pytest

import hyperdo as hd

HIDDEN = "; hidden u; u: a, b"
BOW = "z -> t -> y; u -> t; u -> y" + HIDDEN


def rows(**constant):
    cells = itertools.product("01", repeat=3)
    table = [row for i, row in enumerate(cells) for _ in range(3 + i * i % 7)]
    return pd.DataFrame(table, columns=["z", "t", "y"]).assign(**constant)


def test_a_formula_in_text_and_latex():
    found = hd.identify("t -> m -> y; t <-> y", do=["t"], outcome=["y"], adjust=[])
    assert (found.identified, found.method, found.front_door) == (True, "front_door", ("m",))
    assert found.latex == (
        r"p(y \mid \mathrm{do}(t)) = \sum_{m} p(m \mid t) \, \sum_{t'} p(y \mid t', m) \, p(t')"
    )
    assert not found.adjustment_check


def test_a_hedge_is_a_nonparametric_claim():
    found = hd.identify(BOW, do="t", outcome="y")
    assert not found
    assert found.hedge == hd.Hedge(("t", "y"), ("y",), ("u",))
    assert found.restricted
    assert "how many states" in repr(found)


def test_a_thousand_vertices_need_few_in_the_formula():
    chain = " -> ".join(f"v{i}" for i in range(1000))
    found = hd.identify(f"{chain}; v0 <-> v999; v1 <-> v500", do="v1", outcome="v999")
    assert found.identified
    assert len(found.formula) < 200


def test_a_fitted_model_refuses_what_the_data_leave_open():
    model = hd.fit(BOW, rows())
    assert sum(model.query(["y"], do={"z": 1})["y"].values()) == pytest.approx(1)
    assert sum(model.query(["y"], shift={"z": {"1": 1.0}})["y"].values()) == pytest.approx(1)
    with pytest.raises(hd.NoAnswerError, match=r"hedge.*can be asked for: z, t\."):
        model.query(do={"t": 1})
    with pytest.raises(hd.NoAnswerError, match="hidden 'u'"):
        model.query(["y"], shift={"t": {"1": 1.0}})
    with pytest.raises(hd.NoAnswerError, match="'u' is hidden"):
        model.query(["y"], do={"u": "a"})
    with pytest.raises(hd.NoAnswerError, match="hedge"):
        model.intervene({"t": 1})
    with pytest.raises(hd.NoAnswerError, match="hidden"):
        model.intervene({"z": 1}).query(["y"], do={"t": 1})
    with pytest.raises(hd.NoAnswerError, match="hedge"):
        model.predict(rows(done="t"), intervened="done")


def test_unidentified_evidence_has_no_probability():
    model = hd.fit("t -> z -> y; u -> t; u -> z" + HIDDEN, rows())
    answer = model.query(["y"], do={"t": 1}, given={"z": 1})
    assert answer["y"]["1"] == pytest.approx(model.query(["y"], given={"z": 1})["y"]["1"])
    assert answer.log_evidence is None


def test_an_identified_effect_still_reports_its_gaps():
    table = rows().query("t == '0' or z == '0'")
    model = hd.fit("t -> z -> y; t -> y; u -> z; u -> y" + HIDDEN, table)
    assert model.query(["y"], do={"t": 1}).data_gaps


def test_an_experiment_backs_the_states_it_tried():
    trial = rows(t="1", done="t")
    model = hd.fit(BOW, pd.concat([rows(done="none"), trial]), intervened="done")
    tried = model.query(["y"], do={"t": 1})["y"]["1"]
    assert tried == pytest.approx((trial["y"] == "1").mean(), abs=0.05)
    with pytest.raises(hd.NoAnswerError, match="without that experiment"):
        model.query(["y"], do={"t": 0})
