"""Exact marginals published for the UAI 2014 competition."""

import os
from pathlib import Path

import pytest

import hyperdo as hd

FOLDER = Path(os.environ.get("HYPERDO_SHARED", Path(__file__).parents[3] / "shared")) / "data/uai"
SOLUTIONS = sorted(FOLDER.glob("*.uai.MAR"))


def published_marginals(path):
    words = iter(path.read_text().split()[1:])
    return [[float(next(words)) for _ in range(int(next(words)))] for _ in range(int(next(words)))]


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_uai_marginals(solution):
    model = hd.load(solution.with_suffix(""))
    [given] = model.load_evidence(solution.with_suffix(".evid"))
    found = [list(states.values()) for states in model.query(given=given).to_dict().values()]
    assert found == [pytest.approx(states, abs=1e-6) for states in published_marginals(solution)]
