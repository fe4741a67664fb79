"""How often `check` rejects a true structure. Prints the table of docs/checking-data.md."""

import math

from fitting import load, sampled_codes, structure_text
from harness import header, row

import hyperdo as hd

TABLES = 200


def chi_squared_tail(statistic: float, df: float) -> float:
    half = max(statistic / 2, 1e-300)
    powers = (df / 2 - step for step in range(1, int(df) // 2 + 1))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return sum(terms) + (math.erfc(math.sqrt(half)) if df % 2 else 0)


def plain_test_rejects(report: hd.DataReport) -> bool:
    tails = [chi_squared_tail(test.statistic, test.df) for test in report.tests if test.df]
    return min(tails) * len(tails) <= report.alpha


if __name__ == "__main__":
    header(f"False alarms in {TABLES} tables", "Network", "Rows", "hyperdo", "With the χ² tail")
    for name in "child", "alarm", "hailfinder":
        truth = load(name)
        for rows in 200, 5000:
            ours = plain = 0
            for seed in range(TABLES):
                report = hd.check(structure_text(truth), sampled_codes(truth, rows, seed))
                ours += bool(report.rejected)
                plain += plain_test_rejects(report)
            row(name, f"{rows:,}", f"{ours / TABLES:.1%}", f"{plain / TABLES:.1%}")
