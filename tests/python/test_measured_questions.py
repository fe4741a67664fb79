"""effect, rank, sample and predict on measurements, against least squares by NumPy."""

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

ROWS = 400
TRIAL = "site -> drug -> dose -> score; site -> score; drug -> score; age -> score"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(5)
    north = random.random(ROWS) < 0.5
    age = random.normal(50, 10, ROWS)
    drug = random.random(ROWS) < np.where(north, 0.7, 0.3)
    chosen = random.random(ROWS) < 1 / (1 + np.exp((50 - age) / 5))
    dose = 2 * drug + random.normal(0, 1, ROWS)
    score = -40 + 3 * north + drug + 0.5 * dose + 0.2 * age + random.normal(0, 1, ROWS)
    words = {"site": np.where(north, "north", "south"), "drug": np.where(drug, "yes", "no")}
    numbers = {"age": age, "dose": dose, "score": score, "coded": drug.astype(int)}
    return pd.DataFrame(words | numbers | {"chosen": np.where(chosen, "yes", "no")})


@pytest.fixture(scope="module")
def fitted(table):
    return hd.fit(TRIAL, table, family="gaussian", prior=0, bootstrap=60)


def slopes(target, *columns):
    design = np.column_stack([np.ones(len(target)), *columns]).astype(float)
    return np.linalg.lstsq(design, target, rcond=None)[0][1:]


def from_data(structure, table, *question, **keywords):
    settings = {"family": "gaussian", "prior": 0, "bootstrap": 40} | keywords
    return hd.effect(structure, table, *question, **settings)


def test_a_categorical_treatment_gives_a_difference_of_means(table):
    effect = from_data("site -> drug -> score <- site", table, "score", "drug")
    cells = table.groupby(["drug", "site"])["score"].mean().unstack()
    means = cells @ table["site"].value_counts(normalize=True)
    assert [effect.treated, effect.baseline] == pytest.approx([means["yes"], means["no"]])
    seen = table.groupby("drug")["score"].mean()
    assert effect.observed.difference == pytest.approx(seen["yes"] - seen["no"])
    assert effect.interval.lower.difference < effect.difference < effect.interval.upper.difference
    assert (effect.ratio, effect.odds_ratio) == (None, None)
    assert list(effect.to_frame().index) == ["treated", "baseline", "difference"]
    assert "ratio" not in repr(effect)


def test_a_measured_treatment_is_per_unit_unless_two_values_are_given(table):
    structure = "dose -> score <- age"
    slope = slopes(table["score"], table["dose"], table["age"])[0]
    assert from_data(structure, table, "score", "dose").difference == pytest.approx(slope)
    wide = from_data(structure, table, "score", {"dose": 4.5}, versus={"dose": 2})
    assert wide.difference == pytest.approx(2.5 * slope)
    coded = from_data("coded -> score", table, "score", "coded")
    assert coded.arms == ["do(coded=1)", "do(coded=0)"]


@pytest.mark.parametrize(
    "structure", ["age -> chosen -> score <- age", "age -> chosen -> score; age <-> score"]
)
def test_a_measured_confounder_of_a_category_is_adjusted_for(table, structure):
    effect = from_data(structure, table, "score", "chosen")
    chosen = table["chosen"] == "yes"
    assert effect.difference == pytest.approx(slopes(table["score"], chosen, table["age"])[0])
    assert effect.observed.difference == pytest.approx(slopes(table["score"], chosen)[0])
    assert "adjusted for age" in effect.notes[0]
    older = from_data(structure, table, "score", "chosen", given={"age": 60})
    rise = slopes(table["score"], chosen, table["age"])[1] * (60 - table["age"].mean())
    assert older.treated == pytest.approx(effect.treated + rise)


def test_hidden_causes_without_an_adjustment_set_give_no_number(table):
    with pytest.raises(hd.NoAnswerError, match="adjusts for the confounding of dose and score"):
        from_data("dose -> score; dose <-> score", table, "score", "dose")
    assert from_data("dose <-> score", table, "score", "dose").difference == 0
    with pytest.raises(hd.InputError, match="shift"):
        from_data("dose -> score; age <-> score", table, "score", shift={"dose": 1})


def test_a_pattern_gives_each_possible_effect_from_data_and_from_a_model(table):
    pattern = "pdag { age -- dose; dose -- score; age -- score }"
    score, dose, age = table["score"], table["dose"], table["age"]
    possible = sorted([0, 0, slopes(score, dose)[0], slopes(score, dose, age)[0]])
    model = hd.fit("age -> dose -> score <- age", table, family="gaussian", prior=0)
    for effect in (
        from_data(pattern, table, "score", "dose"),
        model.effect("score", "dose", pattern=pattern),
    ):
        assert not effect.determined
        found = sorted(each.effect.difference for each in effect.orientations)
        assert found == pytest.approx(possible)
    either = from_data("pdag { drug -- score }", table, "score", "drug")
    ends = [end.difference for end in either.range]
    assert ends == pytest.approx([0, slopes(score, table["drug"] == "yes")[0]])


def test_a_ranking_has_values_intervals_and_a_chart(fitted, table):
    ranking = fitted.rank("score")
    ages = ranking[ranking["variable"] == "age"]
    spread = table["age"].std(ddof=0)
    assert list(ages["value"]) == pytest.approx(table["age"].mean() + np.array([spread, -spread]))
    for row in ranking.itertuples():
        done = {row.variable: row.state if np.isnan(row.value) else row.value}
        assert row.expected == pytest.approx(
            fitted.effect("score", do=done, interval=False).treated
        )
        assert row.change_lower < row.change < row.change_upper
    assert "standard deviation" in ranking.chart().svg
    assert list(fitted.rank("score", {"dose": [0, 2.5]})["value"]) == [2.5, 0]
    best = fitted.best_set("score", 2, {"dose": [0, 9], "age": 90, "drug": "yes"})
    assert best.members == {"dose": 9, "age": 90}


def test_rows_are_floats_that_a_file_keeps_exactly(fitted, tmp_path):
    rows = fitted.sample(50, do={"dose": 1.5}, given={"score": -27}, seed=3)
    assert rows["drug"].dtype == "category"
    assert set(rows["dose"]) == {1.5}
    fitted.save_sample(tmp_path / "rows.csv", 50, do={"dose": 1.5}, given={"score": -27}, seed=3)
    saved = pd.read_csv(tmp_path / "rows.csv", dtype=str)
    assert list(map(float, saved["age"])) == list(rows["age"])


def test_predictions_are_the_answers_to_single_queries(fitted, table):
    rows = table[list(fitted.variables)].head(4).copy()
    rows.loc[1, "dose"] = rows.loc[2, "drug"] = rows.loc[2, "age"] = np.nan
    found = fitted.predict(rows, "score", impute=True)
    for i, row in rows.iterrows():
        cells = row.dropna()
        answer = fitted.query("score", given=cells.drop("score"))["score"]
        assert found.loc[i, "score_predicted"] == pytest.approx(answer.mean)
        assert found.loc[i, "score_sd"] ** 2 == pytest.approx(answer.variance)
        whole = fitted.query(given=cells)
        assert found.loc[i, "log_likelihood"] == pytest.approx(whole.log_evidence)
        for name in ("dose", "age"):
            assert found.loc[i, name] == pytest.approx(whole[name].mean)
        assert whole["drug"][found.loc[i, "drug"]] >= 0.5
    assert fitted.log_likelihood(table) == pytest.approx(fitted.fit_summary.log_likelihood)


def test_a_binned_model_predicts_from_raw_numbers(table):
    model = hd.fit("age -> chosen", table, bins={"age": [45, 55]})
    found = model.predict({"age": [20, 45, 45.1, 80], "chosen": ["no"] * 4}, "chosen")
    states = [model.variables["age"][i] for i in (0, 0, 1, 2)]
    expected = [model.query("chosen", given={"age": state})["chosen"]["yes"] for state in states]
    assert list(found["P(chosen=yes)"]) == pytest.approx(expected)


def test_a_mean_that_no_row_shows_gets_no_number(table):
    lacking = table[(table["site"] == "north") | (table["drug"] == "no")]
    model = hd.fit("site -> drug -> score <- site", lacking, family="gaussian")
    for ask in (model.query, model.sample):
        with pytest.raises(hd.NoAnswerError, match=r"no row shows score under .*drug=yes"):
            ask(do={"drug": "yes"})
    assert model.effect("score", "drug", given={"site": "north"}).difference > 0
    with pytest.warns(UserWarning, match="site=south"), pytest.warns(match="No number for 1"):
        assert model.rank("score", "drug")["expected"].isna().tolist() == [False, True]
    rows = {"site": ["north", "south"], "drug": ["yes", "yes"], "score": [0.0, 0.0]}
    with pytest.warns(UserWarning, match="missing for 1 row, starting at row 2"):
        found = model.predict(rows, "score")
    assert found.isna().all(axis=1).tolist() == [False, True]


def test_a_gap_in_a_category_widens_a_mean_by_what_it_could_do(table):
    structure = "site: north, south, east; site -> drug -> score"
    model = hd.fit(structure, table, family="gaussian", bootstrap=40)
    low, high = table.groupby("drug")["score"].mean()
    effect = model.effect("score", do={"site": "east"}, versus={"site": "north"})
    assert effect.interval.lower.treated < low < high < effect.interval.upper.treated
    with pytest.warns(UserWarning, match="No data support"):
        ranking = model.rank("score", {"site": "east"})
    assert ranking["expected_lower"][0] == pytest.approx(effect.interval.lower.treated)
    answer = model.query("score", do={"site": "east"}, interval=True)
    assert answer.interval.lower["score"].mean == pytest.approx(effect.interval.lower.treated)


def test_what_is_only_for_categories_is_refused(fitted):
    for ask, message in [
        (lambda: fitted.effect({"score": 1}, "drug"), "name it alone"),
        (lambda: fitted.effect("drug", "site"), "is a category"),
        (lambda: fitted.effect("score", "drug", distribution=True), "only categories"),
        (lambda: fitted.effect("score", "drug", method="sample"), "exact method serves"),
        (lambda: fitted.rank("score", method="sample"), "exact method serves"),
        (lambda: fitted.query("score", method="sample"), "exact method serves"),
        (lambda: fitted.rank("score", {"age": 1}, shift_by=1), "name it alone"),
        (lambda: fitted.feedback("score"), "only categories"),
        (lambda: fitted.counterfactual("drug", do={"site": "north"}), "only categories"),
    ]:
        with pytest.raises(hd.InputError, match=message):
            ask()
