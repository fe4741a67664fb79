"""A model's answers for every row of a table."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

from . import _core
from ._data import Data, categorical, to_source
from ._labels import Label, Labels, Policy, Shifts
from ._tables import is_frame

if TYPE_CHECKING:
    import pandas as pd


def _column(states: list[str] | None, cells: bytes) -> Any:
    import numpy as np

    return np.frombuffer(cells, np.float64) if states is None else categorical(states, cells)


def _warn(notices: list[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)


class PredictionMethods:
    """`Model`'s methods that take a file or a data frame, which they read as `fit` does."""

    __slots__ = ()
    _native: _core.Model

    def predict(
        self,
        data: Data,
        targets: Labels = None,
        *,
        impute: bool = False,
        weight: Label = None,
        intervened: Label = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        missing: Labels = (),
    ) -> pd.DataFrame:
        """A pandas frame with a row for each row of `data`, and its index if it has one.

        Each target X is predicted from the row's other cells, in the columns "X_predicted" and
        "P(X=state)" or, for a measurement, "X_sd". With `impute` the variables' own columns come
        first, with each row's missing cells in their jointly most probable states or at their
        means. The last column is "log_likelihood", and its weighted total is
        `attrs["log_likelihood"]`. `shift` and `policy` hold in every row.

        Warns of variables that have no column, and of rows that the model rules out or that its
        fit had no data for.
        """
        import pandas as pd

        source = to_source(data, separator=separator, encoding=encoding, missing=missing)
        columns, total, notices = _core.predict(
            self._native, source, targets, bool(impute), weight, intervened, shift, policy, True
        )
        _warn(notices)
        frame = pd.DataFrame({name: _column(states, cells) for name, states, cells in columns})
        if is_frame(data):
            frame.index = data.index
        frame.attrs["log_likelihood"] = total
        return frame

    def log_likelihood(
        self,
        data: Data,
        *,
        weight: Label = None,
        intervened: Label = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        missing: Labels = (),
    ) -> float:
        """The total of `predict`'s log-likelihoods, with no row kept."""
        source = to_source(data, separator=separator, encoding=encoding, missing=missing)
        _, total, notices = _core.predict(
            self._native, source, None, False, weight, intervened, shift, policy, False
        )
        _warn(notices)
        return total
