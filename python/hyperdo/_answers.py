"""What queries return: read-only mappings that print as tables."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _core
from ._errors import InputError, UnknownKeyError
from ._labels import Distribution, Label

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[np.float64]

ROWS_SHOWN = 60

Key = TypeVar("Key")
Value = TypeVar("Value")


def _restore(kind: Any, variables: dict[str, list[str]], numbers: Any, *more: Any) -> Any:
    """Unpickles an answer, which carries its targets' states but not the model's tables."""
    native = getattr(_core, kind.__name__).restore(_core.make_model(variables, ()), *numbers)
    return kind(native, *more)


class Answer(Mapping[Key, Value]):
    """What all answers have."""

    __slots__ = ("_native",)
    _native: _core.Marginals | _core.Joint | _core.Explanation | _core.RowMarginals

    def _states(self, targets: Iterable[str]) -> dict[str, list[str]]:
        model = self._native.model()
        return {name: model.states(name) for name in targets}

    def _pairs(self, targets: Iterable[str]) -> list[tuple[str, str]]:
        return [(name, state) for name, states in self._states(targets).items() for state in states]

    def __repr__(self) -> str:
        return self._native.text(ROWS_SHOWN)

    def _repr_html_(self) -> str:
        return self._native.html(ROWS_SHOWN)


class Marginals(Answer[str, dict[str, float]]):
    """Each target's distribution: `answer["BP"]["LOW"]`."""

    __module__ = "hyperdo"
    __slots__ = ()
    _native: _core.Marginals

    def __init__(self, native: _core.Marginals) -> None:
        self._native = native

    @property
    def log_evidence(self) -> float | None:
        """The natural log of the evidence's probability; None if it alone needs too much memory."""
        return self._native.log_evidence()

    def to_dict(self) -> dict[str, dict[str, float]]:
        """Every distribution, in plain dicts."""
        return self._native.to_dict()

    def to_frame(self) -> pd.DataFrame:
        """A row for each state, with the columns variable, state and probability."""
        import pandas as pd

        frame = pd.DataFrame(self._pairs(self), columns=["variable", "state"])
        return frame.assign(probability=self._native.probabilities().copy())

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
        return _restore, (Marginals, self._states(self), numbers)


class Joint(Answer[tuple[str, ...], float]):
    """The probability of each setting of the targets: `answer["LOW", "HIGH"]`."""

    __module__ = "hyperdo"
    __slots__ = ()
    _native: _core.Joint

    def __init__(self, native: _core.Joint) -> None:
        self._native = native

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
        """A row for each setting, with a column for each target and then probability."""
        import pandas as pd

        states = list(self._states(self.targets).values())
        frame = pd.MultiIndex.from_product(states, names=self.targets).to_frame(index=False)
        probabilities = self._native.probabilities().copy()
        frame.insert(len(states), "probability", probabilities, allow_duplicates=True)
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
        return _restore, (Joint, self._states(self.targets), numbers)


class Explanation(Answer[str, str]):
    """The state of each target in their most probable joint setting: `answer["BP"]`."""

    __module__ = "hyperdo"
    __slots__ = ("_settings",)
    _native: _core.Explanation

    def __init__(self, native: _core.Explanation) -> None:
        self._native = native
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
        return _restore, (Explanation, self._states(self), numbers)


class RowMarginals(Answer[str, "Array"]):
    """Each target's distribution in each row of evidence: `answer["BP"][row, state]`.

    The arrays are read-only. Their columns are the states, in the model's order.
    """

    __module__ = "hyperdo"
    __slots__ = ("_index",)
    _native: _core.RowMarginals

    def __init__(self, native: _core.RowMarginals, index: pd.Index[Any] | None) -> None:
        self._native = native
        self._index = index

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
        return _restore, (RowMarginals, self._states(self), numbers, self._index)
