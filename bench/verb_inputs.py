"""The files that bench/verbs.py gives to every verb: shapes that no other benchmark uses."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import hyperdo as hd

STATES = ["no", "yes", "some", "most", "all"]
REACH = 5
TEMPLATE = "age => ill; treated => ill; mean(treated) => ill; mean(ill) -- ill"


def band_parents(size: int, step: int = 1) -> list[list[int]]:
    """For each group of `step` variables, one to three of the few before it."""
    random = np.random.default_rng(size)
    return [
        sorted({int(v) for v in random.integers(max(0, first - REACH), first, 3)}) if first else []
        for first in range(0, size, step)
    ]


def band(size: int, step: int = 1) -> hd.Model:
    """Variables of two to five states: a network or, if `step` is more than 1, a chain model
    whose components are paths of that length."""
    random = np.random.default_rng(0)
    counts = [2 + i * 7 % 4 for i in range(size)]
    edges: list[tuple[list[int], list[int]]] = []
    for first, parents in zip(range(0, size, step), band_parents(size, step), strict=True):
        edges.append((parents, [first]))
        edges += [([], [i, i + 1]) for i in range(first, first + step - 1)]

    def table(scope: list[int]) -> np.ndarray:
        weights = random.lognormal(size=[counts[i] for i in scope])
        return weights / weights.sum(-1, keepdims=True)

    return hd.Model(
        {f"x{i}": STATES[:count] for i, count in enumerate(counts)},
        [([f"x{i}" for i in t], [f"x{i}" for i in h], table(t + h)) for t, h in edges],
    )


def measured_band(size: int) -> hd.Model:
    """Measurements in pairs that influence each other."""
    random = np.random.default_rng(0)
    return hd.Model(
        {f"x{i}": float for i in range(size)},
        [
            potential
            for i, parents in zip(range(0, size, 2), band_parents(size, 2), strict=True)
            for slopes in [random.uniform(-0.8, 0.8, (1, len(parents)))]
            for potential in (
                ([], [f"x{i}", f"x{i + 1}"], hd.Gaussian([[2, -0.8], [-0.8, 2]])),
                ([f"x{p}" for p in parents], [f"x{i}"], hd.Gaussian(slopes=slopes)),
            )
        ],
    )


KINDS = {"dag": band, "chain": lambda size: band(size, 4), "measured": measured_band}


@dataclass
class Files:
    """A model, its structure and rows drawn from it, each written when it is first needed."""

    folder: Path
    kind: str
    size: int
    rows: int

    def _path(self, ending: str) -> Path:
        return self.folder / f"{self.kind}{self.size}{ending}"

    @property
    def model(self) -> Path:
        if not (path := self._path(".json")).exists():
            KINDS[self.kind](self.size).save(path)
        return path

    @property
    def graph(self) -> Path:
        if not (path := self._path(".txt")).exists():
            hd.load(self.model).graph.save(path)
        return path

    @property
    def data(self) -> Path:
        if not (path := self._path(f"_{self.rows}.csv")).exists():
            hd.load(self.model).save_sample(path, self.rows)
        return path

    @property
    def gaps(self) -> Path:
        """The same rows without a twentieth of their cells."""
        if not (path := self._path(f"_{self.rows}_gaps.csv")).exists():
            frame = pd.read_csv(self.data, dtype=str)
            kept = np.random.default_rng(0).random(frame.shape) > 0.05
            frame.where(kept).to_csv(path, index=False)
        return path

    @property
    def units(self) -> Path:
        if not (path := self._path(f"_{self.rows}_units.csv")).exists():
            cells = np.random.default_rng(0).integers(0, 2, (self.rows, 3))
            pd.DataFrame(cells, columns=["age", "treated", "ill"]).to_csv(path, index_label="id")
        return path

    @property
    def ties(self) -> Path:
        """Each unit is tied to three of the next fifty."""
        if not (path := self._path(f"_{self.rows}_ties.csv")).exists():
            first = np.arange(self.rows).repeat(3)
            second = (first + np.random.default_rng(0).integers(1, 50, len(first))) % self.rows
            pd.DataFrame({"from": first, "to": second}).drop_duplicates().to_csv(path, index=False)
        return path

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def middle(self) -> str:
        return f"x{self.size // 2}"

    @property
    def late(self) -> str:
        return f"x{self.size - 8}"

    @property
    def last(self) -> str:
        return f"x{self.size - 1}"

    @property
    def value(self) -> str | int:
        """What any variable can be set to."""
        return 1 if self.kind == "measured" else "yes"

    @property
    def family(self) -> str:
        return "gaussian" if self.kind == "measured" else "categorical"

    @property
    def event(self) -> str:
        return self.last if self.kind == "measured" else f"{self.last}=yes"

    @property
    def outcome(self) -> str | dict[str, str]:
        return self.last if self.kind == "measured" else {self.last: "yes"}
