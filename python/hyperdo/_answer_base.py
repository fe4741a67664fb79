"""What the answers to all queries share: their support, their display and their pickling."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar

from . import _core
from ._display import ROWS_SHOWN
from ._support import DataGap, Interval, PlainGaps, Sampling, data_gaps

Key = TypeVar("Key")
Value = TypeVar("Value")


def restore(
    kind: Any, variables: dict[str, list[str]], numbers: Any, support: Any, *more: Any
) -> Any:
    """Unpickles an answer, which carries its targets' states but not the model's tables."""
    model = _core.make_model({name: each or float for name, each in variables.items()}, (), None)
    native = getattr(_core, kind.__name__).restore(model, *numbers)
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
        return data_gaps(self._plain_gaps())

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
        """A label for each number: its variable, and its state or moment."""
        labels = self._states(targets).items()
        return [(name, each) for name, states in labels for each in states or ("mean", "variance")]

    def __repr__(self) -> str:
        return self._view(as_html=False)

    def _repr_html_(self) -> str:
        return self._view(as_html=True)
