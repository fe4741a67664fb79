"""What would have happened, and the probabilities of causation."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from . import _core
from ._display import ROWS_SHOWN, Rendered
from ._errors import InputError, UnknownKeyError
from ._labels import Label, Labels, Settings
from ._support import DataGap, gaps_in

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")


class Bounds(NamedTuple):
    """Where a probability lies. `probability` is None unless the model determines it.

    If `sharp`, each end is attained by some mechanisms that have the model's tables. The last two
    fields are bootstrap intervals for the ends, if the question asked for them.
    """

    probability: float | None
    lower: float
    upper: float
    sharp: bool
    lower_interval: tuple[float, float] | None = None
    upper_interval: tuple[float, float] | None = None


def _bounds(fields: dict[str, Any]) -> Bounds:
    return Bounds._make(
        tuple(value) if isinstance(value, list) else value
        for value in map(fields.get, Bounds._fields)
    )


class _ByLabel(Mapping[str, Value]):
    """A read-only dict that also takes 1 for "1"."""

    def __init__(self, items: dict[str, Value]) -> None:
        self._items = items

    def __getitem__(self, label: Label) -> Value:
        if isinstance(label, str) and label in self._items:
            return self._items[label]
        try:
            return self._items[self._spelling(label)]
        except InputError as error:
            raise UnknownKeyError(*error.args) from None

    def _spelling(self, label: Label) -> str:
        return _core.make_model({name: [0] for name in self}, (), None).name(label)

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class _StateBounds(_ByLabel[Bounds]):
    def __init__(self, variable: str, states: dict[str, Any]) -> None:
        super().__init__({state: _bounds(fields) for state, fields in states.items()})
        self._variable = variable

    def _spelling(self, label: Label) -> str:
        return _core.make_model({self._variable: list(self)}, (), None).state(self._variable, label)

    def __repr__(self) -> str:
        return repr(self._items)


class _Report(Rendered):
    """`data_gaps` is where a fitted model's answer rests on no data, as for a query."""

    data_gaps: list[DataGap] | None

    def _read(self, views: tuple[str, str, str]) -> dict[str, Any]:
        text, self._text, self._html = views
        document: dict[str, Any] = json.loads(text)
        self.data_gaps = gaps_in(document)
        self._width = len(Bounds._fields) - (0 if "interval" in document else 2)
        return document

    def _frame(self, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
        import pandas as pd

        columns = [*labels, *Bounds._fields[: self._width]]
        frame = pd.DataFrame([row[: len(columns)] for row in rows], columns=columns)
        return frame.astype({"probability": float})


class Counterfactual(_Report, _ByLabel[Mapping[Any, Bounds]]):
    """Bounds for each state of each target: `answer["success"]["yes"].lower`."""

    __module__ = "hyperdo"

    def __init__(self, views: tuple[str, str, str]) -> None:
        targets = self._read(views)["counterfactual"]
        super().__init__({name: _StateBounds(name, states) for name, states in targets.items()})

    def to_frame(self) -> pd.DataFrame:
        """A row for each state, with its variable and the fields of `Bounds`."""
        rows = ((name, state, *bounds) for name in self for state, bounds in self[name].items())
        return self._frame(["variable", "state"], rows)


class Causation(_Report):
    """The probabilities of causation. One is None if the cases that it is about never occur."""

    __module__ = "hyperdo"

    def __init__(self, views: tuple[str, str, str]) -> None:
        found = self._read(views)
        self.necessity: Bounds | None = found["necessity"] and _bounds(found["necessity"])
        self.sufficiency: Bounds | None = found["sufficiency"] and _bounds(found["sufficiency"])
        self.necessity_and_sufficiency = _bounds(found["necessity_and_sufficiency"])

    def to_frame(self) -> pd.DataFrame:
        """A row for each that is defined, with its name and the fields of `Bounds`."""
        names = "necessity", "sufficiency", "necessity_and_sufficiency"
        return self._frame(["name"], ((n, *bounds) for n in names if (bounds := getattr(self, n))))


class CounterfactualMethods:
    """`Model`'s questions about what would have been."""

    __slots__ = ()
    _native: _core.Model

    def counterfactual(
        self,
        targets: Labels = None,
        *,
        do: Settings,
        seen: Settings | None = None,
        interval: float | None = None,
        memory_limit: float | None = None,
    ) -> Counterfactual:
        """What the targets would have been under `do`, in the cases where `seen` was seen.

        The tables seldom determine this, so each state gets `Bounds`. With no targets, every
        variable is one. On a fitted model, `interval=0.95` adds bootstrap intervals for the ends.
        """
        return Counterfactual(
            _core.counterfactual(
                self._native, targets, seen, do, interval, memory_limit, ROWS_SHOWN
            )
        )

    def causation(
        self,
        cause: Settings,
        effect: Settings,
        *,
        versus: Label = None,
        seen: Settings | None = None,
        interval: float | None = None,
        memory_limit: float | None = None,
    ) -> Causation:
        """The probabilities that `cause` is necessary, sufficient, and both, for `effect`.

        Each is one event, such as `{"treatment": "open"}`. `versus` is the state that stands for
        the cause's absence, if it has several others. `seen` picks a subgroup, by variables that
        the cause does not affect.
        """
        return Causation(
            _core.causation(
                self._native, cause, effect, versus, seen, interval, memory_limit, ROWS_SHOWN
            )
        )
