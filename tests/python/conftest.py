import os
from pathlib import Path

import pytest

import hyperdo as hd

ROOT = Path(__file__).parents[2]


@pytest.fixture
def example2():
    return hd.load(ROOT / "examples/example2.json")


@pytest.fixture
def confounded():
    """Z confounds X and Y, and D is their common effect."""
    return hd.Model(
        {name: [0, 1] for name in "ZXYD"},
        [
            ([], "Z", [0.5, 0.5]),
            ("Z", "X", [[0.8, 0.2], [0.2, 0.8]]),
            (["X", "Z"], "Y", [[1 - p, p] for p in (0.1, 0.5, 0.3, 0.9)]),
            (["X", "Y"], "D", [[1 - p, p] for p in (0.1, 0.4, 0.2, 0.8)]),
        ],
    )


@pytest.fixture(scope="session")
def grid():
    """Makes a square Markov network, whose cost doubles with each step of its side."""

    def make(side):
        lines = [((i, j), (i, j + 1)) for i in range(side) for j in range(side - 1)]
        lines += [(a[::-1], b[::-1]) for a, b in lines]
        return hd.Model(
            {f"v{i}_{j}": [0, 1] for i in range(side) for j in range(side)},
            [([], [f"v{i}_{j}" for i, j in ends], [2, 1, 1, 3]) for ends in lines],
        )

    return make


@pytest.fixture
def shared():
    folder = Path(os.environ.get("HYPERDO_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip("the shared folder is absent; set HYPERDO_SHARED")
    return folder
