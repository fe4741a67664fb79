"""Tests of a structure's independences against data."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _core
from ._cluster import reduced
from ._data import Bins, Data, to_source
from ._display import ROWS_SHOWN, Rendered
from ._family import family_for
from ._labels import Label, Labels
from ._pattern import Pattern
from ._structure_base import StructureLike

if TYPE_CHECKING:
    import pandas as pd


class IndependenceTest(NamedTuple):
    """A test on `rows` rows. With `df` zero it is uninformative, and the p-values are None.

    The `statistic` is G², or for two measurements the square of Fisher's z.
    """

    first: str
    second: str
    given: tuple[str, ...]
    rows: float
    statistic: float
    df: float
    p_value: float | None
    log_p_value: float | None
    adjusted_p_value: float | None
    rejected: bool


@dataclass(frozen=True, repr=False)
class DataReport(Rendered):
    """Every test, by increasing p-value. `notes` give the verdict and what it assumes."""

    tests: list[IndependenceTest]
    alpha: float
    rows: float
    notes: list[str]
    _text: str = field(compare=False)
    _html: str = field(compare=False)

    @property
    def rejected(self) -> list[IndependenceTest]:
        """The independences that the data contradict."""
        return [test for test in self.tests if test.rejected]

    def to_frame(self) -> pd.DataFrame:
        """A row for each test."""
        import pandas as pd

        return pd.DataFrame(self.tests, columns=list(IndependenceTest._fields))


def check(
    structure: StructureLike | Pattern,
    data: Data,
    *,
    family: Literal["categorical", "gaussian"] | None = None,
    bins: Bins = None,
    alpha: float = 0.05,
    weight: Label = None,
    intervened: Label = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
) -> DataReport:
    """Tests the independences that `structure` implies, in a file or a frame, Dask's too.

    `alpha` is the accepted chance of any false rejection. `weight` names a column of counts, and
    `intervened` one that names each row's intervened variables. The rest are as for `fit`.
    A model says itself which columns are measurements or bins.
    """
    family = family_for(structure, family)
    with reduced(data, structure, weight, intervened, family) as (table, weights):
        source = to_source(
            table, separator=separator, encoding=encoding, missing=missing, bins=bins
        )
        views = _core.check_data(structure, source, alpha, weights, intervened, family, ROWS_SHOWN)
    document, text, html = views
    report = json.loads(document)
    tests = [IndependenceTest(**test | {"given": tuple(test["given"])}) for test in report["tests"]]
    return DataReport(**report | {"tests": tests}, _text=text, _html=html)
