"""Fitting, against bnlearn, pyAgrum, R's loglin and pandas.read_csv."""

import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import agrum
import numpy as np
import pandas as pd
from harness import (
    REPEATS,
    SHARED,
    figure,
    header,
    isolated,
    network_file,
    require_agreement,
    row,
    rscript,
    run_parts,
    timed,
    versus,
)

import hyperdo as hd

JUSTICES = "Rehnquist Stevens OConnor Scalia Kennedy Souter Thomas Ginsburg Breyer"
ALLIES = "13 14 15 17 26 28 29 35 36 39 45 47 56 57 58 68 69 89"


def load(name: str) -> hd.Model:
    with network_file(name) as path:
        return hd.load(path)


def structure_text(model: hd.Model) -> str:
    """Without states, so that they come from the data."""
    return "\n".join(f"{', '.join(tail)} => {head[0]}" for tail, head in model.graph.hyperedges)


def sampled_codes(model: hd.Model, count: int, seed: int = 1) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    families = {head[0]: (tail, table) for tail, head, table in model.potentials}
    codes: dict[str, np.ndarray] = {}
    for (name,) in model.graph.components:
        tail, table = families[name]
        parents, draws = tuple(codes[parent] for parent in tail), random.random(count)
        codes[name] = np.zeros(count, np.int8)
        for bound in np.moveaxis(table.cumsum(-1), -1, 0)[:-1]:
            codes[name] += draws > bound[parents]
    return pd.DataFrame(codes)


def labelled(model: hd.Model, codes: pd.DataFrame) -> pd.DataFrame:
    categorical = pd.Categorical.from_codes
    return pd.DataFrame({v: categorical(codes[v], states) for v, states in model.variables.items()})


def median_seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    return median(timed(work, *arguments, **keywords)[0] for _ in range(REPEATS))


def run_r(
    task: str, rows: pd.DataFrame, scopes: Iterable[Sequence[str]], repeats: int
) -> tuple[float, np.ndarray]:
    """The median seconds, and the answers."""
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "rows.csv"), Path(folder, "scopes.txt")
        rows.to_csv(files[0], index=False)
        files[1].write_text("".join(",".join(scope) + "\n" for scope in scopes))
        command = [rscript(), Path(__file__).with_suffix(".R"), task, *files, str(repeats)]
        output = subprocess.check_output(list(map(str, command)), text=True)
    seconds, answers = (np.array(line.split(), float) for line in output.splitlines())
    return float(np.median(seconds)), answers


def complete() -> None:
    header("100,000 rows in a categorical frame", "Network", "hyperdo / bnlearn, ms", "prior=0")
    for name in "alarm", "hepar2", "andes":
        truth = load(name)
        graph, codes = hd.Hypergraph(structure_text(truth)), sampled_codes(truth, 100_000)
        frame = labelled(truth, codes).apply(lambda column: column.cat.remove_unused_categories())
        potentials = hd.fit(graph, frame, prior=0).potentials
        scopes = [tail + head for tail, head, _ in potentials]
        theirs, answers = run_r("network", codes, scopes, REPEATS)
        tables = np.concatenate([(t / t.sum(-1, keepdims=True)).ravel() for *_, t in potentials])
        seen = ~np.isnan(answers)
        require_agreement(tables[seen], answers[seen], 1e-9)
        ours = (median_seconds(hd.fit, graph, frame, prior=prior) for prior in (1, 0))
        row(name, *(versus(seconds, theirs) for seconds in ours))


def agrum_em(start: hd.Model, frame: pd.DataFrame, iterations: int) -> tuple[float, hd.Model]:
    """The seconds for pyAgrum's EM from a model's tables, and its result."""
    gum = agrum.library()
    network = gum.BayesNet()
    for name, states in start.variables.items():
        network.add(gum.LabelizedVariable(name, name, states))
    for tail, (name,), table in start.potentials:
        for parent in reversed(tail):
            network.addArc(parent, name)
        network.cpt(name).fillWith(table.ravel().tolist())
    learner = gum.BNLearner(frame.astype(object).fillna("?"), network)
    learner.useSmoothingPrior(1e-9)
    learner.useEMWithDiffCriterion(1e-300, 0)
    learner.EMsetMaxIter(iterations)
    seconds, fitted = timed(learner.learnParameters, network)
    assert learner.EMnbrIterations() == iterations, "pyAgrum stopped early"
    tables = [fitted.cpt(name) for name in start.variables]
    potentials = [(table.names[:0:-1], table.names[:1], table.toarray()) for table in tables]
    return seconds, hd.Model(start.variables, potentials)


def missing() -> None:
    truth = load("alarm")
    codes = sampled_codes(truth, 10_000)
    frame = labelled(truth, codes.mask(np.random.default_rng(2).random(codes.shape) < 0.2, -1))
    few = frame.head(100)
    # The starts differ, so the test is that pyAgrum's EM stays where ours has converged.
    converged = hd.Model(truth.variables, hd.fit(truth, few, prior=0).potentials)
    kept = agrum_em(converged, few, 1)[1]
    require_agreement([converged.log_likelihood(few)], [kept.log_likelihood(few)], 1e-3)

    def our_em(iterations: int) -> float:
        with warnings.catch_warnings(action="ignore", category=hd.ConvergenceWarning):
            seconds, model = timed(
                hd.fit, truth, frame, prior=0, tolerance=1e-15, max_iterations=iterations
            )
        assert model.fit_summary.em_iterations == iterations, "hyperdo stopped early"
        return seconds

    # On both sides, a difference between two runs leaves out the work before and after EM.
    whole, fitted = timed(hd.fit, truth, frame)
    ours = median(our_em(302) - our_em(2) for _ in range(REPEATS)) / 300 / len(frame)
    steps = (agrum_em(fitted, few, 3)[0] - agrum_em(fitted, few, 1)[0] for _ in range(REPEATS))
    theirs = median(steps) / 2 / len(few)
    header(
        "EM on alarm, 20% of cells missing; pyAgrum has 100 of the 10,000 rows",
        *("hyperdo / pyAgrum, µs for a row and iteration", "One default fit, ms", "Its iterations"),
    )
    iterations = str(fitted.fit_summary.em_iterations)
    row(versus(1e3 * ours, 1e3 * theirs), figure(1e3 * whole), iterations)


def court() -> None:
    justices, issue = JUSTICES.split(), "judicial_power"
    pairs = [[justices[int(digit) - 1] for digit in pair] for pair in ALLIES.split()]
    text = "; ".join([*(f"{issue} => {j}" for j in justices), *(f"=> {a}, {b}" for a, b in pairs)])
    frame = pd.read_csv(SHARED / "data/tables/scotus_1994_2004.csv")[[issue, *justices]]
    theirs, joint = run_r("resamples", frame, [[issue, j] for j in justices] + pairs, 1000)
    answer = hd.fit(text, frame, prior=0).query(list(frame), joint=True)
    require_agreement(answer.values(), joint, 1e-6)
    header("The court model, with 1,000 resamples", "hyperdo / loglin, ms", "prior=0")
    ours = (median_seconds(hd.fit, text, frame, prior=prior, bootstrap=1000) for prior in (1, 0))
    row(*(versus(seconds, theirs) for seconds in ours))


def write_digits(model: hd.Model, path: Path, millions: int) -> None:
    """A CSV file of one-digit states, made faster than pandas writes one."""
    with path.open("wb") as file:
        for seed in range(millions):
            codes = sampled_codes(model, 10**6, seed)
            if seed == 0:
                file.write(",".join(codes).encode() + b"\n")
            text = np.full((len(codes), 2 * codes.shape[1]), ord(","), np.uint8)
            text[:, ::2] = codes + ord("0")
            text[:, -1] = ord("\n")
            file.write(text.data)


def all_tables(model: hd.Model) -> np.ndarray:
    return np.concatenate([np.sort(table.ravel()) for *_, table in model.potentials])


def files() -> None:
    header("From a CSV file of alarm to a fitted model", "File", "hyperdo / read_csv alone, ms")
    truth = load("alarm")
    text = structure_text(truth)
    with tempfile.TemporaryDirectory() as folder:
        words, digits = Path(folder, "words.csv"), Path(folder, "digits.csv")
        labelled(truth, sampled_codes(truth, 100_000)).to_csv(words, index=False)
        write_digits(truth, digits, 1)
        for label, path in ("100,000 rows of words", words), ("1,000,000 rows of digits", digits):
            fits = (all_tables(hd.fit(text, data)) for data in (path, pd.read_csv(path)))
            require_agreement(next(fits), next(fits), 1e-12)
            ours, theirs = median_seconds(hd.fit, text, path), median_seconds(pd.read_csv, path)
            row(label, versus(ours, theirs))


def fit_file(text: str, path: Path) -> tuple[float, float]:
    seconds, model = timed(hd.fit, text, path)
    return seconds, model.fit_summary.rows


def scale() -> None:
    header("Complete rows of alarm in a CSV file", "Rows", "ms", "Peak of the process, MB")
    truth = load("alarm")
    with tempfile.TemporaryDirectory() as folder:
        for millions in 1, 10:
            write_digits(truth, path := Path(folder, "rows.csv"), millions)
            attempts = (isolated(fit_file, structure_text(truth), path) for _ in range(REPEATS))
            runs = [run for run in attempts if run]
            assert [rows for (_, rows), _ in runs] == [millions * 10**6] * REPEATS, "hyperdo failed"
            seconds = median(seconds for (seconds, _), _ in runs)
            peak = max(peak for _, peak in runs)
            row(f"{millions * 10**6:,}", figure(1e3 * seconds), figure(peak / 1e6))


if __name__ == "__main__":
    print(f"hyperdo {hd.__version__}, pyAgrum {agrum.library().__version__}")
    run_parts(complete, missing, court, files, scale)
