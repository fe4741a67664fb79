"""Units in a network: the published spillover, scaling, and the coverage of intervals."""

import re
import statistics
import tempfile
from pathlib import Path

import numpy as np
from harness import REPEATS, SHARED, figure, header, isolated, row, run_parts, timed

import hyperdo as hd

# Tchetgen Tchetgen, Fulcher and Shpitser's simulation. Their policy replaces the treatment's term.
TRUTH = """
=> l1 = -1; => l2 = 0.5; => l3 = -0.5
=> l1, l2 = 0.1; => l1, l3 = 0.2; => l2, l3 = 0.1
mean(l1) -- l1 = 0.1; mean(l2) -- l2 = 0.1; mean(l3) -- l3 = 0.1
=> a = 0
=> y = -0.3; a => y = -1; mean(a) => y = -0.9; mean(y) -- y = 0.3
l1 => y = 0.1; l2 => y = 0.1; l3 => y = -0.1
mean(l1) => y = 0.2; mean(l2) => y = 0.2; mean(l3) => y = -0.2
"""
FREE = re.sub(r" = [-\d.]+", "", TRUTH)
PUBLISHED = {"average": 0.2081, "treated": 0.1551, "untreated": 0.3325, "baseline": 0.5035}
TIES = SHARED / "data/tables/autog_network800_edges.csv"


def policy(network: hd.Network, seed: int = 0, precision: float = 0.001) -> hd.NetworkEffects:
    return network.effects({"y": 1}, treatment={"a": 1}, share=0.7, seed=seed, precision=precision)


def published() -> None:
    runs = [timed(lambda s: policy(hd.network(TRUTH, ties=TIES), s), s) for s in range(REPEATS)]
    seconds, effects = statistics.median(run[0] for run in runs), runs[0][1]
    title = f"800 units to ±0.001: {figure(seconds)} s, {effects.draws:,} draws"
    header(title, "probability", "published", "found", "standard error")
    for name, value in PUBLISHED.items():
        row(name, str(value), f"{effects[name].estimate:.4f}", f"{effects[name].error:.4f}")


def write_tables(folder: str, size: int) -> None:
    """Five random partners are named by each unit, which gives it ten ties on average."""
    partners = np.random.default_rng(size).integers(size, size=(size, 5))
    lines = (f"u{i},u{j}\n" for i, some in enumerate(partners.tolist()) for j in some)
    Path(folder, "ties.csv").write_text("from,to\n" + "".join(lines))
    hd.network(TRUTH, ties=Path(folder, "ties.csv")).sample().to_csv(Path(folder, "units.csv"))


def fit_and_answer(folder: str) -> tuple[float, float, float]:
    fitting, network = timed(hd.network, FREE, Path(folder, "units.csv"), Path(folder, "ties.csv"))
    answering, effects = timed(policy, network)
    assert effects.precise
    return fitting, answering, effects["overall"].estimate


def scaling() -> None:
    columns = "units", "read and fit, s", "effects, s", "both, s", "peak, MB", "overall effect"
    header("Ten ties a unit, 20 parameters, from CSV files", *columns)
    for size in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            write_tables(folder, size)
            runs = [run for _ in range(REPEATS) if (run := isolated(fit_and_answer, folder))]
        fitting, answering, effect = np.median([run[0] for run in runs], axis=0)
        peak = max(run[1] for run in runs) / 1e6
        figures = map(figure, (fitting, answering, fitting + answering, peak))
        row(f"{size:,}", *figures, f"{effect:.4f}")


def coverage() -> None:
    networks = 40
    truth = hd.network(TRUTH, ties=TIES)
    effects = policy(truth).to_frame()["estimate"][["direct", "spillover", "overall"]]
    held = {"parameters": [], "effects": []}
    for seed in range(networks):
        fitted = hd.network(FREE, truth.sample(seed=seed), TIES, bootstrap=79, seed=seed)
        for name, found, actual in [
            ("parameters", fitted.parameters, truth.parameters["estimate"]),
            ("effects", policy(fitted, seed, 0.004).to_frame(), effects),
        ]:
            bounds = found.loc[actual.index]
            held[name] += list((bounds["lower"] < actual) & (actual < bounds["upper"]))
    header(f"95% intervals on {networks} simulated networks of 800", "of", "intervals", "right")
    for name, hits in held.items():
        row(name, str(len(hits)), f"{np.mean(hits):.1%}")


if __name__ == "__main__":
    run_parts(published, scaling, coverage)
