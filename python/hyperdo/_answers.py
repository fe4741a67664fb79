"""What queries return: read-only mappings that print as tables."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._answer_base import Answer, restore
from ._errors import InputError, UnknownKeyError
from ._labels import Distribution, Label
from ._moments import Moments

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from ._support import PlainGaps

    Array: TypeAlias = NDArray[np.float64]


def _with_moment_columns(long: pd.DataFrame, measured: list[str]) -> pd.DataFrame:
    """Joins each measurement's two rows."""
    import pandas as pd

    is_measured = long["variable"].isin(measured)
    rows = long[is_measured]
    wide = rows[["variable"]].iloc[::2].copy()
    for column in long.columns[2:]:
        suffix = "" if column == "probability" else f"_{column}"
        wide[f"mean{suffix}"] = rows[column].to_numpy()[::2]
        wide[f"variance{suffix}"] = rows[column].to_numpy()[1::2]
    wide.insert(3, "sd", wide["variance"] ** 0.5)
    joined = wide if is_measured.all() else pd.concat([long[~is_measured], wide])
    return joined.sort_index().reset_index(drop=True)


class Marginals(Answer[str, Any]):
    """Each target's distribution: `answer["BP"]["LOW"]`, or `answer["z"].mean` for `Moments`."""

    __module__ = "hyperdo"
    __slots__ = ()
    _native: _core.Marginals

    def __init__(self, native: _core.Marginals, gaps: _core.Request | PlainGaps) -> None:
        self._native = native
        self._gaps = gaps

    @property
    def log_evidence(self) -> float | None:
        """The evidence's log probability or log density; None if sampled, or too costly."""
        return self._native.log_evidence()

    def to_dict(self) -> dict[str, dict[str, float]]:
        """Every distribution, in plain dicts."""
        return self._native.to_dict()

    def to_frame(self) -> pd.DataFrame:
        """A row for each state, with the columns variable, state and probability.

        With an interval, lower and upper follow; if sampled, the columns of `sampling`. A
        measurement has one row, with mean, variance, sd, and such columns as mean_lower.
        """
        import pandas as pd

        frame = pd.DataFrame(self._pairs(self), columns=["variable", "state"])
        frame = frame.assign(**self._number_columns())
        measured = [name for name, states in self._states(self).items() if not states]
        return _with_moment_columns(frame, measured) if measured else frame

    def _shaped(self, numbers: list[float]) -> dict[Any, Any]:
        shaped: dict[str, dict[str, float]] = {}
        for (name, label), number in zip(self._pairs(self), numbers, strict=True):
            shaped.setdefault(name, {})[label] = number
        return shaped

    def __getitem__(self, name: Label) -> Any:
        try:
            numbers, is_measurement = self._native.distribution(name)
        except InputError as error:
            raise UnknownKeyError(*error.args) from None
        if is_measurement:
            return Moments(numbers)
        distribution = Distribution(numbers)
        distribution._answer, distribution._variable = self._native, name
        return distribution

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.targets())

    def __len__(self) -> int:
        return self._native.target_count()

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._native.probabilities(), self.log_evidence
        return restore, (Marginals, self._states(self), numbers, self._support())


class Joint(Answer[tuple[str, ...], float]):
    """The probability of each setting of the targets: `answer["LOW", "HIGH"]`."""

    __module__ = "hyperdo"
    __slots__ = ()
    _native: _core.Joint

    def __init__(self, native: _core.Joint, gaps: _core.Request | PlainGaps) -> None:
        self._native = native
        self._gaps = gaps

    @property
    def targets(self) -> tuple[str, ...]:
        """The variables, in the order that keys give their states."""
        return self._native.targets()

    @property
    def log_evidence(self) -> float | None:
        """As for `Marginals`."""
        return self._native.log_evidence()

    def to_array(self) -> Array:
        """A read-only array with an axis for each target."""
        shape = [len(states) for states in self._states(self.targets).values()]
        return self._native.probabilities().reshape(shape)

    def to_dict(self) -> dict[tuple[str, ...], float]:
        """The same mapping as a plain dict."""
        return dict(zip(self, self._native.probabilities().tolist(), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """A row for each setting, with a column for each target and then probability.

        With an interval, lower and upper follow; if sampled, the columns of `sampling`.
        """
        import pandas as pd

        states = list(self._states(self.targets).values())
        frame = pd.MultiIndex.from_product(states, names=self.targets).to_frame(index=False)
        for name, numbers in self._number_columns().items():
            frame.insert(frame.shape[1], name, numbers, allow_duplicates=True)
        return frame

    def __getitem__(self, states: Label) -> float:
        try:
            return self._native.probability(states)
        except InputError as error:
            raise UnknownKeyError(*error.args) from None

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return itertools.product(*self._states(self.targets).values())

    def __len__(self) -> int:
        return len(self._native.probabilities())

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._native.probabilities(), self.log_evidence
        return restore, (Joint, self._states(self.targets), numbers, self._support())


class Explanation(Answer[str, str]):
    """The state of each target in their most probable joint setting: `answer["BP"]`."""

    __module__ = "hyperdo"
    __slots__ = ("_settings",)
    _native: _core.Explanation

    def __init__(self, native: _core.Explanation, gaps: _core.Request | PlainGaps) -> None:
        self._native = native
        self._gaps = gaps
        self._settings = native.to_dict()

    @property
    def log_probability(self) -> float:
        """The natural log of this setting's probability, given the evidence."""
        return self._native.log_probability()

    @property
    def probability(self) -> float:
        """This setting's probability, given the evidence. With many targets, use the log."""
        return math.exp(self.log_probability)

    @property
    def log_evidence(self) -> float | None:
        """As for `Marginals`."""
        return self._native.log_evidence()

    def to_dict(self) -> dict[str, str]:
        """The same mapping as a plain dict."""
        return dict(self._settings)

    def to_frame(self) -> pd.DataFrame:
        """A row for each target, with the columns variable and state."""
        import pandas as pd

        return pd.DataFrame(list(self._settings.items()), columns=["variable", "state"])

    def __getitem__(self, name: Label) -> str:
        try:
            return self._settings[self._native.model().name(name)]
        except InputError as error:
            raise UnknownKeyError(*error.args) from None
        except KeyError:
            raise UnknownKeyError(f"{name!r} is not a target of this query") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._settings, self.log_probability, self.log_evidence
        return restore, (Explanation, self._states(self), numbers, self._support())


class RowMarginals(Answer[str, "Array"]):
    """Each target's distribution in each row of evidence: `answer["BP"][row, state]`.

    The arrays are read-only. Their columns are the states, in the model's order, or a
    measurement's mean and variance.
    """

    __module__ = "hyperdo"
    __slots__ = ("_index",)
    _native: _core.RowMarginals

    def __init__(
        self,
        native: _core.RowMarginals,
        gaps: _core.Request | PlainGaps,
        index: pd.Index[Any] | None,
    ) -> None:
        self._native = native
        self._gaps = gaps
        self._index = index

    def _at_end(self, native: Any) -> RowMarginals:
        return RowMarginals(native, [], self._index)

    @property
    def log_evidence(self) -> Array:
        """The natural log of each row's probability."""
        return self._native.log_evidence()

    def to_dict(self) -> dict[str, Array]:
        """The same mapping as a plain dict."""
        return dict(self)

    def to_frame(self) -> pd.DataFrame:
        """The rows of evidence, with their index, and a column for each (variable, state)."""
        import pandas as pd

        columns = pd.MultiIndex.from_tuples(self._pairs(self), names=["variable", "state"])
        return pd.DataFrame(self._native.matrix(), self._index, columns, copy=True)

    def __getitem__(self, name: Label) -> Array:
        try:
            start, stop = self._native.columns(name)
        except InputError as error:
            raise UnknownKeyError(*error.args) from None
        return self._native.matrix()[:, start:stop]

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.targets())

    def __len__(self) -> int:
        return self._native.target_count()

    def __eq__(self, other: object) -> bool:
        import numpy as np

        if not isinstance(other, RowMarginals):
            return NotImplemented
        same_columns = self._pairs(self) == other._pairs(other)
        return same_columns and np.array_equal(self._native.matrix(), other._native.matrix())

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._native.probabilities(), self.log_evidence
        return restore, (RowMarginals, self._states(self), numbers, self._support(), self._index)
