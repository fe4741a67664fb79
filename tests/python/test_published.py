"""Exact marginals published for the UAI 2014 competition."""

import os
from pathlib import Path

import numpy as np
import pytest

import hyperdo as hd

FOLDER = Path(os.environ.get("HYPERDO_SHARED", Path(__file__).parents[3] / "shared")) / "data/uai"
# relational_3's published marginals are not its model's: they are the same for variables with and
# without observed neighbours. Its components are small, so it is checked by enumeration instead.
SOLUTIONS = sorted(set(FOLDER.glob("*.uai.MAR")) - {FOLDER / "relational_3.uai.MAR"})


def published_marginals(path):
    words = iter(path.read_text().split()[1:])
    return [[float(next(words)) for _ in range(int(next(words)))] for _ in range(int(next(words)))]


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_uai_marginals(solution):
    model = hd.load(solution.with_suffix(""))
    [given] = model.load_evidence(solution.with_suffix(".evid"))
    found = [list(states.values()) for states in model.query(given=given).to_dict().values()]
    assert found == [pytest.approx(states, abs=1e-6) for states in published_marginals(solution)]


def test_relational_3_by_enumeration(shared):
    model = hd.load(shared / "data/uai/relational_3.uai")
    [given] = model.load_evidence(shared / "data/uai/relational_3.uai.evid")
    answer = model.query(given=given)
    factors = [(head, table) for _, head, table in model.potentials]
    factors += [((name,), np.eye(2)[int(state)]) for name, state in given.items()]
    for members in model.graph.components:
        axes = list(range(len(members)))
        joint = np.ones([2] * len(members))
        for scope, table in factors:
            if scope[0] in members:
                joint = np.einsum(joint, axes, table, [members.index(v) for v in scope], axes)
        for axis, name in enumerate(members):
            expected = np.einsum(joint, axes, [axis]) / joint.sum()
            assert list(answer[name].values()) == pytest.approx(expected, abs=1e-12)
