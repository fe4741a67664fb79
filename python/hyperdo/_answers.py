"""What queries return: read-only mappings that print as tables."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, TypeVar

from . import _core
from ._errors import InputError, UnknownKeyError
from ._labels import Distribution, Label

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[np.float64]
    PlainGaps: TypeAlias = list[tuple[list[str], float, list[tuple[str, str]], int | None]] | None

ROWS_SHOWN = 60

Key = TypeVar("Key")
Value = TypeVar("Value")


class DataGap(NamedTuple):
    """Variables whose parents or neighbours can, here, take states for which the fit had no rows.

    `probability` is that of all such states, and `example` is the likeliest. In a batch, `row` is
    the position of the row of evidence.
    """

    variables: tuple[str, ...]
    probability: float
    example: dict[str, str]
    row: int | None


def gaps_in(document: dict[str, Any]) -> list[DataGap] | None:
    """From the JSON of a result that is not a batch."""
    gaps = document.get("data_gaps", [])
    if gaps is None:
        return None
    return [DataGap(tuple(g["variables"]), g["probability"], g["example"], None) for g in gaps]


class Interval(NamedTuple):
    """Percentile bootstrap intervals. Each end is read like the answer: `lower["BP"]["LOW"]`."""

    level: float
    resamples: int
    lower: Any
    upper: Any


class Sampling(NamedTuple):
    """How precise a sampled answer is. The first three are dicts, read like the answer.

    `rows` were drawn. They are exact and independent unless `gibbs_variables` is positive.
    """

    standard_error: dict[Any, Any]
    effective_size: dict[Any, Any]
    r_hat: dict[Any, Any]
    rows: int
    gibbs_variables: int


def _restore(
    kind: Any, variables: dict[str, list[str]], numbers: Any, support: Any, *more: Any
) -> Any:
    """Unpickles an answer, which carries its targets' states but not the model's tables."""
    native = getattr(_core, kind.__name__).restore(_core.make_model(variables, ()), *numbers)
    gaps, interval, sampling = support
    answer = kind(native, gaps, *more)
    answer._interval, answer._sampled = interval, sampling
    return answer


class Answer(Mapping[Key, Value]):
    """What all answers have."""

    __slots__ = ("_gaps", "_interval", "_native", "_sampled")
    _native: _core.Marginals | _core.Joint | _core.Explanation | _core.RowMarginals
    # Gaps are looked for only when needed, and until then this is the request.
    _gaps: _core.Request | PlainGaps
    # Unset in most answers, which saves each query the time to set it.
    _interval: Interval | None
    _sampled: _core.Sampling | None

    @property
    def data_gaps(self) -> list[DataGap] | None:
        """Where a fitted model's answer rests on the prior or on extrapolation, not on data.

        None if looking would pass the memory limit.
        """
        gaps = self._plain_gaps()
        if gaps is None:
            return None
        return [DataGap(tuple(names), p, dict(example), row) for names, p, example, row in gaps]

    @property
    def interval(self) -> Interval | None:
        """The intervals, if the query asked for them."""
        return getattr(self, "_interval", None)

    @property
    def sampling(self) -> Sampling | None:
        """The errors and diagnostics, if the answer was sampled."""
        native = self._native_sampling()
        if native is None:
            return None
        errors, sizes, r_hats = map(self._shaped, native.measures().values())
        return Sampling(errors, sizes, r_hats, native.rows, native.gibbs_variables)

    def _native_sampling(self) -> _core.Sampling | None:
        return getattr(self, "_sampled", None)

    def _shaped(self, numbers: list[float]) -> dict[Any, Any]:
        """One number for each probability, under the answer's keys."""
        return dict(zip(self, numbers, strict=True))

    def _with_sampling(self, sampling: _core.Sampling) -> Self:
        self._sampled = sampling
        return self

    def _plain_gaps(self, max_rows: int | None = None) -> PlainGaps:
        gaps = self._gaps
        if isinstance(gaps, _core.Request):
            gaps = gaps.gaps(max_rows)
            if max_rows is None:
                self._gaps = gaps
        return gaps

    def _support(self) -> tuple[PlainGaps, Interval | None, _core.Sampling | None]:
        return self._plain_gaps(), self.interval, self._native_sampling()

    def _with_interval(self, request: Any, level: float) -> Self:
        level, resamples, *ends = request.intervals(self._native, level)
        self._interval = Interval(level, resamples, *map(self._at_end, ends))
        return self

    def _at_end(self, native: Any) -> Any:
        kind: Any = type(self)
        return kind(native, [])

    def _number_columns(self) -> dict[str, Any]:
        answers: dict[str, Any] = {"probability": self}
        if self.interval:
            answers |= {"lower": self.interval.lower, "upper": self.interval.upper}
        columns = {name: answer._native.probabilities().copy() for name, answer in answers.items()}
        sampling = self._native_sampling()
        return columns | sampling.measures() if sampling else columns

    def _view(self, *, as_html: bool) -> str:
        ends = self.interval
        intervals = ends and (ends.level, ends.resamples, ends.lower._native, ends.upper._native)
        gaps = self._plain_gaps(ROWS_SHOWN)
        return self._native.view(as_html, ROWS_SHOWN, gaps, intervals, self._native_sampling())

    def _states(self, targets: Iterable[str]) -> dict[str, list[str]]:
        model = self._native.model()
        return {name: model.states(name) for name in targets}

    def _pairs(self, targets: Iterable[str]) -> list[tuple[str, str]]:
        return [(name, state) for name, states in self._states(targets).items() for state in states]

    def __repr__(self) -> str:
        return self._view(as_html=False)

    def _repr_html_(self) -> str:
        return self._view(as_html=True)


class Marginals(Answer[str, dict[str, float]]):
    """Each target's distribution: `answer["BP"]["LOW"]`."""

    __module__ = "hyperdo"
    __slots__ = ()
    _native: _core.Marginals

    def __init__(self, native: _core.Marginals, gaps: _core.Request | PlainGaps) -> None:
        self._native = native
        self._gaps = gaps

    @property
    def log_evidence(self) -> float | None:
        """The natural log of the evidence's probability; None if sampled, or too costly."""
        return self._native.log_evidence()

    def to_dict(self) -> dict[str, dict[str, float]]:
        """Every distribution, in plain dicts."""
        return self._native.to_dict()

    def to_frame(self) -> pd.DataFrame:
        """A row for each state, with the columns variable, state and probability.

        With an interval, lower and upper follow; if sampled, the columns of `sampling`.
        """
        import pandas as pd

        frame = pd.DataFrame(self._pairs(self), columns=["variable", "state"])
        return frame.assign(**self._number_columns())

    def _shaped(self, numbers: list[float]) -> dict[Any, Any]:
        left = iter(numbers)
        return {v: {state: next(left) for state in each} for v, each in self._states(self).items()}

    def __getitem__(self, name: Label) -> dict[Any, float]:
        try:
            distribution = Distribution(self._native.distribution(name))
        except InputError as error:
            raise UnknownKeyError(*error.args) from None
        distribution._answer, distribution._variable = self._native, name
        return distribution

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.targets())

    def __len__(self) -> int:
        return self._native.target_count()

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._native.probabilities(), self.log_evidence
        return _restore, (Marginals, self._states(self), numbers, self._support())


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
        return _restore, (Joint, self._states(self.targets), numbers, self._support())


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
        return _restore, (Explanation, self._states(self), numbers, self._support())


class RowMarginals(Answer[str, "Array"]):
    """Each target's distribution in each row of evidence: `answer["BP"][row, state]`.

    The arrays are read-only. Their columns are the states, in the model's order.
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
        return _restore, (RowMarginals, self._states(self), numbers, self._support(), self._index)
