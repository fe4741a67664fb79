"""Fits to public tables, against the numbers that R gives."""

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

JUSTICES = "Rehnquist Stevens OConnor Scalia Kennedy Souter Thomas Ginsburg Breyer"
PAIRS = "13 14 15 17 26 28 29 35 36 39 45 47 56 57 58 68 69 89"


@pytest.mark.parametrize(
    ("table", "structure", "deviance", "df"),
    [
        ("reinis", "=> smoke, systol; => smoke, mental, phys", 3.8020, 6),
        (
            "reinis",
            "=> smoke, phys; => smoke, systol, protein; => mental, phys; "
            "=> mental, protein; family",
            63.0128,
            50,
        ),
        (
            "reinis",
            "=> smoke, phys, protein; => smoke, systol, protein; => mental, phys; family",
            62.0779,
            49,
        ),
        (
            "coleman_leading_crowd",
            "=> mem1, att1; mem1, att1 => mem2; mem1, att1 => att2; => mem2, att2",
            0.3421,
            3,
        ),
        (
            "coleman_leading_crowd",
            "mem1 -- att1; mem1 -> mem2; att1 -> att2; mem2 -- att2",
            17.9057,
            7,
        ),
    ],
)
def test_deviance(shared, table, structure, deviance, df):
    path = shared / f"data/tables/{table}.csv"
    for data in (path, pd.read_csv(path)):
        summary = hd.fit(structure, data, prior=0).fit_summary
        assert summary.deviance == pytest.approx(deviance, abs=5e-5)
        assert summary.df == df


def test_kidney_stones(shared):
    structure = "size -> treatment; size -> success; treatment -> success"
    model = hd.fit(structure, shared / "data/tables/kidney_stones.csv", prior=0)
    success = [model.query("success", do={"treatment": t})["success"][1] for t in ("open", "pcnl")]
    assert success == pytest.approx([0.8325462, 0.778875], abs=1e-6)


@pytest.mark.parametrize("issue", ["criminal", "civil_rights", "economic", "judicial_power"])
def test_the_court(shared, issue):
    justices = JUSTICES.split()
    statements = [f"{issue} => {justice}" for justice in justices]
    statements += [f"=> {justices[int(i) - 1]}, {justices[int(j) - 1]}" for i, j in PAIRS.split()]
    model = hd.fit("; ".join(statements), shared / "data/tables/scotus_1994_2004.csv", prior=0)
    assert model.fit_summary.free_parameters == 36 + 1
    expected = pd.read_csv(shared / "cases/scotus_vote_count_under_do.csv")
    expected = expected[expected.issue == issue]
    liberal_votes = np.indices([2] * 9).sum(axis=0).ravel()
    for state in (0, 1):
        joint = model.query(justices, do={issue: state}, joint=True).to_array().ravel()
        votes = np.bincount(liberal_votes, joint)
        assert votes == pytest.approx(expected[f"p_do{state}"].to_numpy(), abs=1e-5)
        counted = model.score_distribution({tuple(justices): 1}, do={issue: state})
        assert counted == pytest.approx(votes, abs=1e-12)


@pytest.mark.parametrize("table", ["cad1", "cad2_missing"])
def test_none_is_a_state(shared, table):
    path = shared / f"data/tables/{table}.csv"
    model = hd.fit("Smoker -> CAD -> AngPec", path, prior=0)
    cells = pd.read_csv(path, keep_default_na=False)[list(model.variables)]
    assert model.variables["AngPec"] == ["Atypical", "None", "Typical"]
    assert model.query("AngPec")["AngPec"]["None"] == pytest.approx((cells.AngPec == "None").mean())
    assert model.fit_summary.missing_cells == (cells == "").to_numpy().sum()


def test_sachs_numbers_its_interventions(shared):
    path = shared / "data/tables/sachs_interventional.csv"
    frame = pd.read_csv(path)
    named = frame.assign(INT=frame.INT.map(dict(enumerate(frame.columns[:-1], 1))))
    structure = "PKC -> PKA -> Raf -> Mek -> Erk -> Akt; Plcg -> PIP2 <- PIP3; P38 <- PKC -> Jnk"
    expected = hd.fit(structure, named, intervened="INT")
    for data in path, frame:
        model = hd.fit(structure, data, intervened="INT")
        assert model.fit_summary.log_likelihood == pytest.approx(
            expected.fit_summary.log_likelihood
        )
        assert "intervened on: PKC, PKA, Mek, Akt, PIP2" in repr(model.fit_summary)
        assert model.log_likelihood(data, intervened="INT") == model.log_likelihood(
            named, intervened="INT"
        )
        tests = (hd.check(structure, d, intervened="INT").to_frame() for d in (data, named))
        assert next(tests).statistic.sum() == pytest.approx(next(tests).statistic.sum())
