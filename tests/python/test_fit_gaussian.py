"""Fitting measurements, against least squares, R's ggm and plain numerical maximisation."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hyperdo as hd

TRIAL = pd.read_csv(Path(__file__).parents[2] / "examples/sleep_trial.csv")
CHAIN = "therapy -> sleep; age -> mood; sleep -- mood"


def fit(structure, data, **options):
    return hd.fit(structure, data, family="gaussian", **{"prior": 0} | options)


def estimates(model):
    return model.fit_summary.coefficients["estimate"]


def errors(model):
    return model.fit_summary.coefficients["standard_error"]


def noise(rows, names, seed=1):
    random = np.random.default_rng(seed)
    mixing = np.eye(len(names)) + 0.4 * random.normal(size=(len(names), len(names)))
    return pd.DataFrame(random.normal(size=(rows, len(names))) @ mixing, columns=list(names))


def ring(names, *steps):
    pairs = ((i, (i + step) % len(names)) for step in steps for i in range(len(names)))
    return "; ".join(f"{names[i]} -- {names[j]}" for i, j in pairs)


@pytest.mark.parametrize(
    ("structure", "options", "interacts"),
    [
        ("a, b, x => y", {}, True),
        ("a -> y; b -> y; x -> y", {}, True),
        ("a, x => y; b => y", {}, False),
        ("a -> y; b -> y; x -> y", {"max_order": 2}, False),
    ],
)
def test_a_dag_is_least_squares(structure, options, interacts):
    data = noise(60, "xy").assign(a=list("pqr") * 20, b=list("uuvv") * 15)
    columns = {"intercept of y": np.ones(60), "x -> y": data.x, "b=v -> y": data.b == "v"}
    for state in "qr":
        columns[f"a={state} -> y"] = data.a == state
        if interacts:
            columns[f"a={state} : b=v -> y"] = (data.a == state) & (data.b == "v")
    design = pd.DataFrame(columns).to_numpy(float)
    slopes, (squares,), *_ = np.linalg.lstsq(design, data.y, rcond=None)
    spread = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / 60)

    model = fit(structure, data, **options)
    assert len(estimates(model)) == len(columns) + 3
    assert list(estimates(model)[list(columns)]) == pytest.approx(slopes, abs=1e-12)
    assert list(errors(model)[list(columns)]) == pytest.approx(spread, rel=1e-10)
    assert estimates(model)["variance of y"] == pytest.approx(squares / 60, rel=1e-12)
    assert errors(model)["variance of y"] == pytest.approx(squares / 60 * np.sqrt(2 / 60))


@pytest.fixture(scope="module")
def marks():
    """88 rows with the covariance of the examination marks in Mardia, Kent and Bibby (1979)."""
    scatter = np.zeros((5, 5))
    scatter[np.tril_indices(5)] = [
        *[2340960],
        *[974016, 1323280],
        *[777692, 651964, 864255],
        *[813624, 724816, 858340, 1687232],
        *[898852, 758036, 933041, 1190780, 2279615],
    ]
    rows = noise(88, "abcde").to_numpy()
    rows = np.linalg.qr(rows - rows.mean(0))[0] @ np.linalg.cholesky(scatter / 88).T
    return pd.DataFrame(rows, columns=["mec", "vec", "alg", "ana", "sta"])


# The figures below are those of fitConGraph in R's ggm, summed over the components.
@pytest.mark.parametrize(
    ("structure", "deviance", "df"),
    [
        ("mec -- vec -- alg -- mec; alg -- ana -- sta -- alg", 0.895711999718, 4),
        ("mec -- vec -- alg -- ana -- sta -- mec", 20.271653123201, 5),
        ("mec -- vec -> alg <- mec -> sta; alg -- ana -- sta", 14.447017173343, 4),
    ],
)
def test_deviances_of_the_marks(marks, structure, deviance, df):
    summary = fit(structure, marks).fit_summary
    assert (summary.deviance, summary.df) == (pytest.approx(deviance, abs=1e-9), df)
    assert summary.converged


def test_deviances_of_the_wenchuan_symptoms(shared):
    data = pd.read_csv(shared / "data/tables/wenchuan_ptsd_ordinal.csv").dropna()
    v = list(data)
    arrows = "; ".join(f"{v[i]} -> {v[5 + 2 * i]}" for i in range(5))
    for structure, deviance, df in [
        (ring(v, 1, 3), 375.467927553995, 102),
        (f"{ring(v[:5], 1)}; {ring(v[5:], 1)}; {arrows}", 50.936465200027 + 674.875772633348, 114),
    ]:
        summary = fit(structure, data).fit_summary
        assert (summary.deviance, summary.df) == (pytest.approx(deviance, abs=1e-8), df)


def plain_log_likelihood(data):
    """Of `t -> y; x -> z; y -- z`, in the reported coefficients and t's log odds."""
    groups = [
        (
            set_one,
            np.array(seen),
            rows[list("xyz")].to_numpy(),
            rows.t.to_numpy(),
            rows.w.to_numpy(),
        )
        for (set_one, *seen), rows in data.groupby(["do", *(data[v].notna() for v in "xyz")])
    ]

    def at(numbers):
        x0, xv, y0, ty, yv, z0, xz, zv, yz, odds = numbers
        line = -yz / np.sqrt(yv * zv)
        total = 0
        for set_one, seen, values, t, weights in groups:
            densities = []
            for state in 0, 1:
                k = np.array([[1 / xv, 0, 0], [0, 1 / yv, line], [0, line, 1 / zv]])
                b = np.array([[0, 0, 0], [0, 0, 0], [xz / zv, 0, 0]])
                h = np.array([x0 / xv, (y0 + ty * state) / yv, z0 / zv])
                free = np.array([v != set_one for v in "xyz"])
                inverse = np.linalg.inv((k - b)[free][:, free])
                means = (h[free] - values[:, ~free] @ (k - b)[free][:, ~free].T) @ inverse.T
                shown = seen[free]
                covariance = (inverse @ k[free][:, free] @ inverse.T)[shown][:, shown]
                gaps = (values[:, free] - means)[:, shown]
                squares = (gaps @ np.linalg.inv(covariance) * gaps).sum(1)
                density = np.exp(-squares / 2) / np.sqrt(np.linalg.det(2 * np.pi * covariance))
                chance = 1 if set_one == "t" else np.exp(odds * state) / (1 + np.exp(odds))
                densities.append(density * chance * (t != "ba"[state]))
            total += weights @ np.log(sum(densities))
        return total

    return at


@pytest.mark.parametrize(("lacking", "sets"), [("", "txy"), ("xz", ""), ("tz", "y")])
def test_missing_cells_and_interventions_give_the_plain_maximum(lacking, sets):
    random = np.random.default_rng(3)
    data = noise(150, "xyz").assign(t=random.choice(["a", "b"], 150), w=random.integers(1, 4, 150))
    data["y"] += 2 * (data.t == "b")
    data["do"] = random.choice(["none", *sets], 150)
    for name in lacking:
        data[name] = data[name].mask((random.random(150) < 0.2) & (data.do == "none"))
    model = fit("t -> y; x -> z; y -- z", data, weight="w", intervened="do", tolerance=1e-10)
    terms = ["intercept of x", "variance of x", "intercept of y", "t=b -> y", "variance of y"]
    terms += ["intercept of z", "x -> z", "variance of z", "y -- z"]
    odds = model.fit_summary.interactions.loc["t=b"]
    found = np.array([*estimates(model)[terms], odds.estimate])

    at = plain_log_likelihood(data.fillna({"t": "?"}))
    steps = 1e-4 * np.eye(10)
    above, below = (np.array([at(found + sign * step) for step in steps]) for sign in (1, -1))
    curvature = np.diag(2 * at(found) - above - below)
    for i, j in itertools.combinations(range(10), 2):
        both = 2 * at(found) - at(found + steps[i] + steps[j]) - at(found - steps[i] - steps[j])
        curvature[i, j] = curvature[j, i] = (both - curvature[i, i] - curvature[j, j]) / 2
    covariance = np.linalg.inv(curvature / 1e-8)
    assert model.fit_summary.log_likelihood == pytest.approx(at(found), abs=1e-8)
    assert covariance @ (above - below) / 2e-4 == pytest.approx(np.zeros(10), abs=1e-6)
    spreads = [*errors(model)[terms], odds.standard_error]
    assert spreads == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-3)
    assert model.fit_summary.missing_cells == data.isna().sum(axis=1) @ data.w
    assert (model.fit_summary.deviance is None) == bool(lacking)


def test_the_saturated_model_has_a_mean_for_each_cell_and_regime():
    full = fit("therapy => age, sleep, mood", TRIAL).fit_summary
    small = fit(CHAIN, TRIAL).fit_summary
    assert (full.deviance, full.df) == (pytest.approx(0, abs=1e-9), 0)
    assert small.deviance == pytest.approx(2 * (full.log_likelihood - small.log_likelihood))
    assert small.df == full.free_parameters - small.free_parameters == 3

    data = noise(80, "xy").assign(do=["x", ""] * 40)
    pooled = fit("x -> y", data, intervened="do").fit_summary
    on, off = (fit("x -> y", data[i::2], intervened="do").fit_summary for i in (0, 1))
    apart = on.log_likelihood + off.log_likelihood
    assert (pooled.deviance, pooled.df) == (pytest.approx(2 * (apart - pooled.log_likelihood)), 3)


def test_units_and_weights_change_nothing_else():
    structure, data = ring("abcde", 1), noise(40, "abcde")
    plain = fit(structure, pd.concat([data, data[:10]]))
    scaled = data.assign(a=data.a * 1e-30, b=data.b * 1e30, c=data.c + 1e7)
    other = fit(structure, scaled.assign(n=[2] * 10 + [1] * 30), weight="n")
    for column in estimates, errors:
        lines = [list(column(model).filter(like="--")) for model in (plain, other)]
        assert lines[0] == pytest.approx(lines[1], abs=1e-8)
    assert other.fit_summary.log_likelihood == pytest.approx(plain.fit_summary.log_likelihood)


def test_lines_list_no_cliques_and_may_outnumber_the_rows():
    names = [f"v{i}" for i in range(60)]
    # Each of the 3^20 ways to take one of every three is a clique.
    lines = [f"v{i} -- v{j}" for i, j in itertools.combinations(range(60), 2) if i // 3 != j // 3]
    dense = fit("\n".join(lines), noise(300, names)).fit_summary
    assert (dense.df, dense.converged) == (60, True)
    few = fit(ring(names, 1, 7), noise(12, names)).fit_summary
    assert (few.deviance, few.converged) == (None, True)


def test_what_no_row_shows_gets_no_number():
    model = fit(f"therapy: no, yes, double; {CHAIN}", TRIAL)
    assert np.isnan(estimates(model)["therapy=double -> sleep"])
    assert list(estimates(model).dropna()) == pytest.approx(list(estimates(fit(CHAIN, TRIAL))))
    with pytest.raises(hd.NoAnswerError, match="double"):
        model.query("mood", do={"therapy": "double"})
    first_unseen = estimates(fit(f"therapy: double, no, yes; {CHAIN}", TRIAL))
    assert first_unseen.filter(regex="therapy|intercept of sleep").isna().all()

    always = fit(CHAIN, TRIAL.assign(do="sleep"), intervened="do")
    assert estimates(always).filter(regex="sleep$|--").isna().all()
    alone = estimates(fit("age -> mood <- sleep", TRIAL))
    for term in "sleep -> mood", "age -> mood", "variance of mood":
        assert estimates(always)[term] == pytest.approx(alone[term])
    expected = alone["intercept of mood"] + 8 * alone["sleep -> mood"] + 40 * alone["age -> mood"]
    assert always.query("mood", do={"sleep": 8, "age": 40})["mood"].mean == pytest.approx(expected)
    with pytest.raises(hd.NoAnswerError, match="sleep"):
        always.query("mood")
    assert always.fit_summary.regimes == [{"do": {"sleep": None}, "rows": 200}]


def test_a_rare_gap_in_a_mean_has_a_note():
    model = fit(f"therapy: no, yes, double; {CHAIN}", TRIAL, prior=1, bootstrap=39)
    (gap,) = model.query("mood").data_gaps
    assert (gap.example, gap.probability) == ({"therapy": "double"}, pytest.approx(1 / 603))
    for answer in model.query(joint=True), model.effect("mood", "age"), model.query(interval=0.9):
        assert "therapy=double" in str(answer)
    with pytest.warns(UserWarning, match="therapy=double"):
        assert model.rank("mood", ["age"])["data_gap"].min() == pytest.approx(1 / 603)
    assert model.query("mood", do={"therapy": "yes"}).data_gaps == []
    assert model.query("mood", do={"sleep": 8}).data_gaps == []
    assert model.query("age").data_gaps == []
    with pytest.warns(UserWarning, match="No data support"):
        model.means()


def test_a_model_or_what_was_learned_brings_its_family(tmp_path):
    data = TRIAL.assign(age=TRIAL.age // 10, sleep=TRIAL.sleep.round(), mood=TRIAL.mood // 2)
    model = fit(CHAIN, data)
    model.save(tmp_path / "fit.json")
    found = pickle.loads(pickle.dumps(hd.learn(data, family="gaussian")))
    for structure in model, tmp_path / "fit.json", found:
        assert hd.fit(structure, data).variables["mood"] is float
        for verb, rest in (hd.check, ()), (hd.effect, ("mood", "therapy")):
            assert str(verb(structure, data, *rest)) == str(
                verb(structure, data, *rest, family="gaussian")
            )
    assert hd.fit(model, data, family="categorical").variables["mood"] is not float


def test_a_wide_sparse_fit_is_least_squares_without_a_deviance():
    names = [f"v{i}" for i in range(201)]
    data = noise(2500, names)
    arrows = "\n".join(f"{a} -> {b}" for a, b in itertools.pairwise(names))
    model = fit(arrows, data)
    slopes = [np.polyfit(data[a], data[b], 1)[0] for a, b in itertools.pairwise(names)]
    assert list(estimates(model).filter(like="->")) == pytest.approx(slopes, abs=1e-12)
    assert "past 200 measurements" in str(model.fit_summary)
    assert fit(ring(names, 1), data).fit_summary.deviance > 0
    data.loc[7, "v200"] = np.nan
    assert fit(arrows, data).fit_summary.missing_cells == 1


APART = TRIAL.assign(age=TRIAL.age[:100], mood=TRIAL.mood[100:])
THIRDS = TRIAL.assign(**{v: TRIAL[v].mask(TRIAL.index % 3 == 0) for v in ["age", "mood"]})


@pytest.mark.parametrize(
    ("structure", "data", "message"),
    [
        ("age -> mood", TRIAL.assign(age=3), "'age' is constant"),
        ("age -> mood <- sleep", TRIAL.assign(sleep=2 * TRIAL.age), "'sleep' is collinear.*'age'"),
        ("age -- mood", TRIAL.assign(mood=1 - TRIAL.age), "'mood' is collinear with 'age'"),
        ("therapy -> age", TRIAL.assign(age=1.5 * (TRIAL.therapy == "no")), "with 'therapy'"),
        ("=> age, sleep, mood", TRIAL[:3], "too few rows to fit 'mood'"),
        ("age, sleep => mood", TRIAL.assign(mood=TRIAL.mood[:3]), "too few rows to fit 'mood'"),
        ("age -> mood", APART.assign(age=TRIAL.age.where(TRIAL.index < 100, 30)), "not determine"),
        ("age -> therapy", TRIAL, "'age' is a parent of the category 'therapy'.*Bin"),
        ("age -- therapy", TRIAL, "'age' is a neighbour of the category 'therapy'"),
        ("age -> mood", APART, "fewer than 3 rows have both 'age' and 'mood'"),
        ("age -> mood", TRIAL.assign(age=np.nan), "every cell of the column 'age'"),
        ("id -> age", TRIAL.assign(id=[f"p{i}" for i in range(200)]), "ids or free text. Leave"),
        ("hidden u; u: a, b; u -> age", TRIAL, "no hidden variables"),
    ],
)
def test_errors_name_the_variables(structure, data, message):
    with pytest.raises(hd.InputError, match=message):
        fit(structure, data)


def test_clusters_are_refused():
    with ThreadPoolExecutor() as executor, pytest.raises(hd.InputError, match="no executor"):
        fit(CHAIN, TRIAL, bootstrap=10, executor=executor)


def test_likelihood_ratio():
    small, large = fit(CHAIN, TRIAL), fit("therapy, age => sleep, mood", TRIAL)
    test = hd.likelihood_ratio(small, large)
    gain = small.fit_summary.deviance - large.fit_summary.deviance
    assert (test.statistic, test.df) == (pytest.approx(gain), 2)
    pairs = fit("age -- sleep -- mood -- age; therapy", TRIAL)
    assert hd.likelihood_ratio(pairs, fit("age, sleep => mood; therapy", TRIAL)).df == 1
    with pytest.raises(hd.InputError, match="not nested"):
        hd.likelihood_ratio(small, fit("therapy, age => mood; sleep -- mood; age -> sleep", TRIAL))
    with pytest.raises(hd.InputError, match="different rows"):
        hd.likelihood_ratio(large, fit(CHAIN, TRIAL.assign(age=TRIAL.age + 1)))


def test_a_saved_fit_keeps_its_record(tmp_path):
    data = THIRDS.assign(do=["sleep", "therapy", "", ""] * 50)
    model = fit(CHAIN, data, intervened="do", bootstrap=5, prior=1)
    model.save(tmp_path / "fit.json")
    for copy in hd.load(tmp_path / "fit.json"), pickle.loads(pickle.dumps(model)):
        assert copy.fit_summary.to_dict() == model.fit_summary.to_dict()
        copy.save(tmp_path / "again.json")
        assert (tmp_path / "again.json").read_text() == (tmp_path / "fit.json").read_text()


@pytest.mark.parametrize("data", [TRIAL, THIRDS.assign(therapy=TRIAL.therapy[20:])])
def test_bootstrap_intervals_agree_with_standard_errors(data):
    model = fit("therapy -> sleep; age -> mood", data, bootstrap=150, prior=1)
    interval = model.query("sleep", do={"therapy": "no"}, interval=0.9).interval
    width = interval.upper["sleep"].mean - interval.lower["sleep"].mean
    assert width == pytest.approx(2 * 1.645 * errors(model)["intercept of sleep"], rel=0.25)


@pytest.mark.parametrize(("state", "structure"), [("a", "t -> y"), ("c", "t => y, z")])
def test_a_lone_row_leaves_a_mean_as_uncertain_as_one_value(state, structure):
    data = noise(100, "yz").assign(t=[state] + ["b"] * 99)
    model = fit(structure, data.assign(y=50 * data.y + 20 * data.z), bootstrap=400)
    answer = model.query("y", do={"t": state}, interval=0.9)
    width = answer.interval.upper["y"].mean - answer.interval.lower["y"].mean
    assert width == pytest.approx(2 * 1.645 * answer["y"].sd, rel=0.15)


def test_bins_and_patterns():
    binned = fit("age -> therapy; age -> mood", TRIAL, bins={"age": [45]})
    means = TRIAL.groupby(TRIAL.age > 45).mood.mean()
    assert list(estimates(binned)[:2]) == pytest.approx([means[False], means.diff()[True]])
    undecided = fit(hd.Pattern(undirected=[("sleep", "mood")]), TRIAL)
    assert undecided.fit_summary.df == 0
    with pytest.raises(hd.NoAnswerError):
        undecided.query("mood", do={"sleep": 8})
